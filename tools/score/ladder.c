/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/ladder.h"

#include <string.h>
#include <unistd.h>

#include "tools/common/argv.h"
#include "tools/media/chain.h"

static bool is_backend(const ScoreOptions *o, const char *name)
{
    return o->backend && !strcmp(o->backend, name);
}

/* By its device file, since starting a driver only to ask would take a third of a second. */
static const char *hardware_decoder(const ScoreOptions *o, Gpu gpu)
{
    if (o->software_decoding || is_backend(o, "cpu"))
        return NULL;
    const bool amd = gpu.backend == VMAFHIP_BACKEND_HIP || is_backend(o, "hip");
    if (!amd && access("/dev/nvidiactl", R_OK | W_OK) == 0)
        return "cuda";
    return access("/dev/kfd", F_OK) == 0 && access("/dev/dri", F_OK) == 0 ? "vaapi" : NULL;
}

void add_input_flags(VhText *argv, const ScoreOptions *o, const Ladder *ladder, const Video *video)
{
    const bool may_choose =
        !ladder->is_retry && !ladder->has_pipe && !argv_value(&video->flags, "-hwaccel");
    const char *decoder =
        may_choose && video->info.suits_hardware ? hardware_decoder(o, ladder->gpu) : NULL;
    if (decoder)
        argv_add(argv, "-hwaccel", decoder, NULL);
    if (decoder && !strcmp(decoder, "cuda")) {
        char index[16];
        vh_snprintf(index, sizeof index, "%d", ladder->gpu.index);
        if (ladder->gpu.backend == VMAFHIP_BACKEND_CUDA ||
            (o->device && strcmp(o->device, "best") != 0))
            argv_add(argv, "-hwaccel_device", o->device ? o->device : index, NULL);
        /* Users' filters want frames in host memory. */
        if (!video->filter)
            argv_add(argv, "-hwaccel_output_format", "cuda", NULL);
    }
    argv_append(argv, &video->flags);
}

void add_ladder_graph(VhText *graph, const ScoreOptions *o, const Ladder *ladder,
                      const char *log_prefix)
{
    const int n = ladder->n_rungs;
    for (int i = 0; i <= n; i++)
        media_add_chain(graph, ladder_input(ladder, i)->filter, i);
    for (int i = 0; i <= n; i++)
        vh_text_printf(graph, "[in%d]", i);
    vh_text_printf(graph, "vmaf_hip=distorted=%d%s", n, vh_text_string(&o->settings));
    if (ladder->gpu.backend != VMAFHIP_BACKEND_AUTO)
        vh_text_printf(graph, ":backend=%s:device=%d",
                       ladder->gpu.backend == VMAFHIP_BACKEND_HIP ? "hip" : "cuda",
                       ladder->gpu.index);
    vh_text_add(graph, ":log_fmt=json:precision=max");
    if (log_prefix)
        vh_text_printf(graph, ":log_path=%s%%d.json", log_prefix);
    for (int i = 0; i < n; i++)
        vh_text_printf(graph, "[out%d]", i);
}

void add_ladder_command(VhText *argv, const ScoreOptions *o, const Ladder *ladder,
                        const char *log_prefix)
{
    argv_add(argv, o->ffmpeg.data, "-nostdin", "-hide_banner", "-nostats", "-v",
             o->verbose ? "level+info" : "level+warning", NULL);
    for (int i = 0; i <= ladder->n_rungs; i++) {
        add_input_flags(argv, o, ladder, ladder_input(ladder, i));
        argv_add(argv, "-i", ladder_input(ladder, i)->location.data, NULL);
    }
    argv_add(argv, "-lavfi", NULL);
    add_ladder_graph(argv, o, ladder, log_prefix);
    vh_text_end_item(argv);
    for (int i = 0; i < ladder->n_rungs; i++) {
        char label[24];
        vh_snprintf(label, sizeof label, "[out%d]", i);
        argv_add(argv, "-map", label, NULL);
    }
    argv_add(argv, "-fps_mode", "passthrough", "-f", "null", "-", NULL);
}
