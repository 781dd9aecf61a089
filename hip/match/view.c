/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/view.h"

#include <stdlib.h>

const char *const vh_turn_names[VH_TURNS] = {
    NULL, "hflip", "vflip", "half", "cclock_flip", "clock", "cclock", "clock_flip",
};

double vh_frame_size(const VmafHipFormat *format)
{
    static const double planes[] = {1.5, 2, 3, 1};
    return planes[format->chroma] * format->width * format->height * (format->depth > 8 ? 2 : 1);
}

VhFraming vh_whole_framing(const VmafHipFormat *format, int turn)
{
    const int width = turn & VH_TRANSPOSE ? format->height : format->width;
    const int height = turn & VH_TRANSPOSE ? format->width : format->height;
    return (VhFraming){turn, width, height, {0, 0, width, height}};
}

bool vh_is_cropped(const VhFraming *framing)
{
    return framing->crop.width != framing->width || framing->crop.height != framing->height;
}

VhView vh_view_of(const VmafHipFormat *format, const VmafHipFrame *frame)
{
    const bool interleaved = format->packing != VMAFHIP_PLANAR;
    const bool has_chroma =
        format->chroma != VMAFHIP_CHROMA_NONE && frame->data[1] && (interleaved || frame->data[2]);
    const ptrdiff_t size = format->depth > 8 ? 2 : 1;
    VhView view = {
        .n_planes = has_chroma ? 3 : 1,
        .shift_x = format->chroma <= VMAFHIP_CHROMA_422,
        .shift_y = format->chroma == VMAFHIP_CHROMA_420,
        .on_device = frame->on_device,
        .stream = frame->cuda_stream,
    };
    for (int p = 0; p < view.n_planes; p++) {
        const bool shares = p && interleaved;
        const bool is_second = shares && (p == 2) == (format->packing == VMAFHIP_INTERLEAVED_UV);
        uint8_t *data = (uint8_t *)frame->data[shares ? 1 : p];
        view.planes[p] = (VhSamples){
            .data = is_second ? data + size : data,
            .step = shares ? 2 * size : size,
            .pitch = frame->linesize[shares ? 1 : p],
            .width = VH_DIV_UP(format->width, p ? 1 << view.shift_x : 1),
            .height = VH_DIV_UP(format->height, p ? 1 << view.shift_y : 1),
            .depth = format->depth,
            .shift = format->shift,
        };
    }
    return view;
}

VhView vh_view_of_rgb(const VmafHipFormat *format, const VmafHipFrame *frame, int depth)
{
    const VmafHipFrame planes = {
        .data = {frame->rgb[0], frame->rgb[1], frame->rgb[2]},
        .linesize = {frame->rgb_linesize[0], frame->rgb_linesize[1], frame->rgb_linesize[2]},
    };
    return vh_view_of(
        &(VmafHipFormat){format->width, format->height, depth, .chroma = VMAFHIP_CHROMA_444},
        &planes);
}

VhSamples vh_samples_turned(VhSamples plane, int turn)
{
    if (turn & VH_TRANSPOSE)
        plane = (VhSamples){plane.data,  plane.pitch, plane.step, plane.height,
                            plane.width, plane.depth, plane.shift};
    plane.data = vh_samples_at(&plane, turn & VH_FLIP_X ? plane.width - 1 : 0,
                               turn & VH_FLIP_Y ? plane.height - 1 : 0);
    plane.step = turn & VH_FLIP_X ? -plane.step : plane.step;
    plane.pitch = turn & VH_FLIP_Y ? -plane.pitch : plane.pitch;
    return plane;
}

int vh_samples_turn(const VhSamples *plane, VhSamples *stored)
{
    const int flips = (plane->step < 0 ? VH_FLIP_X : 0) | (plane->pitch < 0 ? VH_FLIP_Y : 0);
    const int transposition = llabs(plane->step) > llabs(plane->pitch) ? VH_TRANSPOSE : 0;
    *stored = vh_samples_turned(vh_samples_turned(*plane, flips), transposition);
    return flips | transposition;
}

VhSamples vh_samples_cropped(VhSamples plane, VhRect rect)
{
    plane.data = vh_samples_at(&plane, rect.x, rect.y);
    plane.width = rect.width;
    plane.height = rect.height;
    return plane;
}

static VhRect crop_within(const VhFraming *framing, int width, int height)
{
    const VhRect crop = framing->crop;
    const int x = (crop.x * width + framing->width / 2) / framing->width;
    const int y = (crop.y * height + framing->height / 2) / framing->height;
    const int right = ((crop.x + crop.width) * width + framing->width / 2) / framing->width;
    const int bottom = ((crop.y + crop.height) * height + framing->height / 2) / framing->height;
    return (VhRect){VH_MIN(x, width - 1), VH_MIN(y, height - 1), VH_MAX(right - x, 1),
                    VH_MAX(bottom - y, 1)};
}

VhView vh_view_framed(VhView view, const VhFraming *framing)
{
    for (int p = 0; p < view.n_planes; p++)
        view.planes[p] = vh_samples_turned(view.planes[p], framing->turn);
    if (framing->turn & VH_TRANSPOSE) {
        const int shift_x = view.shift_x;
        view.shift_x = view.shift_y;
        view.shift_y = shift_x;
    }
    const VhRect crop = crop_within(framing, view.planes[0].width, view.planes[0].height);
    const VhRect of_chroma = {crop.x >> view.shift_x, crop.y >> view.shift_y,
                              VH_DIV_UP(crop.width, 1 << view.shift_x),
                              VH_DIV_UP(crop.height, 1 << view.shift_y)};
    for (int p = 0; p < view.n_planes; p++)
        view.planes[p] = vh_samples_cropped(view.planes[p], p ? of_chroma : crop);
    return view;
}

VmafHipFormat vh_framed_format(VmafHipFormat format, const VhFraming *framing)
{
    const VhFraming whole = vh_whole_framing(&format, framing->turn);
    const VhRect crop = crop_within(framing, whole.width, whole.height);
    format.width = crop.width;
    format.height = crop.height;
    if (framing->turn)
        format.packing = VMAFHIP_PLANAR;
    if (framing->turn & VH_TRANSPOSE && format.chroma == VMAFHIP_CHROMA_422)
        format.chroma = VMAFHIP_CHROMA_444;
    return format;
}
