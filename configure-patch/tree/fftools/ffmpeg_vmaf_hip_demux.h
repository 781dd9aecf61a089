/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How the ffmpeg program opens the inputs of vmaf_hip filters. ffmpeg_demux.c includes it. */
#ifndef FFTOOLS_FFMPEG_VMAF_HIP_DEMUX_H
#define FFTOOLS_FFMPEG_VMAF_HIP_DEMUX_H

#include "config_components.h"

#include "ffmpeg.h"
#include "libavformat/vmaf_hip_heif.h"

static bool vmaf_hip_is_named_in(const char *text)
{
    return CONFIG_VMAF_HIP_FILTER && text &&
           (strstr(text, "vmaf_hip") || (CONFIG_VMAF_HIP_ALIAS_FILTER && strstr(text, "libvmaf")));
}

static bool vmaf_hip_is_in(const FilterGraph *fg)
{
#if LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(11, 8, 100)
    return vmaf_hip_is_named_in(fg->graph_desc);
#else
    /* Only the filters that take the graph's inputs are known. */
    for (int i = 0; i < fg->nb_inputs; i++)
        if (vmaf_hip_is_named_in((const char *)fg->inputs[i]->name))
            return true;
    return false;
#endif
}

/* A command that scores nothing still gets the file's own streams. */
static int vmaf_hip_open_picture(AVFormatContext **file)
{
    for (int i = 0; i < nb_filtergraphs; i++)
        if (vmaf_hip_is_in(filtergraphs[i]))
            return vmaf_hip_heif_reopen(file);
    return 0;
}

#endif
