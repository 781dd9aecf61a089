/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filter as a program sees it through libavfilter. Writes its logs to the current folder. */
#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavfilter/filters.h>
#include <libavutil/hwcontext_internal.h>
#include <libavutil/imgutils.h>

#include "support/check.h"

enum { SIDE = 64, DISTORTED = 0, REFERENCE = 1 };

/* motion makes each frame wait for the next. */
#define FILTER "vmaf_hip@it=backend=cpu:model='':feature='name=psnr|name=motion'"
#define LOGGED ":log_fmt=csv:log_path=log.csv"

/* How many frames of each input may be alive at once. Matching holds more while nothing moves. */
static const struct {
    const char *options;
    bool is_still;
    int most[2];
} limits[] = {
    {":guard=0", false, {20, 3}},
    {"", false, {30, 14}},
    {"", true, {330, 330}},
};

typedef struct Source {
    AVFilterContext *filter;
    AVBufferRef *hardware; /* a frames context, or NULL for frames in host memory */
    int crop;              /* of the frames' left and top, and twice that of the other sides */
    bool cuts;             /* whether it does that itself, or sets the crop fields */
    bool is_still;
    int n_sent, n_alive, most_alive;
} Source;

typedef struct Graph {
    AVFilterGraph *graph;
    Source sources[2];
    AVFilterContext *sink;
    int n_received, n_unscored;
    double psnr_sum;
} Graph;

/* Hardware of no real kind, with a fixed pool. As with VAAPI, only data[3] leads to the pixels. */
static int download_surface(AVHWFramesContext *context, AVFrame *to, const AVFrame *from)
{
    uint8_t *planes[4];
    int linesizes[4];
    av_image_fill_arrays(planes, linesizes, from->data[3], context->sw_format, SIDE, SIDE, 1);
    av_image_copy2(to->data, to->linesize, planes, linesizes, context->sw_format, SIDE, SIDE);
    return 0;
}

static void free_frames_context(void *device, uint8_t *context)
{
    av_buffer_unref(&(AVBufferRef *){device});
    av_free(context);
}

static AVBufferRef *mock_hardware(void)
{
    static const HWContextType type = {.transfer_data_from = download_surface};
    AVBufferRef *device = av_buffer_allocz(sizeof(AVHWDeviceContext));
    FFHWFramesContext *context = av_mallocz(sizeof *context);
    if (!device || !context)
        abort();
    context->hw_type = &type;
    context->p = (AVHWFramesContext){
        .device_ref = device,
        .initial_pool_size = 20,
        .format = AV_PIX_FMT_VAAPI,
        .sw_format = AV_PIX_FMT_YUV420P,
        .width = SIDE,
        .height = SIDE,
    };
    return av_buffer_create((uint8_t *)context, sizeof *context, free_frames_context, device, 0);
}

static void open_graph(Graph *g, const char *options)
{
    static const char *const names[] = {"buffer@d", "buffer@r"};
    char text[512];
    CHECK(snprintf(text, sizeof text,
                   "buffer@d=video_size=%dx%d:pix_fmt=yuv420p:time_base=1/25[d];"
                   "buffer@r=video_size=%dx%d:pix_fmt=yuv420p:time_base=1/25[r];"
                   "[d][r]" FILTER "%s,buffersink@out",
                   SIDE, SIDE, SIDE, SIDE, options) < (int)sizeof text);
    g->graph = avfilter_graph_alloc();
    if (!g->graph || avfilter_graph_parse_ptr(g->graph, text, NULL, NULL, NULL) < 0)
        abort();
    for (int i = 0; i < 2; i++) {
        Source *source = &g->sources[i];
        AVBufferSrcParameters *parameters = av_buffersrc_parameters_alloc();
        if (!parameters)
            abort();
        source->filter = avfilter_graph_get_filter(g->graph, names[i]);
        parameters->format = source->hardware ? AV_PIX_FMT_VAAPI : AV_PIX_FMT_YUV420P;
        parameters->hw_frames_ctx = source->hardware;
        if (source->cuts)
            parameters->width = parameters->height = SIDE - 3 * source->crop;
        CHECK(av_buffersrc_parameters_set(source->filter, parameters) == 0);
        av_free(parameters);
    }
    g->sink = avfilter_graph_get_filter(g->graph, "buffersink@out");
    if (avfilter_graph_config(g->graph, NULL) < 0)
        abort();
}

static void close_graph(Graph *g)
{
    avfilter_graph_free(&g->graph);
    for (int i = 0; i < 2; i++) {
        CHECK(g->sources[i].n_alive == 0);
        av_buffer_unref(&g->sources[i].hardware);
    }
}

static void free_pixels(void *source, uint8_t *pixels)
{
    ((Source *)source)->n_alive--;
    av_free(pixels);
}

static void send_frame(Graph *g, int input)
{
    Source *source = &g->sources[input];
    const int size = SIDE * SIDE * 3 / 2;
    AVFrame *frame = av_frame_alloc();
    uint8_t *pixels = av_malloc(size);
    if (!frame || !pixels)
        abort();
    for (int i = 0; i < size; i++) {
        const int x = i % SIDE, y = i / SIDE, time = source->is_still ? 0 : source->n_sent;
        const double wave =
            sin(x * y / 150.0 + time / 3.0) + sin(x * x / 90.0 - y / 5.0 - time / 7.0);
        pixels[i] = (uint8_t)(120 + 45 * wave + input * (i % (2 + source->n_sent % 5)));
    }

    frame->buf[0] = av_buffer_create(pixels, size, free_pixels, source, 0);
    frame->width = frame->height = SIDE;
    frame->pts = source->n_sent++;
    if (source->hardware) {
        frame->format = AV_PIX_FMT_VAAPI;
        frame->hw_frames_ctx = av_buffer_ref(source->hardware);
        frame->data[3] = pixels;
    } else {
        frame->format = AV_PIX_FMT_YUV420P;
        av_image_fill_arrays(frame->data, frame->linesize, pixels, frame->format, SIDE, SIDE, 1);
    }
    frame->crop_left = frame->crop_top = source->crop;
    frame->crop_right = frame->crop_bottom = 2 * (size_t)source->crop;
    if (source->cuts)
        CHECK(av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED) == 0);
    source->n_alive++;
    source->most_alive = FFMAX(source->most_alive, source->n_alive);
    CHECK(av_buffersrc_add_frame_flags(source->filter, frame, AV_BUFFERSRC_FLAG_PUSH) == 0);
    av_frame_free(&frame);
}

/* Takes all the frames that the graph will give. Returns why there are no more. */
static int receive_frames(Graph *g, int flags)
{
    AVFrame *frame = av_frame_alloc();
    int status = frame ? 0 : AVERROR(ENOMEM);
    while (status >= 0 && (status = av_buffersink_get_frame_flags(g->sink, frame, flags)) >= 0) {
        const AVDictionaryEntry *psnr =
            av_dict_get(frame->metadata, "lavfi.vmaf_hip.psnr_y", NULL, 0);
        CHECK(frame->pts == g->n_received++);
        CHECK(!frame->hw_frames_ctx == !g->sources[DISTORTED].hardware);
        g->psnr_sum += psnr ? strtod(psnr->value, NULL) : 0;
        g->n_unscored += !psnr;
        av_frame_unref(frame);
    }
    av_frame_free(&frame);
    return status;
}

static void end_inputs(Graph *g)
{
    for (int i = 0; i < 2; i++)
        CHECK(av_buffersrc_close(g->sources[i].filter, g->sources[i].n_sent,
                                 AV_BUFFERSRC_FLAG_PUSH) == 0);
}

static void send_pairs(Graph *g, int count, int flags)
{
    for (int n = 0; n < count; n++) {
        send_frame(g, DISTORTED);
        send_frame(g, REFERENCE);
        CHECK(receive_frames(g, flags) == AVERROR(EAGAIN));
    }
}

static void finish(Graph *g, int flags)
{
    end_inputs(g);
    CHECK(receive_frames(g, flags) == AVERROR_EOF);
    CHECK(g->n_received == g->sources[DISTORTED].n_sent);
    close_graph(g);
}

static double plain_run(int count, const char *options)
{
    Graph g = {0};
    open_graph(&g, options);
    send_pairs(&g, count, 0);
    finish(&g, 0);
    CHECK(!g.n_unscored);
    return g.psnr_sum;
}

/* Of the first score in each row of the log that LOGGED asks for. */
static double logged_sum(void)
{
    char line[256];
    double sum = 0;
    FILE *log = fopen("log.csv", "r");
    if (!log)
        return NAN;
    while (fgets(line, sizeof line, log))
        sum += strtod(line + strcspn(line, ",") + 1, NULL);
    CHECK(fclose(log) == 0 && unlink("log.csv") == 0);
    return sum;
}

static int count_entries(const char *folder)
{
    int count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        abort();
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static void many_times_in_one_process(void)
{
    const double expected = plain_run(5, ":log_path=again.xml");
    const int descriptors = count_entries("/proc/self/fd"), files = count_entries(".");
    for (int i = 0; i < 300; i++)
        CHECK(plain_run(5, ":log_path=again.xml") == expected);
    CHECK(count_entries("/proc/self/fd") == descriptors);
    CHECK(count_entries(".") == files);
}

static void configured_again_in_mid_stream(void)
{
    Graph g = {0};
    open_graph(&g, ":log_path=configured.xml");
    send_pairs(&g, 4, 0);
    AVFilterLink *outlink = avfilter_graph_get_filter(g.graph, "vmaf_hip@it")->outputs[0];
    CHECK(outlink->srcpad->config_props(outlink) == 0);
    CHECK(avfilter_graph_config(g.graph, NULL) == 0);
    send_pairs(&g, 4, 0);
    finish(&g, 0);
    CHECK(g.psnr_sum == plain_run(8, ""));
    CHECK(access("configured.1.xml", F_OK) < 0);
}

static void a_slow_input_does_not_pile_up_the_other(void)
{
    for (size_t run = 0; run < 2 * FF_ARRAY_ELEMS(limits); run++) {
        const int slow = (int)(run % 2), *most = limits[run / 2].most;
        Graph g = {0};
        g.sources[DISTORTED].is_still = g.sources[REFERENCE].is_still = limits[run / 2].is_still;
        open_graph(&g, limits[run / 2].options);
        for (int tick = 0; g.sources[slow].n_sent < 400; tick++) {
            CHECK(receive_frames(&g, 0) == AVERROR(EAGAIN));
            for (int i = 0; i < 2; i++)
                if (av_buffersrc_get_nb_failed_requests(g.sources[i].filter) &&
                    (i != slow || tick % 20 == 0))
                    send_frame(&g, i);
        }
        for (int i = 0; i < 2; i++)
            CHECK_THAT(g.sources[i].most_alive <= most[i], "run %zu: %d of input %d", run,
                       g.sources[i].most_alive, i);
        close_graph(&g);
    }
}

static void frames_leave_though_nobody_asks(void)
{
    for (int run = 0; run < 2; run++) {
        Graph g = {0};
        open_graph(&g, limits[run].options);
        send_pairs(&g, 100, AV_BUFFERSINK_FLAG_NO_REQUEST);
        CHECK_THAT(g.sources[DISTORTED].most_alive <= limits[run].most[DISTORTED], "%d",
                   g.sources[DISTORTED].most_alive);
        finish(&g, AV_BUFFERSINK_FLAG_NO_REQUEST);
        CHECK(g.psnr_sum == plain_run(100, ""));
    }
}

/* Matching holds copies of such frames, so the distorted ones leave before they have scores. */
static void other_hardware_is_downloaded_and_its_pool_spared(void)
{
    const double expected = plain_run(40, "");
    for (int run = 0; run < 6; run++) {
        const int on_hardware = 1 + run / 2;
        const bool matches = run % 2;
        Graph g = {0};
        for (int i = 0; i < 2; i++)
            g.sources[i].hardware = on_hardware >> i & 1 ? mock_hardware() : NULL;
        const bool leave_early = matches && g.sources[DISTORTED].hardware;
        open_graph(&g, matches ? LOGGED : LOGGED ":guard=0");
        send_pairs(&g, 40, AV_BUFFERSINK_FLAG_NO_REQUEST);
        for (int i = 0; i < 2; i++)
            CHECK(!g.sources[i].hardware || g.sources[i].most_alive <= 3);
        finish(&g, 0);
        CHECK(logged_sum() == expected);
        CHECK(leave_early ? g.n_unscored == 40 : g.psnr_sum == expected);
    }
}

static double cropped_run(bool cuts, bool on_hardware)
{
    Graph g = {0};
    for (int i = 0; i < 2; i++)
        g.sources[i] =
            (Source){.hardware = on_hardware ? mock_hardware() : NULL, .crop = 6, .cuts = cuts};
    open_graph(&g, LOGGED);
    send_pairs(&g, 5, 0);
    finish(&g, 0);
    return logged_sum();
}

static void crop_fields_count_on_every_kind_of_frame(void)
{
    const double expected = cropped_run(true, false);
    CHECK(expected != plain_run(5, ""));
    CHECK(cropped_run(false, false) == expected && cropped_run(false, true) == expected);
}

static void a_graph_that_is_freed_early_leaves_the_next_alone(void)
{
    Graph g = {0};
    open_graph(&g, ":log_path=early.xml:fail_below=psnr_y=99");
    send_pairs(&g, 30, 0);
    close_graph(&g);
    CHECK(access("early.xml", F_OK) == 0);
    CHECK(plain_run(5, ":log_path=early.xml:strict=1:guard=0") > 0);
    CHECK(access("early.1.xml", F_OK) < 0);
}

int main(void)
{
    av_log_set_level(AV_LOG_ERROR);
    RUN(many_times_in_one_process);
    RUN(configured_again_in_mid_stream);
    RUN(a_slow_input_does_not_pile_up_the_other);
    RUN(frames_leave_though_nobody_asks);
    RUN(other_hardware_is_downloaded_and_its_pool_spared);
    RUN(crop_fields_count_on_every_kind_of_frame);
    RUN(a_graph_that_is_freed_early_leaves_the_next_alone);
    return check_exit_status();
}
