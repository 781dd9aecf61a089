/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans a converter's passes, and makes their tables. */
#include "picture/converter.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_PLANES = 7, TABLE_ALIGN = 64 };

typedef struct Planner {
    VhConverter *converter;
    int status; /* the first failure */
} Planner;

/* NULL if memory is short. */
static void *add_table(Planner *p, size_t size, size_t *offset)
{
    VhConverter *c = p->converter;
    *offset = c->tables_size;
    uint8_t *grown = realloc(c->own_tables, *offset + VH_ALIGN_UP(size, TABLE_ALIGN));
    if (!grown) {
        p->status = -ENOMEM;
        return NULL;
    }
    c->tables = c->own_tables = grown;
    c->tables_size += VH_ALIGN_UP(size, TABLE_ALIGN);
    return memset(grown + *offset, 0, c->tables_size - *offset);
}

/* Chroma that is halved across lies on the even columns, whatever its tag says. */
static VhPlaneSet planes_in(VhArea area, const VhLayout *layout, int plane)
{
    const VhGeometry *g = &layout->geometry;
    const int across = plane && g->chroma_shift_x ? 2 : 1;
    const int down = plane && g->chroma_shift_y ? 2 : 1;
    return (VhPlaneSet){
        .area = area,
        .offset = layout->offset[plane],
        .step = (ptrdiff_t)(layout->offset[plane + 1] - layout->offset[plane]),
        .n_planes = 1 + plane,
        .stride = (int)layout->pitch[plane] / (g->depth > 8 ? 2 : 1),
        .depth = g->depth,
        .across = {layout->columns[plane], across == 2 ? 0.25 : 0, (double)g->width[0] / across},
        .down = {layout->rows[plane], 0, (double)g->height[0] / down},
    };
}

static VhPlaneSet new_planes(Planner *p, int n_planes, VhExtent across, VhExtent down, int depth)
{
    const int pitch = VH_ALIGN_UP(across.size * (int)sizeof(uint16_t), VH_ROW_ALIGN);
    const VhPlaneSet planes = {
        .area = VH_IN_WORK,
        .offset = p->converter->work_size,
        .step = (ptrdiff_t)pitch * down.size,
        .n_planes = n_planes,
        .stride = pitch / (int)sizeof(uint16_t),
        .depth = depth,
        .across = across,
        .down = down,
    };
    p->converter->work_size += n_planes * planes.step + VH_ROW_ALIGN;
    return planes;
}

static bool same_extent(VhExtent a, VhExtent b)
{
    return a.size == b.size && a.start == b.start && a.length == b.length;
}

static int64_t area_of(const VhPlaneSet *planes)
{
    return (int64_t)planes->across.size * planes->down.size;
}

/* It rounds to `depth` bits, and moves those up to the target's. */
static void add_resize_pass(Planner *p, bool down, const VhPlaneSet *from, const VhPlaneSet *to,
                            VhKernelKind kernel, int depth)
{
    VhTaps taps = {0};
    if (p->status == 0)
        p->status = down ? vh_resize_taps_make(&taps, kernel, from->down, to->down)
                         : vh_resize_taps_make(&taps, kernel, from->across, to->across);
    if (p->status < 0)
        return;
    VhConverterPass *pass = &p->converter->passes[p->converter->n_passes++];
    *pass = (VhConverterPass){down ? VH_PASS_DOWN : VH_PASS_ACROSS, {*from}, .to = {*to}};
    pass->resize = (VhResizePass){
        .from_step = from->step,
        .to_step = to->step,
        .n_planes = to->n_planes,
        .columns = to->across.size,
        .rows = to->down.size,
        .stride = to->stride,
        .axis.taps = taps.count,
        .wide = from->depth > 8,
        .shift_down = VH_RESIZE_BITS + from->depth - depth,
        .peak = (1 << depth) - 1,
        .shift_up = to->depth - depth,
    };
    for (int i = 1; i < (down ? to->down : to->across).size; i++)
        pass->resize.longest_step =
            VH_MAX(pass->resize.longest_step, taps.first[i] - taps.first[i - 1]);
    void *table = add_table(p, taps.size, &pass->table);
    if (table)
        memcpy(table, taps.first, taps.size);
    pass->weights = pass->table + ((uint8_t *)taps.weights - (uint8_t *)taps.first);
    free(taps.first);
}

/* The order shows, since each pass rounds. zimg counts a pass across as twice the work. */
static bool goes_across_first(const VhPlaneSet *from, const VhPlaneSet *to)
{
    const double x = to->across.size / from->across.length, y = to->down.size / from->down.length;
    return 2 * VH_MAX(x, 1) + x * VH_MAX(y, 1) < VH_MAX(y, 1) + 2 * y * VH_MAX(x, 1);
}

static void resize(Planner *p, const VhPlaneSet *from, const VhPlaneSet *to, VhKernelKind kernel,
                   int depth)
{
    const bool keeps_columns = same_extent(from->across, to->across);
    if (keeps_columns || same_extent(from->down, to->down)) {
        add_resize_pass(p, keeps_columns, from, to, kernel, depth);
        return;
    }
    const bool down = !goes_across_first(from, to);
    const VhPlaneSet between = new_planes(p, from->n_planes, down ? from->across : to->across,
                                          down ? to->down : from->down, depth);
    add_resize_pass(p, down, from, &between, kernel, depth);
    add_resize_pass(p, !down, &between, to, kernel, depth);
}

/*
 * zimg resizes a plane at its own depth unless that has 8 bits or the plane grows. Where it then
 * takes floats, we take 16 bits.
 */
static int depth_to_resize(const VhConverterInput *input, const VhPlaneSet *from, int64_t area)
{
    return input->depth > 8 && area_of(from) >= area ? input->depth : 16;
}

static VhPlaneSet shrink(Planner *p, const VhConverterInput *input, const VhPlaneSet *from,
                         VhExtent across, VhExtent down, VhKernelKind kernel)
{
    const int depth = depth_to_resize(input, from, (int64_t)across.size * down.size);
    const VhPlaneSet to = new_planes(p, from->n_planes, across, down, depth);
    resize(p, from, &to, kernel, depth);
    return to;
}

static void add_colour_pass(Planner *p, const VhConverterInput *input, const VhPlaneSet from[2],
                            const VhPlaneSet to[2])
{
    VhConverterPass *pass = &p->converter->passes[p->converter->n_passes++];
    *pass = (VhConverterPass){VH_PASS_COLOUR, {from[0], from[1]}, .to = {to[0], to[1]}};
    pass->colour = vh_ictcp_pass(input, from[0].depth, from[1].depth);
    pass->colour.halved_across = from[1].across.length < from[0].across.length;
    pass->colour.halved_down = from[1].down.length < from[0].down.length;
    pass->colour.stride = to[0].stride;
    VhIctcpTables *tables = add_table(p, sizeof *tables, &pass->table);
    if (tables)
        vh_ictcp_fill_tables(tables, input->colour.curve);
}

static void plan_colour(Planner *p, const VhConverterInput *input, VhPlaneSet from[2],
                        const VhPlaneSet target[2], VhKernelKind kernel)
{
    const VhExtent across = (from->across.size < target->across.size ? from : target)->across;
    const VhExtent down = (from->down.size < target->down.size ? from : target)->down;
    const bool shrinks = across.size < from->across.size || down.size < from->down.size;
    const bool grows = across.size < target->across.size || down.size < target->down.size;
    for (int i = 0; shrinks && i < 2 && from[i].n_planes; i++)
        from[i] = shrink(p, input, &from[i], across, down, i ? VH_BILINEAR : kernel);
    VhPlaneSet converted[2] = {target[0], new_planes(p, 2, across, down, 16)};
    if (grows)
        converted[0] = new_planes(p, 1, across, down, 16);
    add_colour_pass(p, input, from, converted);
    if (grows)
        resize(p, &converted[0], &target[0], kernel, 16);
    resize(p, &converted[1], &target[1], VH_BILINEAR, 16);
}

VhKernelKind vh_ictcp_kernel(const VhGeometry *source, const VhGeometry *target)
{
    return source->width[0] * source->height[0] < target->width[0] * target->height[0] ? VH_BICUBIC
                                                                                       : VH_LANCZOS;
}

int vh_converter_to_ictcp(VhConverter *converter, const VhConverterInput *input,
                          const VhGeometry *target, VhKernelKind kernel,
                          const VmafHipMessages *messages)
{
    Planner p = {converter, 0};
    converter->source = input->layout;
    converter->target = vh_layout(target, ALL_PLANES);
    VhPlaneSet from[2], to[2];
    for (int i = 0; i < 2; i++) {
        from[i] = planes_in(VH_IN_SOURCE, &converter->source, i);
        to[i] = planes_in(VH_IN_TARGET, &converter->target, i);
    }
    from[1].n_planes = input->has_chroma ? 2 : 0;
    if (input->colour.matrix != VH_MATRIX_ICTCP) {
        plan_colour(&p, input, from, to, kernel);
    } else if (input->has_chroma) {
        for (int i = 0; i < 2; i++)
            resize(&p, &from[i], &to[i], i ? VH_BILINEAR : kernel,
                   depth_to_resize(input, &from[i], area_of(&to[i])));
    } else {
        return vh_fail(messages, -ENOTSUP, "a gray picture cannot be ICtCp");
    }
    if (p.status == -ERANGE)
        return vh_fail(messages, -EINVAL, "%dx%d and %dx%d are too far apart to convert",
                       input->layout.columns[0], input->layout.rows[0], target->width[0],
                       target->height[0]);
    return p.status < 0 ? vh_out_of_memory(messages) : 0;
}

int vh_converter_to_size(VhConverter *converter, const VhConverterInput *input,
                         const VhGeometry *target, const VhKernel *kernel,
                         const VmafHipMessages *messages)
{
    const VmafHipFormat format = vh_layout_format(&input->layout);
    converter->source = input->layout;
    converter->target = vh_layout(target, ALL_PLANES);
    const int status = vh_scaling_make(&converter->scaling, &converter->own_tables, &format, target,
                                       ALL_PLANES, kernel, messages);
    converter->tables = converter->scaling.tables;
    converter->tables_size = converter->scaling.size;
    return status;
}

void vh_converter_free(VhConverter *converter)
{
    free(converter->own_tables);
    *converter = (VhConverter){0};
}
