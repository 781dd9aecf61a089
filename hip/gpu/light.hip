/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a picture's linear light. A thread makes four pixels. */
#include "compute/kernel.h"
#include "picture/curves.h"

VH_DEVICE void apply_curve(VhRgb (&pixels)[4], VhCurve curve)
{
#pragma unroll
    for (VhRgb &pixel : pixels)
        pixel = {vh_curve_light(pixel.r, curve), vh_curve_light(pixel.g, curve),
                 vh_curve_light(pixel.b, curve)};
}

VH_KERNEL(light_quads, VhLightArgs, VH_LIGHT_THREADS_X *VH_LIGHT_THREADS_Y)
{
    const int x = 4 * (int)(blockIdx.x * VH_LIGHT_THREADS_X + threadIdx.x);
    const int y = (int)(blockIdx.y * VH_LIGHT_THREADS_Y + threadIdx.y);
    const int height = args.signal.planes[0].height;
    if (x >= args.signal.planes[0].width || y >= height)
        return;
    VhRgb pixels[4];
    if (args.signal.wide)
        vh_signal_quad(&args.signal, x, y, true, pixels);
    else
        vh_signal_quad(&args.signal, x, y, false, pixels);

    /* The commonest curve does without a branch for each value. */
    if (args.curve == VH_CURVE_GAMMA_2_4)
        apply_curve(pixels, VH_CURVE_GAMMA_2_4);
    else
        apply_curve(pixels, args.curve);

    VhVector<float, 4> planes[3];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        VhRgb light = pixels[i];
        if (args.curve == VH_CURVE_HLG)
            light = vh_hlg_display(light);
        if (args.mixes)
            light = vh_mix(&args.to_709, light);
        planes[0].at[i] = light.r;
        planes[1].at[i] = light.g;
        planes[2].at[i] = light.b;
    }
#pragma unroll
    for (ptrdiff_t c = 0; c < 3; c++)
        *(VhVector<float, 4> *)(args.light + (c * height + y) * args.stride + x) = planes[c];
}
