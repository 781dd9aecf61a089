/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A chunk is the log of a frame range, with what it takes to join it to the others. */
#ifndef VH_CHUNK_CHUNK_H
#define VH_CHUNK_CHUNK_H

#include "log/log.h"
#include "request/request.h"

/* Version 1 had totals of 64 bits, no title_id, and only some warnings, without their codes. */
#define VH_CHUNK_VERSION 2
/* Frame numbers must be exact as doubles, and print as whole numbers. */
#define VH_MAX_FRAME INT64_C(100000000000000)

typedef struct VhChunkRun {
    int64_t start_frame, end_frame; /* the frames that it covers; the end is not included */
    bool title_ended;               /* the input ended at end_frame */
    int64_t assumed_length;         /* of the title, where a score depends on that; else 0 */
    const char *title_id;           /* "" if it has none */
    /* Checksums of the reference frames around its start and its end, which neighbours share. */
    int64_t seams[2];
    bool failed;
    double seconds;
} VhChunkRun;

/* Fills in the log's member "chunk". */
void vh_chunk_describe(VhLog *log, const VhChunkRun *run, const VhRequest *request);

typedef struct VhChunk {
    const char *path;
    VhChunkRun run;
    VhLog log;
    json_t *about; /* the log's member "chunk" */
    json_t *settings, *totals;
    const char *pool;
} VhChunk;

/* The chunk starts as zeros, and needs vh_chunk_free in any case. `path` must outlive it. */
int vh_chunk_read(VhChunk *chunk, const char *path, const VmafHipMessages *messages);

/* Gives an empty table the columns of the run, in their order. */
int vh_chunk_add_columns(const VhChunk *chunk, VhTable *table, const VmafHipMessages *messages);

/* Gives an empty request the chunk's geometry, and those of its features that have totals. */
int vh_chunk_restore_request(const VhChunk *chunk, VhRequest *request);
int vh_chunk_add_totals(const VhChunk *chunk, VhRequest *request);

void vh_chunk_free(VhChunk *chunk);

#endif
