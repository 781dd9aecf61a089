/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a logged pair of frames again, and makes its pictures and its map. */
#ifndef VH_TOOLS_REPORT_EXTRACT_H
#define VH_TOOLS_REPORT_EXTRACT_H

#include "tools/media/video.h"
#include "tools/report/pictures.h"

/* After VH_DISTORTED and VH_REFERENCE, which are 8-bit RGB. The map is gray. */
enum { LAYER_MAP = 2, N_LAYERS };
extern const char *const layer_names[N_LAYERS];

/* At the size that was scored. The caller frees the layers. */
typedef struct Pictures {
    AVFrame *layers[N_LAYERS];
    const char *map;
    bool is_hdr;
} Pictures;

/* `videos` are the entry's, by side. Fails with a `cause`. */
int extract_pictures(Pictures *pictures, MediaVideo videos[2], const ReportEntry *entry,
                     const WorstFrame *worst, const PictureOptions *options, VhText *cause);

#endif
