/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/choice.h"

#include "base/message.h"
#include "gpu/survey.h"

enum { N_VENDORS = 2 };
static const VmafHipBackend vendors[N_VENDORS] = {VMAFHIP_BACKEND_HIP, VMAFHIP_BACKEND_CUDA};

typedef struct Pick {
    int vendor, index, rank;
} Pick;

static bool is_either_vendor(VmafHipBackend backend)
{
    return backend == VMAFHIP_BACKEND_AUTO || backend == VMAFHIP_BACKEND_GPU;
}

/* Of equals, the first. Its rank is 0 if no usable GPU is left. */
static Pick largest(const VhSurvey *surveys)
{
    Pick pick = {0};
    for (int vendor = 0; vendor < N_VENDORS; vendor++)
        for (int i = 0; i < surveys[vendor].n_gpus; i++)
            if (surveys[vendor].ranks[i] > pick.rank)
                pick = (Pick){vendor, i, surveys[vendor].ranks[i]};
    return pick;
}

/* A GPU that cannot be used is worth a warning only if it would have been chosen. */
static void report_problem(const VhSurvey *survey, VmafHipBackend kind, int best_rank,
                           bool required, const VmafHipMessages *messages)
{
    if (!survey->n_gpus || !best_rank)
        vh_report_no_start(messages, kind, required, !survey->runtime_found, survey->problem);
    else if (survey->unusable_rank > best_rank)
        vh_message(messages, VMAFHIP_WARNING, "a larger GPU cannot be used: %s", survey->problem);
    else
        vh_message(messages, VMAFHIP_VERBOSE, "a GPU cannot be used: %s", survey->problem);
}

/* Unless a vendor is named, it leaves *engine NULL and succeeds when no GPU starts. */
static int open_best_gpu(VhEngine **engine, const VhEngineConfig *config)
{
    const bool required = !is_either_vendor(config->backend);
    VhSurvey surveys[N_VENDORS] = {0};
    for (int vendor = 0; vendor < N_VENDORS; vendor++)
        if (!required || config->backend == vendors[vendor])
            vh_survey(&surveys[vendor], vendors[vendor], vh_engine_timeout(config));

    Pick pick = largest(surveys);
    int status = 0, n_gpus = 0;
    for (int vendor = 0; vendor < N_VENDORS; vendor++) {
        const VhSurvey *survey = &surveys[vendor];
        n_gpus += survey->n_gpus;
        if (survey->status)
            report_problem(survey, vendors[vendor], pick.rank, required, &config->messages);
        if (survey->status && required && !pick.rank)
            status = survey->status;
    }
    for (; pick.rank && !status && !*engine; pick = largest(surveys)) {
        VhEngineConfig chosen = *config;
        chosen.device = pick.index;
        surveys[pick.vendor].ranks[pick.index] = 0;
        const bool is_last = !largest(surveys).rank;
        status = vh_engine_try(engine, &chosen, vendors[pick.vendor], required && is_last);
        if (*engine && n_gpus > 1)
            vh_message(&config->messages, VMAFHIP_INFO,
                       "of %d GPUs, the largest that works is backend=%s:device=%d", n_gpus,
                       vh_backend_name(vendors[pick.vendor]), pick.index);
    }
    return status;
}

int vh_engine_open(VhEngine **engine, const VhEngineConfig *config)
{
    const bool automatic = is_either_vendor(config->backend);
    const bool has_context =
        config->cuda_context && (automatic || config->backend == VMAFHIP_BACKEND_CUDA);
    *engine = NULL;
    if (has_context)
        return vh_engine_try(engine, config, VMAFHIP_BACKEND_CUDA, true);
    int status = 0;
    if (config->device == VMAFHIP_DEVICE_BEST && config->backend != VMAFHIP_BACKEND_CPU) {
        status = open_best_gpu(engine, config);
    } else if (!automatic) {
        return vh_engine_try(engine, config, config->backend, true);
    } else {
        for (int vendor = 0; vendor < N_VENDORS && !status && !*engine; vendor++)
            status = vh_engine_try(engine, config, vendors[vendor], false);
    }
    if (status || *engine)
        return status;
    if (config->backend == VMAFHIP_BACKEND_GPU)
        return vh_fail(&config->messages, -ENODEV,
                       "the gpu backend cannot start: no GPU works. `vmaf-hip doctor` says why.");
    return vh_engine_try(engine, config, VMAFHIP_BACKEND_CPU, true);
}
