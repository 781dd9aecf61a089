/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/ladder.h"

#include <string.h>

#include "gpu/driver.h"
#include "tools/common/argv.h"
#include "tools/common/quote.h"
#include "tools/media/chain.h"

static bool is_backend(const ScoreOptions *o, const char *name)
{
    return o->backend && !strcmp(o->backend, name);
}

static bool may_use_nvdec(const ScoreOptions *o, Gpu gpu)
{
    return !o->software_decoding && !is_backend(o, "cpu") && !is_backend(o, "hip") &&
           gpu.backend != VMAFHIP_BACKEND_HIP && vh_driver_is_open(VMAFHIP_BACKEND_CUDA);
}

static void add_input_flags(VhText *argv, const ScoreOptions *o, const Ladder *ladder,
                            const Video *video)
{
    if (!ladder->is_retry && !ladder->has_pipe && !argv_value(&video->flags, "-hwaccel") &&
        video->info.suits_hardware && may_use_nvdec(o, ladder->gpu)) {
        char index[16];
        vh_snprintf(index, sizeof index, "%d", ladder->gpu.index);
        argv_add(argv, "-hwaccel", "cuda", NULL);
        if (ladder->gpu.backend == VMAFHIP_BACKEND_CUDA ||
            (o->device && strcmp(o->device, "best") != 0))
            argv_add(argv, "-hwaccel_device", o->device ? o->device : index, NULL);
        /* Users' filters want frames in host memory. */
        if (!video->filter)
            argv_add(argv, "-hwaccel_output_format", "cuda", NULL);
    }
    argv_append(argv, &video->flags);
}

/* The filter has one set of gates for all rungs. Where theirs differ, each row judges its own. */
static void add_own_gates(VhText *graph, const Ladder *ladder)
{
    for (int side = 0; ladder->rungs[0]->has_own_gates && side < 2; side++) {
        const char *gates = vh_text_string(&ladder->rungs[0]->gates[side]);
        for (int i = 1; i < ladder->n_rungs; i++)
            gates = strcmp(gates, vh_text_string(&ladder->rungs[i]->gates[side])) ? "" : gates;
        vh_text_add(graph, side ? ":fail_above=" : ":fail_below=");
        quote_for_filter(graph, gates);
    }
}

/* From [in0], [in1]... to [out0], [out1]... */
static void add_scoring(VhText *graph, const ScoreOptions *o, const Ladder *ladder,
                        const char *log_prefix)
{
    const int n = ladder->n_rungs;
    for (int i = 0; i <= n; i++)
        vh_text_printf(graph, "[in%d]", i);
    vh_text_printf(graph, "vmaf_hip=distorted=%d%s", n, vh_text_string(&o->settings));
    add_own_gates(graph, ladder);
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

void add_ladder_graph(VhText *graph, const ScoreOptions *o, const Ladder *ladder,
                      const char *log_prefix)
{
    for (int i = 0; i <= ladder->n_rungs; i++)
        media_add_chain(graph, ladder_input(ladder, i)->filter, i);
    add_scoring(graph, o, ladder, log_prefix);
}

/* For the ffmpeg program, a stream specifier takes the place of -rendition. */
static void add_input(VhText *argv, const ScoreOptions *o, const Ladder *ladder, const Video *video)
{
    VhText flags = {0};
    add_input_flags(&flags, o, ladder, video);
    for (const char *flag = NULL; (flag = vh_text_next_item(&flags, flag));) {
        if (!strcmp(flag, "-rendition"))
            flag = vh_text_next_item(&flags, flag);
        else
            argv_add(argv, flag, NULL);
    }
    argv_add(argv, "-i", video->location.data, NULL);
    argv->failed |= flags.failed;
    vh_text_free(&flags);
}

void add_ladder_command(VhText *argv, const ScoreOptions *o, const Ladder *ladder,
                        const char *log_prefix)
{
    argv_add(argv, o->ffmpeg.data, "-nostdin", "-hide_banner", "-nostats", "-v",
             o->verbose ? "level+info" : "level+warning", NULL);
    for (int i = 0; i <= ladder->n_rungs; i++)
        add_input(argv, o, ladder, ladder_input(ladder, i));
    argv_add(argv, "-lavfi", NULL);
    for (int i = 0; i <= ladder->n_rungs; i++) {
        const Video *video = ladder_input(ladder, i);
        vh_text_printf(argv, "[%d:%s]%s[in%d];", i, media_stream_of(&video->info),
                       video->filter ? video->filter : "null", i);
    }
    add_scoring(argv, o, ladder, log_prefix);
    vh_text_end_item(argv);
    for (int i = 0; i < ladder->n_rungs; i++) {
        char label[24];
        vh_snprintf(label, sizeof label, "[out%d]", i);
        argv_add(argv, "-map", label, NULL);
    }
    argv_add(argv, "-fps_mode", "passthrough", "-f", "null", "-", NULL);
}
