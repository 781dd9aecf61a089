/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "picture/light.h"

#include "picture/resize_taps.h"

static int light_stride(const VhGeometry *geometry)
{
    return VH_ALIGN_UP(geometry->width[0], VH_ROW_ALIGN / (int)sizeof(float));
}

size_t vh_light_size(const VhGeometry *geometry)
{
    return 3 * sizeof(float) * light_stride(geometry) * geometry->height[0] + VH_ROW_ALIGN;
}

VhPlane vh_light_plane(const VhJob *job, int side, int channel)
{
    const int height = job->geometry->height[0], stride = light_stride(job->geometry);
    return (VhPlane){(const float *)job->derived[side][0] + (ptrdiff_t)channel * height * stride,
                     job->geometry->width[0], height, stride};
}

/* `site` is where a chroma sample lies, in luma samples from the first of its two. */
static VhChromaWeights chroma_weights(bool halved, double site)
{
    VhChromaWeights weights;
    for (int k = 0; k < VH_CHROMA_TAPS; k++) {
        weights.even[k] = (float)vh_catmull_rom(k - 2 - (halved ? -site / 2 : 0));
        weights.odd[k] = (float)vh_catmull_rom(k - 2 - (halved ? (1 - site) / 2 : 0));
    }
    return weights;
}

VhChromaGains vh_chroma_gains(VhMatrix matrix, double span)
{
    static const double red_and_blue[][2] = {
        [VH_MATRIX_709] = {0.2126, 0.0722},  [VH_MATRIX_601] = {0.299, 0.114},
        [VH_MATRIX_2020] = {0.2627, 0.0593}, [VH_MATRIX_240M] = {0.212, 0.087},
        [VH_MATRIX_FCC] = {0.3, 0.11},
    };
    const double kr = red_and_blue[matrix][0], kb = red_and_blue[matrix][1];
    const double red = 2 * (1 - kr) / span, blue = 2 * (1 - kb) / span;
    return (VhChromaGains){
        .red_cr = (float)red,
        .green_cb = (float)(-kb * blue / (1 - kr - kb)),
        .green_cr = (float)(-kr * red / (1 - kr - kb)),
        .blue_cb = (float)blue,
    };
}

static void describe_chroma(VhSignal *s, const VhGeometry *geometry, const VhColour *colour,
                            double span)
{
    static const double sites[][2] = {
        [VH_AT_LEFT] = {0, 0.5}, [VH_AT_CENTRE] = {0.5, 0.5},  [VH_AT_TOP_LEFT] = {0, 0},
        [VH_AT_TOP] = {0.5, 0},  [VH_AT_BOTTOM_LEFT] = {0, 1}, [VH_AT_BOTTOM] = {0.5, 1},
    };
    s->gains = vh_chroma_gains(colour->matrix, span);
    s->halved_across = geometry->chroma_shift_x;
    s->halved_down = geometry->chroma_shift_y;
    s->across = chroma_weights(s->halved_across, sites[colour->siting][0]);
    s->down = chroma_weights(s->halved_down, sites[colour->siting][1]);
    for (int p = 1; p < 3; p++) {
        s->planes[p].width = VH_DIV_UP(geometry->width[0], 1 + s->halved_across);
        s->planes[p].height = VH_DIV_UP(geometry->height[0], 1 + s->halved_down);
    }
}

VhSignal vh_signal_of(const VhJob *job, int side)
{
    const VhGeometry *geometry = job->geometry;
    const VhColour *colour = &geometry->colour[side];
    const VhPicture *picture = side == VH_REFERENCE ? job->reference : job->distorted;
    VhSignal s = {.is_rgb = colour->matrix == VH_MATRIX_RGB};
    const int depth = s.is_rgb ? geometry->rgb_depth : geometry->depth, unit = 1 << (depth - 8);
    const int peak = (1 << depth) - (1 << colour->shift);
    for (int p = 0; p < 3; p++)
        s.planes[p] = s.is_rgb ? picture->rgb[p] : picture->plane[p];
    s.wide = depth > 8;
    s.is_gray = !s.is_rgb && geometry->n_planes == 1;
    s.black = colour->full_range ? 0 : 16 * unit;
    s.grey = 128 * unit;
    s.luma_unit = (float)(1.0 / (colour->full_range ? peak : 219 * unit));
    s.alpha = picture->alpha;
    s.opaque = peak;
    s.alpha_unit = (float)(1.0 / peak);
    s.background = 0.5F;
    if (!s.is_rgb && !s.is_gray)
        describe_chroma(&s, geometry, colour, colour->full_range ? peak : 224 * unit);
    return s;
}

typedef struct Matrix {
    double at[3][3];
} Matrix;

static Matrix inverse_of(const Matrix *m)
{
    Matrix inverse;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse.at[j][i] = m->at[(i + 1) % 3][(j + 1) % 3] * m->at[(i + 2) % 3][(j + 2) % 3] -
                               m->at[(i + 1) % 3][(j + 2) % 3] * m->at[(i + 2) % 3][(j + 1) % 3];
    const double determinant = m->at[0][0] * inverse.at[0][0] + m->at[0][1] * inverse.at[1][0] +
                               m->at[0][2] * inverse.at[2][0];
    for (int i = 0; i < 9; i++)
        inverse.at[i / 3][i % 3] /= determinant;
    return inverse;
}

/* All have D65 for their white. ProPhoto's own is D50, so its corners are adapted, by Bradford. */
static Matrix to_xyz(VhPrimaries primaries)
{
    static const double corners[][3][2] = {
        [VH_PRIMARIES_709] = {{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}},
        [VH_PRIMARIES_625] = {{0.64, 0.33}, {0.29, 0.6}, {0.15, 0.06}},
        [VH_PRIMARIES_525] = {{0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}},
        [VH_PRIMARIES_2020] = {{0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}},
        [VH_PRIMARIES_P3] = {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}},
        [VH_PRIMARIES_EBU] = {{0.63, 0.34}, {0.295, 0.605}, {0.155, 0.077}},
        [VH_PRIMARIES_ADOBE] = {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}},
        [VH_PRIMARIES_PROPHOTO] = {{0.73512653, 0.26106007},
                                   {0.13835940, 0.87753389},
                                   {0.06865573, 0.01384207}},
    };
    const double white[3] = {0.3127 / 0.329, 1, (1 - 0.3127 - 0.329) / 0.329};
    Matrix m;
    for (int c = 0; c < 3; c++) {
        m.at[0][c] = corners[primaries][c][0];
        m.at[1][c] = corners[primaries][c][1];
        m.at[2][c] = 1 - m.at[0][c] - m.at[1][c];
    }
    const Matrix inverse = inverse_of(&m);
    for (int i = 0; i < 9; i++) {
        const double *share = inverse.at[i % 3];
        m.at[i / 3][i % 3] *= share[0] * white[0] + share[1] * white[1] + share[2] * white[2];
    }
    return m;
}

static VhRgbMatrix product_of(Matrix a, Matrix b)
{
    VhRgbMatrix product;
    for (int i = 0; i < 9; i++)
        product.at[i] = (float)(a.at[i / 3][0] * b.at[0][i % 3] + a.at[i / 3][1] * b.at[1][i % 3] +
                                a.at[i / 3][2] * b.at[2][i % 3]);
    return product;
}

VhRgbMatrix vh_primaries_to_xyz(VhPrimaries primaries)
{
    return product_of((Matrix){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, to_xyz(primaries));
}

VhRgbMatrix vh_primaries_matrix(VhPrimaries from, VhPrimaries to)
{
    const Matrix target = to_xyz(to);
    return product_of(inverse_of(&target), to_xyz(from));
}

VhLightArgs vh_light_args(const VhJob *job, int side)
{
    const VhColour *colour = &job->geometry->colour[side];
    return (VhLightArgs){
        .signal = vh_signal_of(job, side),
        .curve = colour->curve,
        .mixes = colour->primaries != VH_PRIMARIES_709,
        .to_709 = vh_primaries_matrix(colour->primaries, VH_PRIMARIES_709),
        .light = job->derived[side][0],
        .stride = light_stride(job->geometry),
    };
}

void vh_make_light_gpu(const VhJob *job, const VhLightArgs *args)
{
    const VhDim grid = {VH_DIV_UP(job->geometry->width[0], 4 * VH_LIGHT_THREADS_X),
                        VH_DIV_UP(job->geometry->height[0], VH_LIGHT_THREADS_Y), 1};
    vh_launch_from(job, vh_light.module, "light_quads", grid,
                   (VhDim){VH_LIGHT_THREADS_X, VH_LIGHT_THREADS_Y, 1}, args, sizeof *args);
}

VhJob vh_light_on_background(const VhJob *job, VhMakeLight *make, float background, float hdr_white,
                             void *room)
{
    VhJob lit = *job;
    for (int side = 0; side < 2; side++) {
        lit.derived[side][0] = (uint8_t *)room + side * vh_light_size(job->geometry);
        VhLightArgs args = vh_light_args(&lit, side);
        args.signal.background = background;
        if (vh_is_hdr(&job->geometry->colour[side]) && hdr_white != VH_HDR_WHITE) {
            args.mixes = true;
            for (int i = 0; i < 9; i++)
                args.to_709.at[i] *= VH_HDR_WHITE / hdr_white;
        }
        make(&lit, &args);
    }
    return lit;
}

static void run_gpu(const void *state, const VhJob *job, int side)
{
    (void)state;
    const VhLightArgs args = vh_light_args(job, side);
    vh_make_light_gpu(job, &args);
}

const VhDerivation vh_light = {"light", VH_CPU_VARIANTS(vh_light_cpu), run_gpu};
