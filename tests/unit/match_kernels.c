/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Matching's grids, copies and conversions are the same on the device and at every CPU level. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compute/processor.h"
#include "match/colour.h"
#include "mock/mock.h"
#include "picture/grid.h"
#include "support/check.h"
#include "support/pictures.h"

enum { MOST_CELLS = 160 * 160, N_CASES = SANITIZED ? 64 : 256, FULL = 2, LIMITED = 1 };

static VhWorkers *workers;
static void *decoder; /* the stream that makes the frames on the device */
static VmafHipMessages messages;

/* A frame of noise, on the host or on the device, and what is done to it. */
typedef struct Case {
    int number;
    PlainClip clip;
    VmafHipFormat format;
    VhFraming framing;
    PackedFrame packed;
    VmafHipFrame on_device;
    void *memory[3];
} Case;

static int pick(uint64_t *seed, int count)
{
    return (int)(next_random(seed) % count);
}

static VmafHipFormat random_format(int number, uint64_t *seed)
{
    static const int depths[] = {8, 8, 9, 10, 12, 16};
    /* The CPU's loops work in pieces, of which the widest has 1024 samples. */
    const bool is_wide = number / VH_TURNS % 8 == 0;
    VmafHipFormat format = {
        .width = is_wide ? 1020 + pick(seed, 1100) : 1 + pick(seed, 150),
        .height = 1 + pick(seed, is_wide ? 9 : 150),
        .depth = depths[pick(seed, VH_COUNT(depths))],
        .chroma = pick(seed, 4),
    };
    format.packing = format.chroma == VMAFHIP_CHROMA_NONE ? VMAFHIP_PLANAR : pick(seed, 3);
    format.shift = format.depth > 8 && pick(seed, 2) ? 16 - format.depth : 0;
    return format;
}

static void upload(Case *c)
{
    c->on_device = c->packed.frame;
    c->on_device.on_device = true;
    c->on_device.cuda_stream = decoder;
    for (int p = 0; p < 3 && c->packed.memory[p]; p++) {
        CHECK(!hipMalloc(&c->memory[p], c->packed.size[p]));
        CHECK(!mock_decode(c->memory[p], c->packed.memory[p], c->packed.size[p], decoder));
        c->on_device.data[p] = (uint8_t *)c->memory[p] +
                               ((const uint8_t *)c->packed.frame.data[p] - c->packed.memory[p]);
    }
}

static Case make_case(int number)
{
    uint64_t seed = number;
    next_random(&seed);
    Case c = {.number = number, .format = random_format(number, &seed)};
    const VmafHipFormat *f = &c.format;
    c.clip = make_clip(vh_geometry(f->width, f->height, f->depth, f->chroma), 1,
                       pick(&seed, 4) ? PATTERN_NOISE : PATTERN_EXTREMES, number);
    /* A device's 16-bit samples are aligned. */
    const int size = f->depth > 8 ? 2 : 1;
    const Padding padding = {size * pick(&seed, 5), size * (4 + pick(&seed, 9)), pick(&seed, 2)};
    c.packed = pack_frame(c.clip.frames[0].reference, f->depth, f, padding);
    c.framing = vh_whole_framing(f, number % VH_TURNS);
    if (pick(&seed, 3)) {
        VhRect *crop = &c.framing.crop;
        crop->x = pick(&seed, VH_MIN(crop->width, 20));
        crop->y = pick(&seed, VH_MIN(crop->height, 20));
        crop->width -= crop->x + pick(&seed, VH_MIN(crop->width - crop->x, 20));
        crop->height -= crop->y + pick(&seed, VH_MIN(crop->height - crop->y, 20));
    }
    upload(&c);
    return c;
}

static void free_case(Case *c)
{
    CHECK(!hipStreamSynchronize(decoder));
    for (int p = 0; p < 3 && c->memory[p]; p++)
        CHECK(!hipFree(c->memory[p]));
    free_frame(&c->packed);
    free_clip(&c->clip);
}

/* The places where the work can be done: the device, and then each level of this CPU. */
enum { DEVICE = -1 };

static VhPixels pixels_at(int place)
{
    return (VhPixels){&messages, VH_MAX(place, 0), .timeout = 60, .workers = workers};
}

static VhView view_at(const Case *c, int place)
{
    return vh_view_framed(
        vh_view_of(&c->format, place == DEVICE ? &c->on_device : &c->packed.frame), &c->framing);
}

/* From the clip itself, without a view. */
static int framed_sample(const Case *c, int p, int x, int y)
{
    const PlainPlane *plane = &c->clip.frames[0].reference[p];
    const int turn = c->framing.turn;
    const bool transposes = turn & VH_TRANSPOSE;
    const int stored[2] = {p ? c->clip.geometry.chroma_shift_x : 0,
                           p ? c->clip.geometry.chroma_shift_y : 0};
    const int shift_x = stored[transposes], shift_y = stored[!transposes];
    x += c->framing.crop.x >> shift_x;
    y += c->framing.crop.y >> shift_y;
    x = turn & VH_FLIP_X ? VH_DIV_UP(c->framing.width, 1 << shift_x) - 1 - x : x;
    y = turn & VH_FLIP_Y ? VH_DIV_UP(c->framing.height, 1 << shift_y) - 1 - y : y;
    return plane->data[(transposes ? x : y) * plane->stride + (transposes ? y : x)];
}

static double share_in_cell(int sample, int n_samples, int cell, int n_cells)
{
    const double size = (double)n_samples / n_cells;
    return fmax(fmin(sample + 1, (cell + 1) * size) - fmax(sample, cell * size), 0) / size;
}

static double mean_of_cell(const Case *c, int p, const VhSamples *plane, VhGridShape shape,
                           int cell)
{
    const int column = cell % shape.columns, row = cell / shape.columns;
    double mean = 0;
    for (int y = row * plane->height / shape.rows; y * shape.rows < (row + 1) * plane->height; y++)
        for (int x = column * plane->width / shape.columns;
             x * shape.columns < (column + 1) * plane->width; x++)
            mean += framed_sample(c, p, x, y) * share_in_cell(y, plane->height, row, shape.rows) *
                    share_in_cell(x, plane->width, column, shape.columns);
    return fmin(ldexp(mean, VH_GRID_DEPTH - plane->depth), VH_GRID_PEAK);
}

static void check_grid(const Case *c, int p, VhGridShape shape)
{
    static uint16_t expected[MOST_CELLS], got[MOST_CELLS];
    const int n_cells = shape.columns * shape.rows;
    for (int place = DEVICE; place <= (int)vh_cpu_level(); place++) {
        VhPixels pixels = pixels_at(place);
        const VhView view = view_at(c, place);
        memset(got, 0xff, sizeof got);
        vh_pixels_grid(&pixels, &view, &view.planes[p], shape, got);
        if (place == DEVICE)
            memcpy(expected, got, sizeof got);
        CHECK_THAT(!pixels.status && !memcmp(expected, got, sizeof got) && got[n_cells] == 0xffff,
                   "case %d at %d", c->number, place);
        vh_pixels_free(&pixels);
    }
    const VhView view = view_at(c, 0);
    for (int i = 0; i < n_cells && !shape.is_sparse; i++)
        CHECK_THAT(fabs(expected[i] - mean_of_cell(c, p, &view.planes[p], shape, i)) < 0.501,
                   "case %d, cell %d", c->number, i);
}

static void lost_work_is_done_again(void)
{
    Case c = make_case(9);
    MockSettings settings = mock_defaults();
    for (int place = 0; place < 3; place++) {
        settings.mishap = place ? MOCK_LOSE_COPY : MOCK_DROP_LAUNCH;
        settings.mishap_at = VH_MAX(place, 1);
        mock_configure(settings);
        check_grid(&c, 0, (VhGridShape){5, 4, false});
        CHECK(mock_counts().mishaps == 1);
    }
    mock_configure(mock_defaults());
    free_case(&c);
}

static void a_grid_has_the_mean_of_each_cell(void)
{
    for (int number = 0; number < N_CASES; number++) {
        Case c = make_case(number);
        uint64_t seed = ~(uint64_t)number;
        const int most = pick(&seed, 2) ? 9 : 150;
        const int p = c.format.chroma == VMAFHIP_CHROMA_NONE ? 0 : pick(&seed, 3);
        check_grid(&c, p, (VhGridShape){1 + pick(&seed, most), 1 + pick(&seed, most), false});
        check_grid(&c, p, (VhGridShape){1 + pick(&seed, most), 1 + pick(&seed, 9), true});
        free_case(&c);
    }
}

/* White planes of the largest sizes would show a sum that overflows. */
static void the_fast_loop_equals_the_plain_one_at_the_limits(void)
{
    static VhFillGrid *const variants[] = VH_CPU_VARIANTS(vh_fill_grid);
    static const int shapes[][5] = {
        /* width, height, columns, rows, band */
        {VMAFHIP_MAX_SIDE, 5, 1, 1, 1}, {VMAFHIP_MAX_SIDE, 7, 129, 2, 1},
        {5, VMAFHIP_MAX_SIDE, 2, 1, 1}, {7, VMAFHIP_MAX_SIDE, 3, 72, 75},
        {1920, 1080, 128, 72, 5},       {1917, 1079, 64, 36, 9},
        {4096, 2160, 4, 3, 1},          {1, 1, 128, 72, 1},
    };
    static uint16_t cells[MOST_CELLS];
    for (size_t i = 0; i < VH_COUNT(shapes) * 4; i++) {
        const int *shape = shapes[i / 4], size = 1 + (int)(i % 2);
        const size_t count = (size_t)shape[0] * shape[1] * size;
        uint8_t *data = malloc(count);
        uint64_t seed = i;
        if (!data)
            abort();
        for (size_t at = 0; at < count; at++)
            data[at] = i & 2 ? 0xff : (uint8_t)next_random(&seed);
        const VhSamples plane = {data,     size, (ptrdiff_t)shape[0] * size, shape[0], shape[1],
                                 8 * size, 0};
        const VhGrid grid = {plane, shape[2], shape[3], shape[4], cells};
        for (VhCpuLevel level = 0; level <= vh_cpu_level(); level++) {
            memset(cells, 0xff, sizeof cells);
            variants[level](&grid);
            for (int at = 0; at < grid.columns * grid.rows; at++)
                CHECK_THAT(cells[at] == vh_grid_cell(&grid, at % grid.columns, at / grid.columns) &&
                               (!(i & 2) || cells[at] == (size == 1 ? 255 << 4 : VH_GRID_PEAK)),
                           "shape %zu, level %d, cell %d is %d", i, level, at, cells[at]);
        }
        free(data);
    }
}

static void the_product_of_two_grids_is_exact(void)
{
    static VhGridProduct *const variants[] = VH_CPU_VARIANTS(vh_grid_product);
    enum { CELLS = 128 * 72 };
    static uint16_t cells[2][CELLS];
    uint64_t seed = 1;
    for (int is_white = 0; is_white < 2; is_white++) {
        int64_t expected = 0;
        for (int i = 0; i < CELLS; i++) {
            for (int side = 0; side < 2; side++)
                cells[side][i] = is_white ? VH_GRID_PEAK : pick(&seed, VH_GRID_PEAK + 1);
            expected += (int64_t)cells[0][i] * cells[1][i];
        }
        for (VhCpuLevel level = 0; level <= vh_cpu_level(); level++)
            CHECK(variants[level](cells[0], cells[1], CELLS) == expected);
    }
}

static int word_at(const VhView *view, int p, int x, int y)
{
    return vh_load_word(vh_samples_at(&view->planes[p], x, y), view->planes[p].depth > 8);
}

/* The mock runtime's device memory can be read, once its work is done. */
static void await_result(const VhPixels *pixels, const VhView *view)
{
    CHECK_THAT(!pixels->status, "%s", captured_text());
    CHECK(!view->on_device || !hipStreamSynchronize(view->stream));
}

static long count_wrong_copies(const Case *c, const VhView *from, const VhView *to)
{
    long count = 0;
    for (int p = 0; p < to->n_planes; p++) {
        const int row_shift = p && from->shift_y > to->shift_y;
        for (int y = 0; y < to->planes[p].height; y++)
            for (int x = 0; x < to->planes[p].width; x++)
                count += word_at(to, p, x, y) != framed_sample(c, p, x, y >> row_shift)
                                                     << c->format.shift;
    }
    return count;
}

static void a_copy_is_turned_and_cropped(void)
{
    for (int number = 0; number < N_CASES; number++) {
        Case c = make_case(number);
        VmafHipFormat format = vh_framed_format(c.format, &c.framing);
        format.packing = VMAFHIP_PLANAR;
        for (int place = DEVICE; place <= (int)vh_cpu_level(); place++) {
            VhPixels pixels = pixels_at(place);
            const VhView from = view_at(&c, place);
            const VhView to = vh_pixels_buffer(&pixels, number % 2, &format, &from);
            vh_pixels_copy(&pixels, &from, &to);
            await_result(&pixels, &to);
            CHECK_THAT(!count_wrong_copies(&c, &from, &to), "case %d at %d", number, place);
            vh_pixels_free(&pixels);
        }
        free_case(&c);
    }
}

static VhView convert(VhPixels *pixels, const Case *c, int place, VhColourChange change, int depth)
{
    VmafHipFormat format = vh_framed_format(c->format, &c->framing);
    format.packing = VMAFHIP_PLANAR;
    format.shift = depth > format.depth ? 0 : format.shift;
    format.depth = VH_MAX(depth, format.depth);
    const VhView from = view_at(c, place), to = vh_pixels_buffer(pixels, 1, &format, &from);
    vh_change_colour(pixels, change, &from, &to, from.n_planes);
    await_result(pixels, &to);
    return to;
}

static bool have_same_samples(const VhView *a, const VhView *b)
{
    bool same = true;
    for (int p = 0; p < a->n_planes; p++)
        for (int y = 0; y < a->planes[p].height; y++)
            for (int x = 0; x < a->planes[p].width; x++)
                same &= word_at(a, p, x, y) == word_at(b, p, x, y);
    return same;
}

/* By the levels of ITU-T H.273. */
static void check_range(const Case *c, const VhView *to, bool to_full)
{
    for (int p = 0; p < to->n_planes; p++) {
        const int depths[2] = {c->format.depth, to->planes[p].depth};
        double zeros[2], spans[2], worst = 0;
        for (int end = 0; end < 2; end++) {
            const bool is_full = end == to_full;
            zeros[end] = ldexp(p ? 128 : 16 * !is_full, depths[end] - 8);
            spans[end] =
                is_full ? ldexp(1, depths[end]) - 1 : ldexp(p ? 224 : 219, depths[end] - 8);
        }
        for (int y = 0; y < to->planes[p].height; y++) {
            for (int x = 0; x < to->planes[p].width; x++) {
                const double exact =
                    (framed_sample(c, p, x, y) - zeros[0]) / spans[0] * spans[1] + zeros[1];
                const double got = ldexp(word_at(to, p, x, y), -to->planes[p].shift);
                worst = fmax(worst, fabs(got - fmin(fmax(exact, 0), ldexp(1, depths[1]) - 1)));
            }
        }
        CHECK_THAT(worst < 0.52, "case %d, plane %d: %g", c->number, p, worst);
    }
}

static void a_conversion_has_the_same_bits_everywhere(void)
{
    static const VhColourChange changes[] = {
        {{LIMITED, FULL}, {0}}, {{FULL, LIMITED}, {0}},    {{0}, {5, 1}},
        {{0}, {1, 9}},          {{FULL, LIMITED}, {1, 5}},
    };
    for (int number = 0; number < N_CASES; number++) {
        /* Only the reference is converted, and that is never turned. */
        Case c = make_case(number * VH_TURNS);
        const VhColourChange change = changes[number % VH_COUNT(changes)];
        const int depth = number % 3 ? 8 : 10 + number % 7;
        VhPixels device = pixels_at(DEVICE);
        const VhView expected = convert(&device, &c, DEVICE, change, depth);
        if (!change.matrices[0])
            check_range(&c, &expected, change.ranges[1] == FULL);
        for (int level = 0; level <= (int)vh_cpu_level(); level++) {
            VhPixels pixels = pixels_at(level);
            const VhView got = convert(&pixels, &c, level, change, depth);
            CHECK_THAT(have_same_samples(&expected, &got), "case %d at %d", c.number, level);
            vh_pixels_free(&pixels);
        }
        vh_pixels_free(&device);
        free_case(&c);
    }
}

/* Returns the status, and whether the result is right. */
static int copy_and_sign(const Case *c, bool *is_right)
{
    VhPixels pixels = pixels_at(DEVICE), host = pixels_at(0);
    uint16_t cells[2][64];
    VmafHipFormat format = vh_framed_format(c->format, &c->framing);
    format.packing = VMAFHIP_PLANAR;
    const VhView from = view_at(c, DEVICE), on_host = view_at(c, 0);
    const VhView to = vh_pixels_buffer(&pixels, 0, &format, &from);
    vh_pixels_copy(&pixels, &from, &to);
    vh_pixels_grid(&pixels, &from, &from.planes[0], (VhGridShape){8, 8, false}, cells[0]);
    vh_pixels_grid(&host, &on_host, &on_host.planes[0], (VhGridShape){8, 8, false}, cells[1]);
    const int status = pixels.status;
    *is_right = !status && !memcmp(cells[0], cells[1], sizeof cells[0]) &&
                !count_wrong_copies(c, &from, &to);
    vh_pixels_free(&pixels);
    vh_pixels_free(&host);
    return status;
}

static void each_call_to_the_device_fails_in_turn(void)
{
    Case c = make_case(13);
    CHECK(!hipStreamSynchronize(decoder));
    const long n_objects = mock_counts().live_objects;
    long nth = 1;
    for (bool reached = true; reached; nth++) {
        MockSettings settings = mock_defaults();
        settings.fault_at = nth;
        mock_configure(settings);
        messages = capture_messages();
        bool is_right;
        const int status = copy_and_sign(&c, &is_right);
        const char *call = mock_counts().faulted_call;
        reached = call;
        CHECK_THAT(status ? reached && captured("error: ") : is_right, "%ld, %s: %s", nth,
                   reached ? call : "", captured_text());
        CHECK_THAT(mock_counts().live_objects == n_objects, "%ld, %s, leaks", nth,
                   reached ? call : "");
    }
    CHECK(nth > 20);
    mock_configure(mock_defaults());
    free_case(&c);
}

int main(void)
{
    messages = capture_messages();
    if (vh_workers_create(&workers, 2, 0, &messages) || hipStreamCreateWithPriority(&decoder, 0, 0))
        abort();
    RUN(a_grid_has_the_mean_of_each_cell);
    RUN(lost_work_is_done_again);
    RUN(the_fast_loop_equals_the_plain_one_at_the_limits);
    RUN(the_product_of_two_grids_is_exact);
    RUN(a_copy_is_turned_and_cropped);
    RUN(a_conversion_has_the_same_bits_everywhere);
    RUN(each_call_to_the_device_fails_in_turn);
    hipStreamDestroy(decoder);
    vh_workers_destroy(&workers);
    return check_exit_status();
}
