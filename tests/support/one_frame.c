/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/one_frame.h"

#include <stdlib.h>

#include "engine/feed.h"
#include "support/check.h"

static PackedFrame draw_picture(const OneFrame *frame, int picture)
{
    /* Every plane gets the luma's size, which covers any chroma layout. */
    const int width = frame->geometry.width[0], height = frame->geometry.height[0];
    uint16_t *samples = calloc((size_t)width * height, 3 * sizeof *samples);
    if (!samples)
        abort();
    PlainPlane planes[3];
    for (int p = 0; p < 3; p++) {
        uint16_t *plane = samples + (size_t)p * width * height;
        for (int i = 0; frame->draw && i < width * height; i++)
            plane[i] = frame->draw(frame->context, picture, p, i % width, i / width);
        planes[p] = (PlainPlane){plane, frame->geometry.width[p], frame->geometry.height[p], width};
    }
    const VmafHipFormat format = planar_format(&frame->geometry);
    const PackedFrame packed = pack_frame(planes, format.depth, &format, (Padding){0});
    free(samples);
    return packed;
}

static VhRecords *run_engine(const OneFrame *frame, VhInstance *instance, VmafHipBackend backend)
{
    const VhEngineConfig config = {
        .instances = &instance,
        .n_instances = 1,
        .geometry = frame->geometry,
        .distorted = planar_format(&frame->geometry),
        .reference = planar_format(&frame->geometry),
        .backend = backend,
        .n_threads = 3,
        .frames_in_flight = 1,
        .device_timeout = 600,
        .messages = capture_messages(),
    };
    PackedFrame reference = draw_picture(frame, 0), distorted = draw_picture(frame, 1);
    VhFeed *feed = NULL;
    VhRecords *records = NULL;
    const bool scored = !vh_feed_open(&feed, &config, NULL) &&
                        !vh_feed_submit(feed, &distorted.frame, &reference.frame, true) &&
                        vh_feed_take(feed, true, &records) == 1;
    vh_feed_close(&feed);
    free_frame(&reference);
    free_frame(&distorted);
    return scored ? records : NULL;
}

Outputs score_one_frame(const OneFrame *frame, VmafHipBackend backend)
{
    const VmafHipMessages messages = capture_messages();
    VhInstance *instance = NULL;
    int status = vh_instance_create(&instance, frame->metric, &messages);
    for (size_t i = 0; !status && i < VH_COUNT(frame->switches) && frame->switches[i]; i++)
        status = vh_instance_set(instance, frame->switches[i], "true", &messages);
    if (!status)
        status = vh_instance_setup(instance, &frame->geometry, &messages);
    VhRecords *records = status ? NULL : run_engine(frame, instance, backend);

    Outputs outputs = {{0}};
    CHECK_THAT(records != NULL, "%s: %s", frame->metric->name, captured_text());
    if (records) {
        const VhWindow window = {.records[VH_MAX_REACH] = records->of[0]};
        vh_instance_outputs(instance, &window, outputs.at);
    }
    free(records);
    vh_instance_destroy(&instance);
    return outputs;
}
