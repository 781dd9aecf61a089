/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/scoring.h"

#include <stdlib.h>

#include "support/check.h"

const char simple_model[] =
    "{\"model_dict\": {\"model_type\": \"LIBSVMNUSVR\", \"norm_type\": \"none\",\n"
    "\"feature_names\": [\"VMAF_integer_feature_adm2_score\",\n"
    "                    \"VMAF_integer_feature_motion2_score\"],\n"
    "\"score_clip\": [0, 100], \"score_transform\": {\"p0\": 1, \"p1\": 1},\n"
    "\"model\": \"svm_type nu_svr\\nkernel_type linear\\nnr_class 2\\ntotal_sv 2\\nrho 0\\nSV\\n"
    "100 1:1 \\n-1 2:1 \\n\"}}\n";

VmafHipInputs clip_inputs(const TestClip *clip, const char *log_path)
{
    const VmafHipFormat format = {
        .width = clip->width ? clip->width : 48,
        .height = clip->height ? clip->height : 40,
        .depth = clip->depth ? clip->depth : 8,
        .chroma = clip->chroma,
    };
    return (VmafHipInputs){
        .distorted = format, .reference = format, .hdr = clip->hdr, .log_path = log_path};
}

int start_scorer(VmafHip **scorer, VmafHipConfig config, const VmafHipInputs *inputs)
{
    config.backend = VMAFHIP_BACKEND_CPU;
    config.n_threads = 2;
    config.messages = capture_messages();
    const int status = vmafhip_create(scorer, &config);
    return status < 0 ? status : vmafhip_start(*scorer, inputs);
}

static void put_sample(void *samples, size_t at, int depth, unsigned value)
{
    if (depth > 8)
        ((uint16_t *)samples)[at] = value << (depth - 8);
    else
        ((uint8_t *)samples)[at] = value;
}

/* The three planes are one picture, which is large enough for any of them. */
int submit_clip_frame(VmafHip *scorer, const TestClip *clip, int64_t frame)
{
    const VmafHipFormat format = clip_inputs(clip, NULL).reference;
    const size_t count = (size_t)format.width * format.height;
    uint16_t *samples = calloc(2 * count, sizeof *samples);
    if (!samples)
        return -ENOMEM;
    uint64_t seed = clip->seed * 1000003 + (uint64_t)frame * 7919;
    next_random(&seed);
    const bool flawless = clip->flawless_every && frame % clip->flawless_every == 0;
    const unsigned grain = 2 + next_random(&seed) % 60;
    const unsigned noise = flawless ? 1 : 2 + next_random(&seed) % 30;
    for (size_t i = 0; i < count; i++) {
        const unsigned value = 30 + i * 5 % 97 + next_random(&seed) % grain;
        put_sample(samples, i, format.depth, value);
        put_sample(samples + count, i, format.depth, value + next_random(&seed) % noise);
    }
    VmafHipFrame pair[2] = {0};
    for (int i = 0; i < 6; i++) {
        pair[i / 3].data[i % 3] = samples + i / 3 * count;
        pair[i / 3].linesize[i % 3] = format.width * (format.depth > 8 ? 2 : 1);
    }
    const int status = vmafhip_submit(scorer, &pair[1], &pair[0], (double)frame / TEST_CLIP_RATE);
    free(samples);
    return status;
}

static int receive_all(VmafHip *scorer, bool wait)
{
    VmafHipScores scores;
    int status = 1;
    while (status > 0)
        status = vmafhip_receive(scorer, wait, &scores);
    return status;
}

int score_clip(VmafHipConfig config, const TestClip *clip, const char *log_path)
{
    VmafHip *scorer;
    const VmafHipInputs inputs = clip_inputs(clip, log_path);
    int status = start_scorer(&scorer, config, &inputs);
    if (status == 0) {
        for (int64_t frame = config.first_frame; frame < clip->end && status == 0; frame++) {
            status = submit_clip_frame(scorer, clip, frame);
            if (status == 0)
                status = receive_all(scorer, false);
        }
        vmafhip_flush(scorer);
        receive_all(scorer, true);
        const int verdict = vmafhip_finish(scorer);
        status = status < 0 ? status : verdict;
    }
    vmafhip_destroy(&scorer);
    return status;
}
