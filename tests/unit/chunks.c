/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frame ranges, and merging their logs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/allocations.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

enum { MAX_CHUNKS = 20 };

static const TestClip title = {.end = 12};
static const VmafHipConfig usual = {.model = "path=m.json", .log_format = "chunk"};

static int score_range(VmafHipConfig config, TestClip clip, int start, int end, const char *path)
{
    config.first_frame = start > VMAFHIP_MARGIN_BEFORE ? start - VMAFHIP_MARGIN_BEFORE : 0;
    config.start_frame = start;
    config.end_frame = end;
    if (end && end + VMAFHIP_MARGIN_AFTER < clip.end)
        clip.end = end + VMAFHIP_MARGIN_AFTER;
    return score_clip(config, &clip, path);
}

/* The log without its speed, then the closing lines. */
static void add_result(VhText *text, const char *path)
{
    const char *log = saved_text(path);
    const char *fps = strstr(log, "fps");
    const char *closing = strstr(captured_text(), "info: VMAF score");
    if (fps) {
        vh_text_append(text, log, fps - log);
        log = fps + strlen("fps");
        log += strspn(log, "=\": .0123456789");
    }
    CHECK(*log && closing);
    vh_text_printf(text, "%s%s", log, closing ? closing : "");
}

static void check_merge(VmafHipConfig config, const TestClip *clip, uint64_t *seed)
{
    VhText results[2] = {0};
    CHECK(score_clip(config, clip, "single") == 0);
    add_result(&results[0], "single");

    char names[MAX_CHUNKS][8];
    const char *paths[MAX_CHUNKS];
    VmafHipMerge merge = {.log_path = "merged",
                          .log_format = config.log_format,
                          .max_precision = config.max_precision};
    config.log_format = "chunk";
    for (int start = 0, end; start < clip->end; start = end) {
        end = start + 1 + (int)(next_random(seed) % 7);
        char *name = names[merge.n_chunks];
        (void)snprintf(name, sizeof *names, "%d", start);
        CHECK_THAT(score_range(config, *clip, start, end, name) == 0, "%s", captured_text());
        paths[MAX_CHUNKS - ++merge.n_chunks] = name;
    }
    merge.chunk_paths = paths + MAX_CHUNKS - merge.n_chunks;
    merge.messages = capture_messages();
    CHECK_THAT(vmafhip_merge(&merge) == 0, "%s", captured_text());
    add_result(&results[1], "merged");
    CHECK_THAT(!strcmp(results[0].data, results[1].data), "%s\n%s", results[0].data,
               results[1].data);
    vh_text_free(&results[0]);
    vh_text_free(&results[1]);
}

static void merged_chunks_equal_one_run(void)
{
    static const char *const formats[] = {"xml", "json", "csv", "sub", "jsonl"};
    static const char *const features[] = {
        "name=psnr:enable_apsnr=true|name=psnr_hvs",
        "name=motion:motion_five_frame_window=true:motion_moving_average=true",
        "name=float_motion|name=speed_temporal",
    };
    uint64_t seed = 9;
    for (int round = 0; round < 15; round++) {
        const int side = round % 3 == 2 ? 160 : 0;
        const TestClip clip = {.width = side,
                               .height = side,
                               .end = 1 + (int)(next_random(&seed) % MAX_CHUNKS),
                               .seed = round,
                               .flawless_every = 4};
        const VmafHipConfig config = {
            .model = "path=m.json:name=a \"b\" \xe9",
            .feature = features[round % 3],
            .n_subsample = round % 4 == 3 ? 3 : 1,
            .pool = round % 2 ? "perc10" : NULL,
            .log_format = formats[round % 5],
            .max_precision = round >= 5,
        };
        check_merge(config, &clip, &seed);
    }
}

static int merge(const char *first, const char *second)
{
    const VmafHipMerge request = {.chunk_paths = (const char *[]){first, second},
                                  .n_chunks = second ? 2 : 1,
                                  .log_path = "merged",
                                  .messages = capture_messages()};
    save_text("merged", EARLIER_LOG);
    const int status = vmafhip_merge(&request);
    CHECK((status < 0) == !strcmp(saved_text("merged"), EARLIER_LOG));
    return status;
}

static void gaps_and_overlaps_are_refused(void)
{
    CHECK(score_range(usual, title, 0, 6, "a") == 0);
    CHECK(score_range(usual, title, 6, 0, "b") == 0 && merge("a", "b") == 0);
    CHECK(merge("a", NULL) == -EINVAL && captured("goes on after 'a', from frame 6"));
    CHECK(merge("b", NULL) == -EINVAL && captured("no chunk has frames 0 to 5"));
    CHECK(merge("a", "a") == -EINVAL && captured("overlap"));
    CHECK(score_range(usual, title, 7, 0, "b") == 0 && merge("a", "b") == -EINVAL);
    CHECK(captured("no chunk has frames 6 to 6"));
    CHECK(score_range(usual, title, 5, 0, "b") == 0 && merge("b", "a") == -EINVAL);
    CHECK(captured("'a' and 'b' overlap, from frame 5"));
}

static void other_settings_are_refused(void)
{
    static const struct {
        VmafHipConfig config;
        int depth;
        const char *differs;
    } cases[] = {
        {{.model = "path=other.json"}, 8, "\"models\""},
        {{.model = "path=m.json:disable_clip=true"}, 8, "\"models\""},
        {{.model = "path=m.json", .feature = "name=ssim"}, 8, "\"features\""},
        {{.model = "path=m.json", .n_subsample = 3}, 8, "\"n_subsample\""},
        {{.model = "path=m.json"}, 10, "\"depth\""},
    };
    save_text("other.json", replaced(simple_model, "rho 0", "rho 1"));
    CHECK(score_range(usual, title, 0, 6, "a") == 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafHipConfig config = cases[i].config;
        config.log_format = "chunk";
        CHECK(score_range(config, (TestClip){.end = 12, .depth = cases[i].depth}, 6, 0, "b") == 0);
        CHECK_THAT(merge("a", "b") == -EINVAL && captured(cases[i].differs), "%s", captured_text());
    }
}

static void a_missing_margin_is_noticed(void)
{
    VmafHipConfig config = usual;
    config.first_frame = config.start_frame = 6;
    CHECK(score_clip(config, &title, NULL) == -EINVAL && captured("frames before it"));
    config.model = "";
    config.feature = "name=psnr";
    CHECK(score_clip(config, &title, NULL) == 0);

    const TestClip cut = {.end = 6};
    CHECK(score_range(usual, cut, 0, 6, "a") == 0 && score_range(usual, title, 6, 0, "b") == 0);
    CHECK(merge("a", "b") == -EINVAL && captured("'a' lacks its margin"));
    CHECK(score_range((VmafHipConfig){.model = usual.model}, cut, 0, 6, NULL) == 0);
    CHECK(captured("right only if the title ends there"));
    CHECK(score_range(usual, title, 6, 6, NULL) == -EINVAL && captured("a frame range needs"));
    CHECK(score_range(usual, title, 13, 0, NULL) == -EINVAL && captured("no frame was scored"));
}

static void frames_far_from_the_range_change_nothing(void)
{
    const VmafHipConfig config = {
        .model = usual.model, .log_format = "csv", .start_frame = 7, .end_frame = 9};
    CHECK(score_clip(config, &title, "range") == 0);
    CHECK(score_clip((VmafHipConfig){.model = usual.model, .log_format = "csv"}, &title, "all") ==
          0);
    const char *rows = strstr(saved_text("range"), "\n7,");
    CHECK(rows && strstr(rows, "\n8,") && !strstr(rows, "\n9,") && strstr(saved_text("all"), rows));
}

static void a_damaged_chunk_is_named(void)
{
    static const char *const cases[][3] = {
        {"\"format_version\": 2", "\"format_version\": 3", "format version 3"},
        {"\"chunk\"", "\"other\"", "log_fmt=chunk"},
        {"\"failed\": false", "\"failed\": true", "a run that failed"},
        {"\"end_frame\": 12", "\"end_frame\": 13", "\"frames\""},
        {"\"frameNum\": 3", "\"frameNum\": 4", "a higher frameNum"},
        {"\"frameNum\": 11", "\"frameNum\": 12", "\"frames\""},
        {"  \"vmaf\": ", "  \"vmaf\": null, \"other\": ", "\"frames\""},
        {"  \"vmaf\": ", "  \"other\": ", "\"frames\""},
        {"\"width\": 48", "\"width\": 0", "\"settings\""},
        {"\"totals\": [[]", "\"totals\": [[\"1\"]", "\"features\""},
        {"\n}\n", "", "cut short"},
    };
    CHECK(score_clip(usual, &title, "whole") == 0 && merge("whole", NULL) == 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        save_text("damaged", replaced(saved_text("whole"), cases[i][0], cases[i][1]));
        CHECK_THAT(merge("damaged", NULL) == -EINVAL && captured("'damaged'") &&
                       captured(cases[i][2]),
                   "%s", captured_text());
    }
    CHECK(merge("absent", NULL) == -ENOENT && captured("'absent'"));
}

static void chunks_of_other_titles_are_refused(void)
{
    VmafHipConfig config = usual;
    config.title_id = "one";
    CHECK(score_range(config, title, 0, 6, "a") == 0);
    CHECK(score_range(config, title, 6, 0, "b") == 0 && merge("a", "b") == 0);
    CHECK(score_range(usual, title, 6, 0, "b") == 0 && merge("a", "b") == 0);
    config.title_id = "another";
    CHECK(score_range(config, title, 6, 0, "b") == 0 && merge("a", "b") == -EINVAL);
    CHECK(captured("'a' and 'b' are of different videos"));
}

static void a_last_chunk_must_reach_the_titles_end(void)
{
    VmafHipConfig config = usual;
    config.title_end = (title.end - 1.5) / TEST_CLIP_RATE;
    CHECK(score_range(config, title, 0, 0, "a") == 0 && merge("a", NULL) == 0);
    CHECK(score_range(config, (TestClip){.end = title.end - 1}, 0, 0, "a") == 0);
    CHECK(captured("the title goes on to") && merge("a", NULL) == -EINVAL && captured("stopped"));
}

static void totals_pass_64_bits(void)
{
    const VmafHipConfig config = {.model = "",
                                  .feature = "name=psnr:enable_apsnr=true:enable_chroma=false",
                                  .log_format = "chunk"};
    CHECK(score_range(config, title, 0, 6, "a") == 0 && score_range(config, title, 6, 0, "b") == 0);
    /* Each chunk's squared error becomes 10^20 and a little. */
    for (const char *const *name = (const char *[]){"a", "b", NULL}; *name; name++) {
        const char *digits = strstr(saved_text(*name), "[[\"") + 3;
        char start[32] = "[[\"1";
        memset(start + 4, '0', 20 - strcspn(digits, "\""));
        save_text(*name, replaced(saved_text(*name), "[[\"", start));
    }
    CHECK(merge("a", "b") == 0);
    const char *apsnr = strstr(saved_text("merged"), "apsnr_y=\"");
    const double expected = 10 * log10(255.0 * 255 * 48 * 40 * title.end / 2e20);
    CHECK(apsnr && fabs(strtod(apsnr + strlen("apsnr_y=\""), NULL) - expected) < 1e-5);
}

static void any_allocation_may_fail_in_a_merge(void)
{
    VmafHipConfig config = usual;
    config.feature = "name=psnr:enable_apsnr=true";
    CHECK(score_range(config, title, 0, 6, "a") == 0 && score_range(config, title, 6, 0, "b") == 0);
    const VmafHipMerge request = {.chunk_paths = (const char *[]){"a", "b"},
                                  .n_chunks = 2,
                                  .log_path = "merged",
                                  .pool = "median",
                                  .messages = capture_messages()};
    bool failed = true;
    for (long nth = 1; failed; nth++) {
        capture_messages();
        fail_allocation(nth);
        const int status = vmafhip_merge(&request);
        failed = allocation_failed();
        fail_allocation(0);
        CHECK_THAT(failed ? status == -ENOMEM && captured("memory") : status == 0 && nth > 20,
                   "allocation %ld: %s", nth, captured_text());
    }
}

static bool widens(const char *feature, int64_t first, int64_t end, int64_t wide_first,
                   int64_t wide_end)
{
    VmafHip *scorer;
    CHECK(vmafhip_create(&scorer, &(VmafHipConfig){.model = "", .feature = feature}) == 0);
    vmafhip_add_margins(scorer, &first, &end);
    vmafhip_destroy(&scorer);
    return first == wide_first && end == wide_end;
}

static void margins_follow_the_metrics(void)
{
    CHECK(widens("name=motion", 50, 60, 46, 62) && widens("name=motion", 1, 5, 0, 7));
    CHECK(widens("name=cvvdp", 50, 60, 18, 62) && widens("name=cvvdp", 1, 5, 0, 33));
    CHECK(widens("name=cvvdp", 50, 0, 18, 0));

    const VmafHipConfig config = {
        .model = "", .feature = "name=cvvdp:fps=25", .log_format = "chunk"};
    CHECK(score_range(config, title, 0, 3, "a") == 0 && score_range(config, title, 3, 0, "b") == 0);
    CHECK(merge("a", "b") == -EINVAL && captured("'a' lacks its margin"));
}

static void no_method_means_the_aggregate(void)
{
    const VmafHipInputs inputs = clip_inputs(&title, NULL);
    const VmafHipConfig config = {.model = "", .feature = "name=cvvdp:fps=8", .pool = "max"};
    VmafHip *scorer;
    CHECK(start_scorer(&scorer, config, &inputs) == 0);
    for (int frame = 0; frame < 4; frame++)
        CHECK(submit_clip_frame(scorer, &title, frame) == 0);
    for (VmafHipScores scores; vmafhip_receive(scorer, true, &scores) == 1;) {
    }
    double clip = NAN, mean = NAN, least = NAN;
    CHECK(!vmafhip_pooled(scorer, "cvvdp", NULL, &clip));
    CHECK(!vmafhip_pooled(scorer, "cvvdp", "mean", &mean));
    CHECK(!vmafhip_pooled(scorer, "cvvdp", "min", &least));
    CHECK(least < clip && clip < mean);
    vmafhip_destroy(&scorer);
}

int main(void)
{
    enter_scratch_folder();
    save_text("m.json", simple_model);
    RUN(merged_chunks_equal_one_run);
    RUN(gaps_and_overlaps_are_refused);
    RUN(other_settings_are_refused);
    RUN(a_missing_margin_is_noticed);
    RUN(margins_follow_the_metrics);
    RUN(no_method_means_the_aggregate);
    RUN(frames_far_from_the_range_change_nothing);
    RUN(a_damaged_chunk_is_named);
    RUN(chunks_of_other_titles_are_refused);
    RUN(a_last_chunk_must_reach_the_titles_end);
    RUN(totals_pass_64_bits);
    RUN(any_allocation_may_fail_in_a_merge);
    return check_exit_status();
}
