/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Borrowed frames score as submitted ones do, and each comes back once, whatever happens. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "mock/mock.h"
#include "support/check.h"
#include "vmafhip.h"

enum { WIDTH = 320, HEIGHT = 200, FRAMES = 24, DEPTH = 10 };

static struct Pair {
    uint16_t samples[2][HEIGHT * WIDTH];
    void *copy; /* of the distorted samples, on the device */
    atomic_int n_returns;
} pairs[FRAMES];
static pthread_t caller;
static atomic_int n_returned_by_workers, n_on_another_gpu;
static bool frees_on_another_gpu;

/* As a decoder would, it overwrites the frames at once. */
static void take_back(void *opaque)
{
    struct Pair *pair = opaque;
    memset(pair->samples, 0, sizeof pair->samples);
    if (pair->copy)
        memset(pair->copy, 0, sizeof pair->samples[0]);
    pair->n_returns++;
    n_returned_by_workers += !pthread_equal(pthread_self(), caller);
    if (frees_on_another_gpu) {
        n_on_another_gpu += mock_current_device() != 0;
        hipSetDevice(1);
    }
}

static bool on_device;

static VmafHip *start(VmafHipBackend backend)
{
    const VmafHipFormat format = {WIDTH, HEIGHT, DEPTH, .chroma = VMAFHIP_CHROMA_NONE};
    const VmafHipConfig config = {.model = "",
                                  .feature = "name=psnr",
                                  .backend = backend,
                                  .disable_guard = true,
                                  .device_timeout = 0.5,
                                  .messages = capture_messages()};
    VmafHip *scorer;
    caller = pthread_self();
    n_returned_by_workers = 0;
    for (int n = 0; n < FRAMES; n++) {
        for (int i = 0; i < HEIGHT * WIDTH; i++) {
            pairs[n].samples[0][i] = (uint16_t)(i % 500 + n + 1);
            pairs[n].samples[1][i] = (uint16_t)(i % 500);
        }
        pairs[n].n_returns = 0;
        /* The mock runtime's memory is the host's. */
        if (on_device && CHECK(!hipMalloc(&pairs[n].copy, sizeof pairs[n].samples[0])))
            memcpy(pairs[n].copy, pairs[n].samples[0], sizeof pairs[n].samples[0]);
    }
    CHECK(vmafhip_create(&scorer, &config) == 0);
    CHECK(vmafhip_start(scorer, &(VmafHipInputs){format, .reference = format,
                                                 .cuda_context = on_device ? &caller : NULL}) == 0);
    return scorer;
}

static int lend(VmafHip *scorer, int n)
{
    const ptrdiff_t row = sizeof(uint16_t) * WIDTH;
    const VmafHipFrame distorted = {{on_device ? pairs[n].copy : pairs[n].samples[0]},
                                    .linesize = {row},
                                    .on_device = on_device};
    return vmafhip_lend(scorer, &distorted,
                        &(VmafHipFrame){{pairs[n].samples[1]}, .linesize = {row}}, n / 25.0,
                        take_back, &pairs[n]);
}

static void destroy_and_count(VmafHip **scorer, int n_borrowed)
{
    vmafhip_destroy(scorer);
    for (int n = 0; n < FRAMES; n++) {
        CHECK_THAT(pairs[n].n_returns == (n < n_borrowed), "pair %d", n);
        if (pairs[n].copy)
            hipFree(pairs[n].copy);
        pairs[n].copy = NULL;
    }
}

static void score_all(VmafHipBackend backend, double *values)
{
    VmafHip *scorer = start(backend);
    for (int n = 0; n < FRAMES; n++)
        CHECK(lend(scorer, n) == 0);
    CHECK(vmafhip_flush(scorer) == 0);
    for (int n = 0; n < FRAMES; n++) {
        VmafHipScores scores;
        values[n] = vmafhip_receive(scorer, true, &scores) == 1 ? scores.values[0] : 0;
    }
    destroy_and_count(&scorer, FRAMES);
}

static void workers_pack_for_a_gpu_and_the_scores_stay(void)
{
    double on_cpu[FRAMES], on_gpu[FRAMES];
    MockSettings settings = mock_defaults();
    settings.eager_uploads = true;
    mock_configure(settings);
    score_all(VMAFHIP_BACKEND_CPU, on_cpu);
    score_all(VMAFHIP_BACKEND_HIP, on_gpu);
    CHECK(n_returned_by_workers > 0);
    for (int n = 0; n < FRAMES; n++)
        CHECK(on_gpu[n] == on_cpu[n] && (n == 0 || on_cpu[n] < on_cpu[n - 1]));
}

static void the_device_reads_its_own_frames_later(void)
{
    double on_cpu[FRAMES], on_gpu[FRAMES];
    mock_configure(mock_defaults());
    score_all(VMAFHIP_BACKEND_CPU, on_cpu);
    on_device = true;
    score_all(VMAFHIP_BACKEND_HIP, on_gpu);
    on_device = false;
    CHECK(n_returned_by_workers == FRAMES);
    for (int n = 0; n < FRAMES; n++)
        CHECK(on_gpu[n] == on_cpu[n]);
}

/* Once they have been given back, only their scoring can be repeated, and not their import. */
static void lost_work_never_reads_returned_frames(void)
{
    double on_cpu[FRAMES];
    int n_mended = 0, n_failed = 0;
    mock_configure(mock_defaults());
    score_all(VMAFHIP_BACKEND_CPU, on_cpu);
    MockSettings settings = mock_defaults();
    settings.mishap = MOCK_DROP_LAUNCH;
    on_device = true;
    for (settings.mishap_at = 1; settings.mishap_at <= 8; settings.mishap_at++) {
        mock_configure(settings);
        VmafHip *scorer = start(VMAFHIP_BACKEND_HIP);
        VmafHipScores scores;
        CHECK(lend(scorer, 0) == 0 && vmafhip_flush(scorer) == 0);
        const int status = vmafhip_receive(scorer, true, &scores);
        n_mended += status == 1 && captured("scored again");
        n_failed += status == -EIO && captured("have been given back");
        CHECK(status < 0 || scores.values[0] == on_cpu[0]);
        destroy_and_count(&scorer, 1);
    }
    on_device = false;
    CHECK(n_mended && n_failed);
}

static void a_release_may_choose_another_gpu(void)
{
    double values[FRAMES];
    MockSettings settings = mock_defaults();
    settings.n_devices = 2;
    mock_configure(settings);
    on_device = frees_on_another_gpu = true;
    score_all(VMAFHIP_BACKEND_HIP, values);
    on_device = frees_on_another_gpu = false;
    CHECK(n_returned_by_workers == FRAMES && n_on_another_gpu == 0);
}

static void a_sample_beyond_its_depth_is_noticed(void)
{
    mock_configure(mock_defaults());
    VmafHip *scorer = start(VMAFHIP_BACKEND_HIP);
    VmafHipScores scores;
    pairs[0].samples[0][7] = 1 << DEPTH;
    CHECK(lend(scorer, 0) == 0 && vmafhip_flush(scorer) == 0);
    CHECK(vmafhip_receive(scorer, true, &scores) == 1 && captured("too large for their bit depth"));
    destroy_and_count(&scorer, 1);
}

static void end_with(const char *fault_call, bool hang)
{
    mock_configure(mock_defaults());
    VmafHip *scorer = start(VMAFHIP_BACKEND_HIP);
    MockSettings settings = mock_defaults();
    settings.fault_at = fault_call ? 5 : 0;
    settings.fault_call = fault_call;
    settings.hang = hang;
    mock_configure(settings);
    int status = 0;
    for (int n = 0; n < FRAMES; n++)
        status = lend(scorer, n);
    CHECK((status == 0) == !fault_call);
    mock_configure(mock_defaults());
    destroy_and_count(&scorer, FRAMES);
}

static void frames_come_back_after_any_end(void)
{
    for (int place = 0; place < 2; place++) {
        on_device = place;
        end_with(NULL, false);
        for (int hang = 0; hang < 2; hang++) {
            end_with("hipMemcpyHtoDAsync", hang);
            end_with("hipEventQuery", hang);
        }
    }
    on_device = false;
    CHECK(lend(NULL, 0) < 0 && pairs[0].n_returns == 2);
}

int main(void)
{
    RUN(workers_pack_for_a_gpu_and_the_scores_stay);
    RUN(the_device_reads_its_own_frames_later);
    RUN(lost_work_never_reads_returned_frames);
    RUN(a_release_may_choose_another_gpu);
    RUN(a_sample_beyond_its_depth_is_noticed);
    RUN(frames_come_back_after_any_end);
    return check_exit_status();
}
