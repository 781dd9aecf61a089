/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/page.h"

#include <string.h>
#include <strings.h>

#include "base/embed.h"
#include "log/escape.h"
#include "tools/common/console.h"
#include "tools/report/summary_data.h"

/* In bytes. */
enum { PAGE_BUDGET = 15000000, LEAST_FOR_PICTURES = 3000000 };

#define PART(name) VH_FILE("tools/report/page/" name)

VH_EMBED(report_html, PART("page.html"));
VH_EMBED(report_style, PART("page.css"));
/* They become one script, so they share their names, and main.js must be last. */
// clang-format off
VH_EMBED(report_script,
      PART("dom.js") PART("format.js") PART("names.js") PART("print.js") PART("metrics.js")
      PART("logs.js") PART("view.js") PART("plot.js") PART("gestures.js") PART("chart.js")
      PART("toolbar.js") PART("pooled.js") PART("extract.js") PART("moments.js") PART("viewer.js")
      PART("pictures.js") PART("rate_plot.js") PART("rates.js") PART("differences.js")
      PART("notices.js") PART("link.js") PART("main.js"));
// clang-format on

typedef struct Page {
    const char *title, *logs, *summary, *pictures;
} Page;

/* What stands for a {{name}} in the HTML. */
static const char *slot_content(const Page *page, const char *slot)
{
    const char *const slots[][2] = {
        {"{{title}}", page->title},     {"{{logs}}", page->logs},
        {"{{summary}}", page->summary}, {"{{pictures}}", page->pictures},
        {"{{style}}", report_style},    {"{{script}}", report_script},
    };
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        if (!strncmp(slot, slots[i][0], strlen(slots[i][0])))
            return slots[i][1];
    return "";
}

static int fill(VhOutputFile *file, const void *page)
{
    const char *rest = report_html;
    for (const char *slot; (slot = strstr(rest, "{{")); rest = strstr(slot, "}}") + 2) {
        const char *content = slot_content(page, slot);
        int status = vh_output_write(file, rest, slot - rest);
        if (status == 0)
            status = vh_output_write(file, content, strlen(content));
        if (status < 0)
            return status;
    }
    return vh_output_write(file, rest, strlen(rest));
}

/* Every release's page starts so, up to its title. */
static bool is_page(const char *head)
{
    return !strncmp(head, "<!DOCTYPE html>", strlen("<!DOCTYPE html>")) &&
           strstr(head, "script-src 'unsafe-inline'; img-src data:\">") &&
           strstr(head, "<!-- SPDX-License-Identifier: LGPL-2.1-or-later -->");
}

const VhOutputKind page_kind = {VH_REFUSAL("report"), is_page};

const char *report_foreign_ending(const char *path)
{
    static const char *const endings[] = {".csv", ".tsv", ".xlsx", ".json", ".jsonl",
                                          ".xml", ".md",  ".pdf",  ".svg"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof endings / sizeof *endings; i++)
        if (!strcasecmp(dot, endings[i]))
            return endings[i];
    return NULL;
}

/* Long logs can take more than the budget themselves, and must not crowd out every picture. */
static size_t room_for_pictures(size_t used)
{
    used += strlen(report_html) + strlen(report_style) + strlen(report_script);
    return used < PAGE_BUDGET - LEAST_FOR_PICTURES ? PAGE_BUDGET - used : LEAST_FOR_PICTURES;
}

int report_page_write(VhOutputFile *file, const char *path, const Report *report)
{
    VhText title = {0}, logs = {0}, summary = {0}, pictures = {0};
    vh_add_xml_text(&title, report->title);
    for (int i = 0; i < report->n_entries; i++) {
        const VhText *data = &report->entries[i].data;
        vh_text_add(&logs, i ? ",\n" : "");
        vh_text_add(&logs, data->length ? data->data : "null");
    }
    if (report->summary)
        report_add_summary(&summary, report->summary);
    int status = 0;
    if (report->pictures)
        status =
            report_add_pictures(&pictures, report->entries, report->n_entries, report->pictures,
                                room_for_pictures(2 * title.length + logs.length + summary.length));
    if (status == 0 && (title.failed || logs.failed || summary.failed || pictures.failed))
        status = vh_out_of_memory(&console);
    const Page page = {vh_text_string(&title), vh_text_string(&logs), vh_text_string(&summary),
                       vh_text_string(&pictures)};
    if (status == 0)
        status = check_written(path, &page_kind, vh_output_complete(file, fill, &page));
    vh_text_free(&title);
    vh_text_free(&logs);
    vh_text_free(&summary);
    vh_text_free(&pictures);
    return status;
}
