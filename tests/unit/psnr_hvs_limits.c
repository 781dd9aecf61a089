/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PSNR-HVS at its limits. The CPU and the kernels each have their own way to the sum. */
#include <math.h>

#include "metrics/instance.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/one_frame.h"

static uint32_t noise_at(int picture, int plane, int x, int y)
{
    uint64_t seed = (((uint64_t)y * VMAFHIP_MAX_SIDE + x) * 3 + plane) * 2 + picture;
    return next_random(&seed);
}

/* White, with ever more samples a little below it from left to right. */
static uint16_t draw_nearly_white(const void *context, int picture, int plane, int x, int y)
{
    (void)context;
    const uint32_t noise = noise_at(picture, plane, x, y);
    return 4095 - ((int)(noise % 1024) < x ? noise >> 30 : 0);
}

/* Alike at the top, then unrelated. */
static uint16_t draw_loud_below(const void *context, int picture, int plane, int x, int y)
{
    (void)context;
    return noise_at(y < 100 ? 0 : picture, plane, x, y) >> (y < 1500 ? 29 : 24);
}

static void expect_same_on_both_backends(OneFrame frame)
{
    mock_configure(mock_defaults());
    frame.metric = vh_metric_named("psnr_hvs");
    const Outputs cpu = score_one_frame(&frame, VMAFHIP_BACKEND_CPU);
    const Outputs gpu = score_one_frame(&frame, VMAFHIP_BACKEND_HIP);
    for (int i = 0; i < 4; i++)
        CHECK_THAT(isfinite(cpu.at[i]) && cpu.at[i] == gpu.at[i], "%.17g, %.17g", cpu.at[i],
                   gpu.at[i]);
}

/* The kernels transform in 32 bits. */
static void the_brightest_blocks_fit_the_cpu_transform(void)
{
    expect_same_on_both_backends((OneFrame){
        .geometry = vh_geometry(400, 200, 12, VMAFHIP_CHROMA_444), .draw = draw_nearly_white});
}

static void the_sum_carries_from_pass_to_pass(void)
{
    expect_same_on_both_backends((OneFrame){
        .geometry = vh_geometry(2090, 2070, 8, VMAFHIP_CHROMA_444), .draw = draw_loud_below});
}

static int try_setup(VhGeometry geometry, size_t *gpu_scratch_size)
{
    const VmafHipMessages messages = capture_messages();
    VhInstance *instance = NULL;
    int status = vh_instance_create(&instance, vh_metric_named("psnr_hvs"), &messages);
    if (!status)
        status = vh_instance_setup(instance, &geometry, &messages);
    *gpu_scratch_size = status ? 0 : instance->needs.gpu_scratch_size;
    vh_instance_destroy(&instance);
    return status;
}

static void limits_are_named(void)
{
    size_t size;
    CHECK(try_setup(vh_geometry(15, 99, 8, VMAFHIP_CHROMA_420), &size) == -ENOTSUP &&
          captured("16x16"));
    CHECK(try_setup(vh_geometry(99, 7, 8, VMAFHIP_CHROMA_422), &size) == -ENOTSUP &&
          captured("16x8"));
    CHECK(try_setup(vh_geometry(99, 99, 13, VMAFHIP_CHROMA_420), &size) == -ENOTSUP &&
          captured("12 bits"));
    CHECK(try_setup(vh_geometry(99, 99, 8, VMAFHIP_CHROMA_NONE), &size) == -ENOTSUP &&
          captured("gray"));
}

static void device_memory_is_bounded(void)
{
    size_t size;
    CHECK(
        !try_setup(vh_geometry(VMAFHIP_MAX_SIDE, VMAFHIP_MAX_SIDE, 12, VMAFHIP_CHROMA_444), &size));
    CHECK(size < 65 << 20);
}

int main(void)
{
    RUN(limits_are_named);
    RUN(device_memory_is_bounded);
    RUN(the_brightest_blocks_fit_the_cpu_transform);
    RUN(the_sum_carries_from_pass_to_pass);
    return check_exit_status();
}
