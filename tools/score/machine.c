/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "compute/portable.h"
#include "gpu/survey.h"

enum { SURVEY_SECONDS = 20 };

static bool may_use(const ScoreOptions *o, const char *vendor)
{
    return !o->backend || !strcmp(o->backend, vendor) || !strcmp(o->backend, "auto") ||
           !strcmp(o->backend, "gpu");
}

int choose_gpus(const ScoreOptions *options, int n_rows, Gpu gpus[MOST_GPUS])
{
    static const VmafHipBackend vendors[] = {VMAFHIP_BACKEND_HIP, VMAFHIP_BACKEND_CUDA};
    VhSurvey surveys[2] = {0};
    int largest = 0, count = 0;
    for (int v = 0; v < 2 && n_rows > 1 && !options->device; v++) {
        if (may_use(options, v ? "cuda" : "hip"))
            vh_survey(&surveys[v], vendors[v], SURVEY_SECONDS);
        for (int i = 0; i < surveys[v].n_gpus; i++)
            largest = VH_MAX(largest, surveys[v].lanes[i]);
    }
    /* A processor's own graphics would hold the others up. */
    for (int v = 0; v < 2; v++)
        for (int i = 0; i < surveys[v].n_gpus && count < VH_MIN(n_rows, MOST_GPUS); i++)
            if (surveys[v].lanes[i] > largest / 4)
                gpus[count++] = (Gpu){vendors[v], i};
    if (count < 2)
        gpus[0] = (Gpu){VMAFHIP_BACKEND_AUTO, 0};
    return VH_MAX(count, 1);
}

double usable_memory(void)
{
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    VhText limit = {0};
    if (vh_file_read("/sys/fs/cgroup/memory.max", 64, &limit) == 0 &&
        strtod(vh_text_string(&limit), NULL) > 0)
        memory = fmin(memory, strtod(limit.data, NULL));
    vh_text_free(&limit);
    return memory;
}
