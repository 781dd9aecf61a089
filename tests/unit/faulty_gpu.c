/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GPU that errs with no error gives the CPU's scores all the same, or fails the run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cache.h"
#include "metrics/metric.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"

enum { PLACES = 20, EVERYWHERE = 1 << 20, FOR_EVER = 1 << 30 };

/* Kernels overflow on the garbage that lost work leaves. That is harmless, but stops UBSan. */
enum { MAY_OVERFLOW = !__has_feature(undefined_behavior_sanitizer), DEEP = MAY_OVERFLOW ? 10 : 8 };

static PlainClip clip;
static RunSetup setup;
static RunScores expected, got;

static void prepare(const char *features, VhGeometry geometry, int n_frames)
{
    free_clip(&clip);
    clip = make_clip(geometry, n_frames, PATTERN_SCENE, 1);
    setup = (RunSetup){
        .config = {.model = "", .feature = features, .n_threads = 2, .frames_in_flight = 3},
        .clip = &clip,
    };
}

static void score_on_cpu(void)
{
    setup.config.backend = VMAFHIP_BACKEND_CPU;
    run_clip(&setup, &expected);
    setup.config.backend = VMAFHIP_BACKEND_HIP;
}

/* Returns the chances that the mishap had. */
static long run_with(MockMishap mishap, long at, long n_repeats)
{
    MockSettings settings = mock_defaults();
    settings.mishap = mishap;
    settings.mishap_at = at;
    settings.n_repeats = n_repeats;
    mock_configure(settings);
    run_clip(&setup, &got);
    CHECK(!mock_counts().live_objects);
    return mock_counts().chances;
}

static bool has_failed_safely(void)
{
    return got.status == -EIO && captured("vmaf-hip doctor") && scores_begin(&expected, &got);
}

/* At so many seeded places, or at each. Returns the share of runs that scored a pair again. */
static double strike(MockMishap mishap, long n_places, long n_repeats)
{
    const long n_chances = run_with(mishap, FOR_EVER, 0);
    CHECK_THAT(same_scores(&expected, &got) && !captured("lost"), "%s", captured_text());
    uint64_t seed = mishap;
    double n_mended = 0;
    n_places = VH_MIN(n_places, n_chances);
    for (long place = 0; place < n_places; place++) {
        const long at = 1 + (n_places == n_chances ? place : next_random(&seed) % n_chances);
        run_with(mishap, at, n_repeats);
        const bool may_fail = mishap == MOCK_FLIP_COPY || mishap == MOCK_FLIP_RESULT;
        CHECK_THAT(mock_counts().mishaps &&
                       (same_scores(&expected, &got) || (may_fail && has_failed_safely())),
                   "%s, mishap %d at %ld: status %d. %s", setup.config.feature, mishap, at,
                   got.status, captured_text());
        n_mended += !got.status && captured("scored again");
    }
    return n_mended / (double)n_places;
}

static void expect_each_to_be_mended(long n_places)
{
    score_on_cpu();
    CHECK(strike(MOCK_DROP_LAUNCH, n_places, 0) == 1);
    /* A table's copy is repeated with no word, and a lost fill may find zeros. */
    CHECK(strike(MOCK_LOSE_COPY, n_places, 0) > 0.5);
    CHECK(strike(MOCK_FLIP_COPY, n_places, 0) > 0);
}

static void lost_work_is_done_again(void)
{
    prepare("name=psnr|name=ssim|name=motion", vh_geometry(40, 24, 8, VMAFHIP_CHROMA_420), 12);
    expect_each_to_be_mended(PLACES);
    CHECK(strike(MOCK_DROP_LAUNCH, PLACES, 2) == 1);
}

static void also_in_a_graph(void)
{
    setenv("VMAF_HIP_GRAPHS", "1", 1);
    prepare("name=psnr", vh_geometry(24, 18, DEEP, VMAFHIP_CHROMA_420), 12);
    setup.config.frames_in_flight = 1;
    expect_each_to_be_mended(PLACES);
    CHECK(mock_counts().graph_launches || got.status);
    unsetenv("VMAF_HIP_GRAPHS");
}

static void also_with_scaling_skipped_frames_and_a_map(void)
{
    prepare("name=psnr|name=motion", vh_geometry(24, 18, DEEP, VMAFHIP_CHROMA_420), 8);
    setup.config.width = 36;
    setup.config.height = 28;
    setup.config.n_subsample = 3;
    setup.config.map = "psnr";
    expect_each_to_be_mended(EVERYWHERE);
}

static void also_in_a_late_turn(void)
{
    prepare("name=cvvdp:fps=8", vh_geometry(4, 4, 8, VMAFHIP_CHROMA_420), 6);
    expect_each_to_be_mended(PLACES);
}

/* The kernels after a lost one read garbage, which must not lead them out of their buffers. */
static void each_launch_of_each_metric_may_be_lost(void)
{
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++) {
        char feature[64];
        (void)snprintf(feature, sizeof feature, "name=%s", (*metric)->name);
        expected.status = -ENOTSUP;
        for (int side = 24; side < 400 && expected.status; side *= 3) {
            prepare(feature, vh_geometry(side, side, 10, VMAFHIP_CHROMA_420), 1);
            setup.config.disable_guard = true;
            score_on_cpu();
        }
        if (expected.n_keys)
            CHECK(strike(MOCK_DROP_LAUNCH, EVERYWHERE, 0) == 1);
    }
}

static void a_gpu_that_keeps_losing_work_fails_the_run(void)
{
    prepare("name=psnr", vh_geometry(24, 18, 8, VMAFHIP_CHROMA_420), 12);
    score_on_cpu();
    for (MockMishap mishap = MOCK_DROP_LAUNCH; mishap <= MOCK_LOSE_COPY; mishap++) {
        run_with(mishap, run_with(mishap, FOR_EVER, 0) * 3 / 4, FOR_EVER);
        CHECK_THAT(has_failed_safely() && got.n_frames && captured("4 times in a row"), "%s",
                   captured_text());
    }
}

static void the_first_pair_is_checked_by_default(void)
{
    static const char *const features[] = {"name=psnr", "name=cvvdp:fps=8", "name=cvvdp:fps=60"};
    for (size_t i = 0; i < VH_COUNT(features); i++) {
        prepare(features[i], vh_geometry(8, 8, 8, VMAFHIP_CHROMA_420), 5);
        score_on_cpu();
        MockSettings settings = mock_defaults();
        settings.broken = i ? "cvvdp" : "psnr";
        mock_configure(settings);
        run_clip(&setup, &got);
        CHECK_THAT(has_failed_safely() && !got.n_frames && captured("of pair 0 is"), "%s",
                   captured_text());
    }
}

static void a_gpu_that_goes_wrong_later_is_found(void)
{
    prepare("name=psnr|name=motion", vh_geometry(8, 8, 8, VMAFHIP_CHROMA_420), 5);
    setup.config.disable_guard = true;
    setup.config.backend = VMAFHIP_BACKEND_HIP;
    setup.n_frames = 100000;
    run_with(MOCK_FLIP_RESULT, 50, FOR_EVER);
    CHECK_THAT(got.status == -EIO && captured("and the CPU's"), "%s", captured_text());
}

static void and_also_after_the_last_sample(void)
{
    prepare("name=psnr|name=motion", vh_geometry(24, 18, 10, VMAFHIP_CHROMA_420), PLACES);
    setup.config.width = 36;
    setup.config.height = 28;
    score_on_cpu();
    run_with(MOCK_NO_MISHAP, 0, 0);
    CHECK_THAT(same_scores(&expected, &got), "%s", captured_text());
    setup.config.feature = "name=psnr";
    setup.config.disable_guard = true;
    for (int at = 1; at <= PLACES; at++) {
        run_with(MOCK_FLIP_RESULT, at, FOR_EVER);
        CHECK_THAT(got.status == -EIO && captured("and the CPU's"), "%d: %s", at, captured_text());
    }
}

static void every_pair_can_be_checked(void)
{
    setenv("VMAF_HIP_CHECK", "all", 1);
    prepare("name=psnr|name=motion", vh_geometry(24, 18, 8, VMAFHIP_CHROMA_420), 12);
    score_on_cpu();
    strike(MOCK_FLIP_RESULT, PLACES, 0);
    setenv("VMAF_HIP_CHECK", "sometimes", 1);
    run_with(MOCK_NO_MISHAP, 0, 0);
    CHECK(got.status == -EINVAL && captured("must be off, samples or all"));
    unsetenv("VMAF_HIP_CHECK");
}

static void auto_passes_over_a_gpu_that_was_wrong(void)
{
    prepare("name=psnr", vh_geometry(24, 18, 8, VMAFHIP_CHROMA_420), 2);
    score_on_cpu();
    setup.config.backend = VMAFHIP_BACKEND_AUTO;
    run_with(MOCK_FLIP_RESULT, 1, 0);
    CHECK(has_failed_safely());
    run_with(MOCK_FLIP_RESULT, 1, 0);
    CHECK_THAT(same_scores(&expected, &got) && captured("backend: cpu"), "%s", captured_text());
}

/* The caches then stay on, so this comes last. */
static void many_short_videos_share_their_samples(void)
{
    unsetenv("VMAF_HIP_CHECK");
    vh_enable_gpu_caches();
    mock_configure(mock_defaults());
    int n_checked = 0;
    for (int n = 0; n < 12; n++) {
        prepare("name=psnr", vh_geometry(8 + n, 8, 8, VMAFHIP_CHROMA_420), 1);
        setup.config.backend = VMAFHIP_BACKEND_HIP;
        setup.config.disable_guard = true;
        run_clip(&setup, &got);
        n_checked += !got.status && captured("the CPU has checked");
    }
    CHECK(n_checked >= 1 && n_checked < 9);
    setup.config.feature = "name=ssim";
    run_clip(&setup, &got);
    CHECK(captured("the CPU has checked"));
}

int main(void)
{
    RUN(auto_passes_over_a_gpu_that_was_wrong);
    RUN(the_first_pair_is_checked_by_default);
    RUN(a_gpu_that_goes_wrong_later_is_found);
    RUN(and_also_after_the_last_sample);
    RUN(every_pair_can_be_checked);
    /* The proofs must do without the CPU. */
    setenv("VMAF_HIP_CHECK", "off", 1);
    RUN(lost_work_is_done_again);
    RUN(also_in_a_graph);
    RUN(also_with_scaling_skipped_frames_and_a_map);
    RUN(a_gpu_that_keeps_losing_work_fails_the_run);
    if (MAY_OVERFLOW) {
        RUN(also_in_a_late_turn);
        RUN(each_launch_of_each_metric_may_be_lost);
    }
    RUN(many_short_videos_share_their_samples);
    free_clip(&clip);
    return check_exit_status();
}
