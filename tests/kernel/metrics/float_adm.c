/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float ADM on whole planes, with doubles and libm where libvmaf has them. */
#include "kernel/metrics/adm_plain_c.h"
#include "metrics/float_adm/state.h"

static double filter(const double samples[4], bool high, bool down, int scale, int depth)
{
    static const float low_taps[4] = {0.482962913144690F, 0.836516303737469F, 0.224143868041857F,
                                      -0.129409522550921F};
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        const float tap = high ? low_taps[3 - i] * (i % 2 ? -1 : 1) : low_taps[i];
        sum +=
            tap * (float)(down && scale == 0 ? samples[i] / (1 << (depth - 8)) - 128 : samples[i]);
    }
    return sum;
}

static bool within_a_degree(const Scale *scale, int at)
{
    float dot = 0, original = 0, distorted = 0;
    for (int band = 0; band < 2; band++) {
        const float o = (float)scale->original[band].at[at],
                    t = (float)scale->distorted[band].at[at];
        dot += o * t;
        original += o * o;
        distorted += t * t;
    }
    return dot >= 0 && dot * dot >= (float)pow(cos(M_PI / 180), 2) * original * distorted;
}

static float reciprocal(float x, const uint16_t *estimates)
{
    int exponent;
    const float fraction = 2 * frexpf(fabsf(x), &exponent) - 1;
    const float estimate = copysignf(ldexpf(estimates[(int)(fraction * 4096)], -12 - exponent), x);
    return estimate + estimate * (1 - x * estimate);
}

static void decouple(const Scale *scale, double gain)
{
    uint16_t estimates[FLOAT_ADM_ESTIMATES];
    vh_float_adm_estimates(estimates);
    for (int at = 0; at < scale->original->width * scale->original->height; at++) {
        const bool aligned = within_a_degree(scale, at);
        for (int band = 0; band < 3; band++) {
            const float o = (float)scale->original[band].at[at];
            const float t = (float)scale->distorted[band].at[at];
            float part = fminf(fmaxf(t * reciprocal(o + 1e-30F, estimates), 0), 1) * o;
            if (aligned && part != 0)
                part =
                    (float)(part > 0 ? fmin(part * gain, (double)t) : fmax(part * gain, (double)t));
            scale->restored[band].at[at] = part;
            scale->added[band].at[at] = t - part;
        }
    }
}

static float mask_at(const Image masker[3], const float weights[3], int x, int y)
{
    float mask = 0;
    for (int band = 0; band < 3; band++) {
        float sum = 0;
        for (int i = 0; i < 9; i++) {
            const float value = (float)*pixel(masker[band], x - 1 + i % 3, y - 1 + i / 3);
            const double size = fabsf(weights[band] * value);
            sum = i == 4 ? (float)(sum + size * 0.0666666701) : sum + (float)(size * 0.0333333351);
        }
        mask += sum;
    }
    return mask;
}

/* `masker` can be NULL. */
static float norm_of(const Image part[3], const Image *masker, const float weights[3], double power,
                     double noise_weight)
{
    const int width = part->width, height = part->height;
    float totals[3] = {0};
    for (int y = margin(height); y < height - margin(height); y++) {
        float rows[3] = {0};
        for (int x = margin(width); x < width - margin(width); x++) {
            const float mask = masker ? mask_at(masker, weights, x, y) : 0;
            for (int band = 0; band < 3; band++) {
                const float v =
                    fmaxf(fabsf(weights[band] * (float)*pixel(part[band], x, y)) - mask, 0);
                rows[band] += power == 3 ? v * v * v : (float)pow((double)v, (double)(float)power);
            }
        }
        for (int band = 0; band < 3; band++)
            totals[band] += rows[band];
    }
    const float root = (float)(1 / power);
    float norm = 0;
    for (int band = 0; band < 3; band++)
        norm +=
            powf(totals[band], root) + powf((float)(scored_positions(*part) * noise_weight), root);
    return norm;
}

static Norms score_scale(const PlainClip *clip, const Scale *scale)
{
    decouple(scale, clip_option(clip, "adm_enhn_gain_limit", 100));
    float weights[3];
    for (int band = 0; band < 3; band++) {
        char name[] = "adm_f1s0";
        name[5] += band == 2;
        name[7] += scale->number;
        weights[band] = (float)clip_option(clip, name, scale->weights[band]);
    }
    const bool masking = !clip_option(clip, "adm_bypass_cm", 0);
    const double power = clip_option(clip, "adm_p_norm", 3);
    const double noise = clip_option(clip, "adm_noise_weight", 0.03125);
    return (Norms){
        .restored = norm_of(scale->restored, masking ? scale->added : NULL, weights, power, noise),
        .added = norm_of(scale->added, masking ? scale->restored : NULL, weights, power, 0),
        .original = norm_of(scale->original, NULL, weights, power, noise),
    };
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    static const AdmCsf modes[] = {ADM_CSF_WATSON, ADM_CSF_BARTEN, ADM_CSF_DLM};
    Norms norms[4];
    score_scales(clip, frame, modes[(int)clip_option(clip, "adm_csf_mode", 0)], filter, score_scale,
                 norms);
    return write_outputs(clip, norms, 1, outputs);
}

static const char *const options[] = {
    "",
    ("debug=true:adm_enhn_gain_limit=1.2:adm_csf_mode=1:adm_noise_weight=0.02:adm_dlm_weight=0.7:"
     "adm_min_val=0.5:adm_skip_aim_scale=1"),
    "debug=true:adm_p_norm=2.5:adm_csf_mode=2:adm_norm_view_dist=1.5:adm_adm3_apply_hm=true",
    "adm_bypass_cm=1:adm_skip_scale0=true:adm_enhn_gain_limit=1:adm_f1s1=0.5:adm_f2s3=0",
    NULL,
};

const PlainC plain_c_float_adm = {
    .metric = "float_adm", .options = options, .takes = large_enough, .score = score};
