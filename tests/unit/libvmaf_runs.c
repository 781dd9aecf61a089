/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole runs through libvmaf's calls give the scorer's bits, however they are driven. */
#include <malloc.h>
#include <sched.h>

#include "base/file.h"
#include "base/thread.h"
#include "gpu/proof.h"
#include "mock/mock.h"
#include "support/allocations.h"
#include "unit/libvmaf_client.h"

enum { N_FRAMES = 7 };

/* The columns of the scorer's run with the model and psnr. */
enum { ADM_AT = 0, SAD_AT = 7, PSNR_AT = 8, MOTION_AT = 11, VMAF_AT = 13 };

static PlainClip clip;
static RunScores expected;
static VmafModel *model;

static void run_scorer(const PlainClip *scored, int n_frames, const char *model_text,
                       const char *feature, RunScores *scores)
{
    const VmafHipConfig config = {model_text, feature, .backend = VMAFHIP_BACKEND_CPU,
                                  .n_threads = 1};
    run_clip(&(RunSetup){config, scored, .n_frames = n_frames}, scores);
    CHECK_THAT(scores->status == 0, "%s", captured_text());
}

static VmafContext *start_run(unsigned n_subsample)
{
    VmafContext *context = new_context(n_subsample);
    if (vmaf_use_features_from_model(context, model) || vmaf_use_feature(context, "psnr", NULL))
        abort();
    return context;
}

static bool has_frame(VmafContext *context, const RunScores *scores, unsigned index)
{
    const double *row = scores->at[index];
    return model_at(context, model, index) == row[VMAF_AT] &&
           feature_at(context, ADM, index) == row[ADM_AT] &&
           feature_at(context, MOTION, index) == row[MOTION_AT] &&
           feature_at(context, "psnr_cr", index) == row[PSNR_AT + 2];
}

static void every_format_and_backend_gives_the_scorers_bits(void)
{
    static RunScores own;
    const VhGeometry geometries[] = {
        vh_geometry(48, 40, 8, VMAFHIP_CHROMA_420), vh_geometry(33, 21, 8, VMAFHIP_CHROMA_420),
        vh_geometry(35, 24, 10, VMAFHIP_CHROMA_422), vh_geometry(20, 19, 16, VMAFHIP_CHROMA_444)};
    static const char *const backends[] = {"", "cpu", "hip"};
    for (size_t g = 0; g < VH_COUNT(geometries); g++) {
        PlainClip scored = make_clip(geometries[g], N_FRAMES, PATTERN_SCENE, g);
        run_scorer(&scored, 0, "path=model.json", "psnr", &own);
        for (size_t b = 0; b < VH_COUNT(backends); b++) {
            use_backend(backends[b]);
            VmafContext *context = start_run(0);
            CHECK(!read_and_flush(context, &scored, N_FRAMES));
            for (unsigned index = 0; index < N_FRAMES; index++)
                CHECK_THAT(has_frame(context, &own, index), "format %zu, backend '%s', frame %u", g,
                           backends[b], index);
            vmaf_close(context);
            CHECK(
                stderr_has(b == 2 ? "the work of libvmaf, on hip" : "the work of libvmaf, on cpu"));
        }
        free_clip(&scored);
    }
}

static void scores_come_as_the_pairs_do(void)
{
    static const char *const backends[] = {"", "hip"};
    for (size_t b = 0; b < VH_COUNT(backends); b++) {
        use_backend(backends[b]);
        VmafContext *context = start_run(0);
        for (unsigned index = 0; index < N_FRAMES; index++) {
            CHECK(!read_frame(context, &clip, index));
            CHECK(index < 1 || has_frame(context, &expected, index - 1));
            CHECK(model_at(context, model, index) == -1 && stderr_has("a pair that was not read"));
            CHECK(feature_at(context, SAD, index) == expected.at[index][SAD_AT]);
            CHECK(feature_at(context, "psnr_y", index) == expected.at[index][PSNR_AT]);
        }
        CHECK(!flush(context) && has_frame(context, &expected, N_FRAMES - 1));
        vmaf_close(context);
    }
}

static void subsampling_keeps_every_frames_motion(void)
{
    use_backend("hip");
    VmafContext *context = start_run(3);
    double mean = 0;
    CHECK(!read_and_flush(context, &clip, N_FRAMES));
    CHECK(has_frame(context, &expected, 3) && model_at(context, model, 4) == -1);
    CHECK(feature_at(context, MOTION, 4) == expected.at[4][MOTION_AT]);
    CHECK(!vmaf_score_pooled(context, model, VMAF_POOL_METHOD_MEAN, &mean, 1, 6));
    CHECK(mean == (expected.at[3][VMAF_AT] + expected.at[6][VMAF_AT]) / 2);
    vmaf_close(context);
}

static void features_may_come_late_and_pairs_in_any_order(void)
{
    use_backend("hip");
    VmafContext *context = new_context(0);
    CHECK(!vmaf_use_feature(context, "adm", NULL) && !read_frame(context, &clip, 4));
    CHECK(!vmaf_use_feature(context, "adm", NULL) && !vmaf_use_feature(context, "psnr", NULL));
    CHECK(!read_frame(context, &clip, 1) && !flush(context) && !stderr_has("WARNING"));
    CHECK(feature_at(context, ADM, 4) == expected.at[4][ADM_AT]);
    CHECK(feature_at(context, ADM, 1) == expected.at[1][ADM_AT]);
    CHECK(feature_at(context, "psnr_y", 1) == expected.at[1][PSNR_AT]);
    CHECK(feature_at(context, "psnr_y", 4) == -1 && feature_at(context, ADM, 2) == -1);
    vmaf_close(context);

    context = start_run(0);
    CHECK(!read_frame(context, &clip, 0) && !read_frame(context, &clip, 2) && !flush(context));
    CHECK(stderr_has("motion compares each with the one that was read before"));
    CHECK(model_at(context, model, 0) == -1);
    vmaf_close(context);
}

static void a_long_run_moves_to_the_gpu_without_a_seam(void)
{
    enum { TRIAL = 2048 };
    PlainClip tiny = make_clip(vh_geometry(8, 8, 8, VMAFHIP_CHROMA_NONE), 4, PATTERN_NOISE, 1);
    use_backend("");
    mock_configure(mock_defaults());
    stderr_has("");
    VmafContext *context = new_context(TRIAL);
    CHECK(!vmaf_use_feature(context, "float_psnr", NULL));
    CHECK(!vmaf_use_feature(context, "motion", NULL));
    for (unsigned index = 0; index < TRIAL; index++)
        CHECK(!read_frame(context, &tiny, index));
    const double on_cpu = feature_at(context, "float_psnr", 0);
    const double motion = feature_at(context, SAD, tiny.n_frames);
    CHECK(on_cpu > 0 && motion > 0 && !mock_counts().calls && !stderr_has("libvmaf"));
    CHECK(!read_frame(context, &tiny, TRIAL) && stderr_has("on hip") && !flush(context));
    CHECK(mock_counts().uploads > TRIAL && feature_at(context, SAD, TRIAL) == motion);
    CHECK(feature_at(context, "float_psnr", 0) == on_cpu);
    CHECK(feature_at(context, "float_psnr", TRIAL) == on_cpu);
    vmaf_close(context);
    CHECK(!stderr_has("libvmaf"));
    free_clip(&tiny);
}

static void the_gpu_reads_pinned_pictures_where_they_are(void)
{
    use_backend("hip");
    mock_configure(mock_defaults());
    VmafContext *context = start_run(0);
    VmafPicture pair[2];
    CHECK(!read_frame(context, &clip, 0));
    const size_t engines_own = mock_counts().pinned_bytes;
    CHECK(!draw(&pair[0], &clip, clip.frames[1].reference));
    CHECK(!draw(&pair[1], &clip, clip.frames[1].distorted));
    CHECK(mock_counts().pinned_bytes > engines_own);

    /* With the device's uploads held up, a change still reaches it only if there was no copy. */
    MockSettings settings = mock_defaults();
    CHECK(feature_at(context, ADM, 0) == expected.at[0][ADM_AT]);
    settings.fault_call = "hipMemcpyHtoDAsync";
    settings.fault_at = 1;
    settings.hang = true;
    mock_configure(settings);
    const VmafPicture distorted = pair[1];
    /* Another engine may be uploading the same picture, so this one must not write to it. */
    const uint8_t *padding = (uint8_t *)distorted.data[0] - VH_ROW_ALIGN;
    const uint32_t stamp = vh_checksum(padding, VH_ROW_ALIGN);
    CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], 1));
    fill_picture(&distorted, clip.frames[1].reference);
    CHECK(feature_at(context, "psnr_y", 0) == expected.at[0][PSNR_AT]);
    while (!mock_counts().faulted_call)
        sched_yield();
    CHECK(stamp && stamp == vh_checksum(padding, VH_ROW_ALIGN));
    mock_configure(mock_defaults());
    CHECK(feature_at(context, "psnr_y", 1) == 60);
    vmaf_close(context);
    CHECK(!mock_counts().live_objects && !mock_counts().pinned_bytes);
}

static void samples_beyond_their_depth_are_clamped(void)
{
    use_backend("hip");
    VmafContext *context = new_context(0);
    CHECK(!vmaf_use_feature(context, "psnr", NULL));
    for (unsigned index = 0; index < 2; index++) {
        VmafPicture pair[2];
        for (int side = 0; side < 2; side++) {
            CHECK(!vmaf_picture_alloc(&pair[side], VMAF_PIX_FMT_YUV400P, 10, 4, 4));
            *(uint16_t *)pair[side].data[0] = side && index ? 4000 : 1023;
        }
        CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], index));
    }
    CHECK(feature_at(context, "psnr_y", 1) == 72 && stderr_has("too large for their bit depth"));
    vmaf_close(context);
}

static double ssimulacra2_of(const PlainClip *scored)
{
    VmafContext *context = new_context(0);
    CHECK(!vmaf_use_feature(context, "ssimulacra2", NULL) && !read_frame(context, scored, 0));
    const double score = feature_at(context, "ssimulacra2", 0);
    vmaf_close(context);
    return score;
}

static void our_own_metrics_state_their_guesses(void)
{
    static RunScores own;
    use_backend("");
    run_scorer(&clip, 1, "", "ssimulacra2", &own);
    CHECK(ssimulacra2_of(&clip) == own.at[0][0] &&
          stderr_has("are taken for range=tv:matrix=smpte170m"));
    setenv("VMAF_HIP_COLOUR", "range=pc", true);
    CHECK(ssimulacra2_of(&clip) != own.at[0][0] && stderr_has("are taken for range=pc"));
    unsetenv("VMAF_HIP_COLOUR");

    for (int has_rate = 0; has_rate < 2; has_rate++) {
        setenv("VMAF_HIP_FRAME_RATE", has_rate ? "8000/1001" : "", true);
        VmafContext *context = new_context(0);
        CHECK(!vmaf_use_feature(context, has_rate ? "cvvdp" : "xpsnr", NULL));
        CHECK(!read_and_flush(context, &clip, 2) && stderr_has("no frame rate") == !has_rate);
        CHECK(!vmaf_write_output(context, "log", VMAF_OUTPUT_FORMAT_XML));
        CHECK(strstr(saved_text("log"), has_rate ? "<aggregate_metrics cvvdp=\"9."
                                                 : "<warning code=\"advice\">pictures have no"));
        vmaf_close(context);
    }
    unsetenv("VMAF_HIP_FRAME_RATE");
}

static void cambi_writes_its_heat_maps(void)
{
    PlainClip bands = make_clip(vh_geometry(216, 32, 8, VMAFHIP_CHROMA_420), 2, PATTERN_BANDS, 1);
    static RunScores own;
    run_scorer(&bands, 0, "", "name=cambi:heatmaps_path=theirs", &own);
    use_backend("");
    VmafContext *context = new_context(0);
    CHECK(!vmaf_use_feature(context, "cambi", one_option("heatmaps_path", "ours")));
    CHECK(!read_and_flush(context, &bands, 2) && feature_at(context, "cambi", 1) == own.at[1][0]);
    vmaf_close(context);
    VhText ours = {0}, theirs = {0};
    CHECK(!vh_file_read("ours/cambi_heatmap_scale_1_108x16_16b.gray", 1 << 20, &ours) &&
          !vh_file_read("theirs/cambi_heatmap_scale_1_108x16_16b.gray", 1 << 20, &theirs) &&
          ours.length == theirs.length && !memcmp(ours.data, theirs.data, ours.length));
    vh_text_free(&ours);
    vh_text_free(&theirs);
    free_clip(&bands);
}

/* ciede's last column has no chroma of its own in libvmaf's pictures. */
static void odd_sizes_repeat_the_last_chroma(void)
{
    double scores[2];
    use_backend("");
    for (unsigned side = 4; side <= 5; side++) {
        VmafContext *context = new_context(0);
        VmafPicture pair[2];
        for (int i = 0; i < 2; i++) {
            CHECK(!vmaf_picture_alloc(&pair[i], VMAF_PIX_FMT_YUV420P, 8, side, side));
            for (int p = 0; p < 3; p++)
                for (unsigned y = 0; y < pair[i].h[p]; y++)
                    memset((char *)pair[i].data[p] + y * pair[i].stride[p], 100 + 9 * i * p,
                           pair[i].w[p]);
        }
        CHECK(!vmaf_use_feature(context, "ciede", NULL));
        CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], 0));
        scores[side - 4] = feature_at(context, "ciede2000", 0);
        vmaf_close(context);
    }
    CHECK(scores[0] > 0 && scores[1] > scores[0] - 1e-6 && scores[1] < scores[0] + 1e-6);
}

static void the_environment_is_checked(void)
{
    static const char *const mistakes[][2] = {
        {"VMAF_HIP_BACKEND", "rocm"}, {"VMAF_HIP_DEVICE", "-1"}, {"VMAF_HIP_FRAME_RATE", "fast"}};
    VmafContext *context;
    for (size_t i = 0; i < VH_COUNT(mistakes); i++) {
        setenv(mistakes[i][0], mistakes[i][1], true);
        CHECK(vmaf_init(&context, (VmafConfiguration){0}) == -EINVAL && stderr_has(mistakes[i][0]));
        unsetenv(mistakes[i][0]);
    }
    use_backend("hip");
    setenv("VMAF_HIP_DEVICE", "5", true);
    context = start_run(0);
    CHECK(read_frame(context, &clip, 0) == -ENODEV && stderr_has("there is no device 5"));
    CHECK(flush(context) == -ENODEV);
    vmaf_close(context);

    use_backend("");
    setenv("VMAF_HIP_DEVICE", "0", true);
    for (int gpumask = 0; gpumask < 2; gpumask++) {
        CHECK(!vmaf_init(&context, (VmafConfiguration){VMAF_LOG_LEVEL_INFO, .gpumask = gpumask}));
        CHECK(!vmaf_use_feature(context, "psnr", NULL) && !read_frame(context, &clip, 0));
        CHECK(stderr_has(gpumask ? "on cpu" : "on hip"));
        vmaf_close(context);
    }
    unsetenv("VMAF_HIP_DEVICE");
}

static void *score_again_and_again(void *all_right)
{
    for (int round = 0; round < 3; round++) {
        VmafContext *context = start_run(0);
        *(bool *)all_right &= !read_and_flush(context, &clip, N_FRAMES);
        for (unsigned index = 0; index < N_FRAMES; index++)
            *(bool *)all_right &= has_frame(context, &expected, index);
        vmaf_close(context);
    }
    return NULL;
}

static void contexts_run_side_by_side(void)
{
    enum { N_THREADS = 3 };
    static const char *const backends[] = {"", "hip"};
    for (size_t b = 0; b < VH_COUNT(backends); b++) {
        VhThread threads[N_THREADS];
        bool all_right[N_THREADS] = {true, true, true};
        use_backend(backends[b]);
        for (int i = 0; i < N_THREADS; i++)
            CHECK(!vh_thread_start(&threads[i], score_again_and_again, &all_right[i]));
        for (int i = 0; i < N_THREADS; i++) {
            vh_thread_join(threads[i]);
            CHECK(all_right[i]);
        }
    }
    CHECK(!mock_counts().live_objects);
}

static void contexts_of_one_pair_start_no_gpu_and_keep_nothing(void)
{
    size_t settled = 0;
    use_backend("");
    mock_configure(mock_defaults());
    for (int round = 0; round < 200; round++) {
        VmafContext *context = start_run(0);
        CHECK(!read_and_flush(context, &clip, 1) && has_frame(context, &expected, 0));
        vmaf_close(context);
        if (round == 99)
            settled = mallinfo2().uordblks;
    }
    /* Less than the least allocation a round. A sanitizer has its own heap, and its own check. */
    CHECK(SANITIZED || mallinfo2().uordblks < settled + (size_t)100 * 32);
    CHECK(stderr_has("not worth starting a GPU") && !mock_counts().calls);
}

/* Returns whether all went well. Each step may fail, but none may give a wrong score. */
static bool run_despite_faults(void)
{
    VmafContext *context;
    VmafModel *own = NULL;
    if (vmaf_init(&context, (VmafConfiguration){.n_threads = 1}))
        return false;
    bool went_well = !vmaf_model_load_from_path(&own, NULL, "model.json") &&
                     !vmaf_use_features_from_model(context, own) &&
                     !read_and_flush(context, &clip, 2);
    for (unsigned index = 0; own && index < 2; index++) {
        const double score = model_at(context, own, index);
        const double *row = expected.at[index];
        went_well &= score != -1;
        CHECK(score == -1 || score == (index ? 100 * row[ADM_AT] - row[SAD_AT] : row[VMAF_AT]));
    }
    went_well &= !vmaf_write_output(context, "log", VMAF_OUTPUT_FORMAT_CSV);
    vmaf_close(context);
    vmaf_model_destroy(own);
    return went_well;
}

static void each_allocation_fails(void)
{
    static const char *const backends[] = {"", "hip"};
    for (size_t b = 0; b < VH_COUNT(backends); b++) {
        long nth = 1;
        use_backend(backends[b]);
        for (bool reached = true; reached; nth++) {
            fail_allocation(nth);
            const bool went_well = run_despite_faults();
            reached = allocation_failed();
            fail_allocation(0);
            CHECK((reached || went_well) && !mock_counts().device_bytes);
        }
        CHECK(nth > 50);
    }
}

static void a_failed_device_gives_no_wrong_score(void)
{
    static const char *const calls[] = {"hipHostMalloc", "hipMemcpyHtoDAsync",
                                        "hipMemcpyDtoHAsync"};
    use_backend("hip");
    for (size_t i = 0; i < VH_COUNT(calls); i++) {
        MockSettings settings = mock_defaults();
        settings.fault_call = calls[i];
        for (bool reached = true; reached;) {
            settings.fault_at++;
            mock_configure(settings);
            const bool went_well = run_despite_faults();
            reached = mock_counts().faulted_call != NULL;
            CHECK(reached ? i == 0 || !went_well : went_well && settings.fault_at > 2);
            CHECK(!mock_counts().live_objects);
        }
    }
    mock_configure(mock_defaults());
}

/* The second pair is pinned, and so is copied from where it is. */
static void a_lost_copy_is_made_again(void)
{
    use_backend("hip");
    MockSettings settings = mock_defaults();
    settings.mishap = MOCK_LOSE_COPY;
    for (bool reached = true; reached; settings.mishap_at++) {
        mock_configure(settings);
        CHECK_THAT(run_despite_faults(), "copy %ld", settings.mishap_at);
        reached = mock_counts().mishaps;
    }
    CHECK(settings.mishap_at > 5);
    mock_configure(mock_defaults());
}

int main(void)
{
    set_up_client();
    model = new_model(NULL, 0);
    clip = make_clip(vh_geometry(48, 40, 8, VMAFHIP_CHROMA_420), N_FRAMES, PATTERN_SCENE, 1);
    run_scorer(&clip, 0, "path=model.json", "psnr", &expected);
    RUN(every_format_and_backend_gives_the_scorers_bits);
    RUN(scores_come_as_the_pairs_do);
    RUN(subsampling_keeps_every_frames_motion);
    RUN(features_may_come_late_and_pairs_in_any_order);
    RUN(a_long_run_moves_to_the_gpu_without_a_seam);
    RUN(the_gpu_reads_pinned_pictures_where_they_are);
    RUN(samples_beyond_their_depth_are_clamped);
    RUN(our_own_metrics_state_their_guesses);
    RUN(cambi_writes_its_heat_maps);
    RUN(odd_sizes_repeat_the_last_chroma);
    RUN(the_environment_is_checked);
    RUN(contexts_run_side_by_side);
    RUN(contexts_of_one_pair_start_no_gpu_and_keep_nothing);
    RUN(a_failed_device_gives_no_wrong_score);
    RUN(a_lost_copy_is_made_again);
    RUN(each_allocation_fails);
    free_clip(&clip);
    vmaf_model_destroy(model);
    return check_exit_status();
}
