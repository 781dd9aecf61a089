/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What vmaf-hip score works on: a row for each encode, and what has become of it. */
#ifndef VH_TOOLS_SCORE_ROWS_H
#define VH_TOOLS_SCORE_ROWS_H

#include "base/text.h"
#include "log/doubts.h"
#include "log/named_values.h"
#include "scores/gates.h"
#include "tools/media/manifest.h"
#include "tools/report/entry.h"

typedef struct Video {
    char *name;      /* as the user gave it, less any secret */
    VhText location; /* for FFmpeg */
    VhText flags;    /* the argv before its -i */
    const char *filter;
    bool is_pipe;
    MediaInfo info;
    VhText problem; /* why it cannot be read, or empty */
    json_t *own; /* its row's cells in a table of pairs, by the names of their columns, or NULL */

    bool needs_probe, may_be_audio, is_audio;
    double file_bytes; /* not above 0 if that is not known */
    Manifest manifest; /* if it is one */
    int rendition;     /* its place in the manifest that it comes from */
} Video;

typedef enum RowState { ROW_WAITING, ROW_SCORED, ROW_PARTIAL, ROW_FAILED } RowState;

typedef struct Row {
    Video encode;
    Video *reference;   /* shared */
    char *group;        /* or NULL */
    bool has_own_gates; /* which then stand for the command line's */
    VhText gates[2];    /* as the filter's fail_below and fail_above */
    VhGates segment_gates;

    RowState state;
    bool may_be_repeated; /* it has had a pass, and one with no pipe */
    double kbps, bytes;   /* of its video stream; NaN if they are not known */
    int64_t n_frames;
    int scored_width, scored_height;
    VhNamedValues scores;
    double tail; /* of the first metric: the score that 5% of the frames do not reach */
    int64_t worst_frame;
    double worst_time, worst_score;
    json_t *match, *events, *models; /* as in its log, or NULL */
    json_t *segments;                /* as in the summary, or NULL */
    VhText known_match; /* the filter's option, once the whole title has been surveyed */
    VhWarnings warnings;
    VhWeight doubt;  /* the most serious doubt that is not allowed */
    VhText errors;   /* items: why it failed, or else the gates that it missed */
    VhText log_path; /* with --logs */
    bool has_log, lost_log;
    json_t *settings; /* by key */
    ReportEntry entry;
    bool on_hull;
    int comparison; /* the index of its curve's BD-rates, or -1 */
} Row;

/* Starts as zeros. */
typedef struct Rows {
    Row *items;
    int count, capacity;
    Video **references;
    int n_references;
    bool has_groups;
    json_t *reference_places; /* by the names that were given */
    json_t *urls;             /* for distinct_public_name */
} Rows;

/* Counts through the encodes, and then through the references. */
static inline Video *nth_video(const Rows *rows, int index)
{
    return index < rows->count ? &rows->items[index].encode : rows->references[index - rows->count];
}

/* A relative name counts from `folder` if the file is there. The last three may be NULL. */
int rows_add(Rows *rows, const char *reference, const char *encode, const char *group,
             const char *folder, json_t *own);
void rows_free(Rows *rows);

/* A row that still lacks its encode. It lacks its group too if memory is short. */
Row row_of(Video *reference, const char *group, json_t *own);
void row_free(Row *row);

#define row_add_error(row, ...)                                                                    \
    (vh_text_printf(&(row)->errors, __VA_ARGS__), vh_text_end_item(&(row)->errors))

/* Forgets its results, so that it is scored again. */
void row_reset(Row *row);

/* Adds why its encode or its reference cannot be read, and fails the row. */
void row_fail_to_read(Row *row, const Video *video, const char *cause);

/* `text` starts empty. */
void row_join_errors(VhText *text, const Row *row, const char *between);

/* False for a failed row: the scores of its first frames could be mistaken for the encode's. */
bool row_has_scores(const Row *row);

bool row_is_still(const Row *row);

/* Each may be NaN. A still has no bit rate, and its size is its file's. A video has no bpp. */
double row_kbps(const Row *row);
double row_bytes(const Row *row);
double row_bpp(const Row *row);

/* NaN if the row has no such score. */
double row_score(const Row *row, const char *key);

/* "passed", "missed" (a gate, or a doubt), "partial" or "failed". */
const char *row_status(const Row *row);

#endif
