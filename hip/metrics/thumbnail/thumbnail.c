/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thumbnails for the misalignment check, as a metric that has no outputs. */
#include "metrics/thumbnail/thumbnail.h"

#include <string.h>

#include "metrics/metric.h"

typedef struct ThumbnailState {
    int depth;
} ThumbnailState;

static void fill(ThumbnailSource source, uint16_t *cells)
{
    for (int row = 0; row < VMAFHIP_THUMBNAIL_HEIGHT; row++) {
        for (int column = 0; column < VMAFHIP_THUMBNAIL_WIDTH; column++) {
            cells[row * VMAFHIP_THUMBNAIL_WIDTH + column] = thumbnail_cell(source, column, row);
        }
    }
}

void vh_thumbnail_of_frame(const VmafHipFormat *format, const VmafHipFrame *frame, uint16_t *cells)
{
    fill((ThumbnailSource){frame->data[0], frame->linesize[0], format->width, format->height,
                           format->depth, format->shift},
         cells);
}

static int setup(void *state, const VhGeometry *geometry, VhNeeds *needs,
                 const VmafHipMessages *messages)
{
    (void)messages;
    ((ThumbnailState *)state)->depth = geometry->depth;
    needs->reference_planes = needs->distorted_planes = VH_LUMA;
    needs->results_size = needs->record_size = sizeof(VhThumbnails);
    /* The neighbour that matches better is mostly a frame that n_subsample skips. */
    needs->every_frame = true;
    return 0;
}

static ThumbnailSource source_of(const ThumbnailState *s, const VhPicture *picture)
{
    const VhPlane luma = picture->plane[0];
    const ptrdiff_t pitch = (ptrdiff_t)luma.stride * (s->depth > 8 ? 2 : 1);
    return (ThumbnailSource){luma.data, pitch, luma.width, luma.height, s->depth, 0};
}

static void run_cpu(const void *state, const VhJob *job)
{
    VhThumbnails *thumbnails = job->results;
    fill(source_of(state, job->distorted), thumbnails->distorted.cells);
    fill(source_of(state, job->reference), thumbnails->reference.cells);
}

static void run_gpu(const void *state, const VhJob *job)
{
    const ThumbnailArgs args = {source_of(state, job->distorted), source_of(state, job->reference),
                                job->results};
    vh_launch(job, "thumbnail_rows", (VhDim){VMAFHIP_THUMBNAIL_HEIGHT, 2, 1},
              (VhDim){VMAFHIP_THUMBNAIL_WIDTH, 1, 1}, &args, sizeof args);
}

static void reduce(const void *state, const void *results, void *record, void *local)
{
    (void)state;
    (void)local;
    memcpy(record, results, sizeof(VhThumbnails));
}

const VhMetric vh_metric_thumbnail = {
    .name = "thumbnail",
    .internal = true,
    .state_size = sizeof(ThumbnailState),
    .setup = setup,
    .run_cpu = {run_cpu, run_cpu, run_cpu},
    .run_gpu = run_gpu,
    .reduce = reduce,
};
