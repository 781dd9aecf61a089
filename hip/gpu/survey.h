/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What GPUs one vendor's runtime has, and how large they are, found without opening any. */
#ifndef VH_GPU_SURVEY_H
#define VH_GPU_SURVEY_H

#include "gpu/gpu_api.h"

#define VH_NO_ANSWER                                                                               \
    "the device gave no answer for %g seconds. If it is only slow or busy, raise the timeout "     \
    "option."

enum { VH_MAX_SURVEYED = 64 };

typedef struct VhSurvey {
    bool runtime_found;
    int n_gpus;
    int ranks[VH_MAX_SURVEYED]; /* by index; 0 for a GPU that cannot be used */
    char pci_addresses[VH_MAX_SURVEYED][VH_PCI_ADDRESS_ROOM];

    /* What is wrong with the runtime, or else with the largest GPU that cannot be used. */
    int status, unusable_rank;
    char problem[512];
} VhSurvey;

/* Asks on a thread of its own, and gives up on a driver that is silent for `timeout` seconds. */
void vh_survey(VhSurvey *survey, VmafHipBackend backend, double timeout);

#endif
