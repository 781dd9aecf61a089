/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "request/colour.h"

#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <string.h>

#include "python/native/bridge.h"

#if LIBSWSCALE_VERSION_MAJOR < 9
#error "The Python package needs FFmpeg 8 or later."
#endif

/* The number in H.273, or negative if the name is unknown. */
static int number_of(const char *tag, const char *name, int (*find)(const char *), int otherwise)
{
    int number = find(name);
    const char *synonym;
    for (int i = 0; number < 0 && (synonym = vh_colour_synonym(tag, name, i)); i++)
        number = find(synonym);
    return number < 0 && vh_colour_synonym(tag, name, 0) ? otherwise : number;
}

static bool read_tag(const char *tag, const char *name, VmafHipTags *tags)
{
    int number = -1;
    if (!strcmp(tag, "range"))
        tags->range = number = number_of(tag, name, av_color_range_from_name, 0);
    else if (!strcmp(tag, "matrix"))
        tags->matrix = number = number_of(tag, name, av_color_space_from_name, 0);
    else if (!strcmp(tag, "transfer")) /* gamma24 has no number of its own */
        tags->transfer = number =
            number_of(tag, name, av_color_transfer_from_name, AVCOL_TRC_BT709);
    else if (!strcmp(tag, "primaries"))
        number = number_of(tag, name, av_color_primaries_from_name, 0);
    else if (!strcmp(tag, "siting"))
        number = number_of(tag, name, av_chroma_location_from_name, 0);
    return number >= 0;
}

int vh_bridge_read_tags(VhBridge *bridge, const char *colour, VmafHipTags *tags)
{
    const VmafHipMessages *messages = &bridge->errors.messages;
    const char *tag;
    json_t *given, *name;
    int status = vh_list_colour_tags(&given, colour, messages);
    *tags = (VmafHipTags){.matrix = AVCOL_SPC_UNSPECIFIED, .transfer = AVCOL_TRC_UNSPECIFIED};
    json_object_foreach(given, tag, name)
    {
        if (status == 0 && !read_tag(tag, vh_json_text(name), tags))
            status = vh_fail(messages, -EINVAL,
                             "unknown colour tag %s=%s. The tags are range, matrix, transfer, "
                             "primaries and siting, with FFmpeg's names.",
                             tag, vh_json_text(name));
    }
    json_decref(given);
    return status;
}

static enum AVPixelFormat planar_format(const char *family, int depth)
{
    char name[32];
    vh_snprintf(name, sizeof name, depth > 8 ? "%s%d" : "%s", family, depth);
    return av_get_pix_fmt(name);
}

static void describe_planes(AVFrame *rgb, AVFrame *yuv, int rgb_depth, const VmafHipFrame *frame)
{
    static const char *const families[] = {"yuv420p", "yuv422p", "yuv444p", "gray"};
    rgb->width = yuv->width = frame->format->width;
    rgb->height = yuv->height = frame->format->height;
    rgb->format = planar_format("gbrp", rgb_depth);
    rgb->colorspace = AVCOL_SPC_RGB;
    rgb->color_range = AVCOL_RANGE_JPEG;
    yuv->format = planar_format(families[frame->format->chroma], frame->format->depth);
    yuv->colorspace = frame->tags.matrix;
    yuv->color_range = frame->tags.range;
    for (int p = 0; p < 3; p++) {
        rgb->data[p] = (uint8_t *)frame->rgb[(p + 1) % 3];
        rgb->linesize[p] = (int)frame->rgb_linesize[(p + 1) % 3];
        yuv->data[p] = (uint8_t *)frame->data[p];
        yuv->linesize[p] = (int)frame->linesize[p];
    }
}

/* With libswscale's defaults, as in the scaler that FFmpeg inserts before the filter. */
int vh_bridge_rgb_to_yuv(VhBridge *bridge, int side, int rgb_depth, const VmafHipFrame *frame)
{
    SwsContext **converter = &bridge->converters[side];
    *converter = *converter ?: sws_alloc_context();
    AVFrame *rgb = av_frame_alloc(), *yuv = av_frame_alloc();
    int status = AVERROR(ENOMEM);
    if (*converter && rgb && yuv) {
        (*converter)->threads = bridge->n_threads;
        describe_planes(rgb, yuv, rgb_depth, frame);
        status = rgb->format == AV_PIX_FMT_NONE || !sws_test_frame(yuv, true)
                     ? AVERROR(ENOTSUP)
                     : sws_scale_frame(*converter, yuv, rgb);
    }
    if (status < 0)
        vh_message(&bridge->errors.messages, VMAFHIP_ERROR,
                   "cannot turn RGB of %d bits into YUV with the matrix %s: %s", rgb_depth,
                   av_color_space_name(frame->tags.matrix), av_err2str(status));
    av_frame_free(&rgb);
    av_frame_free(&yuv);
    return status < 0 ? status : 0;
}
