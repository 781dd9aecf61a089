/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guard and the search for an offset, where the caller makes the pairs and gets them wrong. */
#include <stdlib.h>
#include <string.h>

#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"

enum { N_FRAMES = 30, SPARE = 8 };

static PlainClip source;
static RunScores scores;

/* From frame `from` on, distorted frame i is made from reference frame i + offset. */
static void run_shifted(int from, int offset, VmafHipConfig config)
{
    PlainFrame frames[N_FRAMES];
    for (int i = 0; i < N_FRAMES; i++) {
        frames[i] = source.frames[SPARE + i];
        frames[i].distorted[0] = source.frames[SPARE + i + (i >= from ? offset : 0)].distorted[0];
    }
    const PlainClip clip = {source.geometry, N_FRAMES, frames, ""};
    config.model = "";
    config.feature = "name=psnr";
    mock_configure(mock_defaults());
    run_clip(&(RunSetup){.config = config, .clip = &clip}, &scores);
    CHECK(scores.n_frames == VH_DIV_UP(N_FRAMES, VH_MAX((int)config.n_subsample, 1)));
}

static void expect_out_of_line(int from, const char *offset)
{
    const char *message = strstr(captured_text(), "out of line: frame ");
    const long frame = message ? strtol(message + strlen("out of line: frame "), NULL, 10) : -1;
    /* One frame that is astray proves nothing, so it names the second. */
    CHECK_THAT(scores.status == -ERANGE && frame == from + 1 && captured(offset) &&
                   captured("allow=misaligned") && !captured("score:") &&
                   !strstr(strstr(captured_text(), "warning: ") + 1, "warning: "),
               "%s", captured_text());
}

static void the_guard_names_frame_and_offset(void)
{
    const VmafHipConfig cpu = {.backend = VMAFHIP_BACKEND_CPU};
    run_shifted(0, 0, cpu);
    CHECK(!scores.status && !captured("warning"));
    run_shifted(12, 1, cpu);
    expect_out_of_line(12, "1 frame(s) later");
    run_shifted(9, -1, (VmafHipConfig){.backend = VMAFHIP_BACKEND_HIP, .n_subsample = 5});
    expect_out_of_line(9, "1 frame(s) earlier");
    run_shifted(0, 5, cpu);
    expect_out_of_line(0, "5 frame(s) later");
    run_shifted(0, 5, (VmafHipConfig){.backend = VMAFHIP_BACKEND_CPU, .allow = "misaligned"});
    CHECK(!scores.status && captured("out of line"));
    run_shifted(0, 5, (VmafHipConfig){.backend = VMAFHIP_BACKEND_CPU, .disable_guard = true});
    CHECK(!scores.status && !captured("warning"));
}

/* Encoders lag behind a fade, so that its earlier frame is the nearer in brightness. */
static void a_lagging_fade_is_no_misalignment(void)
{
    PlainClip fade = make_clip(source.geometry, N_FRAMES, PATTERN_IDENTICAL, 1);
    const PlainPlane still = source.frames[0].reference[0];
    for (int i = 0; i < N_FRAMES; i++) {
        for (int at = 0; at < still.height * still.stride; at++) {
            ((uint16_t *)fade.frames[i].reference[0].data)[at] = still.data[at] * (i + 2) / 32;
            ((uint16_t *)fade.frames[i].distorted[0].data)[at] = still.data[at] * (i + 1) / 32;
        }
    }
    const VmafHipConfig config = {
        .model = "", .feature = "name=psnr", .backend = VMAFHIP_BACKEND_CPU};
    run_clip(&(RunSetup){.config = config, .clip = &fade}, &scores);
    CHECK_THAT(!scores.status && !captured("warning"), "%s", captured_text());
    free_clip(&fade);
}

static VmafHipThumbnail thumbnail_of(const PlainPlane *planes, int depth, int shift)
{
    VmafHipFormat format = planar_format(&source.geometry);
    format.depth = depth;
    format.shift = shift;
    PackedFrame packed = pack_frame(planes, source.geometry.depth, &format, (Padding){1, 3, true});
    VmafHipThumbnail thumbnail;
    vmafhip_thumbnail(&format, &packed.frame, &thumbnail);
    free_frame(&packed);
    return thumbnail;
}

static void offsets_are_found_across_depths(void)
{
    static VmafHipThumbnail distorted[N_FRAMES], reference[N_FRAMES];
    int found;
    for (int i = 0; i < N_FRAMES; i++)
        reference[i] = thumbnail_of(source.frames[SPARE + i].reference, 10, 6);
    for (int offset = -6; offset <= 6; offset += 3) {
        for (int i = 0; i < N_FRAMES; i++)
            distorted[i] = thumbnail_of(source.frames[SPARE + i + offset].distorted, 8, 0);
        CHECK(vmafhip_find_offset(distorted, N_FRAMES, reference, N_FRAMES, 7, &found));
        CHECK_THAT(found == offset, "%d for %d", found, offset);
    }
    CHECK(!vmafhip_find_offset(distorted, N_FRAMES, reference, N_FRAMES, 4, &found) && !found);
    for (int i = 0; i < N_FRAMES; i++)
        reference[i] = reference[0];
    CHECK(!vmafhip_find_offset(reference, N_FRAMES, reference, N_FRAMES, 7, &found) && !found);
}

int main(void)
{
    source = make_clip(vh_geometry(520, 290, 10, VMAFHIP_CHROMA_NONE), N_FRAMES + 2 * SPARE,
                       PATTERN_SCENE, 1);
    RUN(the_guard_names_frame_and_offset);
    RUN(a_lagging_fade_is_no_misalignment);
    RUN(offsets_are_found_across_depths);
    free_clip(&source);
    return check_exit_status();
}
