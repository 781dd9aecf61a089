/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The video renditions that an HLS master playlist or a DASH manifest lists. */
#ifndef VH_TOOLS_MEDIA_MANIFEST_H
#define VH_TOOLS_MEDIA_MANIFEST_H

#include "base/text.h"

enum { MOST_RENDITIONS = 256 };

/* Some bytes of the manifest. */
typedef struct Span {
    size_t start, end;
} Span;

/* Text in place of a span, which may be empty. */
typedef struct Edit {
    Span span;
    char text[128];
} Edit;

enum { MOST_EDITS = 3 };

typedef struct Rendition {
    char *name; /* the URI of a variant's playlist, or a representation's id */
    Span span;  /* of its entry */
    int index;  /* of FFmpeg's program for HLS, and of its video stream for DASH */
    double bandwidth;
    bool may_be_audio;    /* its entry does not tell */
    bool has_unknown_end; /* so FFmpeg asks for a segment after the last */
    bool is_live;         /* the clock numbers its segments, and they have no end */
    /* For what FFmpeg would misread. They lie in no other entry, and those of zeros do nothing. */
    Edit edits[MOST_EDITS];
} Rendition;

/* Starts as zeros. */
typedef struct Manifest {
    bool is_dash;
    bool has_entries;      /* false for a media playlist, which lists segments */
    Rendition *renditions; /* in their order, without trick play and audio */
    int count;
    VhText spans; /* of the entries of all kinds, and of what else FFmpeg is not to see */
} Manifest;

/* Each fails with -ENOMEM, or with -EINVAL and a cause. */
int manifest_read_hls(Manifest *manifest, const char *text, VhText *cause);
int manifest_read_dash(Manifest *manifest, const char *text, size_t size, VhText *cause);

/*
 * Adds what FFmpeg is to read of a rendition to `kept`. Every other entry is blanked out, in `text`
 * too, since FFmpeg opens them all and fails if one is broken.
 */
void manifest_keep_only(const Manifest *manifest, int rendition, char *text, size_t size,
                        VhText *kept);

/* The one with the highest bandwidth. */
int manifest_best(const Manifest *manifest);

void manifest_free(Manifest *manifest);

/* For the two readers. The name is copied. */
int manifest_add(Manifest *manifest, Rendition rendition, const char *name, size_t length,
                 VhText *cause);
void manifest_note_entry(Manifest *manifest, Span span);

#endif
