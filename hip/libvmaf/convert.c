/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls that convert a picture. They run on the caller's thread, and only to the HDR models'
 * target. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compute/executor.h"
#include "compute/processor.h"
#include "libvmaf/colour.h"
#include "libvmaf/messages.h"
#include "libvmaf/pictures.h"
#include "picture/converter.h"
#include "picture/format.h"

struct VmafPictureConvertContext {
    VmafHipFormat from;
    VmafColor colour;
    VmafPictureConvertTarget target;
    VhConverter converter;
    VhWorkers *workers;
    void *work;
};

static const VmafColor ictcp = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020,
                                VMAF_COLOR_TRC_SMPTE2084, VMAF_COLOR_MATRIX_ICTCP};

static int format_of(VmafHipFormat *format, const VmafPicture *picture)
{
    return vh_picture_format(format, picture->pix_fmt, picture->bpc, picture->w[0], picture->h[0],
                             &vh_process_messages);
}

static int check_colours(const VmafColor *from, const VmafPictureConvertTarget *target)
{
    if (!vh_colour_is_whole(from) || !vh_colour_is_whole(&target->color))
        return vh_fail(
            &vh_process_messages, -EINVAL,
            "a conversion needs the range, primaries, trc and matrix of both its picture "
            "and its target");
    if (memcmp(&target->color, &ictcp, sizeof ictcp) != 0 || target->bpc != 16 ||
        target->pix_fmt != VMAF_PIX_FMT_YUV420P ||
        (from->matrix == VMAF_COLOR_MATRIX_ICTCP && memcmp(from, &ictcp, sizeof ictcp) != 0))
        return vh_fail(&vh_process_messages, -ENOTSUP,
                       "vmaf_hip converts only to the HDR models' pictures, which are 4:2:0 at 16 "
                       "bits, and knows ICtCp only of PQ and BT.2020 in limited range");
    return 0;
}

static int plan(VmafPictureConvertContext *c)
{
    static const VhKernelKind kernels[] = {VH_BICUBIC, VH_BILINEAR, VH_BICUBIC, VH_LANCZOS};
    const VmafPictureConvertTarget *target = &c->target;
    VmafHipFormat to;
    if (vh_picture_format(&to, target->pix_fmt, target->bpc, target->w, target->h,
                          &vh_process_messages) < 0)
        return -EINVAL;
    const VhConverterInput input = {
        .layout = vh_picture_layout(&c->from),
        .depth = c->from.depth,
        .has_chroma = c->from.chroma != VMAFHIP_CHROMA_NONE,
        .colour = vh_colour_meaning(&c->colour),
    };
    const VhLayout layout = vh_picture_layout(&to);
    const unsigned filter = target->resample_filter;
    const int status = vh_converter_to_ictcp(&c->converter, &input, &layout.geometry,
                                             kernels[filter < VH_COUNT(kernels) ? filter : 0],
                                             &vh_process_messages)
                           ?: vh_workers_create(&c->workers, 0, 0, &vh_process_messages);
    if (status < 0)
        return status;
    c->work = vh_alloc_aligned(c->converter.work_size);
    return c->work ? 0 : vh_out_of_memory(&vh_process_messages);
}

int vmaf_picture_convert_context_init(VmafPictureConvertContext **context,
                                      const VmafPicture *source,
                                      const VmafPictureConvertTarget *target)
{
    VmafHipFormat from;
    if (!context || !source || !target)
        return vh_given_null();
    int status = format_of(&from, source) ?: check_colours(&source->color, target);
    if (status < 0)
        return status;
    VmafPictureConvertContext *c = calloc(1, sizeof *c);
    if (!c)
        return vh_out_of_memory(&vh_process_messages);
    *c = (VmafPictureConvertContext){from, source->color, .target = *target};
    c->target.w = target->w ? target->w : source->w[0];
    c->target.h = target->h ? target->h : source->h[0];
    status = plan(c);
    if (status < 0)
        vmaf_picture_convert_context_close(c);
    else
        *context = c;
    return status;
}

int vmaf_picture_convert(VmafPictureConvertContext *context, VmafPicture *converted,
                         const VmafPicture *source)
{
    VmafHipFormat from;
    if (!context || !converted || !source)
        return vh_given_null();
    if (format_of(&from, source) < 0 || !vh_same_format(&from, &context->from) ||
        memcmp(&source->color, &context->colour, sizeof context->colour) != 0)
        return vh_fail(&vh_process_messages, -EINVAL,
                       "the picture has another format or colour than the conversion was made for");
    const VmafPictureConvertTarget *target = &context->target;
    VmafPicture copy = {0};
    const int status =
        vh_picture_copy(&copy, source, &from)
            ?: vmaf_picture_alloc(converted, target->pix_fmt, target->bpc, target->w, target->h);
    if (status == 0) {
        const VhJob job = {.executor = &(VhExecutor){.workers = context->workers}};
        const VhAreas areas = {{[VH_IN_SOURCE] = copy.ref->memory,
                                [VH_IN_WORK] = context->work,
                                [VH_IN_TARGET] = converted->ref->memory}};
        vh_convert_cpu(&context->converter, &job, areas, vh_cpu_level());
        converted->color = target->color;
    }
    vmaf_picture_unref(&copy);
    return status;
}

int vmaf_picture_convert_context_close(VmafPictureConvertContext *context)
{
    if (!context)
        return vh_given_null();
    vh_workers_destroy(&context->workers);
    vh_converter_free(&context->converter);
    free(context->work);
    free(context);
    return 0;
}
