/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A launch a scale writes its terms, and a last one adds up the rows of all scales in order. */
#include "metrics/common/adm/tile.h"
#include "metrics/common/sums/row_sums_kernel.h"
#include "metrics/float_adm/float_adm.h"

template <typename SampleType> struct Wavelet {
    using Sample = SampleType;
    using Value = float;
    using Next = float;
    VhFloatForm form;

    __device__ float load(Sample sample) const
    {
        return vh_load_float(&sample, 0, sizeof sample, form);
    }
    __device__ float down(bool high, float a, float b, float c, float d) const
    {
        return float_adm_filter(high, a, b, c, d);
    }
    __device__ float across(bool high, float a, float b, float c, float d) const
    {
        return float_adm_filter(high, a, b, c, d);
    }
};

using Detail = float[ADM_BANDS];
using Run = VhVector<float, ADM_RUN>;
using Sizes = Run[ADM_KINDS][ADM_BANDS];

/* A spare run on each side is the neighbour of the first and the last. */
using Around = Run[ADM_TILE_ROWS][ADM_TILE_RUNS + 2];

VH_DEVICE void enhance(const Detail &t, const FloatAdmGain &gain, bool is_float, Detail &restored)
{
    if (!is_float)
        asm volatile(""); /* or the compiler runs the doubles for every gain, to save a branch */
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++)
        restored[band] = float_adm_enhance(restored[band], t[band], gain, is_float);
}

/* Splits and weighs position i of the run. */
VH_DEVICE void decouple(const FloatAdmArgs &args, const Detail &o, const Detail &t, int i,
                        Sizes &sizes)
{
    Detail restored;
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++)
        restored[band] = float_adm_restore(o[band], t[band], args.estimates);
    if (float_adm_aligned(o[ADM_HORIZONTAL], o[ADM_VERTICAL], t[ADM_HORIZONTAL], t[ADM_VERTICAL])) {
        if (args.gain.is_float)
            enhance(t, args.gain, true, restored);
        else
            enhance(t, args.gain, false, restored);
    }
#pragma unroll
    for (int band = 0; band < ADM_BANDS; band++) {
        const float weight = args.weights[band];
        sizes[ADM_RESTORED][band].at[i] = __builtin_fabsf(weight * restored[band]);
        sizes[ADM_ADDED][band].at[i] = __builtin_fabsf(weight * (t[band] - restored[band]));
        sizes[ADM_ORIGINAL][band].at[i] = __builtin_fabsf(weight * o[band]);
    }
}

VH_DEVICE void spread(const Run &size, const AdmPlace &place, int width, Around &around)
{
    Run run;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        run.at[i] = i && place.x + i == width ? run.at[i - 1] : float_adm_around(size.at[i]);
    around[place.row][place.run + 1] = run;
}

/* Adds one band's mask to that of each position of the run. */
VH_DEVICE void add_mask(const Around &around, const Run &size, const AdmPlace &place, int width,
                        Run &mask)
{
    float rows[3][ADM_RUN + 2];
#pragma unroll
    for (int row = 0; row < 3; row++) {
        const Run *runs = &around[place.row - 1 + row][place.run + 1];
        const Run own = runs[0];
        rows[row][0] = place.x ? runs[-1].at[ADM_RUN - 1] : own.at[1];
#pragma unroll
        for (int i = 0; i < ADM_RUN; i++)
            rows[row][i + 1] = own.at[i];
        rows[row][ADM_RUN + 1] = place.x + ADM_RUN < width ? runs[1].at[0] : own.at[ADM_RUN - 1];
    }
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        mask.at[i] += float_adm_mask(&rows[0][i + 1], &rows[1][i + 1], &rows[2][i + 1], size.at[i]);
}

/* With a power other than 3, float_adm_raise has yet to apply it. */
VH_DEVICE void store_terms(const FloatAdmArgs &args, const AdmPlace &place, int which,
                           const Run &size, const Run &mask)
{
    const AdmBox crop = args.step.bands.crop;
    const AdmBox box = {float_adm_first_term(crop), crop.top, crop.right, crop.bottom};
    Run terms;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++) {
        const float visible =
            place.x + i < crop.left ? 0 : float_adm_visible(size.at[i], mask.at[i]);
        terms.at[i] = args.power == 3 ? float_adm_cube(visible) : visible;
    }
    const ptrdiff_t row = (place.y - crop.top) * ADM_SUMS + which;
    float *to = (float *)args.rows.terms + (row * args.rows.stride + place.x - box.left);
    if (adm_scores(box, place, 0) && adm_scores(box, place, ADM_RUN - 1)) {
        *(Run *)to = terms;
        return;
    }
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        if (adm_scores(box, place, i))
            to[i] = terms.at[i];
}

template <typename Sample> VH_DEVICE void score_tile(const FloatAdmArgs &args)
{
    __shared__ Around around[ADM_PARTS][ADM_BANDS];
    const AdmPlace place = adm_place(args.step.bands);
    const int width = args.step.bands.width;
    Detail original[ADM_RUN] = {}, distorted[ADM_RUN] = {};
    if (place.inside) {
        adm_transform(Wavelet<Sample>{args.form}, args.step, ADM_REFERENCE, place, original);
        adm_transform(Wavelet<Sample>{args.form}, args.step, ADM_DISTORTED, place, distorted);
    }
    if (!args.step.scored)
        return;

    Sizes sizes;
#pragma unroll
    for (int i = 0; i < ADM_RUN; i++)
        decouple(args, original[i], distorted[i], i, sizes);
#pragma unroll
    for (int i = 0; i < ADM_PARTS * ADM_BANDS; i++)
        spread(sizes[i / ADM_BANDS][i % ADM_BANDS], place, width,
               around[i / ADM_BANDS][i % ADM_BANDS]);
    __syncthreads();
    if (!place.inner || !place.inside)
        return;

#pragma unroll
    for (int kind = 0; kind < ADM_KINDS; kind++) {
        Run mask = {};
        if (kind < ADM_PARTS && args.masking) {
#pragma unroll
            for (int band = 0; band < ADM_BANDS; band++)
                add_mask(around[1 - kind][band], sizes[1 - kind][band], place, width, mask);
        }
#pragma unroll
        for (int band = 0; band < ADM_BANDS; band++)
            store_terms(args, place, kind * ADM_BANDS + band, sizes[kind][band], mask);
    }
}

VH_KERNEL(float_adm_scale0_8, FloatAdmArgs, ADM_THREADS)
{
    score_tile<uint8_t>(args);
}

VH_KERNEL(float_adm_scale0_16, FloatAdmArgs, ADM_THREADS)
{
    score_tile<uint16_t>(args);
}

VH_KERNEL(float_adm_coarse, FloatAdmArgs, ADM_THREADS)
{
    score_tile<float>(args);
}

/* A block takes a row of terms. */
VH_KERNEL(float_adm_raise, FloatAdmArgs, FLOAT_ADM_POWER_THREADS)
{
    float *terms = (float *)args.rows.terms + (size_t)blockIdx.x * args.rows.stride;
    for (int x = (int)threadIdx.x; x < args.rows.width; x += FLOAT_ADM_POWER_THREADS)
        terms[x] = float_adm_power(terms[x], args.power);
}

VH_KERNEL(float_adm_sum, FloatAdmSumArgs, VH_ROW_SUM_THREADS)
{
    /* A variable index would copy the argument to memory. */
    const VhRowSums a = args.rows[0], b = args.rows[1], c = args.rows[2], d = args.rows[3];
    const auto pick = [](auto first, auto second, auto third, auto fourth) {
        return blockIdx.y < 2 ? (blockIdx.y ? second : first) : (blockIdx.y == 2 ? third : fourth);
    };
    vh_sum_rows({pick(a.terms, b.terms, c.terms, d.terms), pick(a.width, b.width, c.width, d.width),
                 pick(a.n_rows, b.n_rows, c.n_rows, d.n_rows),
                 pick(a.stride, b.stride, c.stride, d.stride),
                 pick(a.sums, b.sums, c.sums, d.sums)});
}
