/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a metric provides. The folder metrics/NAME defines `const VhMetric vh_metric_NAME`, and the
 * build lists it. A frame goes: run_cpu or run_gpu -> results -> reduce -> record -> finalize.
 */
#ifndef VH_METRICS_METRIC_H
#define VH_METRICS_METRIC_H

#include "base/message.h"
#include "compute/cpu.h"
#include "compute/job.h"
#include "picture/map.h"

typedef enum VhOptionType {
    VH_OPTION_BOOL,   /* bool */
    VH_OPTION_INT,    /* int */
    VH_OPTION_DOUBLE, /* double */
    VH_OPTION_STRING, /* const char *, which lives as long as the state */
} VhOptionType;

typedef struct VhOption {
    const char *name;
    const char *alias; /* a second name, and the one that keys use */
    VhOptionType type;
    size_t offset; /* in the metric's state */
    double initial, min, max;
    const char *initial_text; /* for a string */
    bool in_key;              /* a value other than the initial one adds a suffix to the keys */
    bool adds_outputs;        /* it only chooses the keys or files, and changes no score */
} VhOption;

enum { VH_LUMA = 1, VH_CHROMA = 6 };

enum {
    VH_OUTPUT_PLAIN_KEY = 1, /* takes no option suffix */
    VH_OUTPUT_LATE = 2,      /* libvmaf writes it at the end, so its key follows the others */
    VH_OUTPUT_AT_ONCE = 4,   /* reads no later record, whatever the look_ahead */
};

#define VH_MAX_OUTPUTS 32
#define VH_MAX_AGGREGATES 4
#define VH_MAX_TOTALS 8
#define VH_MAX_REACH 4

typedef struct VhOutput {
    const char *key;     /* in the log, before any suffix */
    const char *feature; /* the name that model files use, or NULL */
    unsigned flags;
} VhOutput;

/* Which way a score is better. Times this, a higher one always is. */
typedef enum VhSense { VH_HIGH_IS_BAD = -1, VH_NOT_A_QUALITY, VH_HIGH_IS_GOOD } VhSense;

/* Reports list keys in this order. */
typedef enum VhKeyRank { VH_KEY_MODEL, VH_KEY_HEADLINE, VH_KEY_DETAIL } VhKeyRank;

typedef struct VhKeyMeaning {
    /* A shell pattern for a key without "integer_", "float_" or the like, and its suffixes. */
    const char *pattern;
    VhSense sense;
    VhKeyRank rank;
    const char *text;
} VhKeyMeaning;

/* What `setup` asks of the engine. It starts as zeros. */
typedef struct VhNeeds {
    unsigned reference_planes, distorted_planes; /* VH_LUMA | VH_CHROMA */
    int reference_history, distorted_history;    /* earlier frames, to VH_MAX_PLANE_HISTORY */
    bool every_frame;                            /* runs on frames that n_subsample skips */
    int look_back, look_ahead;                   /* records that finalize reads, to VH_MAX_REACH */

    const VhDerivation *derivation; /* or NULL */
    size_t derived_size;
    /*
     * How many earlier frames' derived pictures a job reads, up to VH_MAX_HISTORY. Their planes are
     * not kept. Temporal padding mirrors the title before its first frame, so the job always has
     * them all, unless the title has only one frame. Cannot be combined with the histories above.
     */
    int long_history;

    const void *constants; /* lives as long as the state; copied to the device once */
    size_t constants_size;
    size_t cpu_scratch_size, gpu_scratch_size;
    size_t local_size; /* a thread's own buffer, in CPU tasks and in reduce */
    size_t results_size;
    size_t record_size; /* 0: the record is the outputs, as doubles, and there is no finalize */
    size_t files_size;  /* the part at the record's end that only write_files reads */

    VhMapRecipe map; /* with has_map, whether or not the run asks for it */

    int n_outputs;
    VhOutput outputs[VH_MAX_OUTPUTS];
    int n_totals, n_aggregates;
    const char *aggregates[VH_MAX_AGGREGATES];

    const char *advice; /* a warning about the options; lives as long as the state; or NULL */
} VhNeeds;

/* Of one side, and of a frame that is scored (`all`) or else skipped. */
static inline unsigned vh_planes_needed(const VhNeeds *needs, int side, bool all)
{
    const int history = side == VH_REFERENCE ? needs->reference_history : needs->distorted_history;
    if (!all && !needs->every_frame && !needs->long_history && !history)
        return 0;
    return side == VH_REFERENCE ? needs->reference_planes : needs->distorted_planes;
}

static inline void vh_add_output(VhNeeds *needs, const char *key, const char *feature,
                                 unsigned flags)
{
    needs->outputs[needs->n_outputs++] = (VhOutput){key, feature, flags};
}

/* A sum over a whole title. 64 bits hold only 2,000 frames of the largest 16-bit error at 1080p. */
typedef unsigned __int128 VhTotal;

/* The records around one frame. */
typedef struct VhWindow {
    int64_t frame; /* its number in the title */
    const void *records[2 * VH_MAX_REACH + 1];
} VhWindow;

/* NULL beyond either end of the video. */
static inline const void *vh_window_at(const VhWindow *window, int offset)
{
    return window->records[VH_MAX_REACH + offset];
}

typedef void VhRun(const void *state, const VhJob *job);

/* After setup the state is read-only: several frames use it at once. */
typedef struct VhMetric {
    const char *name;
    const char *alias;
    const char *matrix_module; /* its kernels for a matrix unit, to load with its others; or NULL */
    bool internal;             /* users cannot ask for it */
    bool sees_colour;          /* needs the geometry's colour */
    bool needs_rate;           /* likewise its frame rate */
    bool has_long_history;     /* sets a long_history */
    bool has_map;              /* fills VhJob.terms where that is set */
    const VhOption *options;   /* ends at a NULL name; or NULL */
    const char *const *features; /* each VhOutput.feature it can have, then NULL; or NULL */
    /* Ends at a NULL pattern. NULL where the metric's integer version has the same keys. */
    const VhKeyMeaning *meanings;
    size_t state_size;

    /*
     * The state holds the options and is otherwise zeros. Fails with -ENOTSUP, naming the limit,
     * if the metric cannot take this geometry.
     */
    int (*setup)(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages);
    void (*release)(void *state); /* optional; also runs after a failed setup, or none */

    /* Both must write results from which reduce gets the same bits. */
    VhRun *run_cpu[VH_CPU_LEVELS];
    VhRun *run_gpu;
    /*
     * Optional. Whether a run can also compute another instance's results, for much less than a
     * separate run would cost. The fused instance must not be able to fuse any other itself.
     */
    bool (*can_fuse)(const void *state, const struct VhMetric *other, const void *other_state);
    bool fuses_on_cpu; /* and not only on a GPU */

    /* On a worker thread, frames in any order. */
    void (*reduce)(const void *state, const void *results, void *record, void *local);
    /* On the caller's thread, in order. Only with a record_size. */
    void (*finalize)(const void *state, const VhWindow *window, double *outputs);

    /* Optional. Totals are plain sums, so that those of separate chunks can be added. */
    void (*add_totals)(const void *state, const void *record, VhTotal *totals);
    void (*aggregate)(const void *state, const VhTotal *totals, double *aggregates);

    /* Optional, for files of its own: before the first frame, and for each scored one in order. */
    int (*open_files)(void *state, bool is_later_rung, const VmafHipMessages *messages);
    int (*write_files)(const void *state, const VhWindow *window, const VmafHipMessages *messages);
} VhMetric;

/* Every metric, then NULL. */
extern const VhMetric *const vh_metrics[];

/* By name or alias, or by a feature that it provides. NULL if there is none. */
const VhMetric *vh_metric_named(const char *name);
const VhMetric *vh_metric_providing(const char *feature);

/* By name or alias. NULL if there is none. */
const VhOption *vh_metric_option(const VhMetric *metric, const char *name);

#endif
