/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* adm and float_adm against libvmaf 3.2's scores for a hard picture, and what they refuse. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/feed.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/pictures.h"

enum { WIDTH = 1301, HEIGHT = 50, PATCH = 50 };

/* Patches of gentle and of extreme detail, some of which overflow the fixed-point masking. */
static uint16_t sample_at(int x, int y, bool distorted)
{
    const int patch = x / PATCH, period = 1 + patch / 6;
    const unsigned noise = (unsigned)(x * 7919 + y * 104729 + x * y * 31) % 1021;
    const int texture = 300 + abs(x * 5 % 160 - 80) + abs((x + 3 * y) % 24 - 12) * 20;
    switch (patch % 6) {
    case 0:
        return (uint16_t)(distorted ? texture / 24 * 24 : texture + noise % 16);
    case 1:
        return (uint16_t)(distorted ? texture * 3 / 2 - 200 : texture);
    case 2:
        return (x / period + y / period) % 2 ? 1023 - distorted * noise % 300 : 0;
    case 3:
        return distorted ? (x / period % 2) * 1023 : texture;
    case 4:
        return (noise % 2 ^ (distorted && noise % 11 == 0)) * 1023;
    default:
        return distorted && noise < 9 ? 1023 : 64;
    }
}

static int set_up(VhInstance **instance, const char *metric, const char *options)
{
    const VmafHipMessages messages = capture_messages();
    const VhGeometry geometry = vh_geometry(WIDTH, HEIGHT, 10, VMAFHIP_CHROMA_NONE);
    int status = vh_instance_create(instance, vh_metric_named(metric), &messages);
    char name[32], value[32];
    for (int n; !status && sscanf(options, " %31[^=]=%31s%n", name, value, &n) == 2; options += n)
        status = vh_instance_set(*instance, name, value, &messages);
    return status ? status : vh_instance_setup(*instance, &geometry, &messages);
}

/* The record, which holds the outputs. `flat` replaces the reference by mid grey. */
static VhRecords *score(VhInstance *instance, VmafHipBackend backend, bool flat)
{
    static uint16_t samples[2][HEIGHT * WIDTH];
    const VhGeometry geometry = vh_geometry(WIDTH, HEIGHT, 10, VMAFHIP_CHROMA_NONE);
    const VmafHipFormat format = planar_format(&geometry);
    PackedFrame frames[2];
    for (int side = 0; side < 2; side++) {
        for (int at = 0; at < HEIGHT * WIDTH; at++)
            samples[side][at] = flat && !side ? 512 : sample_at(at % WIDTH, at / WIDTH, side);
        const PlainPlane planes[3] = {{samples[side], WIDTH, HEIGHT, WIDTH}};
        frames[side] = pack_frame(planes, 10, &format, (Padding){0});
    }
    const VhEngineConfig config = {.instances = &instance,
                                   .n_instances = 1,
                                   .geometry = geometry,
                                   .distorted = format,
                                   .reference = format,
                                   .backend = backend,
                                   .n_threads = 2,
                                   .device_timeout = 600,
                                   .messages = capture_messages()};
    VhFeed *feed;
    VhRecords *records = NULL;
    if (!vh_feed_open(&feed, &config, NULL) &&
        !vh_feed_submit(feed, &frames[1].frame, &frames[0].frame, true))
        vh_feed_take(feed, true, &records);
    vh_feed_close(&feed);
    free_frame(&frames[0]);
    free_frame(&frames[1]);
    CHECK_THAT(records, "%s", captured_text());
    return records;
}

typedef struct Known {
    const char *metric, *options;
    double scores[3]; /* adm2, aim and adm3 */
} Known;

static void expect_scores(const Known *known, VmafHipBackend backend, bool flat)
{
    VhInstance *instance;
    const int status = set_up(&instance, known->metric, known->options);
    VhRecords *records =
        CHECK_THAT(!status, "%s", captured_text()) ? score(instance, backend, flat) : NULL;
    for (size_t i = 0; records && i < VH_COUNT(known->scores); i++) {
        const double got = ((const double *)records->of[0])[i];
        CHECK_THAT(fabs(got - known->scores[i]) < 1e-12, "%s %s: %s is %.17g, not %.17g",
                   known->metric, known->options, instance->keys[i], got, known->scores[i]);
    }
    free(records);
    vh_instance_destroy(&instance);
}

/* From libvmaf's plain C on an AMD EPYC. */
static const Known libvmaf[] = {
    {"adm", "", {0.825733896175, 0.5306665380224, 0.6475336790763}},
    {"adm",
     "egl=1 csf=2 nw=0.02 dlmw=0.7 min=0.5",
     {0.8049716264491, 0.5015152205073, 0.7130255723622}},
    {"adm", "egl=1.2 nvd=4.5 ssz=true", {0.8146784249013, 0.4952286966242, 0.6597248641385}},
    {"adm",
     "csf=1 scf=0.002893 scfd=0.001586",
     {0.8317153581279, 0.4255087772795, 0.7031032904242}},
    {"adm", "csf=1 adm_skip_aim=true", {0.02025694748299, 0, 0.5101284737415}},
    {"adm", "csf=2 rdh=2160 nvd=1.5", {0.827897056385, 0.4919695813502, 0.6679637375174}},
    {"adm", "csf=3 rdh=720 nvd=5", {0.8314021154032, 0.4825829940754, 0.6744095606639}},
    {"adm", "csf=3 rdh=2160", {0.845617255672, 0.4234926957555, 0.7110622799582}},
    {"float_adm", "", {0.8257125088514, 0.5306654203738, 0.6475235442388}},
    {"float_adm",
     "egl=1.2 csf=1 scf=0.5 sasc=2 aah=true",
     {0.7810275493508, 0.3730224783854, 0.5049015643067}},
    {"float_adm",
     "csf=2 rdf=480 nvd=2 apn=2.5",
     {0.7936075726252, 0.5518008462172, 0.620903363204}},
    {"float_adm",
     "bcm=1 ssz=true f1s1=0.04 f2s3=0",
     {0.879352419966, 0.6644020808676, 0.6074751695492}},
};

static void scores_are_libvmafs(void)
{
    for (size_t i = 0; i < VH_COUNT(libvmaf); i++) {
        expect_scores(&libvmaf[i], VMAFHIP_BACKEND_CPU, false);
        expect_scores(&libvmaf[i], VMAFHIP_BACKEND_HIP, false);
    }
}

static void a_reference_without_detail_loses_none(void)
{
    expect_scores(&(Known){"float_adm", "nw=0", {1, 0, 1}}, VMAFHIP_BACKEND_CPU, true);
}

static void expect_message(const char *metric, const char *options, int status, const char *text)
{
    VhInstance *instance;
    const int got = set_up(&instance, metric, options);
    CHECK_THAT(got == status && (text ? captured(text) : !*captured_text()), "%s %s: %d, %s",
               metric, options, got, captured_text());
    vh_instance_destroy(&instance);
}

static void doubtful_settings_are_named(void)
{
    expect_message("adm", "nvd=2.9", -EINVAL, "at least 3240");
    expect_message("adm", "csf=2 nvd=4", -EINVAL, "no table");
    expect_message("adm", "csf=3 rdh=720 nvd=4.5", -EINVAL, "no table");
    expect_message("adm", "csf=1", 0, "overflow");
    expect_message("adm", "csf=1 scf=0.003 scfd=0.002", 0, NULL);
    expect_message("adm", "", 0, NULL);
    expect_message("float_adm", "csf=3", 0, "acts as 0");
    expect_message("float_adm", "nvd=2.9", 0, NULL);
}

int main(void)
{
    mock_configure(mock_defaults());
    RUN(scores_are_libvmafs);
    RUN(a_reference_without_detail_loses_none);
    RUN(doubtful_settings_are_named);
    return check_exit_status();
}
