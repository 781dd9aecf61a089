/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/ladder.h"

#include <string.h>
#include <unistd.h>

#include "compute/job.h"
#include "tools/common/quote.h"
#include "tools/common/words.h"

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

static bool add_input(VhText *words, const ScoreOptions *o, const Ladder *ladder,
                      const Video *video, int side)
{
    const char *decoder =
        ladder->may_use_hardware && video->suits_hardware ? hardware_decoder(o, ladder->gpu) : NULL;
    if (decoder)
        add_words(words, "-hwaccel", decoder, NULL);
    if (decoder && !strcmp(decoder, "cuda")) {
        char index[16];
        vh_snprintf(index, sizeof index, "%d", ladder->gpu.index);
        if (ladder->gpu.backend == VMAFHIP_BACKEND_CUDA || o->device)
            add_words(words, "-hwaccel_device", o->device ? o->device : index, NULL);
        /* Users' filters want frames in host memory. */
        if (!o->filters[side])
            add_words(words, "-hwaccel_output_format", "cuda", NULL);
    }
    add_all_words(words, &video->flags);
    add_words(words, "-i", video->location.data, NULL);
    return decoder;
}

static void add_log_path(VhText *graph, const Ladder *ladder)
{
    vh_text_add(graph, ":log_fmt=json:precision=max:log_path=");
    quote_for_filter(graph, ladder->log_prefix);
    vh_text_add(graph, "%d.json");
}

static void add_graph(VhText *graph, const ScoreOptions *o, const Ladder *ladder)
{
    const int n = ladder->n_rungs;
    for (int i = 0; i <= n; i++)
        if (o->filters[i == n])
            vh_text_printf(graph, "[%d:V:0]%s[in%d];", i, o->filters[i == n], i);
    for (int i = 0; i <= n; i++)
        vh_text_printf(graph, o->filters[i == n] ? "[in%d]" : "[%d:V:0]", i);
    vh_text_printf(graph, "vmaf_hip=distorted=%d%s", n, vh_text_string(&o->settings));
    if (ladder->gpu.backend != VMAFHIP_BACKEND_AUTO)
        vh_text_printf(graph, ":backend=%s:device=%d",
                       ladder->gpu.backend == VMAFHIP_BACKEND_HIP ? "hip" : "cuda",
                       ladder->gpu.index);
    add_log_path(graph, ladder);
    for (int i = 0; i < n; i++)
        vh_text_printf(graph, i || !ladder->reports_progress ? "[out%d]" : "[first]", i);
    if (!ladder->reports_progress)
        return;
    vh_text_add(graph, ";[first]metadata=print:file=-:direct=1:key=lavfi.vmaf_hip.");
    quote_for_filter(graph, o->keys.keys[o->first_key]);
    vh_text_add(graph, "[out0]");
}

bool add_ladder_command(VhText *words, const ScoreOptions *o, const Ladder *ladder)
{
    bool uses_hardware = false;
    add_words(words, o->ffmpeg.data, "-nostdin", "-hide_banner", "-nostats", "-v",
              o->verbose ? "level+info" : "level+warning", NULL);
    for (int i = 0; i < ladder->n_rungs; i++)
        uses_hardware |= add_input(words, o, ladder, &ladder->rungs[i]->encode, VH_DISTORTED);
    uses_hardware |= add_input(words, o, ladder, ladder->rungs[0]->reference, VH_REFERENCE);
    add_words(words, "-lavfi", NULL);
    add_graph(words, o, ladder);
    vh_text_end_item(words);
    for (int i = 0; i < ladder->n_rungs; i++) {
        char label[24];
        vh_snprintf(label, sizeof label, "[out%d]", i);
        add_words(words, "-map", label, NULL);
    }
    add_words(words, "-fps_mode", "passthrough", "-f", "null", "-", NULL);
    return uses_hardware;
}
