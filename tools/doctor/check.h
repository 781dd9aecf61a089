/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks GPUs against the CPU, and prints a line for each metric. */
#ifndef VH_TOOLS_DOCTOR_CHECK_H
#define VH_TOOLS_DOCTOR_CHECK_H

#include "tools/doctor/trial.h"

enum { MOST_TRIALS = 4 };

typedef enum CheckSize { CHECK_FULL, CHECK_QUICK, CHECK_SMALL } CheckSize;

/* Starts as zeros, but for the first three members. The CPU scores once, for all GPUs. */
typedef struct Checker {
    const VhMetric *only; /* or NULL for all */
    CheckSize size;
    double timeout; /* seconds, or 0 for the default */
    int n_prepared;
    Trial trials[MOST_TRIALS];
} Checker;

/* Whether every metric ran and gave the CPU's bits. */
bool check_gpu(Checker *checker, VmafHipBackend backend, int device);
void checker_free(Checker *checker);

#endif
