/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/survey.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/thread.h"
#include "gpu/open.h"

enum { TIMEOUT_STEPS = 16 };

typedef struct Task {
    VmafHipBackend backend;
    VhSurvey survey;
    /* If the caller times out, whichever of it and the thread finishes last frees this. */
    atomic_bool one_has_left;
} Task;

static void keep_problem(VhSurvey *survey, const VhDevice *device)
{
    survey->status = device->status;
    survey->unusable_rank = device->rank;
    (void)snprintf(survey->problem, sizeof survey->problem, "%s", device->error);
}

static void *look(void *argument)
{
    Task *task = argument;
    VhSurvey *survey = &task->survey;
    VhDevice runtime;
    if (vh_device_start_runtime(&runtime, task->backend))
        keep_problem(survey, &runtime);
    else
        survey->n_gpus = VH_MIN(runtime.n_devices, VH_MAX_SURVEYED);
    survey->runtime_found = runtime.runtime_found;
    for (int i = 0; i < survey->n_gpus; i++) {
        VhDevice gpu = runtime;
        if (!vh_device_describe(&gpu, i))
            survey->ranks[i] = VH_MAX(gpu.rank, 1);
        else if (!survey->status || gpu.rank > survey->unusable_rank)
            keep_problem(survey, &gpu);
        memcpy(survey->pci_addresses[i], gpu.pci_address, sizeof gpu.pci_address);
    }
    if (atomic_exchange(&task->one_has_left, true))
        free(task);
    return NULL;
}

/* Waits in short steps, so that time spent suspended does not count towards the timeout. */
static bool join_patiently(VhThread thread, double timeout)
{
    for (int step = 0; step < TIMEOUT_STEPS; step++)
        if (vh_thread_join_within(thread, timeout / TIMEOUT_STEPS))
            return true;
    return false;
}

void vh_survey(VhSurvey *survey, VmafHipBackend backend, double timeout)
{
    *survey = (VhSurvey){.runtime_found = true, .status = -ENOMEM, .problem = "out of host memory"};
    Task *task = calloc(1, sizeof *task);
    if (!task)
        return;
    task->backend = backend;
    VhThread thread;
    if (vh_thread_start(&thread, look, task)) {
        free(task);
        return;
    }
    if (!join_patiently(thread, timeout)) {
        vh_thread_detach(thread);
        if (!atomic_exchange(&task->one_has_left, true)) {
            survey->status = -ETIMEDOUT;
            vh_snprintf(survey->problem, sizeof survey->problem, VH_NO_ANSWER, timeout);
            return;
        }
    }
    *survey = task->survey;
    free(task);
}
