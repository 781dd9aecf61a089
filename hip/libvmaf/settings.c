/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/settings.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "engine/engine.h"
#include "libvmaf/messages.h"

static bool read_backend(VhSettings *settings, const char *text)
{
    for (settings->backend = 0; settings->backend <= VMAFHIP_BACKEND_GPU; settings->backend++)
        if (!strcmp(text, vh_backend_name(settings->backend)))
            return true;
    return false;
}

static bool read_device(VhSettings *settings, const char *text)
{
    double index;
    if (!strcmp(text, "best"))
        return true;
    if (!vh_parse_number(text, &index) || index < 0 || index > INT_MAX || index != trunc(index))
        return false;
    settings->device = (int)index;
    return true;
}

static bool read_rate(VhSettings *settings, const char *text)
{
    char *end;
    settings->frame_rate = vh_strtod(text, &end);
    if (*end == '/')
        settings->frame_rate /= vh_strtod(end + 1, &end);
    return !*end && settings->frame_rate > 0 && isfinite(settings->frame_rate);
}

/* The tags are checked when a metric reads them. */
static bool read_colour(VhSettings *settings, const char *text)
{
    return vh_snprintf(settings->colour, sizeof settings->colour, "%s", text) <
           (int)sizeof settings->colour;
}

static const struct {
    const char *name, *expected;
    bool (*read)(VhSettings *settings, const char *text);
} variables[] = {
    {"VMAF_HIP_BACKEND", "auto, gpu, hip, cuda or cpu", read_backend},
    {"VMAF_HIP_DEVICE", "a GPU's index, or best", read_device},
    {"VMAF_HIP_FRAME_RATE", "a rate such as 50 or 60000/1001", read_rate},
    {"VMAF_HIP_COLOUR", "tags such as matrix=bt2020nc:transfer=pq", read_colour},
};

int vh_settings_read(VhSettings *settings, const VmafConfiguration *config)
{
    *settings = (VhSettings){
        .backend = config->gpumask ? VMAFHIP_BACKEND_CPU : VMAFHIP_BACKEND_AUTO,
        .device = VMAFHIP_DEVICE_BEST,
        .n_threads = (int)VH_MIN(config->n_threads, INT_MAX),
        .frame_step = VH_MAX(config->n_subsample, 1),
    };
    for (size_t i = 0; i < VH_COUNT(variables); i++) {
        const char *text = getenv(variables[i].name);
        if (!text || !*text || variables[i].read(settings, text))
            continue;
        char mistake[512];
        vh_snprintf(mistake, sizeof mistake, "%s must be %s, not '%s'", variables[i].name,
                    variables[i].expected, text);
        vh_print_message(VMAF_LOG_LEVEL_ERROR, VMAFHIP_ERROR, mistake);
        return -EINVAL;
    }
    return 0;
}
