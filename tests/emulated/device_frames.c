/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernels that read a caller's frames on the GPU, against the CPU. No command gives HIP such
 * frames, so pinned memory stands for them here.
 */
#include <stdlib.h>
#include <string.h>

#include "gpu/open.h"
#include "match/colour.h"
#include "picture/stage.h"
#include "support/check.h"

enum { WIDTH = 70, HEIGHT = 22, PITCH = 192, PLANE_SIZE = PITCH * HEIGHT, TIMEOUT = 900 };

static VhDevice device;
static VhStream stream;
static VhWorkers *workers;
static VmafHipMessages messages;
static uint8_t *noise; /* three planes, and room for a fourth */

static VmafHipFormat format_of(int number)
{
    const int depth = number % 2 ? 10 : 8;
    return (VmafHipFormat){.width = WIDTH,
                           .height = HEIGHT,
                           .depth = depth,
                           .chroma = VMAFHIP_CHROMA_420,
                           .packing = number % 3,
                           .shift = depth > 8 ? 16 - depth : 0};
}

/* Turns or converts a frame where it is, and reads the result through grids of two sizes. */
static void match(int number, bool on_device, uint16_t cells[3][2][WIDTH * HEIGHT])
{
    static const VhColourChange changes[] = {{{1, 2}, {0}}, {{0}, {5, 1}}, {{2, 1}, {1, 9}}};
    const bool converts = number >= VH_TURNS;
    const VmafHipFormat format = format_of(number);
    VmafHipFrame frame = {.on_device = on_device, .cuda_stream = stream};
    for (ptrdiff_t p = 0; p < 3; p++) {
        frame.data[p] = noise + p * PLANE_SIZE;
        frame.linesize[p] = PITCH;
    }
    const VhFraming framing = vh_whole_framing(&format, converts ? 0 : number);
    VmafHipFormat framed = vh_framed_format(format, &framing);
    framed.packing = VMAFHIP_PLANAR;

    VhPixels pixels = {&messages, .timeout = TIMEOUT, .workers = workers};
    const VhView from = vh_view_framed(vh_view_of(&format, &frame), &framing);
    const VhView to = vh_pixels_buffer(&pixels, 0, &framed, &from);
    if (converts)
        vh_change_colour(&pixels, changes[number % VH_COUNT(changes)], &from, &to, 3);
    else
        vh_pixels_copy(&pixels, &from, &to);
    for (int p = 0; p < 3; p++) {
        const VhSamples *plane = &to.planes[p];
        vh_pixels_grid(&pixels, &to, plane, (VhGridShape){plane->width, plane->height, false},
                       cells[p][0]);
        vh_pixels_grid(&pixels, &from, &from.planes[p], (VhGridShape){4, 3, p == 0}, cells[p][1]);
    }
    CHECK_THAT(!pixels.status, "%s", captured_text());
    vh_pixels_free(&pixels);
}

static void matching_equals_the_cpu(void)
{
    for (int number = 0; number < VH_TURNS + 6; number++) {
        uint16_t cells[2][3][2][WIDTH * HEIGHT] = {0};
        match(number, false, cells[0]);
        match(number, true, cells[1]);
        CHECK_THAT(!memcmp(cells[0], cells[1], sizeof cells[0]), "case %d", number);
    }
}

static int count_wrong_samples(const VhConversion *c)
{
    int count = 0;
    for (int y = 0; y < c->rows; y++) {
        for (int x = 0; x < c->columns; x++) {
            const int sample =
                vh_sample(c->from + y * c->from_pitch, x * c->step + c->phase, c->from_wide);
            count +=
                vh_sample(c->to + y * c->to_pitch, x, c->to_wide) != vh_convert_sample(c, sample);
        }
    }
    return count;
}

/* Each pair of sample sizes, planar and interleaved, from aligned rows and from others. */
static void importing_equals_the_cpu(void)
{
    VhProof proof = {.tally = vh_device_alloc(&device, sizeof *proof.tally)};
    for (int number = 0; number < 18; number++) {
        const bool from_wide = number % 3 == 2, to_wide = number % 3 > 0;
        const int layout = number / 3 % 3;
        const VhConversion c = {
            .from = noise + (number < 9 ? 0 : 2),
            .to = noise + (ptrdiff_t)3 * PLANE_SIZE,
            .from_pitch = PITCH,
            .to_pitch = PITCH,
            .columns = WIDTH / 2,
            .rows = HEIGHT,
            .step = layout ? 2 : 1,
            .phase = layout == 2,
            .shift_down = from_wide ? 5 : 0,
            .shift_up = to_wide ? 2 : 0,
            .peak = from_wide ? 1023 : 255,
            .from_wide = from_wide,
            .to_wide = to_wide,
        };
        memset(c.to, 0xff, PLANE_SIZE);
        vh_device_launch(&device, stream, &proof, "import", "import_plane", vh_import_grid(&c),
                         (VhDim){VH_IMPORT_THREADS_X, VH_IMPORT_THREADS_Y, 1}, &c);
        vh_stream_drain(&device, stream);
        CHECK_THAT(!device.status && !count_wrong_samples(&c), "case %d %s", number, device.error);
    }
    vh_device_free(&device, proof.tally);
}

int main(void)
{
    messages = capture_messages();
    vh_device_open(&device, VMAFHIP_BACKEND_HIP, 0, NULL);
    stream = vh_stream_create(&device, false);
    noise = vh_pinned_alloc(&device, (size_t)4 * PLANE_SIZE);
    if (!CHECK_THAT(noise && !vh_workers_create(&workers, 2, 0, &messages), "%s", device.error))
        return EXIT_FAILURE;
    uint64_t seed = 1;
    for (int i = 0; i < 3 * PLANE_SIZE; i++)
        noise[i] = (uint8_t)next_random(&seed);
    RUN(matching_equals_the_cpu);
    RUN(importing_equals_the_cpu);
    vh_workers_destroy(&workers);
    vh_pinned_free(&device, noise);
    vh_stream_destroy(&device, stream);
    vh_device_close(&device);
    return check_exit_status();
}
