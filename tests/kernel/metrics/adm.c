/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Integer ADM on whole planes in 64 bits, with casts where libvmaf's narrower integers wrap. */
#include "kernel/metrics/adm_plain_c.h"

static int64_t rounded(int64_t value, int shift)
{
    return (value + ((int64_t)1 << shift) / 2) >> shift;
}

static int bits_for(int count)
{
    return (int)ceil(log2(count));
}

static double filter(const double samples[4], bool high, bool down, int scale, int depth)
{
    static const int low_taps[4] = {15826, 27411, 7345, -4240};
    const int down_shifts[4] = {depth, 0, 16, 16}, across_shifts[4] = {16, 15, 16, 15};
    const int64_t centre = down && scale == 0 ? 1 << (depth - 1) : 0;
    int64_t sum = 0;
    for (int i = 0; i < 4; i++) {
        const int tap = high ? low_taps[3 - i] * (i % 2 ? -1 : 1) : low_taps[i];
        sum += tap * ((int64_t)samples[i] - centre);
    }
    return (double)rounded(sum, down ? down_shifts[scale] : across_shifts[scale]);
}

static bool within_a_degree(const Scale *scale, int at)
{
    int64_t dot = 0, original = 0, distorted = 0;
    for (int band = 0; band < 2; band++) {
        const int64_t o = (int64_t)scale->original[band].at[at];
        const int64_t t = (int64_t)scale->distorted[band].at[at];
        dot += o * t;
        original += o * o;
        distorted += t * t;
    }
    const double limit = (float)pow(cos(M_PI / 180), 2);
    return dot >= 0 &&
           (double)(float)dot * (float)dot >= limit * (float)original * (float)distorted;
}

static int64_t restored_part(int64_t original, int64_t distorted, bool aligned, double gain)
{
    if (original == 0)
        return 0;
    int dropped = 0;
    while (llabs(original) >> dropped >= 32768)
        dropped++;
    const int64_t inverse = (1 << 30) / rounded(llabs(original), dropped) * (original < 0 ? -1 : 1);
    const int64_t ratio = VH_MIN(rounded(inverse * distorted, 15 + dropped), 32768);
    if (ratio <= 0)
        return 0;
    const int64_t part = rounded(ratio * original, 15);
    if (!aligned)
        return part;
    return (int64_t)(original > 0 ? fmin(part * gain, distorted) : fmax(part * gain, distorted));
}

static int64_t fixed_weight(const PlainClip *clip, const Scale *scale, int band)
{
    const double weight = scale->weights[band];
    if (scale->number > 0)
        return (uint32_t)(int64_t)(weight * 0x1p32);
    if (!clip_option(clip, "adm_csf_mode", 0) && clip_option(clip, "adm_norm_view_dist", 3) == 3)
        return band < 2 ? 36453 : 49417;
    return (uint16_t)(int64_t)(weight * (band < 2 ? 0x1p21 : 0x1p23));
}

/* What one weighted value adds to the mask of its own position, or of a neighbour. */
static int64_t mask_term(int scale, int band, int64_t weighted, bool own)
{
    if (scale > 0) {
        const int64_t size = llabs((int32_t)rounded(weighted, 28));
        return rounded(size * (own ? 286331153 : 143165577), 32) - 1;
    }
    const int16_t value = (int16_t)(band < 2 ? rounded(weighted, 15) : rounded(weighted - 1, 17));
    return (int16_t)rounded(llabs(value) * (own ? 8738 : 4369), 12);
}

static int64_t mask_at(int scale, const Image masker[3], const int64_t weights[3], int x, int y)
{
    int64_t mask = 0;
    for (int band = 0; band < 3; band++) {
        for (int i = 0; i < 9; i++) {
            const int64_t value = (int64_t)*pixel(masker[band], x - 1 + i % 3, y - 1 + i / 3);
            mask += mask_term(scale, band, value * weights[band], i == 4);
        }
    }
    return mask;
}

static int cube_shift(int scale, int band, int width)
{
    return bits_for(width) - (scale ? 0 : (band < 2 ? 4 : 3));
}

static int64_t masked_cube(int scale, int band, int64_t weighted, int64_t mask, int width)
{
    const int32_t visible = (int32_t)(scale ? llabs((int32_t)rounded(weighted, 28)) - mask
                                            : llabs(weighted) - mask * (band < 2 ? 1024 : 4096));
    if (visible <= 0)
        return 0;
    const int32_t square =
        (int32_t)rounded((int64_t)visible * visible, scale || band == 2 ? 30 : 29);
    return rounded((int64_t)square * visible, cube_shift(scale, band, width));
}

static float masked_norm(int scale, const Image part[3], const Image masker[3],
                         const int64_t weights[3], float noise)
{
    const int width = part->width, height = part->height;
    uint64_t totals[3] = {0};
    for (int y = margin(height); y < height - margin(height); y++) {
        uint64_t rows[3] = {0};
        for (int x = margin(width); x < width - margin(width); x++) {
            const int64_t mask = mask_at(scale, masker, weights, x, y);
            for (int band = 0; band < 3; band++)
                rows[band] += masked_cube(
                    scale, band, (int64_t)*pixel(part[band], x, y) * weights[band], mask, width);
        }
        for (int band = 0; band < 3; band++)
            totals[band] += rounded((int64_t)rows[band], bits_for(height));
    }
    float norm = 0;
    for (int band = 0; band < 3; band++) {
        const int units[4] = {band < 2 ? 52 : 57, 45, 39, 36};
        const int64_t total = (int64_t)totals[band];
        const float unit = exp2f(units[scale] - cube_shift(scale, band, width) - bits_for(height));
        norm += powf(scale ? total / unit : (float)((double)total / unit), 1.0F / 3) + noise;
    }
    return norm;
}

static float original_norm(int scale, Image band, double weight)
{
    const int left = margin(band.width), top = margin(band.height);
    const int term_shift = scale ? bits_for(band.width - 2 * left) : 0;
    const int row_shift =
        scale ? bits_for(band.height - 2 * top) : VH_MAX(bits_for(scored_positions(band)) - 20, 0);
    uint64_t total = 0;
    for (int y = top; y < band.height - top; y++) {
        int64_t row = 0;
        for (int x = left; x < band.width - left; x++) {
            const int64_t size = (int64_t)fabs(*pixel(band, x, y));
            const int64_t square =
                scale ? (size * size >> (scale == 2 ? 30 : 31)) + 1 : size * size;
            row += rounded(square * size, term_shift);
        }
        total += rounded(row, row_shift);
    }
    static const int units[4] = {18, 32, 27, 23};
    const double cubes = (double)total / exp2(units[scale] - term_shift - row_shift);
    return powf((float)(cubes * pow(weight, 3)), 1.0F / 3);
}

static Norms score_scale(const PlainClip *clip, const Scale *scale)
{
    const double gain = clip_option(clip, "adm_enhn_gain_limit", 100);
    for (int at = 0; at < scale->original->width * scale->original->height; at++) {
        const bool aligned = within_a_degree(scale, at);
        for (int band = 0; band < 3; band++) {
            const double distorted = scale->distorted[band].at[at];
            scale->restored[band].at[at] = (double)restored_part(
                (int64_t)scale->original[band].at[at], (int64_t)distorted, aligned, gain);
            scale->added[band].at[at] = distorted - scale->restored[band].at[at];
        }
    }
    const double noise_weight = clip_option(clip, "adm_noise_weight", 0.03125);
    const float noise = powf((float)(scored_positions(*scale->original) * noise_weight), 1.0F / 3);
    int64_t weights[3];
    Norms norms = {0};
    for (int band = 0; band < 3; band++) {
        weights[band] = fixed_weight(clip, scale, band);
        norms.original +=
            original_norm(scale->number, scale->original[band], scale->weights[band]) + noise;
    }
    norms.restored = masked_norm(scale->number, scale->restored, scale->added, weights, noise);
    if (!clip_option(clip, "adm_skip_aim", 0))
        norms.added = masked_norm(scale->number, scale->added, scale->restored, weights, 0);
    return norms;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    Norms norms[4];
    score_scales(clip, frame, (AdmCsf)clip_option(clip, "adm_csf_mode", 0), filter, score_scale,
                 norms);
    return write_outputs(clip, norms, INFINITY, outputs);
}

static const char *const options[] = {
    "",
    ("debug=true:adm_enhn_gain_limit=1:adm_csf_mode=2:adm_noise_weight=0.02:adm_dlm_weight=0.7:"
     "adm_min_val=0.5"),
    "adm_enhn_gain_limit=1.2:adm_norm_view_dist=4.5:adm_skip_aim=true",
    "debug=true:adm_enhn_gain_limit=3:adm_csf_mode=1",
    "debug=true:adm_skip_scale0=true:adm_csf_mode=3",
    NULL,
};

const PlainC plain_c_adm = {
    .metric = "adm", .options = options, .takes = large_enough, .score = score};
