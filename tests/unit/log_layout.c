/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The exact text of each log format. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log/escape.h"
#include "log/log.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

static void check_log(VhLogFormat format, const char *expected)
{
    static const double rows[2][3] = {{0.12, 1.5, INFINITY}, {NAN, 1e-8, 2}};
    VhLog log = {.format = format, .width = 4, .height = 2, .fps = 12.345};
    VhTable *table = &log.table;
    vh_text_add(&log.errors, "a < \"b\"");
    vh_text_end_item(&log.errors);
    CHECK(!vh_log_set_machine(&log, "cpu", "A & B") && !vh_values_set(&table->aggregates, "c", 7) &&
          !vh_values_set(&log.notes, "align_offset", -2));
    CHECK(!vh_table_add_column(table, "a") && !vh_table_add_column(table, "b"));
    for (int i = 0; i < 2; i++) {
        VhRow *row = vh_table_next_row(table, 3 + 3 * i);
        row->time = rows[i][0];
        memcpy(row->scores, rows[i] + 1, 2 * sizeof *row->scores);
        vh_table_commit_row(table);
    }
    VhOutputFile *file;
    CHECK(vh_output_open(&file, "log", &vh_log_kind, false) == 0 && vh_log_write(&log, file) == 0);
    CHECK_THAT(!strcmp(saved_text("log"), expected), "%s", saved_text("log"));
    vh_output_free(&file);
    vh_log_free(&log);
}

static void xml(void)
{
    check_log(VH_LOG_XML, "<VMAF version=\"" VMAFHIP_VERSION "\">\n"
                          "  <params qualityWidth=\"4\" qualityHeight=\"2\" />\n"
                          "  <fyi fps=\"12.35\" align_offset=\"-2\" />\n"
                          "  <frames>\n"
                          "    <frame frameNum=\"3\" a=\"1.500000\" b=\"inf\" />\n"
                          "    <frame frameNum=\"6\" a=\"0.0000000100000000\" b=\"2.000000\" />\n"
                          "  </frames>\n"
                          "  <pooled_metrics>\n"
                          "    <metric name=\"a\" min=\"0.0000000100000000\" max=\"1.500000\" "
                          "mean=\"0.750000\" harmonic_mean=\"0.428571\" />\n"
                          "    <metric name=\"b\" min=\"2.000000\" max=\"inf\" mean=\"inf\" "
                          "harmonic_mean=\"5.000000\" />\n"
                          "  </pooled_metrics>\n"
                          "  <aggregate_metrics c=\"7.000000\" />\n"
                          "  <error>a &#60; &#34;b&#34;</error>\n"
                          "</VMAF>\n");
}

static void json(void)
{
    check_log(VH_LOG_JSON,
              "{\n  \"version\": \"" VMAFHIP_VERSION "\",\n  \"fps\": 12.35,\n"
              "  \"backend\": \"cpu\",\n  \"device\": \"A & B\",\n  \"align_offset\": -2,\n"
              "  \"frames\": [\n"
              "    {\n      \"frameNum\": 3,\n      \"pts_time\": 0.12,\n      \"metrics\": {\n"
              "        \"a\": 1.500000,\n        \"b\": null\n      }\n    },\n"
              "    {\n      \"frameNum\": 6,\n      \"pts_time\": null,\n      \"metrics\": {\n"
              "        \"a\": 0.0000000100000000,\n        \"b\": 2.000000\n      }\n    }\n"
              "  ],\n"
              "  \"pooled_metrics\": {\n    \"a\": {\n      \"min\": 0.0000000100000000,\n"
              "      \"max\": 1.500000,\n      \"mean\": 0.750000,\n"
              "      \"harmonic_mean\": 0.428571\n    },\n"
              "    \"b\": {\n      \"min\": 2.000000,\n      \"max\": null,\n"
              "      \"mean\": null,\n      \"harmonic_mean\": 5.000000\n    }\n  },\n"
              "  \"aggregate_metrics\": {\n    \"c\": 7.000000\n  },\n"
              "  \"errors\": [\"a < \\\"b\\\"\"]\n}\n");
}

static void csv_and_sub(void)
{
    check_log(VH_LOG_CSV, "Frame,a,b,\n3,1.500000,inf,\n6,0.0000000100000000,2.000000,\n");
    check_log(VH_LOG_SUB, "{3}{4}frame: 3|a: 1.500000|b: inf|\n"
                          "{6}{7}frame: 6|a: 0.0000000100000000|b: 2.000000|\n");
}

static void odd_characters_stay_text(void)
{
    static const struct {
        VhEscape *escape;
        const char *given, *expected;
    } cases[] = {
        {vh_add_utf8, "\xc3\xa9\xf0\x9f\x8e\xac", "\xc3\xa9\xf0\x9f\x8e\xac"},
        {vh_add_utf8, "\xe9-\xc0\x80", "\xef\xbf\xbd-\xef\xbf\xbd\xef\xbf\xbd"},
        {vh_add_utf8, "\xed\xa0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd"},
        {vh_add_json_string, "\\\"\n", "\"\\\\\\\"\\u000a\""},
        {vh_add_xml_text, "\x01\n>&", "&#65533;&#10;&#62;&#38;"},
        {vh_add_xml_name, "cambi_vlt_0.06-\xc3\xa9", "cambi_vlt_0.06-\xc3\xa9"},
        {vh_add_xml_name, "4k a:b", "_x0034_k_x0020_a_x003A_b"},
        {vh_add_xml_name, "_x0034_k", "_x005F_x0034_k"},
        {vh_add_xml_name, "frameNum", "_x0066_rameNum"},
        {vh_add_csv_field, "a,\"b\"", "\"a,\"\"b\"\"\""},
        {vh_add_csv_field, "=1+1", "'=1+1"},
        {vh_add_subtitle_text, "/{y:i}a/b\n", "__y:i_a/b_"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VhText text = {0};
        cases[i].escape(&text, cases[i].given);
        CHECK_THAT(!strcmp(text.data, cases[i].expected), "%s", text.data);
        vh_text_free(&text);
    }
}

#ifdef _WIN32
static bool use_decimal_comma(void)
{
    return setlocale(LC_NUMERIC, "German") != NULL;
}
#else
#include <spawn.h>
#include <sys/wait.h>

/* Few machines have such a locale installed, so we compile one. */
static bool use_decimal_comma(void)
{
    save_text("charmap", "<code_set_name> ASCII\n<escape_char> /\n"
                         "CHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    save_text("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                        "END LC_NUMERIC\n");
    char *command[] = {"localedef", "-c", "--quiet", "-i./source", "-f./charmap", "./comma", NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", 1);
    const bool found = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    return found;
}
#endif

/* Decimal points go in through options, a model and a chunk, and come out in a log and messages. */
static void add_run(VhText *text)
{
    save_text("m.json", replaced(replaced(simple_model, "rho 0", "rho 0.5"), "100]", "99.5]"));
    const VmafHipConfig config = {.model = "path=m.json:adm.adm_enhn_gain_limit=1.5",
                                  .pool = "perc2.5",
                                  .log_format = "chunk"};
    CHECK(score_clip(config, &(TestClip){.end = 3}, "chunk") == 0);
    const VmafHipMerge merge = {
        .chunk_paths = (const char *[]){"chunk"},
        .n_chunks = 1,
        .log_path = "log",
        .fail_below = "vmaf=99.75",
        .max_precision = true,
        .messages = capture_messages(),
    };
    CHECK(vmafhip_merge(&merge) == -ERANGE);
    const char *frames = strstr(saved_text("log"), "<frames>");
    vh_text_printf(text, "%s%s", frames ? frames : "", captured_text());
}

static void nothing_depends_on_the_locale(void)
{
    VhText texts[2] = {0};
#ifdef _WIN32 /* localeconv is the library's there */
    char number[8];
    CHECK(_snprintf(number, sizeof number, "%.1f", 0.5) == 3 && number[1] == ',');
#else
    CHECK(!strcmp(localeconv()->decimal_point, ","));
#endif
    xml();
    json();
    add_run(&texts[0]);
    CHECK(setlocale(LC_NUMERIC, "C") != NULL);
    add_run(&texts[1]);
    CHECK_THAT(!strcmp(texts[0].data, texts[1].data), "%s", texts[0].data);
    CHECK(strstr(texts[0].data, "integer_adm2_egl_1.5=") && strstr(texts[0].data, "perc2.5="));
    vh_text_free(&texts[0]);
    vh_text_free(&texts[1]);
}

int main(void)
{
    enter_scratch_folder();
    RUN(xml);
    RUN(json);
    RUN(csv_and_sub);
    RUN(odd_characters_stay_text);
    if (use_decimal_comma())
        RUN(nothing_depends_on_the_locale);
    else
        check_skip("nothing_depends_on_the_locale", "localedef cannot make a locale");
    return check_exit_status();
}
