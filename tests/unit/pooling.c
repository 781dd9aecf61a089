/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pooled scores, the gates on them and the closing lines. */
#include <math.h>
#include <string.h>

#include "scores/scoresheet.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

enum { MAX_FRAMES = 48 };

static void check_pooled(const VmafHip *scorer, const char *method, double expected)
{
    double score = NAN;
    CHECK_THAT(vmafhip_pooled(scorer, "psnr_y", method, &score) == 0 &&
                   fabs(score - expected) < 1e-11,
               "%s is %.17g, not %.17g", method, score, expected);
}

/* The score that has `rank` others below it. */
static double ranked(const double *scores, int count, int rank)
{
    double found = INFINITY;
    for (int i = 0; i < count; i++) {
        int up_to = 0;
        for (int j = 0; j < count; j++)
            up_to += scores[j] <= scores[i];
        found = up_to > rank ? fmin(found, scores[i]) : found;
    }
    return found;
}

static void check_pools(const VmafHip *scorer, const double *scores, int count)
{
    double mean = 0;
    double inverse = 0;
    for (int i = 0; i < count; i++) {
        mean += scores[i] / count;
        inverse += 1 / (1 + scores[i]) / count;
    }
    check_pooled(scorer, "mean", mean);
    check_pooled(scorer, "Harmonic_Mean", 1 / inverse - 1);
    check_pooled(scorer, "MIN", ranked(scores, count, 0));
    check_pooled(scorer, "perc0", ranked(scores, count, 0));
    check_pooled(scorer, "max", ranked(scores, count, count - 1));
    check_pooled(scorer, "perc100", ranked(scores, count, count - 1));
    check_pooled(scorer, "median",
                 (ranked(scores, count, (count - 1) / 2) + ranked(scores, count, count / 2)) / 2);
    const int below = (count - 1) / 8;
    const int eighths = (count - 1) % 8;
    check_pooled(scorer, "Perc12.5",
                 ((8 - eighths) * ranked(scores, count, below) +
                  eighths * ranked(scores, count, below + (eighths > 0))) /
                     8);
}

static void pooled_values_follow_from_the_frames(void)
{
    for (uint64_t round = 0, seed = 5; round < 20; round++) {
        const TestClip clip = {
            .end = 1 + (int)(next_random(&seed) % MAX_FRAMES), .seed = round, .flawless_every = 5};
        const VmafHipConfig config = {
            .model = "", .feature = "name=psnr", .n_subsample = 1 + next_random(&seed) % 3};
        const VmafHipInputs inputs = clip_inputs(&clip, NULL);
        VmafHip *scorer;
        CHECK(start_scorer(&scorer, config, &inputs) == 0);
        for (int frame = 0; frame < clip.end; frame++)
            CHECK(submit_clip_frame(scorer, &clip, frame) == 0);
        double values[MAX_FRAMES];
        int count = 0;
        VmafHipScores scores;
        for (int frame = 0; frame < clip.end; frame++) {
            CHECK(vmafhip_receive(scorer, true, &scores) == 1 && scores.frame == frame);
            CHECK(scores.scored == (frame % config.n_subsample == 0));
            if (scores.scored)
                values[count++] = scores.values[0];
        }
        check_pools(scorer, values, count);
        vmafhip_destroy(&scorer);
    }
}

static void an_unknown_pool_is_refused(void)
{
    static const char *const words[] = {"meanest", "perc",    "perc101",
                                        "perc-1",  "perc1e1", "perc5.5."};
    const VmafHipMessages messages = capture_messages();
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        CHECK_THAT(vh_pooling_parse(&(VhPooling){0}, words[i], &messages) == -EINVAL, "%s",
                   words[i]);
}

/* Ends a run of four frames whose one key has these scores. */
static int conclude(VmafHipConfig config, const char *key, const double *scores)
{
    VhScoresheet sheet = {.messages = capture_messages(), .log.table.frame_step = 1};
    CHECK(vh_scoresheet_configure(&sheet, &config, NULL) == 0);
    CHECK(vh_table_add_column(&sheet.log.table, key) == 0 && vh_scoresheet_open(&sheet, NULL) == 0);
    sheet.log.table.columns[0].line = 0;
    for (int i = 0; i < 4; i++) {
        VhRow *row = vh_table_next_row(&sheet.log.table, i);
        row->time = i / 2.0;
        row->scores[0] = scores[i];
        CHECK(vh_scoresheet_add_row(&sheet) == 0);
    }
    const int status = vh_scoresheet_conclude(&sheet, NULL);
    vh_scoresheet_free(&sheet);
    return status;
}

static void a_gate_names_the_score_and_the_worst_frames(void)
{
    const double scores[] = {4, 1, 5, 2};
    CHECK(conclude((VmafHipConfig){.fail_below = "a=3", .fail_above = "a=3"}, "a", scores) == 0);
    CHECK(conclude((VmafHipConfig){.fail_below = "a=3", .pool = "min"}, "a", scores) == -ERANGE);
    CHECK(captured("error: fail_below: a is 1.000000 (min), and the limit is 3; worst frames: "
                   "1 at 0.5 s (a 1.000000), 3 at 1.5 s (a 2.000000), 0 at 0 s (a 4.000000)\n"));
    CHECK(conclude((VmafHipConfig){.fail_above = "a=9|a=2.9"}, "a", scores) == -ERANGE);
    CHECK(captured("limit is 2.9; worst frames: 2 at 1 s (a 5.000000), 0 at"));
}

static void infinity_compares_and_nan_fails(void)
{
    static const char *const pools[] = {"mean", "max", "median", "perc50"};
    for (int i = 0; i < 4; i++) {
        const VmafHipConfig below = {.fail_below = "a=1e300", .pool = pools[i]};
        const VmafHipConfig above = {.fail_above = "a=1e300", .pool = pools[i]};
        const double infinite[] = {INFINITY, INFINITY, INFINITY, INFINITY};
        CHECK(conclude(below, "a", infinite) == 0 && conclude(above, "a", infinite) == -ERANGE);
        CHECK(conclude(above, "a", (double[]){1, 2, NAN, 3}) == -ERANGE);
        CHECK(captured("a is nan") && captured("worst frames: 2 at"));
    }
}

static void identical_frames_open_no_gate(void)
{
    const double scores[] = {INFINITY, 1, 5, INFINITY};
    CHECK(conclude((VmafHipConfig){.fail_below = "a=3|a@max=5"}, "a", scores) == 0);
    CHECK(captured("a score: 3.000000 without 2 identical frames\n"));
    CHECK(conclude((VmafHipConfig){.fail_below = "a@perc75=4.1"}, "a", scores) == -ERANGE);
    CHECK(captured("a is 4.000000 (perc75 without 2 identical frames)"));
}

static void negative_scores_open_no_gate_by_their_harmonic_mean(void)
{
    const VmafHipConfig config = {.fail_below = "a=-1", .pool = "harmonic_mean"};
    CHECK(conclude(config, "a", (double[]){80, 80, -40, 80}) == -ERANGE && captured("a is nan"));
    CHECK(captured("a score: nan") && captured("worst frames: 2 at"));
    CHECK(conclude(config, "a", (double[]){80, 80, -0.5, 80}) == 0);
}

static void a_gate_takes_its_own_pooling(void)
{
    const double scores[] = {4, 1, 5, 2};
    CHECK(conclude((VmafHipConfig){.fail_below = "a=3|a@min=1|a@MAX=5"}, "a", scores) == 0);
    CHECK(conclude((VmafHipConfig){.fail_below = "a=3|a@min=2"}, "a", scores) == -ERANGE);
    CHECK(captured("a is 1.000000 (min)") && captured("a score: 3.000000"));
    CHECK(conclude((VmafHipConfig){.fail_below = "a@min=3|a@min@max=5"}, "a@min", scores) == 0);

    VmafHipConfig config = {.model = "", .feature = "name=psnr:enable_apsnr=true"};
    config.fail_below = "psnr_y@least=1";
    CHECK(score_clip(config, &(TestClip){.end = 1}, NULL) == -EINVAL && captured("pool 'least'"));
    config.fail_below = "apsnr_y@min=1";
    CHECK(score_clip(config, &(TestClip){.end = 1}, NULL) == -EINVAL && captured("has no min"));
}

static void the_worst_frame_depends_on_the_metric(void)
{
    const double scores[] = {4, 1, 5, 2};
    CHECK(conclude((VmafHipConfig){0}, "ssim", scores) == 0 && captured("Worst frame: 1 at 0.5 s"));
    CHECK(conclude((VmafHipConfig){0}, "cambi", scores) == 0 && captured("Worst frame: 2 at 1 s"));
    CHECK(conclude((VmafHipConfig){0}, "integer_motion2", scores) == 0 && !captured("Worst"));
}

static void gates_act_after_a_complete_log(void)
{
    const TestClip clip = {.end = 3};
    VmafHipConfig config = {.model = "",
                            .feature = "name=psnr:enable_apsnr=true",
                            .log_format = "json",
                            .fail_below = "psnr_y=1|apsnr_y=99"};
    CHECK(score_clip(config, &clip, "log") == -ERANGE && captured("psnr_y score: "));
    CHECK(strstr(saved_text("log"), "\"errors\": [\"fail_below: apsnr_y is ") != NULL);
    CHECK(strstr(saved_text("log"), "\"frameNum\": 2") != NULL);
    config.fail_below = "apsnr_y=1";
    CHECK(score_clip(config, &clip, "log") == 0 && !strstr(saved_text("log"), "errors"));

    config.fail_below = "vmaf=1";
    CHECK(score_clip(config, &(TestClip){0}, NULL) == -EINVAL);
    CHECK(captured("fail_below: this run has no key 'vmaf'. It has: psnr_y"));
    config.fail_below = "psnr_y=1,5";
    CHECK(score_clip(config, &clip, NULL) == -EINVAL && captured("must be a number, not '1,5'"));
}

static void models_close_before_features(void)
{
    save_text("m.json", simple_model);
    const VmafHipConfig config = {.model = "path=m.json:enable_transform=true|path=m.json:name=b"
                                           ":enable_transform=true",
                                  .feature = "name=psnr"};
    CHECK(score_clip(config, &(TestClip){.end = 1, .flawless_every = 1}, NULL) == 0);
    CHECK_THAT(captured("info: Model vmaf (m.json):\ninfo: VMAF score: 100.000000\n"
                        "info: Model b (m.json):\ninfo: VMAF score: 100.000000\n"
                        "info: psnr_y score: 60.000000 (psnr_cb 60.000000, psnr_cr 60.000000)\n"
                        "info: Worst frame: 0 at 0 s (vmaf 100.000000)\n"),
               "%s", captured_text());
}

int main(void)
{
    enter_scratch_folder();
    RUN(pooled_values_follow_from_the_frames);
    RUN(an_unknown_pool_is_refused);
    RUN(a_gate_names_the_score_and_the_worst_frames);
    RUN(infinity_compares_and_nan_fails);
    RUN(identical_frames_open_no_gate);
    RUN(negative_scores_open_no_gate_by_their_harmonic_mean);
    RUN(a_gate_takes_its_own_pooling);
    RUN(the_worst_frame_depends_on_the_metric);
    RUN(gates_act_after_a_complete_log);
    RUN(models_close_before_features);
    return check_exit_status();
}
