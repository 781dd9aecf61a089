/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warnings: the list, the logs, what each doubt fails, and the merge. */
#include <string.h>

#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

static const TestClip clip = {.end = 3};

static VmafHip *start_with(VmafHipConfig config, const char *log_path)
{
    VmafHip *scorer;
    const VmafHipInputs inputs = clip_inputs(&clip, log_path);
    config.model = "";
    config.feature = "psnr";
    CHECK(start_scorer(&scorer, config, &inputs) == 0);
    for (int frame = 0; frame < clip.end; frame++)
        CHECK(submit_clip_frame(scorer, &clip, frame) == 0);
    return scorer;
}

static int receive_and_finish(VmafHip *scorer, int count)
{
    VmafHipScores scores;
    CHECK(vmafhip_flush(scorer) == 0);
    for (int i = 0; i < count; i++)
        CHECK(vmafhip_receive(scorer, true, &scores) == 1);
    const int status = vmafhip_finish(scorer);
    vmafhip_destroy(&scorer);
    return status;
}

static void the_list_has_each_warning_once(void)
{
    VmafHip *scorer = start_with((VmafHipConfig){.n_subsample = 2}, NULL);
    const char *code, *text;
    CHECK(vmafhip_warn(scorer, "length", "cut") == 0 && vmafhip_warn(scorer, "length", "cut") == 0);
    CHECK(vmafhip_warning(scorer, 0, &code, &text) == 1 && !strcmp(code, "advice") &&
          strstr(text, "n_subsample"));
    CHECK(vmafhip_warning(scorer, 1, &code, &text) == 1 && !strcmp(code, "length") &&
          !strcmp(text, "cut"));
    CHECK(vmafhip_warning(scorer, 2, &code, &text) == 0 && captured("warning: cut\n"));
    CHECK(vmafhip_warning(scorer, -1, &code, &text) == -EINVAL);
    CHECK(vmafhip_warn(scorer, "", "x") == -EINVAL && vmafhip_warn(scorer, "x", NULL) == -EINVAL);
    CHECK(receive_and_finish(scorer, clip.end) == 0);
}

static void each_format_keeps_them_as_text(void)
{
    static const char *const expected[][2] = {
        {"json", "{\"code\": \"own\", \"text\": \"a <\\\"b\\\">\"}"},
        {"chunk", "{\"code\": \"own\", \"text\": \"a <\\\"b\\\">\"}"},
        {"jsonl",
         "}\n{\"warnings\":[{\"code\": \"own\", \"text\": \"a <\\\"b\\\">\"}],\"errors\":"},
        {"xml", "<warning code=\"own\">a &#60;&#34;b&#34;&#62;</warning>"},
    };
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        VmafHip *scorer =
            start_with((VmafHipConfig){.log_format = expected[i][0], .strict = true}, "log");
        CHECK(vmafhip_warn(scorer, "own", "a <\"b\">") == 0);
        CHECK(receive_and_finish(scorer, clip.end) == -ERANGE && captured("psnr_y score"));
        CHECK_THAT(strstr(saved_text("log"), expected[i][1]), "%s", saved_text("log"));
        CHECK(strstr(saved_text("log"), "strict: the scores are in doubt") != NULL);
        CHECK(strstr(saved_text("log"), "allow=") != NULL);
    }
}

static void advice_fails_nothing_and_adds_no_line_to_jsonl(void)
{
    const VmafHipConfig config = {.log_format = "jsonl", .strict = true, .n_subsample = 2};
    CHECK(receive_and_finish(start_with(config, "log"), clip.end) == 0);
    const char *log = saved_text("log"), *advice = strstr(log, "\"advice\"");
    CHECK(advice && advice < strchr(log, '\n') && !strstr(advice + 1, "\"advice\""));
}

static void pairs_that_nobody_received_are_named(void)
{
    CHECK(receive_and_finish(start_with((VmafHipConfig){0}, NULL), 1) == 0);
    CHECK(captured("2 pair(s) were submitted and not received"));
    CHECK(receive_and_finish(start_with((VmafHipConfig){.may_stop_early = true}, NULL), 1) == 0);
    CHECK(!captured("warning"));
}

static void keep_code(void *code, const char *warning_code, const char *text)
{
    *(char *)code = *text ? *warning_code : '?';
}

static void the_merge_hands_them_on(void)
{
    VmafHip *scorer = start_with((VmafHipConfig){.log_format = "chunk"}, "chunk");
    CHECK(vmafhip_warn(scorer, "cropped", "cut") == 0);
    CHECK(receive_and_finish(scorer, clip.end) == 0);
    char code = 0;
    VmafHipMerge merge = {
        .chunk_paths = (const char *[]){"chunk"},
        .n_chunks = 1,
        .messages.opaque = &code,
        .on_warning = keep_code,
    };
    CHECK(vmafhip_merge(&merge) == 0 && code == 'c');
    merge.strict = true;
    CHECK(vmafhip_merge(&merge) == -ERANGE);
    merge.allow = "cropped";
    CHECK(vmafhip_merge(&merge) == 0);
}

static int finish_with(const char *code, VmafHipConfig config)
{
    VmafHip *scorer = start_with(config, "log");
    CHECK(vmafhip_warn(scorer, code, "text") == 0);
    return receive_and_finish(scorer, clip.end);
}

static void each_doubt_has_its_weight(void)
{
    enum { ALWAYS, WITH_A_GATE, IF_STRICT };
    static const char *const codes[][9] = {
        [ALWAYS] = {"unrelated", "misaligned", "interlace", "transfer", "ladder", "corrupt",
                    "depth", "scaler"},
        [WITH_A_GATE] = {"length", "frames", "cropped", "range", "matrix"},
        [IF_STRICT] = {"timing", "rebuilt"},
    };
    for (int weight = ALWAYS; weight <= IF_STRICT; weight++) {
        for (const char *const *code = codes[weight]; *code; code++) {
            for (int run = ALWAYS; run <= IF_STRICT; run++) {
                VmafHipConfig config = {.fail_below = run == WITH_A_GATE ? "psnr_y=1" : NULL,
                                        .strict = run == IF_STRICT};
                CHECK_THAT(finish_with(*code, config) == (run >= weight ? -ERANGE : 0) &&
                               captured("score:") == (weight != ALWAYS),
                           "%s: %s", *code, captured_text());
                config.allow = *code;
                CHECK_THAT(finish_with(*code, config) == 0 && captured("score:"), "%s", *code);
            }
        }
    }
}

static void a_chunk_that_is_wrong_fails_its_merge(void)
{
    CHECK(finish_with("corrupt", (VmafHipConfig){.log_format = "chunk"}) == -ERANGE);
    VmafHipMerge merge = {.chunk_paths = (const char *[]){"log"}, .n_chunks = 1};
    merge.messages = capture_messages();
    CHECK(vmafhip_merge(&merge) == -ERANGE && !captured("score:"));
    merge.allow = "length|corrupt";
    CHECK(vmafhip_merge(&merge) == 0 && captured("score:"));
    merge.allow = "corupt";
    CHECK(vmafhip_merge(&merge) == -EINVAL && captured("'corupt'"));
}

int main(void)
{
    enter_scratch_folder();
    RUN(the_list_has_each_warning_once);
    RUN(each_format_keeps_them_as_text);
    RUN(advice_fails_nothing_and_adds_no_line_to_jsonl);
    RUN(pairs_that_nobody_received_are_named);
    RUN(the_merge_hands_them_on);
    RUN(each_doubt_has_its_weight);
    RUN(a_chunk_that_is_wrong_fails_its_merge);
    return check_exit_status();
}
