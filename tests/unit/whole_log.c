/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The log that a scorer holds, and the same log read back from its file. */
#include "log/read.h"
#include "scorer/result.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

static const TestClip clip = {.end = 5, .flawless_every = 4};
static const VmafHipConfig usual = {.model = "",
                                    .feature = "name=psnr:enable_apsnr=true|name=ssimulacra2",
                                    .n_subsample = 2,
                                    .max_precision = true};

static VmafHip *scored(VmafHipConfig config, int n_frames, const char *path)
{
    const VmafHipInputs inputs = clip_inputs(&clip, path);
    VmafHip *scorer;
    CHECK(start_scorer(&scorer, config, &inputs) == 0);
    CHECK(vmafhip_annotate(scorer, "align_offset", -2) == 0);
    for (int frame = 0; frame < n_frames; frame++)
        CHECK(submit_clip_frame(scorer, &clip, frame) == 0);
    CHECK(vmafhip_flush(scorer) == 0);
    for (VmafHipScores scores; vmafhip_receive(scorer, true, &scores) == 1;) {
    }
    return scorer;
}

static bool has_one_error(const VhLog *log, const char *part)
{
    const char *error = vh_text_next_item(&log->errors, NULL);
    return error && strstr(error, part) && !vh_text_next_item(&log->errors, error);
}

static void a_scorer_keeps_its_log_without_a_file(void)
{
    VmafHipConfig config = usual;
    config.fail_below = "psnr_y=99";
    VmafHip *scorer = scored(config, clip.end, NULL);
    CHECK(vmafhip_finish(scorer) == -ERANGE && vmafhip_finish(scorer) == -ERANGE);
    const VhLog *log = vh_scorer_log(scorer);
    CHECK(has_one_error(log, "fail_below: psnr_y"));
    CHECK(log->width == 48 && log->height == 40 && log->members[VH_MEMBER_COLOUR]);
    CHECK(!strcmp(vh_log_text(log, VH_MEMBER_BACKEND), "cpu"));
    CHECK(!strcmp(vh_log_text(log, VH_MEMBER_VERSION), VMAFHIP_VERSION));
    CHECK(log->table.n_rows == 3 && vh_table_row(&log->table, 2)->frame == 4);
    CHECK(log->warnings.count && strstr(log->warnings.items[0].text, "n_subsample=2"));
    vmafhip_destroy(&scorer);
}

static void a_scorer_keeps_the_cause_of_any_failure(void)
{
    static const struct {
        int n_frames;
        const char *path, *recorded, *cause;
    } cases[] = {
        {5, NULL, "the decoder broke", "the decoder broke"},
        {0, NULL, "the decoder broke", "the decoder broke"},
        {0, NULL, NULL, "no frame was scored"},
#ifndef _WIN32
        {5, "/dev/full", NULL, "No space left"},
#endif
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VmafHip *scorer = scored(usual, cases[i].n_frames, cases[i].path);
        if (cases[i].recorded)
            vmafhip_record_error(scorer, cases[i].recorded);
        CHECK(vmafhip_finish(scorer) < 0);
        CHECK_THAT(has_one_error(vh_scorer_log(scorer), cases[i].cause), "case %zu", i);
        vmafhip_destroy(&scorer);
    }
}

static VhLog read_back(const char *text)
{
    VhLog log = {0};
    VhScanner scanner;
    vh_scan_start(&scanner, text, strlen(text), NULL);
    vh_log_read_json(&log, &scanner);
    CHECK_THAT(!scanner.fault.expected, "expected %s", scanner.fault.expected);
    return log;
}

static void a_log_that_is_read_is_written_with_the_same_bytes(void)
{
    for (VhLogFormat format = 0; format < VH_LOG_FORMATS; format++) {
        if (format != VH_LOG_JSON && format != VH_LOG_CHUNK)
            continue;
        VmafHipConfig config = usual;
        config.log_format = vh_log_format_names[format];
        config.fail_below = "psnr_y=99";
        VmafHip *scorer = scored(config, clip.end, "first");
        CHECK(vmafhip_finish(scorer) == -ERANGE);
        vmafhip_destroy(&scorer);
        VhLog log = read_back(saved_text("first"));
        log.format = format;
        log.max_precision = true;
        VhOutputFile *file;
        CHECK(!vh_output_open(&file, "second", &vh_log_kind, false) && !vh_log_write(&log, file));
        CHECK_THAT(!strcmp(saved_text("first"), saved_text("second")), "%s", saved_text("second"));
        vh_output_free(&file);
        vh_log_free(&log);
    }
}

static void a_key_that_comes_late_is_missing_before(void)
{
    enum { LATE = 300 };
    VhText text = {0};
    for (int i = 0; i <= LATE; i++)
        vh_text_printf(&text, "{\"frameNum\": %d, \"metrics\": {\"a\": %d%s}}\n", i, i,
                       i == LATE ? ", \"\\u00e9\\\\\": nan" : "");
    VhLog log = read_back(text.data);
    const VhTable *table = &log.table;
    if (CHECK(table->n_rows == LATE + 1 && vh_table_find(table, "\xc3\xa9\\") == 1)) {
        for (int i = 0; i <= LATE; i++)
            CHECK(vh_table_row(table, i)->frame == i && vh_table_score(table, i, 0) == i &&
                  vh_is_missing(vh_table_score(table, i, 1)) == (i < LATE));
        CHECK(vh_frames_skipped(table, 1, VH_SKIP_GAPS) == LATE + 1);
    }
    vh_log_free(&log);
    vh_text_free(&text);
}

int main(void)
{
    enter_scratch_folder();
    RUN(a_scorer_keeps_its_log_without_a_file);
    RUN(a_scorer_keeps_the_cause_of_any_failure);
    RUN(a_log_that_is_read_is_written_with_the_same_bytes);
    RUN(a_key_that_comes_late_is_missing_before);
    return check_exit_status();
}
