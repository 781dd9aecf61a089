/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/packing.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "picture/paint.h"
#include "tools/common/words.h"

typedef struct Plan {
    int width, height;      /* of the region */
    int quantiser, divisor; /* of the JPEG pictures, and of their sides */
} Plan;

static const Plan plans[] = {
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

/* Each becomes the sum of the squared levels in the cells above it and to its left. */
static void sum_cells(int64_t *sums, int stride, const uint8_t *map, const Stills *stills)
{
    for (int y = 0; y < stills->height; y++)
        for (int x = 0; x < stills->width; x++, map++)
            sums[(y / CELL + 1) * stride + x / CELL + 1] += *map * *map;
    for (int y = 1; y <= VH_DIV_UP(stills->height, CELL); y++)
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
static Point centre_of_mass(Region window, const uint8_t *map, const Stills *stills)
{
    int64_t mass = 0, across = 0, down = 0;
    for (int y = window.y; y < VH_MIN(window.y + window.height, stills->height); y++) {
        for (int x = window.x; x < VH_MIN(window.x + window.width, stills->width); x++) {
            const int64_t level = map[(size_t)y * stills->width + x];
            mass += level * level;
            across += level * level * x;
            down += level * level * y;
        }
    }
    return mass ? (Point){(int)(across / mass), (int)(down / mass)}
                : (Point){stills->width / 2, stills->height / 2};
}

static int read_studio_file(VhText *content, const Studio *studio, int layer, const char *ending)
{
    char path[PATH_MAX];
    studio_path(path, studio, layer_names[layer], ending);
    return vh_file_read(path, SIZE_MAX / 4, content);
}

static int find_worst_spot(Point *spot, const Stills *stills, const Studio *studio)
{
    VhText map = {0};
    const int columns = VH_DIV_UP(stills->width, CELL), rows = VH_DIV_UP(stills->height, CELL);
    int64_t *sums = calloc((size_t)(columns + 1) * (rows + 1), sizeof *sums);
    const int status = sums ? read_studio_file(&map, studio, LAYER_MAP, "raw") : -ENOMEM;
    if (status == 0) {
        const uint8_t *levels = (const uint8_t *)map.data;
        sum_cells(sums, columns + 1, levels, stills);
        *spot = centre_of_mass(brightest_window(sums, columns, rows), levels, stills);
    }
    vh_text_free(&map);
    free(sums);
    return status;
}

static Region region_around(Point spot, const Plan *plan, const Stills *stills)
{
    const int width = VH_MIN(plan->width, stills->width);
    const int height = VH_MIN(plan->height, stills->height);
    return (Region){vh_clamp(spot.x - width / 2, 0, stills->width - width),
                    vh_clamp(spot.y - height / 2, 0, stills->height - height), width, height};
}

static bool is_whole(Region region, const Stills *stills)
{
    return region.width == stills->width && region.height == stills->height;
}

/* Raw video has no colour tags, so a browser treats every picture alike. */
static void add_command(VhText *words, const Stills *stills, const Studio *studio, const Plan *plan,
                        Region region)
{
    char size[32], crop[64], shrink[128], quantiser[16], input[16];
    vh_snprintf(size, sizeof size, "%dx%d", stills->width, stills->height);
    vh_snprintf(crop, sizeof crop, "crop=%d:%d:%d:%d", region.width, region.height, region.x,
                region.y);
    vh_snprintf(shrink, sizeof shrink,
                "scale=%d:%d:flags=area+accurate_rnd:out_range=pc,format=yuv420p",
                VH_DIV_UP(stills->width, plan->divisor), VH_DIV_UP(stills->height, plan->divisor));
    vh_snprintf(quantiser, sizeof quantiser, "%d", plan->quantiser);
    add_words(words, studio->options->ffmpeg, "-nostdin", "-y", "-v", "level+error", NULL);
    for (int layer = 0; layer < N_LAYERS; layer++) {
        add_words(words, "-f", "rawvideo", "-video_size", size, "-pixel_format",
                  layer == LAYER_MAP ? "gray" : "rgb24", "-color_range", "pc", "-i", NULL);
        add_studio_file(words, studio, layer_names[layer], "raw");
    }
    for (int layer = 0; layer < N_LAYERS; layer++) {
        vh_snprintf(input, sizeof input, "%d", layer);
        add_words(words, "-map", input, "-vf", crop, "-pred", "mixed", "-update", "1", NULL);
        add_studio_file(words, studio, layer_names[layer], "png");
        if (is_whole(region, stills))
            continue;
        add_words(words, "-map", input, "-vf", shrink, "-q:v", quantiser, "-update", "1", NULL);
        add_studio_file(words, studio, layer_names[layer], "jpeg");
    }
}

static void add_base64(VhText *out, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < count; at += 3) {
        const size_t n_bytes = VH_MIN(count - at, 3);
        char group[] = "====";
        uint32_t bits = 0;
        for (size_t i = 0; i < n_bytes; i++)
            bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= n_bytes; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        vh_text_append(out, group, 4);
    }
}

static int add_pictures(VhText *out, const Studio *studio, const char *name, const char *type)
{
    int status = 0;
    vh_text_printf(out, ",\"%s\":{", name);
    for (int layer = 0; layer < N_LAYERS && status == 0; layer++) {
        VhText file = {0};
        status = read_studio_file(&file, studio, layer, type);
        vh_text_printf(out, "%s\n\"%s\":\"data:image/%s;base64,", layer ? "," : "",
                       layer_names[layer], type);
        add_base64(out, (const uint8_t *)file.data, file.length);
        vh_text_add(out, "\"");
        vh_text_free(&file);
    }
    vh_text_add(out, "}");
    return out->failed ? -ENOMEM : status;
}

static int follow_plan(VhText *out, const Stills *stills, const Studio *studio, const Plan *plan,
                       Point spot, VhText *cause)
{
    VhText words = {0}, said = {0};
    const Region region = region_around(spot, plan, stills);
    add_command(&words, stills, studio, plan, region);
    int status = run_words(&words, NULL, NULL, &said) == 0 ? 0 : -EIO;
    if (status < 0)
        add_cause(cause, &said);
    vh_text_clear(out);
    vh_text_printf(out,
                   ",\"width\":%d,\"height\":%d,\"divisor\":%d,\"spot\":{\"x\":%d,\"y\":%d},"
                   "\"region\":{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d}",
                   stills->width, stills->height, plan->divisor, spot.x, spot.y, region.x, region.y,
                   region.width, region.height);
    if (status == 0)
        status = add_pictures(out, studio, "exact", "png");
    if (status == 0 && !is_whole(region, stills))
        status = add_pictures(out, studio, "lossy", "jpeg");
    vh_text_free(&words);
    vh_text_free(&said);
    return status;
}

int pack_stills(VhText *out, const Stills *stills, const Studio *studio, size_t share, int *plan,
                VhText *cause)
{
    /* The three PNG files of a camera's pictures seldom take less, in bytes a pixel. */
    const bool may_fit_whole = 2 * (size_t)stills->width * stills->height <= share;
    Point spot = {0};
    int status = find_worst_spot(&spot, stills, studio);
    for (int p = may_fit_whole ? 0 : VH_MAX(*plan - 1, 1); status == 0; p++) {
        if (p == VH_COUNT(plans)) {
            vh_text_add(cause, "they do not fit the page's budget");
            return -EFBIG;
        }
        status = follow_plan(out, stills, studio, &plans[p], spot, cause);
        *plan = p;
        if (out->length <= share)
            break;
    }
    return status == -ENOENT ? -EIO : status;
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
