/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Converts raw PQ video for the HDR models with our libvmaf.so.3, and with zimg as libvmaf has it
 * do. zimg's frames go to standard output, and each plane's mean and largest difference to standard
 * error.
 *
 * usage: beside_zimg WIDTH HEIGHT 420|422|444 DEPTH tv|pc NEW_WIDTH NEW_HEIGHT
 */
#include <libvmaf/picture.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zimg.h>

enum { ALIGN = 64 };

static zimg_image_format format_of(const VmafPicture *picture)
{
    zimg_image_format format;
    zimg_image_format_default(&format, ZIMG_API_VERSION);
    format.width = picture->w[0];
    format.height = picture->h[0];
    format.subsample_w = picture->w[1] < picture->w[0];
    format.subsample_h = picture->h[1] < picture->h[0];
    format.depth = picture->bpc;
    format.pixel_type = picture->bpc > 8 ? ZIMG_PIXEL_WORD : ZIMG_PIXEL_BYTE;
    format.pixel_range =
        picture->color.range == VMAF_COLOR_RANGE_FULL ? ZIMG_RANGE_FULL : ZIMG_RANGE_LIMITED;
    format.color_family = ZIMG_COLOR_YUV;
    format.matrix_coefficients =
        picture->color.matrix == VMAF_COLOR_MATRIX_ICTCP ? ZIMG_MATRIX_ICTCP : ZIMG_MATRIX_2020_NCL;
    format.transfer_characteristics = ZIMG_TRANSFER_ST2084;
    format.color_primaries = ZIMG_PRIMARIES_2020;
    return format;
}

static bool convert_with_zimg(const VmafPicture *from, const VmafPicture *to, bool shrinks)
{
    const zimg_image_format formats[2] = {format_of(from), format_of(to)};
    zimg_graph_builder_params settings;
    zimg_graph_builder_params_default(&settings, ZIMG_API_VERSION);
    settings.resample_filter = shrinks ? ZIMG_RESIZE_LANCZOS : ZIMG_RESIZE_BICUBIC;
    settings.allow_approximate_gamma = true;
    zimg_image_buffer_const source = {.version = ZIMG_API_VERSION};
    zimg_image_buffer target = {.version = ZIMG_API_VERSION};
    for (int p = 0; p < 3; p++) {
        source.plane[p].data = from->data[p];
        source.plane[p].stride = from->stride[p];
        target.plane[p].data = to->data[p];
        target.plane[p].stride = to->stride[p];
        source.plane[p].mask = target.plane[p].mask = ZIMG_BUFFER_MAX;
    }
    zimg_filter_graph *graph = zimg_filter_graph_build(&formats[0], &formats[1], &settings);
    size_t size;
    if (!graph || zimg_filter_graph_get_tmp_size(graph, &size))
        return false;
    void *work = aligned_alloc(ALIGN, (size / ALIGN + 1) * ALIGN);
    const bool done =
        work && !zimg_filter_graph_process(graph, &source, &target, work, NULL, NULL, NULL, NULL);
    free(work);
    zimg_filter_graph_free(graph);
    return done;
}

static void *row_of(const VmafPicture *picture, int plane, unsigned y)
{
    return (uint8_t *)picture->data[plane] + y * picture->stride[plane];
}

static bool read_frame(const VmafPicture *picture)
{
    for (int p = 0; p < 3; p++)
        for (unsigned y = 0; y < picture->h[p]; y++)
            if (!fread(row_of(picture, p, y), picture->w[p] << (picture->bpc > 8), 1, stdin))
                return false;
    return true;
}

static bool write_and_compare(const VmafPicture *theirs, const VmafPicture *ours, int plane)
{
    double sum = 0;
    int largest = 0;
    for (unsigned y = 0; y < theirs->h[plane]; y++) {
        const uint16_t *a = row_of(theirs, plane, y), *b = row_of(ours, plane, y);
        for (unsigned x = 0; x < theirs->w[plane]; x++) {
            const int difference = abs(a[x] - b[x]);
            sum += difference;
            largest = difference > largest ? difference : largest;
        }
        if (!fwrite(a, sizeof *a * theirs->w[plane], 1, stdout))
            return false;
    }
    return fprintf(stderr, "%g %d\n", sum / theirs->w[plane] / theirs->h[plane], largest) > 0;
}

static unsigned number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 8)
        return 2;
    const enum VmafPixelFormat layout = number(argv[3]) == 420   ? VMAF_PIX_FMT_YUV420P
                                        : number(argv[3]) == 422 ? VMAF_PIX_FMT_YUV422P
                                                                 : VMAF_PIX_FMT_YUV444P;
    const bool shrinks = number(argv[7]) < number(argv[2]);
    const VmafPictureConvertTarget target = {
        .pix_fmt = VMAF_PIX_FMT_YUV420P,
        .bpc = 16,
        .w = number(argv[6]),
        .h = number(argv[7]),
        .color = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020, VMAF_COLOR_TRC_SMPTE2084,
                  VMAF_COLOR_MATRIX_ICTCP},
        .resample_filter = shrinks ? VMAF_RESAMPLE_LANCZOS : VMAF_RESAMPLE_BICUBIC,
    };
    VmafPicture source, theirs, ours;
    VmafPictureConvertContext *context;
    if (vmaf_picture_alloc(&source, layout, number(argv[4]), number(argv[1]), number(argv[2])) ||
        vmaf_picture_alloc(&theirs, target.pix_fmt, target.bpc, target.w, target.h))
        return 1;
    source.color = theirs.color = target.color;
    source.color.matrix = VMAF_COLOR_MATRIX_BT2020_NCL;
    source.color.range = strcmp(argv[5], "pc") ? VMAF_COLOR_RANGE_LIMITED : VMAF_COLOR_RANGE_FULL;
    if (vmaf_picture_convert_context_init(&context, &source, &target))
        return 1;
    while (read_frame(&source)) {
        if (!convert_with_zimg(&source, &theirs, shrinks) ||
            vmaf_picture_convert(context, &ours, &source))
            return 1;
        for (int p = 0; p < 3; p++)
            if (!write_and_compare(&theirs, &ours, p))
                return 1;
        vmaf_picture_unref(&ours);
    }
    return vmaf_picture_convert_context_close(context) || vmaf_picture_unref(&source) ||
           vmaf_picture_unref(&theirs);
}
