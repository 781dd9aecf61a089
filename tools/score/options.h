/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of vmaf-hip score. */
#ifndef VH_TOOLS_SCORE_OPTIONS_H
#define VH_TOOLS_SCORE_OPTIONS_H

#include "log/doubts.h"
#include "log/table.h"
#include "tools/score/rows.h"
#include "tools/score/segments.h"

/* Starts as zeros. A string that was not given is NULL. */
typedef struct ScoreOptions {
    bool wants_help, dry_run, verbose, software_decoding, no_pictures;
    const char *reference, *pairs;
    const char *logs, *report, *junit, *summary, *bd_rates, *baseline;
    const char *filters[2]; /* by side */
    VhText input_flags[2];  /* likewise, each an argv */
    const char *raw_size, *raw_format, *raw_rate;
    const char *preset, *pool, *backend, *device;
    int batch;
    bool by_content, writes_heat_maps;

    VhText metrics; /* items, as they were given */
    VhText models, features, fail_below, fail_above, max_drop;
    VhText given_gates[2]; /* fail_below and fail_above, with the gates on segments still in them */
    VhGates segment_gates;
    Segmenting segmenting;
    VhPooling pooling;
    VhAllowed allowed;
    VhText allowed_codes; /* as the filter takes them */
    VhText settings;      /* the filter's ":KEY=VALUE"s, escaped for a graph */
    json_t *given;        /* those of --set, by name */
    VhText ffmpeg;

    VhTable keys;         /* the columns of a run with these metrics, and no rows */
    int first_key;        /* the column of the first metric */
    json_t *key_settings; /* the settings that determine each key, for any encode */
} ScoreOptions;

extern const char score_help[];

/* Adds the command line's encodes to `rows`. Returns an exit status, after saying what is wrong. */
int score_options_parse(ScoreOptions *options, Rows *rows, int argc, char **argv);
void score_options_free(ScoreOptions *options);

/* Whether a warning with this code fails nothing. */
bool is_allowed(const ScoreOptions *options, const char *code);

/* Whether the table shows this column. */
static inline bool is_headline(const ScoreOptions *options, int column)
{
    return options->keys.columns[column].line == column;
}

#endif
