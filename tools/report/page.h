/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the page together from the files in page/, which are embedded. */
#ifndef VH_TOOLS_REPORT_PAGE_H
#define VH_TOOLS_REPORT_PAGE_H

#include "base/output_file.h"
#include "tools/report/pictures.h"

#define REPORT_TITLE "Video quality report"

typedef struct Report {
    const char *title;
    const ReportEntry *entries; /* with a summary, one for each of its encodes */
    int n_entries;
    json_t *summary;                /* or NULL */
    const PictureOptions *pictures; /* or NULL */
} Report;

extern const VhOutputKind page_kind;

/* The name's extension in lower case, if it suggests a format other than HTML. Else NULL. */
const char *report_foreign_ending(const char *path);

/* Says why if it fails. */
int report_page_write(VhOutputFile *file, const char *path, const Report *report);

#endif
