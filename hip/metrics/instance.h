/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A metric with its options: create, set..., setup, destroy. */
#ifndef VH_METRICS_INSTANCE_H
#define VH_METRICS_INSTANCE_H

#include "base/text.h"
#include "metrics/metric.h"
#include "picture/target.h"

typedef struct VhInstance {
    const VhMetric *metric;
    void *state;
    char **strings;    /* the values of string options, by option */
    VhTarget target;   /* the picture that it sees */
    bool names_target; /* in its keys, which another instance has too */
    /* Filled by setup, after which record_size is never 0. */
    VhNeeds needs;
    char *keys[VH_MAX_OUTPUTS];
} VhInstance;

int vh_instance_create(VhInstance **created, const VhMetric *metric,
                       const VmafHipMessages *messages);

/* -ENOENT for an unknown option, with a message that lists the known ones; -EINVAL for a value. */
int vh_instance_set(VhInstance *instance, const char *name, const char *value,
                    const VmafHipMessages *messages);

/*
 * Whether both are one metric with equal options and targets. keys_only: just the options that are
 * in_key.
 */
bool vh_instance_same(const VhInstance *a, const VhInstance *b, bool keys_only);

/* Adds as NAME=VALUE:... the options that change its scores. Only before setup. */
void vh_instance_describe(const VhInstance *instance, VhText *options);

/* What its options add to its keys. Only before setup, which may adjust an option. */
enum { VH_KEY_SUFFIX_SIZE = 1024 };
void vh_instance_key_suffix(const VhInstance *instance, char suffix[VH_KEY_SUFFIX_SIZE]);

/* `geometry` is that of the inputs, whatever its target. */
int vh_instance_setup(VhInstance *instance, const VhGeometry *geometry,
                      const VmafHipMessages *messages);

/* Whether two backends agree. They differ in a NaN's other bits. */
static inline bool vh_same_score(double a, double b)
{
    return __builtin_isnan(a) ? __builtin_isnan(b)
                              : a == b && !__builtin_signbit(a) == !__builtin_signbit(b);
}

/* One frame's needs.n_outputs values, with or without a finalize step. */
void vh_instance_outputs(const VhInstance *instance, const VhWindow *window, double *outputs);

void vh_instance_destroy(VhInstance **destroyed);

#endif
