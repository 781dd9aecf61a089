/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/csp.h"
#include "libavutil/mem.h"

#include "version.h"
#include "vmaf_hip_planes.h"

#define HAS_ALPHA_MODE (LIBAVFILTER_VERSION_INT >= AV_VERSION_INT(11, 8, 100))

enum AVPixelFormat ff_vmaf_hip_planes_format(int depth, bool with_alpha)
{
    switch (FFMAX(depth, 8)) {
    case 8:
        return with_alpha ? AV_PIX_FMT_GBRAP : AV_PIX_FMT_GBRP;
    case 9:
        return with_alpha ? AV_PIX_FMT_GBRAP10 : AV_PIX_FMT_GBRP9;
    case 10:
        return with_alpha ? AV_PIX_FMT_GBRAP10 : AV_PIX_FMT_GBRP10;
    case 12:
        return with_alpha ? AV_PIX_FMT_GBRAP12 : AV_PIX_FMT_GBRP12;
    case 14:
        return with_alpha ? AV_PIX_FMT_GBRAP14 : AV_PIX_FMT_GBRP14;
    default:
        return with_alpha ? AV_PIX_FMT_GBRAP16 : AV_PIX_FMT_GBRP16;
    }
}

int ff_vmaf_hip_planes_alloc(AVFrame *planes, const AVFrame *model, int depth, bool with_alpha)
{
    int ret = av_frame_copy_props(planes, model);

    planes->format = ff_vmaf_hip_planes_format(depth, with_alpha);
    planes->width = model->width;
    planes->height = model->height;
    planes->colorspace = AVCOL_SPC_RGB;
    planes->color_range = AVCOL_RANGE_JPEG;
    planes->chroma_location = AVCHROMA_LOC_UNSPECIFIED;
#if HAS_ALPHA_MODE
    planes->alpha_mode = with_alpha ? model->alpha_mode : AVALPHA_MODE_UNSPECIFIED;
#endif
    return ret < 0 ? ret : av_frame_get_buffer(planes, 0);
}

static unsigned peak_of(const AVFrame *frame)
{
    return (1U << ff_vmaf_hip_depth_of(frame)) - 1;
}

static uint8_t *row_of(const AVFrame *planes, int component, int y)
{
    const int plane = av_pix_fmt_desc_get(planes->format)->comp[component].plane;

    return planes->data[plane] + (ptrdiff_t)y * planes->linesize[plane];
}

void ff_vmaf_hip_read_row(uint16_t *row, const AVFrame *frame, int component, int y)
{
    av_read_image_line(row, (const uint8_t **)frame->data, frame->linesize,
                       av_pix_fmt_desc_get(frame->format), 0, y, component, frame->width, 0);
}

void ff_vmaf_hip_write_row(const uint16_t *row, AVFrame *planes, int component, int y)
{
    uint8_t *samples = row_of(planes, component, y);
    const int width = planes->width;

    if (ff_vmaf_hip_depth_of(planes) > 8)
        memcpy(samples, row, width * sizeof(*row));
    else
        for (int x = 0; x < width; x++)
            samples[x] = row[x];
}

void ff_vmaf_hip_planes_take_alpha(AVFrame *planes, const AVFrame *frame, uint16_t *row)
{
    const bool has_alpha = ff_vmaf_hip_has_alpha(frame->format);
    const unsigned from = peak_of(frame), to = peak_of(planes);

    for (int y = 0; y < planes->height; y++) {
        if (has_alpha)
            ff_vmaf_hip_read_row(row, frame, av_pix_fmt_desc_get(frame->format)->nb_components - 1,
                                 y);
        for (int x = 0; x < planes->width; x++)
            row[x] = has_alpha ? (row[x] * to + from / 2) / from : to;
        ff_vmaf_hip_write_row(row, planes, VMAF_HIP_ALPHA, y);
    }
}

/* From samples to those of the planes. */
typedef struct Matrix {
    float black, grey, peak;
    float luma, cb[3], cr[3];
} Matrix;

static bool has_full_range(const AVFrame *yuv)
{
    return ff_vmaf_hip_is_gray(yuv->format) ? yuv->color_range != AVCOL_RANGE_MPEG
                                            : yuv->color_range == AVCOL_RANGE_JPEG;
}

/* libswscale makes deep RGB a little too dark, which a colour metric would see. */
static Matrix matrix_of(const AVFrame *yuv, const AVFrame *planes)
{
    const AVLumaCoefficients *tagged = av_csp_luma_coeffs_from_avcsp(yuv->colorspace);
    const AVLumaCoefficients *k = tagged && yuv->colorspace != AVCOL_SPC_RGB
                                      ? tagged
                                      : av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT470BG);
    const double step = 1 << (ff_vmaf_hip_depth_of(yuv) - 8), peak = peak_of(planes);
    const bool is_full = has_full_range(yuv);
    const double chroma =
        ff_vmaf_hip_is_gray(yuv->format) ? 0 : peak / (is_full ? peak_of(yuv) : 224 * step);
    const double red = 2 * (1 - av_q2d(k->cr)) * chroma, blue = 2 * (1 - av_q2d(k->cb)) * chroma;

    return (Matrix){
        .black = (float)(is_full ? 0 : 16 * step),
        .grey = (float)(128 * step),
        .peak = (float)peak,
        .luma = (float)(peak / (is_full ? peak_of(yuv) : 219 * step)),
        .cb = {0, (float)(-blue * av_q2d(k->cb) / av_q2d(k->cg)), (float)blue},
        .cr = {(float)red, (float)(-red * av_q2d(k->cr) / av_q2d(k->cg)), 0},
    };
}

static void mix_row(uint16_t *rows, ptrdiff_t width, const Matrix *m, int c)
{
    const uint16_t *luma = rows, *cb = rows + width, *cr = rows + 2 * width;

    for (int x = 0; x < width; x++) {
        const float value = ((float)luma[x] - m->black) * m->luma +
                            ((float)cb[x] - m->grey) * m->cb[c] +
                            ((float)cr[x] - m->grey) * m->cr[c];

        rows[3 * width + x] = (uint16_t)av_clipf_c(value + 0.5F, 0, m->peak);
    }
}

int ff_vmaf_hip_planes_from_yuv(AVFrame *planes, const AVFrame *yuv, bool with_alpha)
{
    const ptrdiff_t width = yuv->width;
    const int depth =
        ff_vmaf_hip_is_gray(yuv->format) && has_full_range(yuv) ? ff_vmaf_hip_depth_of(yuv) : 16;
    const int ret = ff_vmaf_hip_planes_alloc(planes, yuv, depth, with_alpha);
    uint16_t *rows = ret < 0 ? NULL : av_calloc(4 * width, sizeof(*rows));
    Matrix matrix;

    if (!rows)
        return AVERROR(ENOMEM);
    matrix = matrix_of(yuv, planes);
    for (int y = 0; y < yuv->height; y++) {
        for (int c = 0; c < (ff_vmaf_hip_is_gray(yuv->format) ? 1 : 3); c++)
            ff_vmaf_hip_read_row(rows + c * width, yuv, c, y);
        for (int c = 0; c < 3; c++) {
            mix_row(rows, width, &matrix, c);
            ff_vmaf_hip_write_row(rows + 3 * width, planes, c, y);
        }
    }
    if (with_alpha)
        ff_vmaf_hip_planes_take_alpha(planes, yuv, rows);
    av_free(rows);
    return 0;
}

bool ff_vmaf_hip_planes_are_opaque(const AVFrame *planes)
{
    const unsigned peak = peak_of(planes);
    const int width = planes->width;
    unsigned common = peak;

    for (int y = 0; y < planes->height && common == peak; y++) {
        const uint8_t *row = row_of(planes, VMAF_HIP_ALPHA, y);

        for (int x = 0; x < width; x++)
            common &= peak > UINT8_MAX ? ((const uint16_t *)row)[x] : row[x];
    }
    return common == peak;
}

static void flatten_row(uint16_t *colour, uint16_t *flat, const uint16_t *alpha, int width,
                        unsigned peak, bool is_premultiplied)
{
    const unsigned gray = peak / 2 + 1;

    for (int x = 0; x < width; x++) {
        const unsigned a = alpha[x];

        if (!a)
            colour[x] = gray;
        else if (is_premultiplied)
            colour[x] = FFMIN((colour[x] * peak + a / 2) / a, peak);
        flat[x] =
            !a || a >= peak ? colour[x] : (colour[x] * a + gray * (peak - a) + peak / 2) / peak;
    }
}

int ff_vmaf_hip_planes_flatten(AVFrame *planes, AVFrame *flat)
{
#if HAS_ALPHA_MODE
    const bool is_premultiplied = planes->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
#else
    const bool is_premultiplied = false;
#endif
    const int width = planes->width;
    uint16_t *alpha = av_malloc_array(width, 3 * sizeof(*alpha));
    int ret = alpha ? av_frame_make_writable(planes) : AVERROR(ENOMEM);

    if (ret >= 0)
        ret = ff_vmaf_hip_planes_alloc(flat, planes, ff_vmaf_hip_depth_of(planes), false);
    for (int y = 0; y < planes->height && ret >= 0; y++) {
        uint16_t *colour = alpha + width, *on_gray = colour + width;

        ff_vmaf_hip_read_row(alpha, planes, VMAF_HIP_ALPHA, y);
        for (int c = 0; c < 3; c++) {
            ff_vmaf_hip_read_row(colour, planes, c, y);
            flatten_row(colour, on_gray, alpha, width, peak_of(planes), is_premultiplied);
            ff_vmaf_hip_write_row(colour, planes, c, y);
            ff_vmaf_hip_write_row(on_gray, flat, c, y);
        }
    }
    av_free(alpha);
    return ret;
}
