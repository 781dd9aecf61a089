/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Prints each frame's scores from its side data:
 *
 *   read_scores 'movie=distorted.mp4[d];movie=reference.mp4[r];[d][r]vmaf_hip'
 */
#include <stdio.h>
#include <string.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <vmafhip.h>

/* A decoded frame may bring entries of its own, so look for the last one with our UUID. */
static void print_scores(const AVFrame *frame)
{
    static const uint8_t uuid[] = VMAFHIP_UUID;

    for (int i = frame->nb_side_data - 1; i >= 0; i--) {
        const AVFrameSideData *entry = frame->side_data[i];

        if (entry->type == AV_FRAME_DATA_SEI_UNREGISTERED && entry->size > sizeof uuid &&
            !memcmp(entry->data, uuid, sizeof uuid)) {
            printf("%.*s\n", (int)(entry->size - sizeof uuid), entry->data + sizeof uuid);
            return;
        }
    }
}

static int run(AVFilterGraph *graph, const char *description, AVFrame *frame)
{
    int status = avfilter_graph_parse_ptr(graph, description, NULL, NULL, NULL);
    if (status >= 0)
        status = avfilter_graph_config(graph, NULL);

    AVFilterContext *sink = avfilter_graph_get_filter(graph, "buffersink@out");
    while (status >= 0 && (status = av_buffersink_get_frame(sink, frame)) >= 0) {
        print_scores(frame);
        av_frame_unref(frame);
    }
    return status == AVERROR_EOF ? 0 : status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        av_log(NULL, AV_LOG_ERROR, "usage: read_scores FILTERGRAPH\n");
        return 2;
    }
    AVFilterGraph *graph = avfilter_graph_alloc();
    AVFrame *frame = av_frame_alloc();
    char *description = av_asprintf("%s,buffersink@out", argv[1]);
    int status = graph && frame && description ? run(graph, description, frame) : AVERROR(ENOMEM);

    if (status < 0)
        av_log(NULL, AV_LOG_ERROR, "%s\n", av_err2str(status));
    av_free(description);
    av_frame_free(&frame);
    avfilter_graph_free(&graph);
    return status < 0;
}
