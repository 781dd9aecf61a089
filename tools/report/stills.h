/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a logged pair of frames again, and saves it and its map as raw pictures. */
#ifndef VH_TOOLS_REPORT_STILLS_H
#define VH_TOOLS_REPORT_STILLS_H

#include <limits.h>

#include "tools/report/first_frame.h"
#include "tools/report/pictures.h"

/* After VH_DISTORTED and VH_REFERENCE, which are 8-bit RGB. The map is gray. */
enum { LAYER_MAP = 2, N_LAYERS };
extern const char *const layer_names[N_LAYERS];

typedef struct Studio {
    const PictureOptions *options;
    char folder[PATH_MAX];
} Studio;

/* What is known of an entry's videos. Starts as zeros. */
typedef struct Finder {
    FirstFrame firsts[2];
    bool has_firsts, has_found;
    bool has_failed; /* so that its other moments would too */
    int kind;        /* of the way that was last right */
} Finder;

/* At the size that was scored. They last until the next are taken. */
typedef struct Stills {
    int width, height;
    const char *map;
    bool is_hdr;
} Stills;

/* Fails with a `cause`, and with -ENOENT if a video cannot be read. */
int take_stills(Stills *stills, Finder *finder, const Studio *studio, const ReportEntry *entry,
                const Shot *shot, VhText *cause);

/* The studio's file NAME.ENDING: as a path, and as a word of an ffmpeg command. */
void studio_path(char path[PATH_MAX], const Studio *studio, const char *name, const char *ending);
void add_studio_file(VhText *words, const Studio *studio, const char *name, const char *ending);

#endif
