/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The passes of the HDR models' conversion. None needs shared memory. */
#include "compute/kernel.h"
#include "picture/ictcp.h"
#include "picture/resize.h"

constexpr int THREADS = VH_CONVERT_THREADS_X * VH_CONVERT_THREADS_Y;

VH_DEVICE int thread_x()
{
    return (int)(blockIdx.x * VH_CONVERT_THREADS_X + threadIdx.x);
}

VH_DEVICE int thread_y()
{
    return (int)(blockIdx.y * VH_CONVERT_THREADS_Y + threadIdx.y);
}

using Pair = VhVector<int16_t, 2>;

VH_DEVICE Pair weights_of(const VhResizePass &p, int i, int k)
{
    return *(const Pair *)vh_resize_weights(p.axis.weights, p.axis.taps, i, k);
}

template <typename T> VH_DEVICE void resize_across_of(const VhResizePass &p, int x, int top)
{
    const int first = p.axis.first[x], plane = (int)blockIdx.z;
    int32_t sums[VH_RESIZE_COLUMN] = {};
    for (int k = 0; k < p.axis.taps; k += 2) {
        const Pair weights = weights_of(p, x, k);
#pragma unroll
        for (int i = 0; i < VH_RESIZE_COLUMN; i++) {
            const int y = VH_MIN(top + i, p.rows - 1);
            const T *samples = (const T *)vh_resize_source(&p, plane, y, sizeof(T) > 1) + first + k;
            sums[i] += weights.at[0] * samples[0] + weights.at[1] * samples[1];
        }
    }
#pragma unroll
    for (int i = 0; i < VH_RESIZE_COLUMN; i++)
        if (top + i < p.rows)
            vh_resize_target(&p, plane, top + i)[x] = vh_resized_sample(&p, sums[i]);
}

VH_KERNEL(resize_across, VhResizePass, THREADS)
{
    const int x = thread_x(), top = VH_RESIZE_COLUMN * thread_y();
    if (x >= args.columns || top >= args.rows)
        return;
    if (args.wide)
        resize_across_of<uint16_t>(args, x, top);
    else
        resize_across_of<uint8_t>(args, x, top);
}

template <typename T> VH_DEVICE void resize_down_of(const VhResizePass &p, int x, int y)
{
    using Piece = VhVector<T, VH_RESIZE_PIECE>;
    const int plane = (int)blockIdx.z, top = p.axis.first[y];
    const auto piece = [&p, plane, x](int row) {
        const void *samples =
            vh_resize_source(&p, plane, VH_MIN(row, p.from.height - 1), sizeof(T) > 1);
        return *(const Piece *)((const T *)samples + x);
    };
    int32_t sums[VH_RESIZE_PIECE] = {};
    for (int k = 0; k < p.axis.taps; k += 2) {
        const Pair weights = weights_of(p, y, k);
        const Piece upper = piece(top + k), lower = piece(top + k + 1);
#pragma unroll
        for (int i = 0; i < VH_RESIZE_PIECE; i++)
            sums[i] += weights.at[0] * upper.at[i] + weights.at[1] * lower.at[i];
    }
    VhVector<uint16_t, VH_RESIZE_PIECE> samples;
#pragma unroll
    for (int i = 0; i < VH_RESIZE_PIECE; i++)
        samples.at[i] = vh_resized_sample(&p, sums[i]);
    *(VhVector<uint16_t, VH_RESIZE_PIECE> *)(vh_resize_target(&p, plane, y) + x) = samples;
}

VH_KERNEL(resize_down, VhResizePass, THREADS)
{
    const int x = VH_RESIZE_PIECE * thread_x(), y = thread_y();
    if (x >= args.columns || y >= args.rows)
        return;
    if (args.wide)
        resize_down_of<uint16_t>(args, x, y);
    else
        resize_down_of<uint8_t>(args, x, y);
}

/* Of the four pixels from x on, in eighths of a step. */
template <typename T>
VH_DEVICE void load_chroma(const VhIctcpPass &p, VhPlane plane, int x, int y, int (&chroma)[4])
{
    const T *nearer = (const T *)vh_row(plane, y >> p.halved_down, sizeof(T) > 1);
    const T *farther = (const T *)vh_row(plane, vh_farther_chroma_row(&p, y), sizeof(T) > 1);
    if (!p.halved_across) {
        const auto a = *(const VhVector<T, 4> *)(nearer + x);
        const auto b = *(const VhVector<T, 4> *)(farther + x);
#pragma unroll
        for (int i = 0; i < 4; i++)
            chroma[i] = 2 * vh_chroma_between(&p, a.at[i], b.at[i]);
        return;
    }
    int tall[3];
#pragma unroll
    for (int i = 0; i < 3; i++) {
        const int column = VH_MIN(x / 2 + i, plane.width - 1);
        tall[i] = vh_chroma_between(&p, nearer[column], farther[column]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        chroma[i] = tall[i / 2] + tall[(i + 1) / 2];
}

template <typename T> VH_DEVICE void load_light(const VhIctcpPass &p, int x, int y, VhRgb (&to)[4])
{
    const auto luma = *(const VhVector<T, 4> *)((const T *)vh_row(p.luma, y, sizeof(T) > 1) + x);
    int cb[4] = {}, cr[4] = {};
    if (p.chroma[0].data) {
        load_chroma<T>(p, p.chroma[0], x, y, cb);
        load_chroma<T>(p, p.chroma[1], x, y, cr);
    }
    const auto light = [&p](float signal) {
        return p.tables->light[(unsigned)vh_nearest_step(signal, VH_LAST_SIGNAL)];
    };
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const VhRgb signal = vh_ictcp_signal(&p, luma.at[i], cb[i], cr[i]);
        to[i] = {light(signal.r), light(signal.g), light(signal.b)};
    }
}

VH_KERNEL(ictcp_quads, VhIctcpPass, THREADS)
{
    const int x = 4 * thread_x(), y = thread_y();
    if (x >= args.luma.width || y >= args.luma.height)
        return;
    VhRgb pixels[4];
    if (args.wide)
        load_light<uint16_t>(args, x, y, pixels);
    else
        load_light<uint8_t>(args, x, y, pixels);
    if (args.is_hlg) {
#pragma unroll
        for (VhRgb &pixel : pixels)
            pixel = vh_hlg_display(pixel);
    }
    const auto pq = [&args](float light) {
        return args.tables->pq[(unsigned)vh_nearest_half(light)];
    };
    VhVector<uint16_t, 4> planes[3];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const VhRgb cones = vh_mix(&args.to_lms, pixels[i]);
        const VhRgb lms = {pq(cones.r), pq(cones.g), pq(cones.b)};
#pragma unroll
        for (int p = 0; p < 3; p++)
            planes[p].at[i] = vh_ictcp_sample(lms, p);
    }
#pragma unroll
    for (int p = 0; p < 3; p++)
        *(VhVector<uint16_t, 4> *)(args.to[p] + (ptrdiff_t)y * args.stride + x) = planes[p];
}
