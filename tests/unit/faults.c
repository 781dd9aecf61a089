/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whatever fails, the run ends in an error that says so, with no leak and no wrong score. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "mock/mock.h"
#include "support/allocations.h"
#include "support/check.h"
#include "support/runs.h"

static const char *features = "name=psnr|name=ssim|name=motion";
static const char *map;
static PlainClip clip;
static RunScores expected, got;

static RunSetup setup_for(VmafHipBackend backend)
{
    mock_configure(mock_defaults());
    /* With one pair in flight, these are enough frames to capture a graph and replay it. */
    return (RunSetup){
        .config = {.model = "",
                   .feature = features,
                   .backend = backend,
                   .n_threads = 2,
                   .frames_in_flight = 1,
                   .map = map},
        .clip = &clip,
    };
}

static void expect_no_harm(const char *fault, long nth)
{
    CHECK_THAT(got.status ? captured("error: ") && scores_begin(&expected, &got)
                          : same_scores(&expected, &got),
               "%s, number %ld: status %d, %d frames. %s", fault, nth, got.status, got.n_frames,
               captured_text());
    CHECK_THAT(mock_counts().live_objects == 0, "%s, number %ld, leaks", fault, nth);
}

static bool only_cleans_up(const char *call)
{
    return strstr(call, "Destroy") || strstr(call, "Free") || strstr(call, "Unload") ||
           strstr(call, "Synchronize");
}

static void fail_each_call(int in_flight, bool sticky)
{
    long n_graph_faults = 0;
    for (long nth = 1;; nth++) {
        RunSetup setup = setup_for(VMAFHIP_BACKEND_HIP);
        setup.config.frames_in_flight = in_flight;
        MockSettings settings = mock_defaults();
        settings.fault_at = nth;
        settings.sticky = sticky;
        mock_configure(settings);
        run_clip(&setup, &got);
        const char *call = mock_counts().faulted_call;
        if (!call)
            break;
        expect_no_harm(call, nth);
        CHECK_THAT(only_cleans_up(call) || (got.status && captured(call)), "%s went unreported: %s",
                   call, captured_text());
        n_graph_faults += strstr(call, "Graph") != NULL;
    }
    CHECK(same_scores(&expected, &got) && (in_flight > 1 || n_graph_faults));
}

static void a_spoiled_capture_is_no_failure(void)
{
    const RunSetup setup = setup_for(VMAFHIP_BACKEND_HIP);
    MockSettings settings = mock_defaults();
    settings.spoils_captures = true;
    mock_configure(settings);
    run_clip(&setup, &got);
    CHECK_THAT(!got.status && same_scores(&expected, &got), "%s", captured_text());
    CHECK(mock_counts().live_objects == 0);
}

static void each_runtime_call_fails(void)
{
    fail_each_call(1, false);
    fail_each_call(3, false);
}

static void the_device_is_lost_at_each_call(void)
{
    fail_each_call(3, true);
}

static void frames_before_a_failure_are_kept(void)
{
    RunSetup setup = setup_for(VMAFHIP_BACKEND_HIP);
    setup.config.frames_in_flight = 4;
    MockSettings settings = mock_defaults();
    settings.fault_call = "hipMemcpyDtoHAsync";
    settings.fault_at = 8;
    mock_configure(settings);
    run_clip(&setup, &got);
    /* Seven pairs completed; the last of them lacks the neighbour that its motion needs. */
    CHECK_THAT(got.status == -EIO && got.n_frames == 6, "%d frames", got.n_frames);
    expect_no_harm("download", 8);
}

static void each_host_allocation_fails(void)
{
    const VmafHipBackend backends[] = {VMAFHIP_BACKEND_CPU, VMAFHIP_BACKEND_HIP};
    for (size_t i = 0; i < VH_COUNT(backends); i++) {
        long nth = 1;
        for (bool reached = true; reached; nth++) {
            const RunSetup setup = setup_for(backends[i]);
            fail_allocation(nth);
            run_clip(&setup, &got);
            reached = allocation_failed();
            fail_allocation(0);
            expect_no_harm("allocation", nth);
        }
        CHECK(nth > 20);
    }
}

static void short_of_memory_fewer_frames_fly(void)
{
    RunSetup setup = setup_for(VMAFHIP_BACKEND_HIP);
    setup.config.frames_in_flight = 8;
    MockSettings settings = mock_defaults();
    settings.memory_limit = 120 << 10;
    mock_configure(settings);
    run_clip(&setup, &got);
    CHECK_THAT(same_scores(&expected, &got) && captured("frames in flight instead of 8"), "%s",
               captured_text());

    settings.memory_limit = 10 << 10;
    mock_configure(settings);
    run_clip(&setup, &got);
    CHECK(got.status == -ENOMEM && captured("hipMalloc failed: out of memory"));
    expect_no_harm("no memory", 0);
}

static void a_silent_device_times_out(void)
{
    static const char *const calls[] = {"hipInit", "hipModuleLaunchKernel", "hipEventQuery"};
    for (size_t i = 0; i < VH_COUNT(calls); i++) {
        RunSetup setup = setup_for(VMAFHIP_BACKEND_HIP);
        setup.config.device_timeout = 0.5;
        MockSettings settings = mock_defaults();
        settings.fault_call = calls[i];
        settings.fault_at = i ? 10 : 1;
        settings.hang = true;
        mock_configure(settings);
        const double start = vh_seconds();
        run_clip(&setup, &got);
        CHECK(got.status == -ETIMEDOUT && captured("no answer for 0.5 seconds"));
        CHECK(vh_seconds() - start < 20);

        /* If it wakes after all, the thread that was left behind cleans up. */
        mock_configure(mock_defaults());
        for (int tries = 0; tries < 2000 && (tries < 10 || mock_counts().live_objects); tries++)
            nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        expect_no_harm(calls[i], settings.fault_at);
    }
}

static void run_with(VmafHipBackend backend, int device, MockSettings settings)
{
    RunSetup setup = setup_for(backend);
    setup.config.device = device;
    mock_configure(settings);
    run_clip(&setup, &got);
}

static void an_unusable_gpu_is_named(void)
{
    MockSettings settings = mock_defaults();
    run_with(VMAFHIP_BACKEND_AUTO, 0, settings);
    CHECK(same_scores(&expected, &got) && captured("backend: hip"));
    run_with(VMAFHIP_BACKEND_HIP, 1, settings);
    CHECK(got.status == -ENODEV && captured("there is no device 1"));

    settings.arch = "gfx803";
    run_with(VMAFHIP_BACKEND_HIP, 0, settings);
    CHECK(got.status == -ENODEV && captured("Mock GPU 0") && captured("make GPU_ARCH=gfx803"));
    run_with(VMAFHIP_BACKEND_AUTO, 0, settings);
    CHECK(same_scores(&expected, &got) && captured("warning: the hip backend cannot start"));
    CHECK(!captured("backend: hip"));

    settings.n_devices = 0;
    run_with(VMAFHIP_BACKEND_HIP, 0, settings);
    CHECK(got.status < 0 && captured("no ROCm-capable device"));
}

static void a_run_with_a_map_fails(void)
{
    features = "name=psnr";
    map = "psnr";
    const RunSetup plain = setup_for(VMAFHIP_BACKEND_CPU);
    run_clip(&plain, &expected);
    CHECK(expected.n_keys == 4);
    fail_each_call(1, false);
    each_host_allocation_fails();
    map = NULL;
}

/* cvvdp's first frames get a second turn: in mid-run, or at the flush if the clip is short. */
static void a_late_turn_fails(void)
{
    static const char *const filters[] = {"name=cvvdp:fps=8", "name=cvvdp:fps=25"};
    free_clip(&clip);
    clip = make_clip(vh_geometry(4, 4, 8, VMAFHIP_CHROMA_420), 4, PATTERN_SCENE, 1);
    for (size_t i = 0; i < VH_COUNT(filters); i++) {
        features = filters[i];
        const RunSetup plain = setup_for(VMAFHIP_BACKEND_CPU);
        run_clip(&plain, &expected);
        CHECK(expected.n_frames == 4);
        fail_each_call(3, true);
    }
}

int main(void)
{
    setenv("VMAF_HIP_GRAPHS", "1", 1);
    clip = make_clip(vh_geometry(24, 18, 8, VMAFHIP_CHROMA_420), 10, PATTERN_SCENE, 1);
    const RunSetup plain = setup_for(VMAFHIP_BACKEND_CPU);
    run_clip(&plain, &expected);
    RUN(a_spoiled_capture_is_no_failure);
    RUN(each_runtime_call_fails);
    RUN(the_device_is_lost_at_each_call);
    RUN(frames_before_a_failure_are_kept);
    RUN(each_host_allocation_fails);
    RUN(short_of_memory_fewer_frames_fly);
    RUN(an_unusable_gpu_is_named);
    RUN(a_silent_device_times_out);
    RUN(a_run_with_a_map_fails);
    RUN(a_late_turn_fails);
    free_clip(&clip);
    return check_exit_status();
}
