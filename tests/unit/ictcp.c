/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The conversion to ICtCp: against a plain C version in doubles, and on every backend. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compute/executor.h"
#include "compute/processor.h"
#include "engine/feed.h"
#include "picture/converter.h"
#include "picture/stage.h"
#include "support/check.h"
#include "support/pictures.h"

typedef struct Image {
    int width, height;
    double *at;
} Image;

static double kernel_at(VhKernelKind kind, double x)
{
    x = fabs(x);
    if (kind == VH_LANCZOS)
        return x < 1e-9 ? 1
                        : (x < 3) * 3 * sin(M_PI * x) * sin(M_PI * x / 3) / (M_PI * M_PI * x * x);
    if (kind == VH_BICUBIC)
        return x < 1 ? 1 - 2.5 * x * x + 1.5 * x * x * x
                     : (x < 2) * -0.5 * (x - 1) * (x - 2) * (x - 2);
    return fmax(1 - x, 0);
}

/* Target sample i lies at first + i * step. The result is transposed, and `from` is freed. */
static Image resample(Image from, int size, double first, double step, VhKernelKind kind,
                      double low, double high)
{
    const Image to = {from.height, size, calloc((size_t)size * from.height, sizeof(double))};
    for (int i = 0; i < size * from.height; i++) {
        const int x = i / from.height, y = i % from.height;
        const double centre = first + x * step, width = fmax(step, 1);
        double sum = 0, total = 0;
        for (int k = (int)floor(centre - 3 * width); k <= centre + 3 * width; k++) {
            const double weight = kernel_at(kind, (k - centre) / width);
            sum += weight * from.at[y * from.width + vh_reflect(k, from.width)];
            total += weight;
        }
        to.at[i] = fmin(fmax(sum / total, low), high);
    }
    free(from.at);
    return to;
}

/* A plane of a picture of `width` by `height`, with a sample for every `across` by `down` pixels.
 */
typedef struct Grid {
    int width, height, across, down;
} Grid;

static Image transpose(Image image)
{
    return resample(image, image.width, 0, 1, VH_BILINEAR, -INFINITY, INFINITY);
}

static Image regrid(Image image, Grid from, Grid to, VhKernelKind kind)
{
    const double x = (double)from.width / to.width, y = (double)from.height / to.height;
    const double left = (x - 1) / 2 / from.across, top = (y * to.down / from.down - 1) / 2;
    for (int pass = 0; pass < 2; pass++) {
        if (pass == (x > 1))
            image = transpose(resample(image, VH_DIV_UP(to.width, to.across), left,
                                       x * to.across / from.across, kind, 0, 65535));
        else
            image = resample(transpose(image), VH_DIV_UP(to.height, to.down), top,
                             y * to.down / from.down, kind, 0, 65535);
    }
    return image;
}

static double pq_of(double nits)
{
    const double root = pow(fmax(nits, 0) / 10000, 2610.0 / 16384);
    return pow((3424 + 2413 * 32 * root) / (4096 + 2392 * 32 * root), 2523.0 / 32);
}

static double light_of(double signal, VhCurve curve)
{
    signal = fmin(fmax(signal, 0), 1.5);
    const double root = pow(signal, 32.0 / 2523);
    if (curve == VH_CURVE_PQ)
        return 10000 * pow(fmax(4096 * root - 3424, 0) / 32 / (2413 - 2392 * root), 16384.0 / 2610);
    if (curve == VH_CURVE_HLG)
        return signal < 0.5 ? signal * signal / 3
                            : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 100 * pow(signal, 2.4);
}

/* BT.2100. The samples have 16 bits. */
static void convert_pixel(const VhColour *colour, int depth, double *y, double *u, double *v)
{
    const double full = ldexp((1 << depth) - 1, 16 - depth);
    const double luma = colour->full_range ? *y / full : (*y - 4096) / (219 * 256);
    const double span = colour->full_range ? full : 224 * 256;
    const double red = luma + 1.4746 * (*v - 32768) / span,
                 blue = luma + 1.8814 * (*u - 32768) / span;
    const double r = light_of(red, colour->curve), b = light_of(blue, colour->curve);
    const double g = light_of((luma - 0.2627 * red - 0.0593 * blue) / 0.678, colour->curve);
    const double gain =
        (colour->curve == VH_CURVE_HLG ? 1000 * pow(0.2627 * r + 0.678 * g + 0.0593 * b, 0.2) : 1) /
        4096;
    const double l = pq_of(gain * (1688 * r + 2146 * g + 262 * b));
    const double m = pq_of(gain * (683 * r + 2951 * g + 462 * b));
    const double s = pq_of(gain * (99 * r + 309 * g + 3688 * b));
    *y = fmin(4096 + 219 * 128 * (l + m), 65535);
    *u = 32768 + 14 * (6610 * l - 13613 * m + 7003 * s);
    *v = 32768 + 14 * (17933 * l - 17390 * m - 543 * s);
}

static void plain_c(const VhConverterInput *in, const void *memory, const VhGeometry *target,
                    Image planes[3])
{
    const VhGeometry *g = &in->layout.geometry;
    const VhKernelKind kind = g->height[0] < target->height[0] ? VH_BICUBIC : VH_LANCZOS;
    const Grid work = {VH_MIN(g->width[0], target->width[0]),
                       VH_MIN(g->height[0], target->height[0]), 1, 1};
    for (int p = 0; p < 3; p++) {
        const Grid own = {g->width[0], g->height[0], p ? 1 << g->chroma_shift_x : 1,
                          p ? 1 << g->chroma_shift_y : 1};
        Image image = {VH_DIV_UP(own.width, own.across), VH_DIV_UP(own.height, own.down), NULL};
        image.at = calloc((size_t)image.width * image.height, sizeof(double));
        for (int i = 0; i < image.width * image.height; i++) {
            const uint8_t *row = (const uint8_t *)memory + in->layout.offset[p] +
                                 i / image.width * in->layout.pitch[p];
            image.at[i] = p < g->n_planes
                              ? vh_sample(row, i % image.width, g->depth > 8) << (16 - g->depth)
                              : 32768;
        }
        planes[p] = regrid(image, own, work, p ? VH_BILINEAR : kind);
    }
    for (int i = 0; i < work.width * work.height; i++)
        convert_pixel(&in->colour, g->depth, planes[0].at + i, planes[1].at + i, planes[2].at + i);
    for (int p = 0; p < 3; p++)
        planes[p] = regrid(planes[p], work,
                           (Grid){target->width[0], target->height[0], p ? 2 : 1, p ? 2 : 1},
                           p ? VH_BILINEAR : kind);
}

typedef struct Case {
    VmafHipFormat format;
    int lines;
    VhCurve curve;
    int full_range;
} Case;

/* Shrinking rounds to a depth of 9 to 15 bits, which the plain C does not. */
static const Case cases[] = {
    {{131, 70, .depth = 10}, 70, VH_CURVE_PQ, 0},
    {{130, 71, .depth = 8}, 108, VH_CURVE_PQ, 0},
    {{67, 90, .depth = 12, .chroma = VMAFHIP_CHROMA_422}, 200, VH_CURVE_PQ, 1},
    {{160, 90, .depth = 16}, 44, VH_CURVE_PQ, 0},
    {{200, 120, .depth = 16, .chroma = VMAFHIP_CHROMA_422}, 90, VH_CURVE_HLG, 0},
    {{301, 199, .depth = 8, .chroma = VMAFHIP_CHROMA_444}, 36, VH_CURVE_HLG, 1},
    {{96, 64, .depth = 9, .chroma = VMAFHIP_CHROMA_444}, 64, VH_CURVE_GAMMA_2_4, 0},
    {{96, 64, .depth = 14, .chroma = VMAFHIP_CHROMA_NONE}, 80, VH_CURVE_PQ, 1},
    {{3, 1, .depth = 10}, 16, VH_CURVE_PQ, 0},
    {{192, 128, .depth = 10}, 64, VH_CURVE_PQ, 0},
    {{191, 127, .depth = 12}, 96, VH_CURVE_HLG, 0},
};

static VhGeometry geometry_of(const VmafHipFormat *format)
{
    return vh_geometry(format->width, format->height, format->depth, format->chroma);
}

static VhColour colour_of(const Case *c)
{
    return (VhColour){c->full_range, VH_MATRIX_2020, c->curve, .primaries = VH_PRIMARIES_2020};
}

static void *garbage(size_t size, int level)
{
    return memset(vh_alloc_aligned(size), 0x5b + 0x41 * level, size);
}

static void compare_with_plain_c(const Case *c, const VhConverter *converter, VhAreas areas,
                                 const VhConverterInput *input)
{
    const VhLayout *layout = &converter->target;
    const bool rounds = c->lines < c->format.height && c->format.depth % 8;
    const double step = rounds ? 1 << (16 - c->format.depth) : 0;
    Image planes[3];
    plain_c(input, areas.at[VH_IN_SOURCE], &layout->geometry, planes);
    for (int p = 0; p < 3; p++) {
        const int count = planes[p].width * planes[p].height;
        double sum = 0, worst = 0;
        for (int i = 0; i < count; i++) {
            const uint8_t *row = (uint8_t *)areas.at[VH_IN_TARGET] + layout->offset[p] +
                                 i / planes[p].width * layout->pitch[p];
            const double error = fabs(vh_sample(row, i % planes[p].width, true) - planes[p].at[i]);
            sum += error;
            worst = worst > error ? worst : error;
        }
        CHECK_THAT(sum / count < 4 + step && worst < 48 + 4 * step,
                   "case %td, plane %d: off by %g, at most %g", c - cases, p, sum / count, worst);
        free(planes[p].at);
    }
}

static bool same_samples(const VhLayout *layout, const uint8_t *a, const uint8_t *b)
{
    bool same = true;
    for (int p = 0; p < 3; p++)
        for (size_t at = layout->offset[p]; at < layout->offset[p + 1]; at += layout->pitch[p])
            same &= !memcmp(a + at, b + at, layout->columns[p] * sizeof(uint16_t));
    return same;
}

static void try_on_the_cpu(const Case *c, VhWorkers *workers)
{
    const VhGeometry own = geometry_of(&c->format);
    const VhGeometry target = vh_target_geometry((VhTarget){c->lines, true}, &own);
    const VhConverterInput input = {vh_layout(&own, 7), own.depth, own.n_planes > 1, colour_of(c)};
    const VhJob job = {.executor = &(VhExecutor){.workers = workers}};
    PlainClip clip = make_clip(own, 1, PATTERN_SCENE, c - cases);
    PackedFrame frame = pack_frame(clip.frames->reference, own.depth, &c->format, (Padding){0});
    VhConverter converter = {0};
    VhAreas areas[VH_CPU_LEVELS] = {0};
    CHECK(
        !vh_converter_to_ictcp(&converter, &input, &target, vh_ictcp_kernel(&own, &target), NULL));
    for (int level = 0; level <= (int)vh_cpu_level(); level++) {
        areas[level] =
            (VhAreas){{garbage(input.layout.size, level), garbage(converter.work_size, level),
                       garbage(converter.target.size, level)}};
        const VhTransfer transfers[2] = {{c->format, frame.frame, (1U << own.n_planes) - 1,
                                          .to = areas[level].at[VH_IN_SOURCE]}};
        vh_stage(workers, level, &input.layout, transfers);
        vh_convert_cpu(&converter, &job, areas[level], level);
        CHECK_THAT(same_samples(&converter.target, areas[0].at[VH_IN_TARGET],
                                areas[level].at[VH_IN_TARGET]),
                   "case %td differs at level %d", c - cases, level);
    }
    compare_with_plain_c(c, &converter, areas[0], &input);
    for (int i = 0; i < 3 * VH_CPU_LEVELS; i++)
        free(areas[i / 3].at[i % 3]);
    vh_converter_free(&converter);
    free_frame(&frame);
    free_clip(&clip);
}

static void every_instruction_set_gives_the_plain_cs_samples(void)
{
    VhWorkers *workers;
    CHECK(!vh_workers_create(&workers, 2, 0, NULL));
    for (const Case *c = cases; c < cases + VH_COUNT(cases); c++)
        try_on_the_cpu(c, workers);
    vh_workers_destroy(&workers);
}

/* PSNR of the converted pictures, whose every sample counts. Returns the number of values. */
static int score(const Case *c, const VmafHipFormat *distorted, Pattern pattern,
                 VmafHipBackend backend, double *outputs)
{
    const VhGeometry geometry =
        vh_geometry(c->format.width, c->format.height, VH_MAX(c->format.depth, distorted->depth),
                    c->format.chroma);
    PlainClip clips[2] = {make_clip(geometry_of(distorted), 1, pattern, 1),
                          make_clip(geometry_of(&c->format), 1, pattern, 1)};
    PackedFrame frames[2] = {
        pack_frame(clips[0].frames->distorted, distorted->depth, distorted, (Padding){0}),
        pack_frame(clips[1].frames->reference, c->format.depth, &c->format, (Padding){0})};
    VhInstance *psnr;
    if (vh_instance_create(&psnr, vh_metric_named("psnr"), NULL))
        abort();
    psnr->target = (VhTarget){c->lines, true};
    const VhEngineConfig config = {&psnr,
                                   1,
                                   geometry,
                                   *distorted,
                                   c->format,
                                   .sample_colours = {colour_of(c), colour_of(c)},
                                   .backend = backend,
                                   .frames_in_flight = 1};
    VhFeed *feed = NULL;
    VhRecords *records = NULL;
    const bool ran = !vh_instance_setup(psnr, &geometry, NULL) &&
                     !vh_feed_open(&feed, &config, NULL) &&
                     !vh_feed_submit(feed, &frames[0].frame, &frames[1].frame, true) &&
                     vh_feed_take(feed, true, &records) == 1;
    const int count = ran ? psnr->needs.n_outputs : 0;
    if (ran) {
        vh_instance_outputs(psnr, &(VhWindow){0, {[VH_MAX_REACH] = records->of[0]}}, outputs);
        vh_records_free(records);
    }
    vh_feed_close(&feed);
    vh_instance_destroy(&psnr);
    for (int side = 0; side < 2; side++) {
        free_frame(&frames[side]);
        free_clip(&clips[side]);
    }
    return count;
}

static void compare_backends(const Case *c, const VmafHipFormat *distorted, Pattern pattern)
{
    double cpu[VH_MAX_OUTPUTS] = {0}, gpu[VH_MAX_OUTPUTS] = {0};
    CHECK(score(c, distorted, pattern, VMAFHIP_BACKEND_CPU, cpu) == 3);
    CHECK(score(c, distorted, pattern, VMAFHIP_BACKEND_HIP, gpu) == 3);
    for (int p = 0; p < 3; p++)
        CHECK_THAT(same_score(cpu[p], gpu[p]), "case %td at %d bits, plane %d: %.17g and %.17g",
                   c - cases, distorted->depth, p, cpu[p], gpu[p]);
}

static void the_kernels_give_the_cpus_bits(void)
{
    for (const Case *c = cases; c < cases + VH_COUNT(cases); c++) {
        compare_backends(c, &c->format, PATTERN_NOISE);
        if (!SANITIZED)
            compare_backends(c, &c->format, PATTERN_EXTREMES);
    }
}

static void the_inputs_may_differ_in_depth_size_and_layout(void)
{
    for (int depth = 8; depth <= 16; depth += SANITIZED ? 4 : 1) {
        const VmafHipFormat same_size = {192, 128, .depth = depth};
        const VmafHipFormat other = {60 + 25 * (depth - 8), 100, depth, .chroma = depth % 4};
        compare_backends(&cases[9], &same_size, PATTERN_NOISE);
        compare_backends(&cases[9], &other, PATTERN_NOISE);
    }
}

int main(void)
{
    RUN(every_instruction_set_gives_the_plain_cs_samples);
    RUN(the_kernels_give_the_cpus_bits);
    RUN(the_inputs_may_differ_in_depth_size_and_layout);
    return check_exit_status();
}
