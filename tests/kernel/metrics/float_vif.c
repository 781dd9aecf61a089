/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernel/metrics/float_image.h"

static float polynomial_log2(float value)
{
    static const double by_power[] = {
        1.442694803896991, -0.721314327952201, 0.480131410397451, -0.353800560300520,
        0.257167726303123, -0.157048836463065, 0.064841182402670, -0.012671635276421,
    };
    int exponent = 129;
    float mantissa = isnan(value) ? 0.75F : 0.5F; /* what their bits spell */
    if (isfinite(value))
        mantissa = frexpf(value, &exponent);
    float sum = 0;
    for (int power = 7; power >= 0; power--)
        sum = (sum + (float)by_power[power]) * (2 * mantissa - 1);
    return (float)(exponent - 1) + sum;
}

typedef struct Information {
    float kept, whole;
} Information;

/* The distorted picture is taken for gain * reference + distortion, seen through noise. */
static Information information(float ref_variance, float dis_variance, float covariance,
                               double noise, float gain_limit)
{
    const float tiny = 1e-10F;
    if (ref_variance < tiny)
        ref_variance = 0;
    if (ref_variance < noise)
        return (Information){1 - dis_variance * (float)((float)noise * (float)noise / 65025.0), 1};

    Information result = {0, polynomial_log2((float)(1 + ref_variance / noise))};
    if (ref_variance > 0 && dis_variance >= tiny && covariance >= 0) {
        const float gain = covariance / (ref_variance + tiny), limited = fminf(gain, gain_limit);
        const double distortion = fmaxf(dis_variance - gain * covariance, tiny);
        const double signal = limited * limited * ref_variance;
        result.kept = polynomial_log2((float)(1 + signal / (distortion + noise)));
    }
    return result;
}

static Image covariance_map(Image a, Image b, Image mean_a, Image mean_b, const Window *window)
{
    Image map = image_new(a.width, a.height);
    for (int i = 0; i < a.width * a.height; i++)
        map.data[i] = a.data[i] * b.data[i];
    image_replace(&map, blurred(map, window, 1));
    for (int i = 0; i < a.width * a.height; i++)
        map.data[i] -= mean_a.data[i] * mean_b.data[i];
    return map;
}

static Information measure(const PlainClip *clip, Image ref, Image dis, const Window *window)
{
    const double noise = clip_option(clip, "vif_sigma_nsq", 2);
    const float gain_limit = (float)clip_option(clip, "vif_enhn_gain_limit", 100);
    const Image ref_mean = blurred(ref, window, 1), dis_mean = blurred(dis, window, 1);
    const Image maps[] = {covariance_map(ref, ref, ref_mean, ref_mean, window),
                          covariance_map(dis, dis, dis_mean, dis_mean, window),
                          covariance_map(ref, dis, ref_mean, dis_mean, window), ref_mean, dis_mean};
    Information total = {0, 0};
    for (int y = 0; y < ref.height; y++) {
        Information row = {0, 0};
        for (int x = 0; x < ref.width; x++) {
            const Information here =
                information(*pixel(maps[0], x, y), fmaxf(*pixel(maps[1], x, y), 0),
                            *pixel(maps[2], x, y), noise, gain_limit);
            row = (Information){row.kept + here.kept, row.whole + here.whole};
        }
        total = (Information){total.kept + row.kept, total.whole + row.whole};
    }
    for (size_t i = 0; i < VH_COUNT(maps); i++)
        free(maps[i].data);
    return total;
}

static int score(const PlainClip *clip, int frame, double *outputs)
{
    static const char *const floors[] = {"", "vif_scale1_min_val", "vif_scale2_min_val",
                                         "vif_scale3_min_val"};
    static const int nominal_widths[] = {17, 9, 5, 3};
    const PlainFrame *planes = &clip->frames[frame];
    Image pair[] = {image_of(planes->reference[0], clip->geometry.depth, -128),
                    image_of(planes->distorted[0], clip->geometry.depth, -128)};
    double kept = 0, whole = 0;
    for (int scale = 0; scale < 4; scale++) {
        const Window window =
            gaussian_window(nominal_widths[scale], clip_option(clip, "vif_kernelscale", 1), 1);
        for (int i = 0; i < 2; i++) {
            if (scale == 0)
                prescale(&pair[i], clip_option(clip, "vif_prescale", 1), clip->options);
            else
                image_replace(&pair[i], blurred(pair[i], &window, 2));
        }
        const bool skipped = scale == 0 && clip_option(clip, "vif_skip_scale0", 0) != 0;
        const Information sums =
            skipped ? (Information){0, -1} : measure(clip, pair[0], pair[1], &window);
        outputs[scale] = skipped ? 0 : (double)sums.kept / sums.whole;
        if (scale > 0)
            outputs[scale] = fmax(outputs[scale], clip_option(clip, floors[scale], 0));
        outputs[7 + 2 * scale] = sums.kept;
        outputs[8 + 2 * scale] = sums.whole;
        kept += sums.kept;
        whole += skipped ? 0 : sums.whole;
    }
    outputs[4] = kept / whole;
    outputs[5] = kept;
    outputs[6] = whole;
    free(pair[0].data);
    free(pair[1].data);
    return clip_option(clip, "debug", 0) != 0 ? 15 : 4;
}

static bool takes(const PlainClip *clip)
{
    const int side = VH_MIN(clip->geometry.width[0], clip->geometry.height[0]);
    return prescaled_size(side, clip_option(clip, "vif_prescale", 1)) >= 8;
}

static const char *const options[] = {
    "",
    "debug=true:vif_enhn_gain_limit=1:vif_sigma_nsq=1.3:vif_kernelscale=0.5",
    ("debug=true:vif_skip_scale0=true:vif_scale1_min_val=0.1:vif_scale2_min_val=0.2:"
     "vif_scale3_min_val=0.3:vif_prescale=1.2"),
    "vif_kernelscale=3.711:vif_prescale=0.4:vif_prescale_method=bicubic",
    "vif_sigma_nsq=0:vif_prescale=0.3:vif_prescale_method=lanczos4",
    "vif_kernelscale=0.6667:vif_prescale=1.1:vif_prescale_method=bilinear",
    NULL,
};

const PlainC plain_c_float_vif = {
    .metric = "float_vif",
    .options = options,
    .takes = takes,
    .score = score,
};
