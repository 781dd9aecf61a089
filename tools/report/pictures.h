/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pictures of the worst moments, within a budget: the type Pictures in page/pictures.js. */
#ifndef VH_TOOLS_REPORT_PICTURES_H
#define VH_TOOLS_REPORT_PICTURES_H

#include "tools/report/entry.h"

typedef struct PictureOptions {
    const char *map;      /* a metric, or NULL for the one that suits the log */
    const char *features; /* as the filter had them, or NULL */
    bool needs_videos;    /* one that cannot be read is an error, and not only a note */
} PictureOptions;

/* Adds at most `budget` bytes. Says why a moment has no pictures, and why it fails. */
int report_add_pictures(VhText *out, const ReportEntry *entries, int n_entries,
                        const PictureOptions *options, size_t budget);

#endif
