/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "metrics/cvvdp/display.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "picture/light.h"

#define INCH 0.0254
#define REFLECTIVITY 0.005
#define DARKEST 0.005 /* cd/m2 */
/* The diagonal that spans 110 degrees from 3 m. */
#define HEADSET_INCHES 337.3577969
enum { LEAST_PIXELS_A_DEGREE = 4, MOST_PIXELS_A_DEGREE = 1000 };

typedef struct Model {
    const char *name;
    VhCurve curve; /* linear: it shows the light that the video's own curve gives */
    int columns, rows;
    double inches, metres_away, peak, contrast, lux;
} Model;

/* Those of ColorVideoVDP 0.5.6: see LICENSE. */
static const Model models[] = {
    {"standard_4k", VH_CURVE_SRGB, 3840, 2160, 30, 0.7472, 200, 1000, 250},
    {"standard_hdr_pq", VH_CURVE_PQ, 3840, 2160, 30, 0.7472, 1500, 1e6, 10},
    {"standard_hdr_hlg", VH_CURVE_HLG, 3840, 2160, 30, 0.7472, 1500, 1e6, 10},
    {"standard_hdr_linear", VH_CURVE_LINEAR, 3840, 2160, 30, 0.7472, 1500, 1e6, 10},
    {"standard_hdr_linear_dark", VH_CURVE_LINEAR, 3840, 2160, 30, 0.7472, 1500, 1e6, 0},
    {"standard_hdr_linear_zoom", VH_CURVE_LINEAR, 3840, 2160, 30, 0.25, 10000, 1e6, 10},
    {"standard_fhd", VH_CURVE_SRGB, 1920, 1080, 24, 0.6, 200, 1000, 250},
    {"standard_hmd", VH_CURVE_SRGB, 1440, 1600, HEADSET_INCHES, 3, 100, 1000, 0},
    {"standard_phone", VH_CURVE_SRGB, 2400, 1080, 6, 0.4, 500, 10000, 250},
    {"sdr_4k_30", VH_CURVE_SRGB, 3840, 2160, 30, 0.6, 100, 1000, 250},
    {"sdr_fhd_24", VH_CURVE_SRGB, 1920, 1080, 24, 0.6, 100, 1000, 250},
    {"htc_vive_pro", VH_CURVE_SRGB, 1440, 1600, HEADSET_INCHES, 3, 133.3, 1333, 0},
    {"iphone_12_pro", VH_CURVE_SRGB, 2532, 1170, 6.1, 20 * INCH, 825, 825 / 4e-4, 250},
    {"iphone_14_pro", VH_CURVE_SRGB, 2532, 1170, 6.1, 20 * INCH, 1025, 1025 / 4e-4, 250},
    {"iphone_14_pro_vert", VH_CURVE_SRGB, 1170, 2532, 6.1, 20 * INCH, 1025, 1025 / 4e-4, 250},
    {"iphone_14_pro_hdr", VH_CURVE_HLG, 2532, 1170, 6.1, 20 * INCH, 1590, 1590 / 4e-4, 10},
    {"iphone_14_pro_hdr_vert", VH_CURVE_HLG, 1170, 2532, 6.1, 20 * INCH, 1590, 1590 / 4e-4, 10},
    {"ipad_pro_12_9", VH_CURVE_SRGB, 2732, 2048, 12.9, 20 * INCH, 600, 600 / 0.37, 250},
    {"macbook_pro_16", VH_CURVE_SRGB, 3072, 1920, 16, 25 * INCH, 500, 500 / 0.37, 250},
    {"lg_oled_2017_sdr", VH_CURVE_SRGB, 3840, 2160, 64.5, 101 * INCH, 272, 272 / 0.014, 100},
    {"lg_oled_2017_hdr", VH_CURVE_SRGB, 3840, 2160, 64.5, 101 * INCH, 754, 754 / 0.038, 100},
    {"eizo_CG3146", VH_CURVE_SRGB, 4096, 2160, 31.063, 0.73406, 300, 3000, 0},
};

/* The curve of the displays that are made for such video. */
static VhCurve kind_of(VhCurve curve)
{
    const bool is_sdr = curve != VH_CURVE_PQ && curve != VH_CURVE_HLG && curve != VH_CURVE_LINEAR;
    return is_sdr ? VH_CURVE_SRGB : curve;
}

static const char *name_of_kind(VhCurve kind)
{
    static const char *const names[] = {[VH_CURVE_SRGB] = "SDR",
                                        [VH_CURVE_LINEAR] = "linear",
                                        [VH_CURVE_PQ] = "PQ",
                                        [VH_CURVE_HLG] = "HLG"};
    return names[kind];
}

static const Model *standard_for(VhCurve curve)
{
    const Model *model = models;
    while (model->curve != kind_of(curve))
        model++;
    return model;
}

static int find_model(Model *model, const char *name, const VmafHipMessages *messages)
{
    for (size_t i = 0; i < VH_COUNT(models); i++) {
        *model = models[i];
        if (!strcmp(name, model->name))
            return 0;
    }
    VhText known = {0};
    for (size_t i = 0; i < VH_COUNT(models); i++)
        vh_text_list(&known, models[i].name);
    vh_message(messages, VMAFHIP_ERROR, "cvvdp: unknown display '%s'. Known: %s", name,
               vh_text_string(&known));
    vh_text_free(&known);
    return -EINVAL;
}

static int set_resolution(Model *model, const char *text, const VmafHipMessages *messages)
{
    char *end;
    const long columns = strtol(text, &end, 10);
    const long rows = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || VH_MIN(columns, rows) < 1 || VH_MAX(columns, rows) > UINT16_MAX)
        return vh_fail(messages, -EINVAL,
                       "cvvdp: resolution must be the display's pixels, as in 1920x1080, not '%s'",
                       text);
    model->columns = (int)columns;
    model->rows = (int)rows;
    return 0;
}

static int describe(Model *model, const CvvdpDisplayOptions *options, VhCurve curve,
                    const VmafHipMessages *messages)
{
    *model = *standard_for(curve);
    if (options->display && find_model(model, options->display, messages) < 0)
        return -EINVAL;
    model->inches = options->size > 0 ? options->size : model->inches;
    model->metres_away = options->distance > 0 ? options->distance : model->metres_away;
    model->peak = options->peak > 0 ? options->peak : model->peak;
    model->contrast = options->contrast > 0 ? options->contrast : model->contrast;
    model->lux = options->ambient >= 0 ? options->ambient : model->lux;
    return options->resolution ? set_resolution(model, options->resolution, messages) : 0;
}

/* Above 1000 cd/m2 it follows the peak and the room, for which 5 lux is the norm. */
static double hlg_gamma(const Model *model)
{
    const double room = model->lux > 0 ? 0.07623 * log10(model->lux / 5) : 0;
    return model->peak > 1000 ? 1.2 + 0.42 * log10(model->peak / 1000) - room : 1.2;
}

static CvvdpResponse response_of(const Model *model, VhCurve own)
{
    const double black = 1 / model->contrast, darkest = DARKEST / model->peak;
    const double white = own == VH_CURVE_HLG ? VH_HLG_PEAK : VH_HDR_WHITE;
    if (model->curve == VH_CURVE_LINEAR)
        return (CvvdpResponse){own, 0.2F, (float)(white / model->peak),
                               (float)fmax(darkest, black)};
    if (model->curve == VH_CURVE_PQ)
        return (CvvdpResponse){VH_CURVE_PQ, 0, (float)(VH_HDR_WHITE / model->peak), (float)darkest};
    return (CvvdpResponse){model->curve, (float)(hlg_gamma(model) - 1), (float)(1 - black), 0};
}

/* The reference's own matrices where it has one, since their rounding shows in a score. */
static VhRgbMatrix to_xyz(VhPrimaries primaries)
{
    if (primaries == VH_PRIMARIES_709)
        return (VhRgbMatrix){{0.4124564F, 0.3575761F, 0.1804375F, 0.2126729F, 0.7151522F, 0.072175F,
                              0.0193339F, 0.119192F, 0.9503041F}};
    if (primaries == VH_PRIMARIES_2020)
        return (VhRgbMatrix){
            {0.637F, 0.1446F, 0.1689F, 0.2627F, 0.678F, 0.0593F, 0, 0.0281F, 1.061F}};
    return vh_primaries_to_xyz(primaries);
}

/* Through the cones' responses (CIE 2006) to luminance, red-green and yellow-violet (DKL). */
static void find_opponents(double opponents[3][3], VhPrimaries primaries)
{
    static const double to_cones[3][3] = {
        {0.187596268556126, 0.585168649077728, -0.026384263306304},
        {-0.133397430663221, 0.405505777260049, 0.034502127690364},
        {0.000244379021663, -0.000542995890619, 0.019406849066323},
    };
    const VhRgbMatrix xyz = to_xyz(primaries);
    for (int c = 0; c < 3; c++) {
        double cones[3] = {0};
        for (int i = 0; i < 9; i++)
            cones[i / 3] += to_cones[i / 3][i % 3] * xyz.at[i % 3 * 3 + c];
        opponents[0][c] = cones[0] + cones[1];
        opponents[1][c] = cones[0] - 2.311130179947035 * cones[1];
        opponents[2][c] = 50.977571328718781 * cones[2] - opponents[0][c];
    }
}

static bool suits(const Model *model, const VhColour *colour)
{
    return model->curve == VH_CURVE_LINEAR || model->curve == kind_of(colour->curve);
}

int vh_cvvdp_choose_display(CvvdpDisplay *display, const CvvdpDisplayOptions *options,
                            const VhColour colours[2], const VmafHipMessages *messages)
{
    Model model;
    if (describe(&model, options, colours[VH_REFERENCE].curve, messages) < 0)
        return -EINVAL;
    const double pixel = model.inches * INCH / hypot(model.columns, model.rows);
    display->pixels_a_degree = M_PI / 360 / atan(pixel / 2 / model.metres_away);
    if (!(display->pixels_a_degree >= LEAST_PIXELS_A_DEGREE &&
          display->pixels_a_degree <= MOST_PIXELS_A_DEGREE))
        return vh_fail(messages, -EINVAL,
                       "cvvdp: a display of %dx%d and %g inches has %.3g pixels a degree from %g "
                       "metres, and must have %d to %d",
                       model.columns, model.rows, model.inches, display->pixels_a_degree,
                       model.metres_away, LEAST_PIXELS_A_DEGREE, MOST_PIXELS_A_DEGREE);
    display->peak = model.peak;
    display->black = model.lux / M_PI * REFLECTIVITY +
                     (model.curve == VH_CURVE_LINEAR ? 0 : model.peak / model.contrast);

    const VhPrimaries own = model.curve == VH_CURVE_SRGB ? VH_PRIMARIES_709 : VH_PRIMARIES_2020;
    for (int side = 0; side < 2; side++) {
        const VhColour *colour = &colours[side];
        display->responses[side] = response_of(&model, colour->curve);
        find_opponents(display->to_opponents[side],
                       suits(&model, colour) ? colour->primaries : own);
    }
    const VhColour *odd =
        &colours[suits(&model, &colours[VH_REFERENCE]) ? VH_DISTORTED : VH_REFERENCE];
    if (!suits(&model, odd))
        vh_snprintf(display->mismatch, sizeof display->mismatch,
                    "cvvdp: the display %s takes the samples for %s, but a video is %s. "
                    "display=standard_hdr_linear shows each video by its own tags.",
                    model.name, name_of_kind(model.curve), name_of_kind(kind_of(odd->curve)));
    return 0;
}
