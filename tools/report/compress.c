/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/compress.h"

#include <libavutil/base64.h>
#include <libavutil/opt.h>

#include "picture/paint.h"
#include "tools/common/parallel.h"
#include "tools/media/messages.h"

typedef struct Level {
    int width, height;      /* of the region */
    int quantiser, divisor; /* of the JPEG pictures, and of their sides */
} Level;

static const Level levels[] = {
    {INT_MAX, INT_MAX, 0, 1}, {960, 540, 2, 1},  {640, 360, 2, 1},
    {512, 288, 3, 1},         {384, 216, 5, 1},  {384, 216, 6, 2},
    {256, 144, 8, 2},         {256, 144, 12, 4}, {256, 144, 24, 16},
};

/* The worst spot is sought on a grid. It is smaller than any region, which so has a margin. */
enum { CELL = 8, SPOT_COLUMNS = 16, SPOT_ROWS = 10 };

typedef struct Point {
    int x, y;
} Point;

typedef struct Region {
    int x, y, width, height;
} Region;

static int64_t mass_at(const AVFrame *map, int x, int y)
{
    const int64_t damage = map->data[0][(ptrdiff_t)y * map->linesize[0] + x];
    return damage * damage;
}

/* Each becomes the sum of the masses in the cells above it and to its left. */
static void sum_cells(int64_t *sums, int stride, const AVFrame *map)
{
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++)
            sums[(y / CELL + 1) * stride + x / CELL + 1] += mass_at(map, x, y);
    for (int y = 1; y <= VH_DIV_UP(map->height, CELL); y++)
        for (int at = y * stride + 1; at < (y + 1) * stride; at++)
            sums[at] += sums[at - 1] + sums[at - stride] - sums[at - stride - 1];
}

/* In pixels. It may reach beyond the picture, by less than a cell. */
static Region brightest_window(const int64_t *sums, int columns, int rows)
{
    const int width = VH_MIN(SPOT_COLUMNS, columns), height = VH_MIN(SPOT_ROWS, rows);
    Region window = {0};
    int64_t most = 0;
    for (int y = 0; y + height <= rows; y++) {
        const int64_t *top = sums + y * (columns + 1), *bottom = top + height * (columns + 1);
        for (int x = 0; x + width <= columns; x++) {
            const int64_t sum = bottom[x + width] - bottom[x] - top[x + width] + top[x];
            if (sum > most)
                window = (Region){x * CELL, y * CELL, width * CELL, height * CELL};
            most = VH_MAX(most, sum);
        }
    }
    return window;
}

/* Or the picture's middle, if the window is empty. */
static Point centre_of_mass(Region window, const AVFrame *map)
{
    int64_t mass = 0, across = 0, down = 0;
    for (int y = window.y; y < VH_MIN(window.y + window.height, map->height); y++) {
        for (int x = window.x; x < VH_MIN(window.x + window.width, map->width); x++) {
            mass += mass_at(map, x, y);
            across += mass_at(map, x, y) * x;
            down += mass_at(map, x, y) * y;
        }
    }
    return mass ? (Point){(int)(across / mass), (int)(down / mass)}
                : (Point){map->width / 2, map->height / 2};
}

static int find_worst_spot(Point *spot, const AVFrame *map)
{
    const int columns = VH_DIV_UP(map->width, CELL), rows = VH_DIV_UP(map->height, CELL);
    int64_t *sums = calloc((size_t)(columns + 1) * (rows + 1), sizeof *sums);
    if (!sums)
        return -ENOMEM;
    sum_cells(sums, columns + 1, map);
    *spot = centre_of_mass(brightest_window(sums, columns, rows), map);
    free(sums);
    return 0;
}

static Region region_around(Point spot, const Level *level, const AVFrame *map)
{
    const int width = VH_MIN(level->width, map->width), height = VH_MIN(level->height, map->height);
    return (Region){vh_clamp(spot.x - width / 2, 0, map->width - width),
                    vh_clamp(spot.y - height / 2, 0, map->height - height), width, height};
}

/* As a PNG if the quantiser is 0. With no colour tags, a browser treats every picture alike. */
static int encode(AVPacket *packet, AVFrame *frame, int quantiser)
{
    const AVCodec *codec = avcodec_find_encoder(quantiser ? AV_CODEC_ID_MJPEG : AV_CODEC_ID_PNG);
    AVCodecContext *encoder = codec ? avcodec_alloc_context3(codec) : NULL;
    if (!encoder)
        return codec ? AVERROR(ENOMEM) : AVERROR_ENCODER_NOT_FOUND;
    av_frame_side_data_free(&frame->side_data, &frame->nb_side_data);
    frame->color_primaries = AVCOL_PRI_UNSPECIFIED;
    frame->color_trc = AVCOL_TRC_UNSPECIFIED;
    encoder->width = frame->width;
    encoder->height = frame->height;
    encoder->pix_fmt = frame->format;
    encoder->color_range = AVCOL_RANGE_JPEG;
    encoder->time_base = frame->time_base;
    encoder->flags |= AV_CODEC_FLAG_QSCALE;
    encoder->global_quality = frame->quality = quantiser * FF_QP2LAMBDA;
    /* zlib's usual level takes four times as long, to save a tenth. */
    encoder->compression_level = 1;
    if (!quantiser)
        av_opt_set(encoder->priv_data, "pred", "mixed", 0);
    const int status = avcodec_open2(encoder, codec, NULL) ?: avcodec_send_frame(encoder, frame) ?: avcodec_receive_packet(encoder, packet);
    avcodec_free_context(&encoder);
    return status;
}

/* One picture of the page. */
typedef struct Image {
    AVFrame *layer;
    const VhText *chain;
    int quantiser, status;
    VhText base64, cause;
} Image;

static void make_image(void *images, int index, void *local)
{
    (void)local;
    Image *image = (Image *)images + index;
    AVFrame *frame = av_frame_alloc();
    AVPacket *packet = av_packet_alloc();
    int status = frame && packet
                     ? media_filter_frame(frame, image->layer, image->chain, &image->cause)
                     : -ENOMEM;
    if (status == 0)
        status = encode(packet, frame, image->quantiser);
    if (status < 0 && !image->cause.length)
        media_fail(&image->cause, status);
    char *text = status < 0 ? NULL : malloc(AV_BASE64_SIZE(packet->size));
    if (text)
        vh_text_add(&image->base64, av_base64_encode(text, AV_BASE64_SIZE(packet->size),
                                                     packet->data, packet->size));
    image->status = status ?: image->base64.length ? 0 : -ENOMEM;
    free(text);
    av_packet_free(&packet);
    av_frame_free(&frame);
}

static int add_images(VhText *out, const Pictures *pictures, const VhText *chain, int quantiser,
                      VhText *cause)
{
    Image images[N_LAYERS];
    int status = 0;
    for (int layer = 0; layer < N_LAYERS; layer++)
        images[layer] = (Image){pictures->layers[layer], chain, .quantiser = quantiser};
    parallel_for(N_LAYERS, N_LAYERS, make_image, images);
    vh_text_printf(out, ",\"%s\":{", quantiser ? "lossy" : "exact");
    for (int layer = 0; layer < N_LAYERS; layer++) {
        vh_text_printf(out, "%s\n\"%s\":\"data:image/%s;base64,%s\"", layer ? "," : "",
                       layer_names[layer], quantiser ? "jpeg" : "png",
                       vh_text_string(&images[layer].base64));
        if (status == 0)
            vh_text_add(cause, vh_text_string(&images[layer].cause));
        status = status ?: images[layer].status;
        vh_text_free(&images[layer].base64);
        vh_text_free(&images[layer].cause);
    }
    vh_text_add(out, "}");
    return out->failed ? -ENOMEM : status;
}

static int try_level(VhText *out, const Pictures *pictures, const Level *level, Point spot,
                     VhText *cause)
{
    const AVFrame *map = pictures->layers[LAYER_MAP];
    const Region region = region_around(spot, level, map);
    VhText chain = {0};
    vh_text_clear(out);
    vh_text_printf(out,
                   ",\"width\":%d,\"height\":%d,\"divisor\":%d,\"spot\":{\"x\":%d,\"y\":%d},"
                   "\"region\":{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d}",
                   map->width, map->height, level->divisor, spot.x, spot.y, region.x, region.y,
                   region.width, region.height);
    vh_text_printf(&chain, "crop=%d:%d:%d:%d", region.width, region.height, region.x, region.y);
    int status = add_images(out, pictures, &chain, 0, cause);
    vh_text_clear(&chain);
    vh_text_printf(&chain,
                   "scale=%d:%d:flags=area+accurate_rnd:in_range=pc:out_range=pc:out_color_matrix="
                   "bt601,format=yuv420p",
                   VH_DIV_UP(map->width, level->divisor), VH_DIV_UP(map->height, level->divisor));
    if (status == 0 && (region.width < map->width || region.height < map->height))
        status = add_images(out, pictures, &chain, level->quantiser, cause);
    vh_text_free(&chain);
    return status;
}

static double area_of(const Level *level, const AVFrame *map)
{
    return (double)VH_MIN(level->width, map->width) * VH_MIN(level->height, map->height);
}

int compress_pictures(VhText *out, VhText *better, const Pictures *pictures, size_t share,
                      VhText *cause)
{
    const AVFrame *map = pictures->layers[LAYER_MAP];
    const Level *last = &levels[VH_COUNT(levels) - 1];
    /* The three PNG files of a camera's pictures seldom take less. */
    double bytes_a_pixel = 2;
    Point spot = {0};
    int status = find_worst_spot(&spot, map);
    for (const Level *level = levels; status == 0; level++) {
        if (level > last)
            return media_refuse(cause, "they do not fit the page's budget");
        if (area_of(level, map) > area_of(last, map) &&
            bytes_a_pixel * area_of(level, map) > (double)share)
            continue;
        status = try_level(out, pictures, level, spot, cause);
        if (out->length <= share)
            break;
        /* Some of that was the JPEG files, which do not shrink with the region. */
        bytes_a_pixel = 0.7 * (double)out->length / area_of(level, map);
        vh_text_free(better);
        *better = *out;
        *out = (VhText){0};
    }
    return status;
}

/* From BT.709 in the limited range. */
void add_palette(VhText *out)
{
    for (int level = 0; level <= UINT8_MAX; level++) {
        const VhYuv heat = vh_heat(level);
        const double y = (heat.y - 16) / 219.0, u = (heat.u - 128) / 224.0,
                     v = (heat.v - 128) / 224.0;
        const double rgb[] = {y + 1.5748 * v, y - 0.1873 * u - 0.4681 * v, y + 1.8556 * u};
        for (int c = 0; c < 3; c++)
            vh_text_printf(out, level || c ? ",%d" : "[%d",
                           vh_clamp((int)lround(255 * rgb[c]), 0, 255));
    }
    vh_text_add(out, "]");
}
