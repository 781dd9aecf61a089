/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scores depend on the samples alone: not on the backend, the timing or the frames' form. */
#include <stdlib.h>
#include <string.h>

#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"

#define FEATURES "name=psnr|name=psnr_hvs|name=ssim|name=motion"

static RunScores expected, got;

static RunSetup setup_for(const PlainClip *clip, VmafHipBackend backend)
{
    mock_configure(mock_defaults());
    return (RunSetup){.config = {.model = "", .feature = FEATURES, .backend = backend},
                      .clip = clip};
}

static void score_plainly(RunSetup setup)
{
    setup.config.backend = VMAFHIP_BACKEND_CPU;
    setup.config.n_threads = setup.config.frames_in_flight = 1;
    run_clip(&setup, &expected);
}

static void expect_same(const RunSetup *setup, const char *what)
{
    run_clip(setup, &got);
    CHECK_THAT(same_scores(&expected, &got), "%s: %s", what, captured_text());
    CHECK(mock_counts().live_objects == 0);
}

static PlainClip small_clip(int depth, int n_frames)
{
    return make_clip(vh_geometry(67, 41, depth, VMAFHIP_CHROMA_420), n_frames, PATTERN_SCENE, 1);
}

/* Fails if either event wait of an upload is taken out. */
static void recycled_frames_score_as_on_the_cpu(void)
{
    PlainClip clip = small_clip(8, 48);
    score_plainly(setup_for(&clip, VMAFHIP_BACKEND_CPU));
    for (int eager = 0; eager < 2; eager++) {
        const RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_HIP);
        MockSettings settings = mock_defaults();
        settings.eager_uploads = eager;
        mock_configure(settings);
        expect_same(&setup, eager ? "early uploads" : "late uploads");
        CHECK(captured("backend: hip (Mock GPU 0") && mock_counts().uploads >= 48);
    }
    free_clip(&clip);
}

static void threads_depth_of_queue_and_padding_change_nothing(void)
{
    uint64_t seed = 7;
    for (int round = 0; round < (SANITIZED ? 8 : 24); round++) {
        const VhGeometry geometry =
            vh_geometry(16 + (int)(next_random(&seed) % 150), 16 + (int)(next_random(&seed) % 150),
                        8 + round % 5, (VmafHipChroma)(round % 3));
        PlainClip clip = make_clip(geometry, 9, (Pattern)(round % N_PATTERNS), seed);
        RunSetup setup = setup_for(&clip, round % 2 ? VMAFHIP_BACKEND_HIP : VMAFHIP_BACKEND_CPU);
        setup.config.n_subsample = 1 + next_random(&seed) % 3;
        setup.config.disable_guard = next_random(&seed) % 2;
        score_plainly(setup);
        setup.config.n_threads = 1 + (int)(next_random(&seed) % 9);
        setup.config.frames_in_flight = 1 + (int)(next_random(&seed) % 8);
        setup.padding = (Padding){(int)(next_random(&seed) % 64), (int)(next_random(&seed) % 200),
                                  next_random(&seed) % 2};
        expect_same(&setup, "random settings");
        free_clip(&clip);
    }
}

/* Five frames repeat, so no buffer holds at one replay what it held at the last. */
static long replays_of_an_exact_run(void)
{
    PlainClip clip = small_clip(10, 5);
    RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_HIP);
    setup.n_frames = RUN_MOST_FRAMES;
    score_plainly(setup);
    setup.config.frames_in_flight = 2;
    expect_same(&setup, "replay");
    free_clip(&clip);
    return mock_counts().graph_launches;
}

static void hip_replays_graphs_only_on_request(void)
{
    unsetenv("VMAF_HIP_GRAPHS");
    CHECK(replays_of_an_exact_run() == 0);
}

static void replayed_graphs_score_exactly(void)
{
    setenv("VMAF_HIP_GRAPHS", "1", 1);
    CHECK(replays_of_an_exact_run() >= 20L * 6);
}

static void many_slots_share_a_few_streams(void)
{
    enum { FOR_KERNELS = 2, FOR_UPLOADS = 2 };
    setenv("VMAF_HIP_GRAPHS", "1", 1);
    PlainClip clip = small_clip(8, 5);
    RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_HIP);
    setup.n_frames = RUN_MOST_FRAMES;
    score_plainly(setup);
    setup.config.frames_in_flight = FOR_KERNELS + 1;
    expect_same(&setup, "shared streams");
    CHECK(mock_counts().new_streams == FOR_KERNELS + FOR_UPLOADS);
    CHECK(mock_counts().prioritised_streams == 0);
    CHECK(mock_counts().graph_launches > 0);
    free_clip(&clip);
}

static void clear_low_bits(const PlainClip *clip, int bits)
{
    for (int frame = 0; frame < clip->n_frames; frame++) {
        for (int p = 0; p < 3; p++) {
            const PlainPlane plane = clip->frames[frame].distorted[p];
            const int rows = p ? (clip->geometry.height[0] + 1) / 2 : plane.height;
            for (int at = 0; at < rows * plane.stride; at++)
                ((uint16_t *)plane.data)[at] &= 0xffffU << bits;
        }
    }
}

static void packings_and_shallower_depths_are_read_as_they_are(void)
{
    for (int depth = 8; depth <= 12; depth++) {
        const VhGeometry geometry = vh_geometry(2101, 19, depth, VMAFHIP_CHROMA_420);
        PlainClip clip = make_clip(geometry, 2, PATTERN_NOISE, depth);
        const int shallow = depth % 2 ? depth - 1 : 8;
        clear_low_bits(&clip, depth - shallow);
        RunSetup setup = setup_for(&clip, depth % 2 ? VMAFHIP_BACKEND_HIP : VMAFHIP_BACKEND_CPU);
        score_plainly(setup);
        for (VmafHipPacking packing = 0; packing <= VMAFHIP_INTERLEAVED_VU; packing++) {
            setup.distorted = setup.reference = planar_format(&geometry);
            setup.distorted.depth = shallow;
            setup.distorted.packing = packing;
            setup.reference.packing = (packing + 1) % 3;
            setup.reference.shift = depth > 8 ? 16 - depth : 0;
            expect_same(&setup, "packing");
        }
        free_clip(&clip);
    }
}

static void samples_beyond_their_depth_are_clamped_and_doubted(void)
{
    PlainClip clip = small_clip(10, 1);
    uint16_t *sample = (uint16_t *)&clip.frames[0].distorted[0].data[66];
    *sample = 1023;
    RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_CPU);
    score_plainly(setup);
    CHECK(!captured("too large for their bit depth"));
    *sample = 1024;
    run_clip(&setup, &got);
    CHECK(got.status == -ERANGE);
    setup.config.allow = "depth";
    expect_same(&setup, "clamped");
    CHECK(captured("too large for their bit depth"));
    free_clip(&clip);
}

static void chroma_is_uploaded_only_if_it_is_read(void)
{
    size_t bytes[2];
    for (int gray = 0; gray < 2; gray++) {
        const VmafHipChroma chroma = gray ? VMAFHIP_CHROMA_NONE : VMAFHIP_CHROMA_420;
        PlainClip clip = make_clip(vh_geometry(256, 64, 8, chroma), 1, PATTERN_OPPOSITE, 1);
        RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_HIP);
        setup.config.feature = "name=psnr:enable_chroma=false";
        run_clip(&setup, &got);
        CHECK(!got.status);
        bytes[gray] = mock_counts().uploaded_bytes;
        free_clip(&clip);
    }
    CHECK(bytes[0] && bytes[0] == bytes[1]);
}

static VmafHip *start(const RunSetup *setup, VmafHipInputs inputs)
{
    VmafHip *scorer = NULL;
    VmafHipConfig config = setup->config;
    config.messages = capture_messages();
    CHECK_THAT(!vmafhip_create(&scorer, &config) && !vmafhip_start(scorer, &inputs), "%s",
               captured_text());
    return scorer;
}

static void end(VmafHip *scorer, RunScores *scores)
{
    CHECK(!vmafhip_flush(scorer));
    collect_scores(scorer, true, scores);
    vmafhip_destroy(&scorer);
}

/* Plays a decoder: the frame is whole only once the work queued on `stream` has run. */
static VmafHipFrame decode_to_device(const PackedFrame *packed, void *stream, void *memory[3])
{
    VmafHipFrame frame = packed->frame;
    frame.on_device = true;
    frame.cuda_stream = stream;
    for (int p = 0; p < 3 && packed->memory[p]; p++) {
        CHECK(!hipMalloc(&memory[p], packed->size[p]));
        CHECK(!mock_decode(memory[p], packed->memory[p], packed->size[p], stream));
        frame.data[p] = (uint8_t *)memory[p] + ((const uint8_t *)frame.data[p] - packed->memory[p]);
    }
    return frame;
}

static void score_from_device(const RunSetup *setup, bool reference_too)
{
    const PlainClip *clip = setup->clip;
    void *stream;
    CHECK(!hipStreamCreateWithPriority(&stream, 0, 0));
    VmafHip *scorer =
        start(setup, (VmafHipInputs){setup->distorted, setup->reference, .cuda_context = &stream});
    for (int i = 0; i < clip->n_frames; i++) {
        const int depth = clip->geometry.depth;
        const PlainFrame *pair = &clip->frames[i];
        PackedFrame packed[2] = {
            pack_frame(pair->distorted, depth, &setup->distorted, setup->padding),
            pack_frame(pair->reference, depth, &setup->reference, setup->padding)};
        void *memory[6] = {0};
        const VmafHipFrame distorted = decode_to_device(&packed[0], stream, memory);
        const VmafHipFrame reference =
            reference_too ? decode_to_device(&packed[1], stream, memory + 3) : packed[1].frame;
        CHECK(!vmafhip_submit(scorer, &distorted, &reference, i));
        for (int p = 0; p < 6; p++)
            CHECK(!memory[p] || !hipFree(memory[p]));
        free_frame(&packed[0]);
        free_frame(&packed[1]);
    }
    got.n_frames = 0;
    end(scorer, &got);
    CHECK(same_scores(&expected, &got));
    CHECK(!hipStreamDestroy(stream));
}

static void frames_on_the_device_score_as_host_frames(void)
{
    for (int round = 0; round < 8; round++) {
        const int depth = round % 2 ? 10 : 8;
        PlainClip clip = make_clip(vh_geometry(round < 4 ? 64 : 67, 41, depth, VMAFHIP_CHROMA_420),
                                   4, PATTERN_SCENE, round);
        clear_low_bits(&clip, depth - 8);
        RunSetup setup = setup_for(&clip, VMAFHIP_BACKEND_HIP);
        score_plainly(setup);
        setup.distorted = setup.reference = planar_format(&clip.geometry);
        setup.distorted.depth = 8;
        setup.distorted.packing = round % 3;
        setup.reference.packing = (round + 1) % 3;
        setup.reference.shift = depth > 8 ? 6 : 0;
        setup.padding = (Padding){round < 4 ? 0 : 6, round < 4 ? 32 : 10, false};
        score_from_device(&setup, round != 2);
        free_clip(&clip);
    }
}

int main(void)
{
    RUN(recycled_frames_score_as_on_the_cpu);
    RUN(threads_depth_of_queue_and_padding_change_nothing);
    RUN(hip_replays_graphs_only_on_request);
    RUN(replayed_graphs_score_exactly);
    RUN(many_slots_share_a_few_streams);
    RUN(packings_and_shallower_depths_are_read_as_they_are);
    RUN(samples_beyond_their_depth_are_clamped_and_doubted);
    RUN(chroma_is_uploaded_only_if_it_is_read);
    RUN(frames_on_the_device_score_as_host_frames);
    return check_exit_status();
}
