/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/page.h"

#include <string.h>

#include "log/escape.h"

#define PART(name) ".incbin \"hip/tools/report/page/" name "\"\n"
#define EMBED(symbol, parts)                                                                       \
    __asm__(".pushsection .rodata\n" #symbol ":\n" parts ".byte 0\n.popsection");                  \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

EMBED(report_html, PART("page.html"));
EMBED(report_style, PART("page.css"));
/* They become one script, so they share their names, and main.js must be last. */
// clang-format off
EMBED(report_script,
      PART("dom.js") PART("format.js") PART("metrics.js") PART("logs.js") PART("view.js")
      PART("plot.js") PART("gestures.js") PART("chart.js") PART("toolbar.js") PART("pooled.js")
      PART("worst.js") PART("extract.js") PART("moments.js") PART("main.js"));
// clang-format on

typedef struct Page {
    const char *title, *logs;
} Page;

/* What stands for a {{name}} in the HTML. */
static const char *slot_content(const Page *page, const char *slot)
{
    const char *const slots[][2] = {
        {"{{title}}", page->title},
        {"{{logs}}", page->logs},
        {"{{style}}", report_style},
        {"{{script}}", report_script},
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

int report_page_write(VhOutputFile *file, const char *title, const VhText *logs)
{
    VhText escaped = {0};
    vh_add_xml_text(&escaped, title);
    const Page page = {vh_text_string(&escaped), vh_text_string(logs)};
    const int status =
        escaped.failed || logs->failed ? -ENOMEM : vh_output_complete(file, fill, &page);
    vh_text_free(&escaped);
    return status;
}
