/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the ffmpeg program does for vmaf_hip filters. ffmpeg_filter.c includes it. */
#ifndef FFTOOLS_FFMPEG_VMAF_HIP_H
#define FFTOOLS_FFMPEG_VMAF_HIP_H

#include "config_components.h"

#include "ffmpeg.h"

#if CONFIG_VMAF_HIP_FILTER

#include "libavfilter/vmaf_hip_files.h"
#include "libavfilter/vmaf_hip_session.h"
#include "libavformat/vmaf_hip_streams.h"
#include "libavutil/avstring.h"

#if CONFIG_VMAF_HIP_ALIAS_FILTER
#define VMAF_HIP_NAMES "vmaf_hip,libvmaf,libvmaf_cuda"
#else
#define VMAF_HIP_NAMES "vmaf_hip"
#endif

/* ffmpeg names a graph's source after its stream, as in "graph 0 input from stream 1:0". */
static void vmaf_hip_describe(void *opaque, const AVFilterContext *source, AVVmafHipSource *about)
{
    const char *name = source->name ? strstr(source->name, " input from stream ") : NULL;
    char *end;
    long file, stream;

    if (!name)
        return;
    name = strrchr(name, ' ') + 1;
    av_strlcpy(about->name, name, sizeof(about->name));
    file = strtol(name, &end, 10);
    stream = end > name && *end == ':' ? strtol(end + 1, NULL, 10) : -1;
    if (file >= 0 && file < nb_input_files && stream >= 0 &&
        stream < input_files[file]->nb_streams) {
        about->file = input_files[file]->ctx;
        about->stream = input_files[file]->streams[stream]->st;
    }
}

/* An encode that has just been opened is empty, and a log may replace an empty file. */
static bool vmaf_hip_writes(void *opaque, const char *path)
{
    const VmafHipFile log = vmaf_hip_look_at(path);

    for (int i = 0; log.is_regular && i < nb_output_files; i++) {
        const char *url = output_files[i]->url;
        VmafHipFile output;

        av_strstart(url, "file:", &url);
        output = vmaf_hip_look_at(url);
        if (output.is_regular && log.volume == output.volume && log.index == output.index)
            return true;
    }
    return false;
}

/* A file's default video stream. NULL if a filter has one of its streams already. */
static InputStream *vmaf_hip_unused_video(const InputFile *file)
{
    InputStream *best = NULL;

    for (int i = 0; i < file->nb_streams; i++) {
        InputStream *ist = file->streams[i];

        if (ist->par->codec_type != AVMEDIA_TYPE_VIDEO)
            continue;
        if (ist->nb_filters)
            return NULL;
        if (ist->user_set_discard != AVDISCARD_ALL &&
            !(ist->st->disposition & AV_DISPOSITION_ATTACHED_PIC) &&
            (!best || vmaf_hip_stream_rank(ist->st) > vmaf_hip_stream_rank(best->st)))
            best = ist;
    }
    return best;
}

/*
 * ffmpeg gives an input without a label the first unused stream, so that a file's second stream
 * would be taken for the reference. Where there are enough files, each input gets its own.
 */
static InputStream *vmaf_hip_choose_stream(const FilterGraph *fg, const InputFilter *ifilter,
                                           InputStream *usual)
{
    InputStream *chosen = NULL;
    int n_files = 0, index = 0;

    while (fg->inputs[index] != ifilter)
        index++;
    for (int i = nb_input_files; i-- > 0;) {
        InputStream *ist = vmaf_hip_unused_video(input_files[i]);

        chosen = ist ? ist : chosen;
        n_files += ist != NULL;
    }
    return n_files >= fg->nb_inputs - index && av_match_name(ifilter->name, VMAF_HIP_NAMES) ? chosen
                                                                                            : usual;
}

static int vmaf_hip_attach(AVVmafHipSession **session, AVFilterGraph *graph)
{
    const AVVmafHipHost host = {
        .describe = vmaf_hip_describe, .writes = vmaf_hip_writes, .awaits_all_outputs = true};

    return avfilter_vmaf_hip_attach(session, graph, &host);
}

/* A filter has no way to fail a run that -frames:v or -shortest has ended, so ffmpeg asks. */
static int vmaf_hip_finish(AVVmafHipSession **session, AVFilterGraph **graph, int ret)
{
    int verdict;

    avfilter_graph_free(graph);
    verdict = avfilter_vmaf_hip_finish(*session);
    avfilter_vmaf_hip_free(session);
    if (ret >= 0 && verdict == AVERROR(ERANGE))
        av_log(
            NULL, AV_LOG_ERROR,
            "The lines below, with \"%s\", mean only that a gate was missed or a doubt counts.\n",
            av_err2str(verdict));
    return ret < 0 ? ret : verdict;
}

#else

#define vmaf_hip_choose_stream(fg, ifilter, usual) (usual)
#define vmaf_hip_attach(session, graph) 0
#define avfilter_vmaf_hip_drain(session, graph) 0
#define vmaf_hip_finish(session, graph, ret) (ret)

#endif /* CONFIG_VMAF_HIP_FILTER */

#endif
