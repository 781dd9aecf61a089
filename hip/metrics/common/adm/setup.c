/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/common/adm/setup.h"

/* The last scale's bands must be two positions wide and high. */
enum { MIN_SIZE = (1 << ADM_SCALES) + 1 };

static AdmBands bands_of(int width, int height)
{
    const int left = (int)(width * 0.1 - 0.5), top = (int)(height * 0.1 - 0.5);
    return (AdmBands){width, height, .crop = {left, top, width - left, height - top}};
}

static AdmBox area_of(const AdmBands *bands, const AdmBands *coarser)
{
    const AdmBox crop = bands->crop;
    AdmBox area = {crop.left - 1, crop.top - 1, crop.right + 1, crop.bottom + 1};
    if (coarser) {
        const AdmBox read = coarser->area;
        area = (AdmBox){VH_MIN(area.left, 2 * read.left - 1), VH_MIN(area.top, 2 * read.top - 1),
                        VH_MAX(area.right, 2 * read.right + 1),
                        VH_MAX(area.bottom, 2 * read.bottom + 1)};
    }
    return (AdmBox){VH_MAX(area.left, 0), VH_MAX(area.top, 0), VH_MIN(area.right, bands->width),
                    VH_MIN(area.bottom, bands->height)};
}

static int stride_of(const AdmBands *bands)
{
    return VH_ALIGN_UP(bands->width, VH_ROW_ALIGN);
}

int vh_adm_set_up(AdmPyramid *pyramid, const char *metric, const AdmOptions *options,
                  size_t first_sample_size, const VhGeometry *geometry, VhNeeds *needs,
                  const VmafHipMessages *messages)
{
    int width = geometry->width[0], height = geometry->height[0];
    if (width < MIN_SIZE || height < MIN_SIZE)
        return vh_fail(messages, -ENOTSUP, "%s needs at least %dx%d pixels, and the video is %dx%d",
                       metric, MIN_SIZE, MIN_SIZE, width, height);
    pyramid->first_scored = options->adm_skip_scale0 ? 1 : 0;
    pyramid->least_norm = 1e-10 * (width * height) / (1920.0 * 1080.0);

    size_t scratch = 0;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        width = VH_DIV_UP(width, 2);
        height = VH_DIV_UP(height, 2);
        const AdmBands bands = pyramid->bands[scale] = bands_of(width, height);
        pyramid->first_row[scale + 1] =
            pyramid->first_row[scale] + bands.crop.bottom - bands.crop.top;
        for (int picture = 0; picture < ADM_PICTURES && scale + 1 < ADM_SCALES; picture++) {
            pyramid->next_offset[scale][picture] = scratch;
            scratch += (size_t)stride_of(&bands) * height * (scale ? 4 : first_sample_size);
        }
    }
    for (int scale = ADM_SCALES - 1; scale >= 0; scale--) {
        AdmBands *bands = &pyramid->bands[scale];
        bands->area = area_of(bands, scale + 1 < ADM_SCALES ? bands + 1 : NULL);
    }
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->cpu_scratch_size = needs->gpu_scratch_size = scratch + VH_ROW_ALIGN;
    return 0;
}

AdmStep vh_adm_step(const AdmPyramid *pyramid, const VhJob *job, int scale)
{
    AdmStep step = {
        .source = {job->reference[0].plane[0], job->distorted[0].plane[0]},
        .next_stride = stride_of(&pyramid->bands[scale]),
        .bands = pyramid->bands[scale],
        .scored = scale >= pyramid->first_scored,
    };
    char *scratch = job->scratch;
    for (int picture = 0; picture < ADM_PICTURES; picture++) {
        if (scale > 0) {
            const AdmBands *finer = &pyramid->bands[scale - 1];
            step.source[picture] = (VhPlane){scratch + pyramid->next_offset[scale - 1][picture],
                                             finer->width, finer->height, stride_of(finer)};
        }
        if (scale + 1 < ADM_SCALES)
            step.next[picture] = scratch + pyramid->next_offset[scale][picture];
    }
    return step;
}

VhDim vh_adm_grid(const AdmStep *step)
{
    const AdmBox area = step->bands.area;
    return (VhDim){VH_DIV_UP(area.right - adm_first_tile_column(area), ADM_TILE_STEP_X),
                   VH_DIV_UP(area.bottom - area.top, ADM_TILE_STEP_Y), 1};
}

void vh_adm_add_outputs(const AdmOptions *options, const char *const keys[ADM_OUT_DEBUG],
                        const char *const features[ADM_OUTPUTS], VhNeeds *needs)
{
    for (int i = 0; i < (options->debug ? ADM_OUTPUTS : ADM_OUT_DEBUG); i++)
        vh_add_output(needs, i < ADM_OUT_DEBUG ? keys[i] : features[i], features[i], 0);
}

static double adm3_of(const AdmOptions *options, bool harmonic, double adm2, double aim)
{
    const double weight = options->adm_dlm_weight;
    const double adm3 =
        harmonic ? 2 * adm2 * aim / (adm2 + aim) : adm2 * weight + (1 - aim) * (1 - weight);
    return VH_MAX(adm3, options->adm_min_val);
}

void vh_adm_outputs(const AdmPyramid *pyramid, const AdmOptions *options, AdmBlend blend,
                    const AdmNorms *norms, double *outputs)
{
    static const float unscored[ADM_KINDS] = {[ADM_ORIGINAL] = 1e-10F};
    double all[ADM_OUTPUTS];
    double restored = 0, original = 0, added = 0, original_for_aim = 0;
    for (int scale = 0; scale < ADM_SCALES; scale++) {
        const float *norm = scale < pyramid->first_scored ? unscored : norms->at[scale];
        restored += norm[ADM_RESTORED];
        original += norm[ADM_ORIGINAL];
        if (scale != blend.scale_without_aim) {
            added += norm[ADM_ADDED];
            original_for_aim += norm[ADM_ORIGINAL];
        }
        all[ADM_OUT_SCALES + scale] = (double)norm[ADM_RESTORED] / norm[ADM_ORIGINAL];
        all[ADM_OUT_DEBUG + 3 + 2 * scale] = norm[ADM_RESTORED];
        all[ADM_OUT_DEBUG + 4 + 2 * scale] = norm[ADM_ORIGINAL];
    }
    restored = restored < pyramid->least_norm ? 0 : restored;
    original = original < pyramid->least_norm ? 0 : original;

    const double adm2 = original == 0 ? 1 : restored / original;
    /* libvmaf leaves aim unset for a reference without detail. */
    const double ratio = original == 0 ? 0 : added / original_for_aim;
    const double aim = ratio > blend.aim_ceiling ? blend.aim_ceiling : ratio;
    all[ADM_OUT_ADM2] = all[ADM_OUT_DEBUG] = adm2;
    all[ADM_OUT_AIM] = aim;
    all[ADM_OUT_ADM3] = adm3_of(options, blend.harmonic, adm2, aim);
    all[ADM_OUT_DEBUG + 1] = restored;
    all[ADM_OUT_DEBUG + 2] = original;
    for (int i = 0; i < (options->debug ? ADM_OUTPUTS : ADM_OUT_DEBUG); i++)
        outputs[i] = all[i];
}
