/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compute/kernel.h"
#include "metrics/cvvdp/cvvdp.h"

using Codes = VhVector<uint16_t, 4>;
using Floats = VhVector<float, 4>;

VH_DEVICE int own_column()
{
    return (int)(blockIdx.x * CVVDP_THREADS + threadIdx.x);
}

/* A thread makes four pixels, here and in the next kernel. */
VH_KERNEL(cvvdp_show, CvvdpShowArgs, CVVDP_THREADS)
{
    const int x = 4 * own_column(), y = (int)blockIdx.y;
    if (x >= args.signal.planes[0].width)
        return;
    VhRgb pixels[4];
    if (args.signal.wide)
        vh_signal_quad(&args.signal, x, y, true, pixels);
    else
        vh_signal_quad(&args.signal, x, y, false, pixels);

    const CvvdpResponse response = args.response;
    Codes codes[3];
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const VhRgb light = {vh_curve_light(pixels[i].r, response.curve),
                             vh_curve_light(pixels[i].g, response.curve),
                             vh_curve_light(pixels[i].b, response.curve)};
        const float gain =
            response.curve == VH_CURVE_HLG ? cvvdp_hlg_gain(&response, light) : response.gain;
        codes[0].at[i] = cvvdp_code(gain * light.r, response.least);
        codes[1].at[i] = cvvdp_code(gain * light.g, response.least);
        codes[2].at[i] = cvvdp_code(gain * light.b, response.least);
    }
#pragma unroll
    for (ptrdiff_t c = 0; c < 3; c++)
        *(Codes *)(args.codes + (c + (ptrdiff_t)3 * y) * args.stride + x) = codes[c];
}

VH_KERNEL(cvvdp_perceive, CvvdpPerceiveArgs, CVVDP_THREADS)
{
    const int x = 4 * own_column(), y = args.picture.top + (int)blockIdx.y;
    if (x >= args.picture.width)
        return;
    if (x == 0 && y == 0)
        args.results->n_pairs = args.filter.n_pairs;
    const float *black = args.filter.black;
    const CvvdpChannels start = {{black[0], black[1], black[2], black[3]}};
    CvvdpChannels sums[4] = {start, start, start, start};
    /* Unrolled, since a variable index would copy the arguments to memory. */
#pragma unroll
    for (int pair = 0; pair < CVVDP_MAX_PAIRS; pair++) {
        if (pair >= args.filter.n_pairs)
            continue;
        Codes codes[2][3];
#pragma unroll
        for (int i = 0; i < 6; i++)
            codes[i / 3][i % 3] =
                *(const Codes *)(args.codes[pair][i / 3] +
                                 (unsigned)((3 * y + i % 3) * args.picture.stride + x));
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const VhRgb light = {cvvdp_pair_light(codes[0][0].at[i], codes[1][0].at[i]),
                                 cvvdp_pair_light(codes[0][1].at[i], codes[1][1].at[i]),
                                 cvvdp_pair_light(codes[0][2].at[i], codes[1][2].at[i])};
            sums[i] = cvvdp_add_pair(sums[i], &args.filter.to_opponents, args.filter.weights[pair],
                                     light);
        }
    }
#pragma unroll
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        *(Floats *)cvvdp_at(args.picture, x, y, args.first_plane + c) = {
            {sums[0].at[c], sums[1].at[c], sums[2].at[c], sums[3].at[c]}};
}

/* A thread makes CVVDP_HALVED_ROWS samples of one column and plane. */
VH_KERNEL(cvvdp_halve_rows, CvvdpHalveArgs, CVVDP_THREADS)
{
    const int x = own_column(), plane = (int)blockIdx.z;
    const int top = args.top + (int)blockIdx.y * CVVDP_HALVED_ROWS;
    if (x >= args.coarse.width)
        return;
    const CvvdpTaps across = cvvdp_halving_taps(args.fine, x == args.coarse.width - 1);
    float narrow[2 * CVVDP_HALVED_ROWS + 3];
#pragma unroll
    for (int i = 0; i < (int)VH_COUNT(narrow); i++) {
        const int y = vh_reflect(VH_MIN(2 * top - 2 + i, 2 * args.bottom), args.fine.height);
        float five[CVVDP_HALVING_TAPS];
#pragma unroll
        for (int k = 0; k < CVVDP_HALVING_TAPS; k++)
            five[k] = *cvvdp_at(args.fine, vh_reflect(2 * x - 2 + k, args.fine.width), y, plane);
        narrow[i] = cvvdp_halve(across, five);
    }
#pragma unroll
    for (ptrdiff_t i = 0; i < CVVDP_HALVED_ROWS; i++)
        if (top + i < args.bottom)
            *cvvdp_at(args.coarse, x, top + (int)i, plane) =
                cvvdp_halve(cvvdp_halving_taps(args.fine, false), narrow + 2 * i);
}

VH_DEVICE void load_pixel(CvvdpPicture picture, int x, int y, float (&planes)[CVVDP_PLANES])
{
#pragma unroll
    for (int p = 0; p < CVVDP_PLANES; p++)
        planes[p] = *cvvdp_at(picture, x, vh_mirror(y, picture.height), p);
}

/* The coarse level at one fine column: the rows around the one that was read last. */
struct Softened {
    int row = -2;
    float around[3][CVVDP_PLANES];
};

VH_DEVICE void double_across(CvvdpPicture coarse, int x, int row, float (&planes)[CVVDP_PLANES])
{
    const int before = VH_MAX(x / 2 - 1, 0), after = VH_MIN(x / 2 + 1, coarse.width - 1);
    const int y = vh_clamp(row, 0, coarse.height - 1);
#pragma unroll
    for (int p = 0; p < CVVDP_PLANES; p++)
        planes[p] = cvvdp_double(*cvvdp_at(coarse, before, y, p), *cvvdp_at(coarse, x / 2, y, p),
                                 *cvvdp_at(coarse, after, y, p), x & 1);
}

VH_DEVICE void soften(Softened &held, CvvdpPicture coarse, int x, int y, float *soft)
{
    /* At a block's start, and upwards beyond an edge, all three rows are read anew. */
    if (y / 2 != held.row && y / 2 != held.row + 1)
        held.row = y / 2 - 3;
#pragma nounroll
    for (; held.row < y / 2; held.row++) {
#pragma unroll
        for (int p = 0; p < CVVDP_PLANES; p++) {
            held.around[0][p] = held.around[1][p];
            held.around[1][p] = held.around[2][p];
        }
        double_across(coarse, x, held.row + 2, held.around[2]);
    }
#pragma unroll
    for (int p = 0; p < CVVDP_PLANES; p++)
        soft[p] = cvvdp_double(held.around[0][p], held.around[1][p], held.around[2][p], y & 1);
}

struct alignas(16) Channels : CvvdpChannels {
};
struct alignas(16) Table {
    CvvdpSensitivity at[CVVDP_LUMINANCES];
};

/* Takes a row's contrasts from `first` on. Gives the blur of the row CVVDP_BLUR_REACH above it. */
VH_DEVICE CvvdpChannels blur_row(const float *blur, const Channels *first,
                                 CvvdpChannels (&open)[CVVDP_BLUR_TAPS - 1])
{
    CvvdpChannels across = {}, whole;
#pragma unroll
    for (int tap = 0; tap < CVVDP_BLUR_TAPS; tap++) {
        const Channels value = first[tap];
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            across.at[c] = cvvdp_blur_step(blur, tap, value.at[c], across.at[c]);
    }
#pragma unroll
    for (int tap = CVVDP_BLUR_TAPS - 1; tap >= 0; tap--) {
        CvvdpChannels &to = tap == CVVDP_BLUR_TAPS - 1 ? whole : open[tap];
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            to.at[c] = cvvdp_blur_step(blur, tap, across.at[c], open[VH_MAX(tap - 1, 0)].at[c]);
    }
    return whole;
}

/* Seeing through this, an AMD compiler pairs the arithmetic before it, and spills the constants. */
VH_DEVICE void store_term(float *terms, const CvvdpLevel *level, int x, int y,
                          CvvdpChannels visible)
{
#pragma unroll
    for (float &channel : visible.at)
        channel = vh_opaque(channel);
    *cvvdp_term_at(terms, level, x, y) = cvvdp_term(visible, false);
}

/* A block walks down CVVDP_SUM_ROWS rows of one level. Its outer threads only feed the blur. */
template <bool MAP> VH_DEVICE void compare_block(const CvvdpCompareArgs &args)
{
    constexpr int REACH = CVVDP_BLUR_REACH;
    __shared__ Table table;
    __shared__ Channels shared[2][CVVDP_THREADS], differences[REACH][CVVDP_THREADS];

    const int thread = (int)threadIdx.x, block = args.first_block + (int)blockIdx.x;
    int index = 0;
    while (block >= args.pyramid->levels[index + 1].first_block)
        index++;
    const CvvdpLevel *level = &args.pyramid->levels[index];
    const CvvdpPicture fine = cvvdp_picture(&args, index), coarse = cvvdp_picture(&args, index + 1);
    const int across = VH_DIV_UP(fine.width, CVVDP_BLOCK_COLUMNS);
    const int column = (block - level->first_block) % across * CVVDP_BLOCK_COLUMNS + thread - REACH;
    const int top = (block - level->first_block) / across * CVVDP_SUM_ROWS;
    const int x = vh_mirror(column, fine.width);
    const bool feeds = column < fine.width + REACH;
    const bool counts = thread >= REACH && thread < CVVDP_THREADS - REACH && column < fine.width;
    float blur[REACH + 1];
#pragma unroll
    for (int i = 0; i <= REACH; i++)
        blur[i] = level->blur[i];
    if (thread < CVVDP_LUMINANCES)
        table.at[thread] = level->sensitivity[thread];
    __syncthreads();

    Softened held = {};
    CvvdpChannels open[CVVDP_BLUR_TAPS - 1] = {}, sums = {};
    const int n_steps = VH_MIN(CVVDP_SUM_ROWS, fine.height - top) + 2 * REACH;
    float sharp[CVVDP_PLANES];
    load_pixel(fine, x, top - REACH, sharp);
    for (int step = 0, oldest = 0; step < n_steps; step++) {
        const Channels difference = differences[oldest][thread];
        if (feeds) {
            float soft[CVVDP_PLANES];
            soften(held, coarse, x, vh_mirror(top - REACH + step, fine.height), soft);
            const CvvdpContrasts contrasts = cvvdp_contrasts(sharp, soft, table.at);
            differences[oldest][thread] = {contrasts.difference};
            shared[step & 1][thread] = {contrasts.shared};
            /* A step ahead, so that the rest of this one hides the wait. */
            load_pixel(fine, x, top - REACH + VH_MIN(step + 1, n_steps - 1), sharp);
        }
        oldest = oldest == REACH - 1 ? 0 : oldest + 1;
        __syncthreads();
        if (!counts)
            continue;
        const CvvdpChannels blurred = blur_row(blur, &shared[step & 1][thread - REACH], open);
        if (step < 2 * REACH)
            continue;
        const CvvdpChannels visible = cvvdp_visible(difference, blurred);
        if (MAP)
            store_term(args.terms, level, column, top + step - 2 * REACH, visible);
#pragma unroll
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            sums.at[c] = cvvdp_add_square(sums.at[c], visible.at[c]);
    }

    uint64_t halves[2 * CVVDP_CHANNELS];
#pragma unroll
    for (ptrdiff_t c = 0; c < CVVDP_CHANNELS; c++) {
        const VhFixedSum sum = vh_fixed_sum(vh_to_fixed(sums.at[c], CVVDP_SUM_UNIT));
        halves[2 * c] = sum.halves[0];
        halves[2 * c + 1] = sum.halves[1];
    }
    vh_block_add<CVVDP_THREADS>((uint64_t *)args.results->sums[index], halves);
}

VH_KERNEL(cvvdp_compare, CvvdpCompareArgs, VH_ROOM_FOR(4, CVVDP_THREADS))
{
    compare_block<false>(args);
}

VH_KERNEL(cvvdp_map, CvvdpCompareArgs, VH_ROOM_FOR(4, CVVDP_THREADS))
{
    compare_block<true>(args);
}

VH_KERNEL(cvvdp_baseband, CvvdpCompareArgs, CVVDP_THREADS)
{
    cvvdp_map_baseband(&args, (int)threadIdx.x, CVVDP_THREADS);
}
