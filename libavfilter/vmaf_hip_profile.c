/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Most profiles only restate tags, and then the samples stay as they are. Any other is converted to
 * ProPhoto's primaries, which clip no real colour, with the sRGB curve.
 */
#include "config.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>
#if CONFIG_LCMS2
#include <lcms2.h>
#endif

#include "libavutil/avstring.h"
#include "libavutil/csp.h"
#include "libavutil/eval.h"
#include "libavutil/mem.h"

#include "vmaf_hip_planes.h"
#include "vmaf_hip_profile.h"

/* The PNG decoder leaves gAMA and cHRM in the metadata, unless another chunk overrides them. */
static const char *metadata_of(const AVFrame *frame, const char *key)
{
    const AVDictionaryEntry *entry = av_dict_get(frame->metadata, key, NULL, AV_DICT_MATCH_CASE);

    return entry ? entry->value : NULL;
}

/* In 100,000ths, or 0. */
static int gamma_of(const AVFrame *frame)
{
    const char *text = metadata_of(frame, "gamma");
    int gamma;

    return text && av_sscanf(text, "%d", &gamma) == 1 ? gamma : 0;
}

/*
 * Whether they say more than those of the frame's tags that the library knows. The decoder names a
 * gamma that is up to 100 off.
 */
static bool has_own_chunks(const AVFrame *frame)
{
    const enum AVColorPrimaries primaries = frame->color_primaries;
    const double gamma = gamma_of(frame);

    return (gamma &&
            (frame->color_trc == AVCOL_TRC_UNSPECIFIED ||
             (gamma != 1e5 && fabs(gamma - 1e5 / 2.2) > 5 && fabs(gamma - 1e5 / 2.8) > 5))) ||
           (metadata_of(frame, "chromaticities") &&
            (primaries == AVCOL_PRI_UNSPECIFIED || primaries == AVCOL_PRI_BT470M ||
             primaries == AVCOL_PRI_FILM || primaries == AVCOL_PRI_SMPTE428 ||
             primaries == AVCOL_PRI_SMPTE431));
}

/* The profile beside an HDR tag is a tone mapping for programs that know no better. */
static bool is_hdr(int trc)
{
    return trc == AVCOL_TRC_SMPTE2084 || trc == AVCOL_TRC_ARIB_STD_B67;
}

/* A log names the converted planes' tags, and giving those again must change nothing. */
static bool is_replaced(const char *const given[2])
{
    for (int i = 0; i < 2; i++)
        if (given[i] && (strstr(given[i], "transfer=") || strstr(given[i], "primaries=")) &&
            !strstr(given[i], "primaries=prophoto"))
            return true;
    return false;
}

#if CONFIG_LCMS2

/* In light, where white is 1: how far a profile may be from the tags that stand for it. */
#define COLOUR_TOLERANCE 5e-4
#define CURVE_TOLERANCE 2e-4

/* As libjxl converts, and without the tables that LittleCMS would interpolate in. */
#define INTENT INTENT_RELATIVE_COLORIMETRIC
#define FLAGS (cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOOPTIMIZE)

enum { RAMP_STEPS = 32, N_MIXTURES = 4 * 4 * 4, N_PROBES = 3 * RAMP_STEPS + N_MIXTURES };

typedef struct Gamut {
    const char *name;
    cmsCIExyY white;
    cmsCIExyYTRIPLE corners;
} Gamut;

typedef struct Curve {
    const char *name;
    double gamma; /* 0 for sRGB's */
} Curve;

#define D65 {0.3127, 0.329, 1}
static const Gamut gamuts[] = {
    {"bt709", D65, {{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}}},
    {"smpte432", D65, {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}}},
    {"adobe", D65, {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}}},
    {"bt2020", D65, {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}}},
    {"prophoto",
     {0.9642 / 2.7891, 1 / 2.7891, 1},
     {{0.7347, 0.2653, 1}, {0.1596, 0.8404, 1}, {0.0366, 0.0001, 1}}},
};
static const Gamut *const srgb_gamut = gamuts, *const widest = &gamuts[FF_ARRAY_ELEMS(gamuts) - 1];
static const Curve curves[] = {{"iec61966-2-1", 0}, {"gamma22", 2.2}, {"gamma24", 2.4}};

/* Takes the curve over. */
static cmsHPROFILE profile_with(const Gamut *gamut, cmsToneCurve *curve)
{
    cmsToneCurve *const three[] = {curve, curve, curve};
    cmsHPROFILE profile = curve ? cmsCreateRGBProfile(&gamut->white, &gamut->corners, three) : NULL;

    cmsFreeToneCurve(curve);
    return profile;
}

static cmsHPROFILE profile_of(const Gamut *gamut, double gamma)
{
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

    return profile_with(gamut, gamma ? cmsBuildGamma(NULL, gamma)
                                     : cmsBuildParametricToneCurve(NULL, 4, srgb));
}

static void close_profile(cmsHPROFILE profile)
{
    if (profile)
        cmsCloseProfile(profile);
}

static cmsHPROFILE profile_of_chunks(const AVFrame *frame)
{
    const char *text = metadata_of(frame, "chromaticities");
    const int gamma = gamma_of(frame);
    Gamut gamut = *srgb_gamut;
    cmsCIExyY *const points[] = {&gamut.white, &gamut.corners.Red, &gamut.corners.Green,
                                 &gamut.corners.Blue};

    if (gamma < 0)
        return NULL;
    for (size_t i = 0; text && i < FF_ARRAY_ELEMS(points); i++) {
        char *end;

        points[i]->x = av_strtod(text, &end) / 1e5;
        points[i]->y = av_strtod(end, &end) / 1e5;
        text = end;
    }
    return gamut.white.y > 0 ? profile_of(&gamut, gamma ? 1e5 / gamma : 0) : NULL;
}

/* Its own curve may lead to lightness, and not to light. */
static cmsToneCurve *curve_of_gray(cmsHPROFILE gray)
{
    enum { N_LEVELS = 4096 };
    cmsHPROFILE xyz = cmsCreateXYZProfile();
    cmsHTRANSFORM transform =
        xyz ? cmsCreateTransform(gray, TYPE_GRAY_FLT, xyz, TYPE_XYZ_FLT, INTENT, FLAGS) : NULL;
    float curve[N_LEVELS];

    close_profile(xyz);
    if (!transform)
        return NULL;
    for (int i = 0; i < N_LEVELS; i++) {
        float light[3];

        cmsDoTransform(transform, &(float){(float)i / (N_LEVELS - 1)}, light, 1);
        curve[i] = light[1];
    }
    cmsDeleteTransform(transform);
    return cmsBuildTabulatedToneCurveFloat(NULL, N_LEVELS, curve);
}

/* A gray picture is read as three equal planes. */
static cmsHPROFILE open_profile(const AVFrameSideData *icc)
{
    cmsHPROFILE own = cmsOpenProfileFromMem(icc->data, icc->size);
    cmsToneCurve *curve;

    if (!own || cmsGetColorSpace(own) != cmsSigGrayData)
        return own;
    curve = curve_of_gray(own);
    cmsCloseProfile(own);
    return profile_with(srgb_gamut, curve);
}

static cmsHTRANSFORM transform_of(cmsHPROFILE from, const Gamut *gamut, double gamma,
                                  cmsUInt32Number format)
{
    cmsHPROFILE to = from ? profile_of(gamut, gamma) : NULL;
    cmsHTRANSFORM transform =
        to ? cmsCreateTransform(from, TYPE_RGB_FLT, to, format, INTENT, FLAGS) : NULL;

    close_profile(to);
    return transform;
}

/* The light of a ramp in each channel, and then of their mixtures. */
static bool probe(cmsHPROFILE profile, float light[N_PROBES][3])
{
    cmsHTRANSFORM transform = transform_of(profile, widest, 1, TYPE_RGB_FLT);
    float probes[N_PROBES][3] = {{0}};

    if (!transform)
        return false;
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < RAMP_STEPS; i++)
            probes[c * RAMP_STEPS + i][c] = (float)(i + 1) / RAMP_STEPS;
        for (int i = 0; i < N_MIXTURES; i++)
            probes[3 * RAMP_STEPS + i][c] = (float)(i >> 2 * c & 3) / 3;
    }
    cmsDoTransform(transform, probes, light, N_PROBES);
    cmsDeleteTransform(transform);
    return true;
}

/* Profiles round their primaries, so a ramp is taken relative to its end. */
static bool agree(float a[N_PROBES][3], float b[N_PROBES][3])
{
    for (int i = 0; i < 3 * N_PROBES; i++)
        if (!(fabsf(a[i / 3][i % 3] - b[i / 3][i % 3]) <= COLOUR_TOLERANCE))
            return false;
    for (int i = 0; i < 3 * RAMP_STEPS; i++) {
        const int c = i / RAMP_STEPS, end = (c + 1) * RAMP_STEPS - 1;

        if (!(fabsf(a[i][c] / a[end][c] - b[i][c] / b[end][c]) <= CURVE_TOLERANCE))
            return false;
    }
    return true;
}

static bool find_tags(VmafHipProfile *profile, cmsHPROFILE own)
{
    float ours[N_PROBES][3], theirs[N_PROBES][3];

    if (!probe(own, ours))
        return false;
    for (const Curve *curve = curves; curve < curves + FF_ARRAY_ELEMS(curves); curve++) {
        for (const Gamut *gamut = gamuts; gamut <= widest; gamut++) {
            cmsHPROFILE known = profile_of(gamut, curve->gamma);
            const bool is_it = probe(known, theirs) && agree(ours, theirs);

            close_profile(known);
            if (is_it) {
                *profile = (VmafHipProfile){curve->name, gamut->name};
                return true;
            }
        }
    }
    return false;
}

static bool find_hdr_tags(VmafHipProfile *profile, cmsHPROFILE own)
{
#if LCMS_VERSION >= 2140
    const cmsVideoSignalType *cicp = cmsReadTag(own, cmsSigcicpTag);

    if (cicp && is_hdr(cicp->TransferCharacteristics) &&
        av_color_primaries_name(cicp->ColourPrimaries))
        *profile = (VmafHipProfile){av_color_transfer_name(cicp->TransferCharacteristics),
                                    av_color_primaries_name(cicp->ColourPrimaries)};
#endif
    return profile->transfer;
}

/* Returns NULL, or what is wrong with it. */
static const char *read_profile(VmafHipProfile *profile, const AVFrame *frame,
                                const AVFrameSideData *icc, bool may_convert)
{
    cmsHPROFILE own = icc ? open_profile(icc) : profile_of_chunks(frame);
    const char *fault = NULL;

    if (!own)
        return "is damaged";
    if (cmsGetColorSpace(own) != cmsSigRgbData) {
        fault = cmsGetColorSpace(own) == cmsSigCmykData ? "is for CMYK" : "is not for RGB or gray";
    } else if (!find_hdr_tags(profile, own) && !find_tags(profile, own) && may_convert) {
        *profile =
            (VmafHipProfile){curves->name, widest->name, transform_of(own, widest, 0, TYPE_RGB_16)};
        fault = profile->transform ? NULL : "is damaged";
    }
    cmsCloseProfile(own);
    return fault;
}

static cmsCIExyY point_of(AVCIExy point)
{
    return (cmsCIExyY){av_q2d(point.x), av_q2d(point.y), 1};
}

/* Viewers show the other curves of SDR as sRGB's. */
static cmsHPROFILE profile_of_tags(const AVFrame *frame)
{
    const AVColorPrimariesDesc *own = av_csp_primaries_desc_from_id(frame->color_primaries);
    const enum AVColorTransferCharacteristic trc = frame->color_trc;
    Gamut gamut = *srgb_gamut;

    if (own) {
        gamut.white = point_of(own->wp);
        gamut.corners =
            (cmsCIExyYTRIPLE){point_of(own->prim.r), point_of(own->prim.g), point_of(own->prim.b)};
    }
    return profile_of(&gamut, trc == AVCOL_TRC_LINEAR    ? 1
                              : trc == AVCOL_TRC_GAMMA22 ? 2.2
                              : trc == AVCOL_TRC_GAMMA28 ? 2.8
                                                         : 0);
}

void ff_vmaf_hip_profile_to_srgb(VmafHipProfile *profile, const AVFrame *frame)
{
    const AVFrameSideData *icc = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    cmsHPROFILE own = icc                     ? open_profile(icc)
                      : has_own_chunks(frame) ? profile_of_chunks(frame)
                                              : profile_of_tags(frame);
    const bool is_srgb = find_tags(profile, own) && profile->transfer == curves->name &&
                         profile->primaries == srgb_gamut->name;

    if (own && !is_srgb && !is_hdr(frame->color_trc) && !find_hdr_tags(&(VmafHipProfile){0}, own))
        profile->transform = transform_of(own, srgb_gamut, 0, TYPE_RGB_16);
    close_profile(own);
}

static void convert_row(cmsHTRANSFORM transform, const AVFrame *from, AVFrame *to, int y,
                        float *levels, uint16_t *row)
{
    const int width = from->width;
    const float unit = 1.0F / (float)((1 << ff_vmaf_hip_depth_of(from)) - 1);
    uint16_t *pixels = row + width;

    for (int c = 0; c < 3; c++) {
        ff_vmaf_hip_read_row(row, from, c, y);
        for (int x = 0; x < width; x++)
            levels[3 * x + c] = (float)row[x] * unit;
    }
    cmsDoTransform(transform, levels, pixels, width);
    for (int c = 0; c < 3; c++) {
        for (int x = 0; x < width; x++)
            row[x] = pixels[3 * x + c];
        ff_vmaf_hip_write_row(row, to, c, y);
    }
}

int ff_vmaf_hip_profile_apply(const VmafHipProfile *profile, AVFrame *planes)
{
    const bool has_alpha = ff_vmaf_hip_has_alpha(planes->format);
    AVFrame *converted = av_frame_alloc();
    float *levels = av_malloc_array(planes->width, 3 * sizeof(*levels));
    uint16_t *rows = av_malloc_array(planes->width, 4 * sizeof(*rows));
    int ret = converted && levels && rows
                  ? ff_vmaf_hip_planes_alloc(converted, planes, 16, has_alpha)
                  : AVERROR(ENOMEM);

    if (ret >= 0) {
        for (int y = 0; y < planes->height; y++)
            convert_row(profile->transform, planes, converted, y, levels, rows);
        if (has_alpha)
            ff_vmaf_hip_planes_take_alpha(converted, planes, rows);
        av_frame_unref(planes);
        av_frame_move_ref(planes, converted);
    }
    av_frame_free(&converted);
    av_free(levels);
    av_free(rows);
    return ret;
}

void ff_vmaf_hip_profile_uninit(VmafHipProfile *profile)
{
    if (profile->transform)
        cmsDeleteTransform(profile->transform);
    *profile = (VmafHipProfile){0};
}

#else

static const char *read_profile(VmafHipProfile *profile, const AVFrame *frame,
                                const AVFrameSideData *icc, bool may_convert)
{
    return "needs an FFmpeg that was configured with --enable-lcms2";
}

void ff_vmaf_hip_profile_to_srgb(VmafHipProfile *profile, const AVFrame *frame)
{
}

int ff_vmaf_hip_profile_apply(const VmafHipProfile *profile, AVFrame *planes)
{
    return AVERROR(ENOSYS);
}

void ff_vmaf_hip_profile_uninit(VmafHipProfile *profile)
{
}

#endif /* CONFIG_LCMS2 */

int ff_vmaf_hip_profile_read(VmafHipProfile *profile, const AVFrame *frame,
                             const char *const given[2], const char *role, VmafHipLogContext *log)
{
    const AVFrameSideData *icc = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    const char *fault;

    if (is_hdr(frame->color_trc) || (!icc && !has_own_chunks(frame)))
        return 0;
    fault = read_profile(profile, frame, icc, !is_replaced(given));
    if (!fault || is_replaced(given))
        return 0;
    return ff_vmaf_hip_fail(
        log, AVERROR_INVALIDDATA,
        "The %s picture's %s %s, so its colours are not known. To take it for sRGB, "
        "set %s_colour=transfer=srgb.",
        role, icc ? "ICC profile" : "gAMA or cHRM", fault, role);
}
