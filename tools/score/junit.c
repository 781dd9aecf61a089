/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A failure is a missed gate, and an error an encode that was not scored to its end. */
#include "log/escape.h"
#include "tools/score/summary.h"

static void add_test_case(VhText *out, const Row *row)
{
    VhText errors = {0};
    vh_text_add(out, "    <testcase classname=\"");
    vh_add_xml_text(out, row->reference->name);
    vh_text_add(out, "\" name=\"");
    vh_add_xml_text(out, row->encode.name);
    vh_text_add(out, "\">\n");
    row_join_errors(&errors, row, "\n");
    if (errors.length) {
        const char *element = row->state == ROW_SCORED ? "failure" : "error";
        vh_text_printf(out, "      <%s message=\"", element);
        vh_add_xml_text(out, row->errors.data);
        vh_text_add(out, "\">");
        vh_add_xml_text(out, errors.data);
        vh_text_printf(out, "</%s>\n", element);
    }
    vh_text_add(out, "      <system-out>");
    for (int i = 0; row_has_scores(row) && i < row->scores.count; i++) {
        vh_add_xml_text(out, row->scores.items[i].name);
        vh_text_printf(out, " %.6f\n", row->scores.items[i].value);
    }
    vh_text_add(out, "</system-out>\n    </testcase>\n");
    vh_text_free(&errors);
}

static void add_junit(VhText *out, const Outcome *outcome)
{
    const Rows *rows = outcome->rows;
    int n_failures = 0, n_errors = 0;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++) {
        n_errors += row->state != ROW_SCORED;
        n_failures += row->state == ROW_SCORED && row->errors.length;
    }
    vh_text_printf(out,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
                   "name=\"vmaf-hip score\" tests=\"%d\" failures=\"%d\" errors=\"%d\">\n",
                   rows->count, n_failures, n_errors);
    for (int i = 0; i < rows->count; i++)
        add_test_case(out, &rows->items[i]);
    vh_text_add(out, "  </testsuite>\n</testsuites>\n");
}

static bool is_our_junit(const char *head)
{
    const char *suite = strstr(head, "<testsuite ");
    return *head == '<' && suite && suite == strstr(head, "<testsuite name=\"vmaf-hip score\"");
}

const SummaryFormat junit_format = {{VH_REFUSAL("JUnit file of vmaf-hip"), is_our_junit},
                                    add_junit};
