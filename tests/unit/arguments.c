/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The public calls refuse what they cannot take. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "support/check.h"
#include "support/scoring.h"

static const VmafHipConfig psnr = {.model = "", .feature = "name=psnr"};
static const TestClip clip = {.end = 1};

static void an_unknown_backend_is_refused(void)
{
    static const int backends[] = {100000, -1, INT_MIN, VMAFHIP_BACKEND_GPU + 1};
    for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
        VmafHipConfig config = {.messages = capture_messages()};
        memcpy(&config.backend, &backends[i], sizeof config.backend);
        VmafHip *scorer;
        vmafhip_preload(config.backend);
        CHECK(vmafhip_create(&scorer, &config) == -EINVAL && !scorer && captured("no backend"));
    }
}

static void extreme_counts_choose_or_are_limited(void)
{
    static const int counts[] = {INT_MIN, -1, INT_MAX};
    const VmafHipInputs inputs = clip_inputs(&clip, NULL);
    for (int i = 0; i < 6; i++) {
        VmafHipConfig config = psnr;
        config.backend = i % 2 ? VMAFHIP_BACKEND_CPU : VMAFHIP_BACKEND_HIP;
        config.n_threads = config.frames_in_flight = counts[i / 2];
        config.device_timeout = (double[]){NAN, -1, INFINITY}[i / 2];
        config.n_subsample = UINT_MAX;
        VmafHip *scorer;
        VmafHipScores scores;
        CHECK(vmafhip_create(&scorer, &config) == 0 && vmafhip_start(scorer, &inputs) == 0 &&
              submit_clip_frame(scorer, &clip, 0) == 0 &&
              vmafhip_receive(scorer, true, &scores) == 1);
        vmafhip_destroy(&scorer);
    }
}

static void no_call_follows_a_null(void)
{
    const VmafHipInputs inputs = clip_inputs(&clip, NULL);
    VmafHip *scorer = NULL;
    VmafHipScores scores;
    double score;
    CHECK(vmafhip_create(NULL, &psnr) == -EINVAL && vmafhip_create(&scorer, NULL) == -EINVAL);
    CHECK(vmafhip_start(NULL, &inputs) == -EINVAL && submit_clip_frame(NULL, &clip, 0) == -EINVAL);
    CHECK(vmafhip_flush(NULL) == -EINVAL && vmafhip_receive(NULL, true, &scores) == -EINVAL);
    CHECK(vmafhip_annotate(NULL, "a", 1) == -EINVAL && vmafhip_finish(NULL) == -EINVAL);
    CHECK(vmafhip_pooled(NULL, "a", NULL, &score) == -EINVAL && vmafhip_merge(NULL) == -EINVAL);
    CHECK(!*vmafhip_backend_name(NULL) && !*vmafhip_device_name(NULL));
    CHECK(vmafhip_merge(&(VmafHipMerge){.n_chunks = 1}) == -EINVAL);
    CHECK(vmafhip_merge(&(VmafHipMerge){.chunk_paths = (const char *[]){NULL}, .n_chunks = 1}) ==
          -EINVAL);
    vmafhip_record_error(NULL, "a");
    vmafhip_destroy(NULL);

    CHECK(start_scorer(&scorer, psnr, NULL) == -EINVAL &&
          captured("vmafhip_start is given a NULL"));
    CHECK(vmafhip_start(scorer, &inputs) == 0 && submit_clip_frame(scorer, &clip, 0) == 0);
    CHECK(vmafhip_receive(scorer, true, NULL) == -EINVAL &&
          vmafhip_receive(scorer, true, &scores) == 1);
    CHECK(vmafhip_annotate(scorer, NULL, 1) == -EINVAL);
    CHECK(vmafhip_pooled(scorer, NULL, NULL, &score) == -EINVAL);
    CHECK(vmafhip_pooled(scorer, "psnr_y", NULL, NULL) == -EINVAL);
    CHECK(vmafhip_submit(scorer, NULL, NULL, 0) == -EINVAL);
    vmafhip_record_error(scorer, NULL);
    CHECK(vmafhip_finish(scorer) == -EINVAL);
    vmafhip_destroy(&scorer);
}

static void a_frame_must_hold_the_planes_that_are_read(void)
{
    static const uint8_t samples[48 * 40];
    static const struct {
        VmafHipFrame frame;
        const char *cause;
    } cases[] = {
        {{.data = {samples, samples}, .linesize = {48, 24, 24}}, "data[2] of the reference frame"},
        {{.data = {samples, samples, samples}, .linesize = {48, 23, 24}},
         "is 23, but a row has 24"},
        {{.data = {samples, samples, samples}, .linesize = {0, 24, 24}}, "linesize[0]"},
    };
    const VmafHipFrame good = {.data = {samples, samples, samples}, .linesize = {48, 24, 24}};
    const VmafHipInputs inputs = clip_inputs(&clip, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafHip *scorer;
        CHECK(start_scorer(&scorer, psnr, &inputs) == 0);
        CHECK(vmafhip_submit(scorer, &good, &cases[i].frame, 0) == -EINVAL &&
              captured(cases[i].cause));
        vmafhip_destroy(&scorer);
    }
}

static void thumbnails_of_invalid_frames_are_black(void)
{
    static const VmafHipThumbnail black;
    static const uint8_t white[1] = {255};
    const VmafHipFrame frame = {.data = {white}};
    const VmafHipFormat formats[] = {{.depth = 8}, {.width = 1, .height = 1, .depth = 99}};
    VmafHipThumbnail thumbnail;
    for (int i = 0; i < 3; i++) {
        memset(&thumbnail, 1, sizeof thumbnail);
        vmafhip_thumbnail(i < 2 ? &formats[i] : NULL, &frame, &thumbnail);
        CHECK(!memcmp(&thumbnail, &black, sizeof black));
    }
    int offset = 5;
    CHECK(!vmafhip_find_offset(NULL, 9, &black, 1, 3, &offset) && offset == 0);
    CHECK(!vmafhip_find_offset(&black, INT_MIN, &black, 1, INT_MAX, &offset));
    CHECK(!vmafhip_find_offset(&black, 1, &black, 1, 1, NULL));
}

static void matching_is_refused_out_of_turn(void)
{
    const VmafHipInputs inputs = clip_inputs(&clip, NULL);
    for (int by_content = 0; by_content < 2; by_content++) {
        VmafHipConfig config = psnr;
        config.pair_by_content = by_content;
        VmafHip *scorer;
        int64_t reference;
        CHECK(start_scorer(&scorer, config, &inputs) == 0);
        CHECK(vmafhip_show(scorer, NULL, 0) == -EINVAL);
        CHECK(vmafhip_match(scorer, NULL) == -EINVAL);
        CHECK((vmafhip_match(scorer, &reference) == -EINVAL) == !by_content);
        CHECK(vmafhip_show(scorer, &(VmafHipFrame){0}, 0) == -EINVAL);
        CHECK((submit_clip_frame(scorer, &clip, 0) == -EINVAL) == by_content);
        vmafhip_destroy(&scorer);
    }
}

int main(void)
{
    RUN(an_unknown_backend_is_refused);
    RUN(extreme_counts_choose_or_are_limited);
    RUN(no_call_follows_a_null);
    RUN(a_frame_must_hold_the_planes_that_are_read);
    RUN(thumbnails_of_invalid_frames_are_black);
    RUN(matching_is_refused_out_of_turn);
    return check_exit_status();
}
