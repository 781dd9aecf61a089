/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which steps are float and which double is libvmaf's choice, and shows in the scores. */
#include "metrics/common/adm/csf.h"

#include <math.h>

static float pixels_per_degree(const AdmOptions *options)
{
    return (float)(options->adm_norm_view_dist * options->adm_ref_display_height * M_PI / 180);
}

/* In cycles per degree. */
static float frequency_of(const AdmOptions *options, int scale)
{
    return pixels_per_degree(options) / (float)(2 << scale);
}

static float watson(const AdmOptions *options, int scale, bool diagonal)
{
    static const float amplitudes[2][ADM_SCALES] = {{0.67234F, 0.41317F, 0.22727F, 0.11792F},
                                                    {0.72709F, 0.49428F, 0.28688F, 0.15214F}};
    const double least_threshold = 0.495F, best_frequency = 0.401F;
    const double orientation = diagonal ? 0.534F : 1;
    const float decades =
        (float)log10((2 << scale) * best_frequency * orientation / pixels_per_degree(options));
    const double threshold = 2 * least_threshold * pow(10, (double)(0.466F * decades * decades));
    return 1 / (float)(threshold / amplitudes[diagonal][scale]);
}

/* The model's parameters were measured at 20 and 150 cd/m2, and the display has 100. */
static float at_display_luminance(float at_20, float at_150)
{
    const float dim = (float)log10(20), bright = (float)log10(150);
    return at_20 + (at_150 - at_20) / (bright - dim) * (2 - dim);
}

static float barten_neural(float frequency)
{
    const float corner = at_display_luminance(0.334278F, 0.394533F);
    const double high_slope = at_display_luminance(3.79542F, 2.7755F);
    const double low_slope = at_display_luminance(1.07327F, 1.16577F);
    const double peak = at_display_luminance(6.4635F, 7.45665F);
    const double relative = frequency / 7;
    const float high_loss = (float)(1 + pow((double)(corner * frequency), high_slope));
    const float low_loss = (float)(1 / pow(1 - exp(-relative * relative), low_slope));
    return (float)(peak / pow((double)(high_loss * low_loss), 0.5));
}

static float barten_optical(float frequency)
{
    static const struct {
        float share, decay;
    } terms[] = {{0.424838596301290F, 0.028F},
                 {0.572435103936480F, 0.37F},
                 {0.000167576239164937F, 37},
                 {0.00255872352306433F, 360}};
    float transfer = 0;
    for (size_t i = 0; i < VH_COUNT(terms); i++)
        transfer = (float)(transfer + terms[i].share * exp((double)(-terms[i].decay * frequency)));
    return transfer;
}

static float barten(const AdmOptions *options, int scale, bool diagonal)
{
    const double dimness = pow((double)(4.0627F / 100), (double)1.6596F);
    const float receptors = (float)(30.162F * pow(dimness + 1, (double)-0.2712F));
    const float frequency = frequency_of(options, scale);
    const float sensitivity = barten_neural(frequency) * barten_optical(frequency) * receptors;
    return (float)(sensitivity * (diagonal ? options->adm_csf_diag_scale : options->adm_csf_scale));
}

static float dlm(const AdmOptions *options, int scale, bool diagonal)
{
    const double frequency = (float)(frequency_of(options, scale) / (diagonal ? 0.7 : 1));
    return (float)((0.31 + 0.69 * frequency) * exp(-0.29 * frequency));
}

typedef struct Blend {
    int lines; /* the display's height times the distance in heights */
    float first[2][ADM_SCALES], refitted[2][ADM_SCALES]; /* straight bands, then the diagonal */
} Blend;

static const Blend blends[] = {
    {480 * 3,
     {{0.027961F, 0.045875F, 0.060275F, 0.056234F}, {0.013572F, 0.026277F, 0.036959F, 0.034511F}},
     {{0.024969F, 0.037825F, 0.046676F, 0.043974F}, {0.012511F, 0.023424F, 0.032139F, 0.030166F}}},
    {480 * 5,
     {{0.016781F, 0.032822F, 0.05032F, 0.061594F}, {0.00691F, 0.016545F, 0.029917F, 0.037777F}},
     {{0.015665F, 0.028766F, 0.040612F, 0.047483F}, {0.006514F, 0.015107F, 0.026476F, 0.032776F}}},
    {720 * 3,
     {{0.018715F, 0.035637F, 0.052798F, 0.061509F}, {0.007999F, 0.018396F, 0.031851F, 0.037718F}},
     {{0.017329F, 0.03087F, 0.042134F, 0.04741F}, {0.007509F, 0.016707F, 0.028072F, 0.032722F}}},
    {720 * 5,
     {{0.010144F, 0.022561F, 0.040309F, 0.05672F}, {0.003463F, 0.010282F, 0.021839F, 0.034641F}},
     {{0.009689F, 0.020577F, 0.034162F, 0.044523F}, {0.003302F, 0.009579F, 0.019661F, 0.030318F}}},
    {1080 * 3,
     {{0.01183F, 0.025026F, 0.04295F, 0.058621F}, {0.004302F, 0.011778F, 0.023918F, 0.035901F}},
     {{0.011249F, 0.022606F, 0.03593F, 0.045673F}, {0.004097F, 0.010921F, 0.02143F, 0.031313F}}},
    {1080 * 5,
     {{0.004212F, 0.014809F, 0.029642F, 0.047464F}, {0.000984F, 0.005852F, 0.0146F, 0.027574F}},
     {{0.004052F, 0.013939F, 0.026298F, 0.038833F}, {0.000927F, 0.005544F, 0.013415F, 0.024515F}}},
    {2160 * 3,
     {{0.00226F, 0.01183F, 0.025026F, 0.04295F}, {0.000479F, 0.004302F, 0.011778F, 0.023918F}},
     {{0.002166F, 0.011249F, 0.022606F, 0.03593F}, {0.000447F, 0.004097F, 0.010921F, 0.02143F}}},
    {2160 * 5,
     {{0.000092F, 0.004212F, 0.014809F, 0.029642F}, {0.00005F, 0.000984F, 0.005852F, 0.0146F}},
     {{0.000077F, 0.004052F, 0.013939F, 0.026298F}, {0.000045F, 0.000927F, 0.005544F, 0.013415F}}},
};

static const Blend *blend_for(const AdmOptions *options)
{
    const int height = options->adm_ref_display_height;
    const double distance = options->adm_norm_view_dist;
    const bool usual = (height == 480 || height == 720 || height == 1080 || height == 2160) &&
                       (distance == 3 || distance == 5);
    if (!usual && !(height == 2160 && distance == 1.5))
        return NULL;
    const Blend *blend = blends;
    while (blend->lines != height * distance)
        blend++;
    return blend;
}

static float weight_of(AdmCsf csf, const AdmOptions *options, int scale, bool diagonal)
{
    switch (csf) {
    case ADM_CSF_BARTEN:
        return barten(options, scale, diagonal);
    case ADM_CSF_BLEND:
        return blend_for(options)->first[diagonal][scale];
    case ADM_CSF_BLEND_MAE:
        return blend_for(options)->refitted[diagonal][scale];
    case ADM_CSF_DLM:
        return dlm(options, scale, diagonal);
    default:
        return watson(options, scale, diagonal);
    }
}

int vh_adm_csf(AdmCsf csf, const AdmOptions *options, float weights[ADM_SCALES][ADM_BANDS],
               const VmafHipMessages *messages)
{
    if ((csf == ADM_CSF_BLEND || csf == ADM_CSF_BLEND_MAE) && !blend_for(options))
        return vh_fail(messages, -EINVAL,
                       "adm_csf_mode=%d has no table for adm_ref_display_height=%d at "
                       "adm_norm_view_dist=%g: it has 480, 720, 1080 and 2160 at 3 and at 5, and "
                       "2160 at 1.5",
                       options->adm_csf_mode, options->adm_ref_display_height,
                       options->adm_norm_view_dist);
    for (int scale = 0; scale < ADM_SCALES; scale++)
        for (int band = 0; band < ADM_BANDS; band++)
            weights[scale][band] = weight_of(csf, options, scale, band == ADM_DIAGONAL);
    return 0;
}
