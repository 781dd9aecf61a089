/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is packed for PCIe comes out on the device as it went in, and takes few bytes. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "compute/processor.h"
#include "gpu/open.h"
#include "gpu/upload.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/pictures.h"

static VhDevice device;
static VhUploader uploader;
static VhWorkers *workers;

typedef struct Trip {
    size_t bytes, room;
    bool clamped;
} Trip;

static bool same_samples(const VhLayout *layout, const uint8_t *a, const uint8_t *b,
                         unsigned planes)
{
    bool same = true;
    for (int p = 0; p < 3; p++) {
        for (int y = 0; planes >> p & 1 && y < layout->rows[p]; y++) {
            const size_t at = layout->offset[p] + y * layout->pitch[p];
            same &= !memcmp(a + at, b + at, layout->columns[p] << (layout->geometry.depth > 8));
        }
    }
    return same;
}

/*
 * Checks that the frame arrives as the CPU backend copies it. The mock runtime's device memory is
 * the host's.
 */
static Trip send(const VhGeometry *geometry, VhTransfer transfer, VhCpuLevel level)
{
    const VhLayout layout = vh_layout(geometry, transfer.planes);
    Trip trip = {.room = vh_max_packed_size(&layout)};
    uint8_t *expected = transfer.to = vh_alloc_aligned(layout.size);
    const bool clamped = vh_stage(workers, level, &layout, (VhTransfer[2]){transfer});

    VhPackedFrames packed = {.memory = vh_pinned_alloc(&device, trip.room)};
    void *landing = vh_device_alloc(&device, trip.room);
    VhTransfer transfers[2] = {[1] = transfer};
    transfers[1].to = vh_device_alloc(&device, layout.size);
    trip.clamped = vh_pack_frames(&packed, workers, level, &layout, transfers);
    trip.bytes = (size_t)packed.n_lines * VH_LINE;
    VhProof proof = {vh_device_alloc(&device, sizeof *proof.tally), {0}};
    *proof.tally = proof.expected;
    vh_upload(&device, &uploader, &(VhUpload){&packed, landing, &layout, &transfers, 1, &proof});
    vh_stream_drain(&device, uploader.stream);
    CHECK_THAT(expected && !device.status && trip.bytes < trip.room &&
                   vh_proof_holds(&proof, *proof.tally) && trip.clamped == clamped &&
                   same_samples(&layout, expected, transfers[1].to, transfer.planes),
               "%dx%d at %d bits, level %d", geometry->width[0], geometry->height[0],
               geometry->depth, level);
    vh_device_free(&device, transfers[1].to);
    vh_device_free(&device, landing);
    vh_device_free(&device, proof.tally);
    vh_pinned_free(&device, packed.memory);
    free(expected);
    return trip;
}

static void every_form_and_size_arrives_whole(void)
{
    static const int widths[] = {1, 31, 32, 33, 63, 64, 65, 129, 1025, 2049, 4097, 4224};
    static const int heights[] = {1, 8, 9, 10, 16, 17, 18, 35, 77};
    uint64_t seed = 3;
    for (int round = 0; round < (SANITIZED ? 36 : 144); round++) {
        const int depth = next_random(&seed) % 2 ? 8 : 9 + (int)(next_random(&seed) % 8);
        const VhGeometry geometry = vh_geometry(widths[round % VH_COUNT(widths)],
                                                heights[next_random(&seed) % VH_COUNT(heights)],
                                                depth, (VmafHipChroma)(next_random(&seed) % 3));
        PlainClip clip = make_clip(geometry, 1, (Pattern)(round % N_PATTERNS), seed);
        VmafHipFormat format = planar_format(&geometry);
        if (next_random(&seed) % 2) {
            format.packing = next_random(&seed) % 3;
            format.depth = next_random(&seed) % 2 ? depth : 8;
            format.shift = format.depth > 8 && next_random(&seed) % 2 ? 16 - depth : 0;
        }
        const Padding padding = {(int)(next_random(&seed) % 64), (int)(next_random(&seed) % 100),
                                 next_random(&seed) % 2};
        PackedFrame packed = pack_frame(clip.frames[0].distorted, depth, &format, padding);
        const unsigned planes[] = {VH_LUMA | VH_CHROMA, VH_LUMA, VH_CHROMA};
        const VhTransfer transfer = {format, packed.frame, .planes = planes[round / 12 % 3]};
        send(&geometry, transfer, (VhCpuLevel)(next_random(&seed) % (vh_cpu_level() + 1)));
        free_frame(&packed);
        free_clip(&clip);
    }
}

enum { WIDTH = 1024, HEIGHT = 9 * 17 };
static uint16_t samples[HEIGHT * WIDTH];

static Trip send_samples(int depth)
{
    const VhGeometry geometry = vh_geometry(WIDTH, HEIGHT, depth, VMAFHIP_CHROMA_NONE);
    const VmafHipFrame frame = {.data = {samples}, .linesize = {WIDTH << (depth > 8)}};
    return send(&geometry, (VhTransfer){planar_format(&geometry), frame, .planes = VH_LUMA},
                vh_cpu_level());
}

/* Each row lies `step` above the last in its first sample, and is otherwise the same. */
static Trip send_slope(int depth, int step)
{
    memset(samples, 0, sizeof samples);
    for (ptrdiff_t y = 0; y < HEIGHT; y++) {
        for (ptrdiff_t x = 0; x < WIDTH; x += 4) {
            if (depth > 8)
                samples[y * WIDTH + x] = y % 2 * step;
            else
                ((uint8_t *)samples)[y * WIDTH + x] = y % 2 * step;
        }
    }
    return send_samples(depth);
}

static void a_tile_takes_a_line_for_each_bit_of_its_steps(void)
{
    for (int depth = 8; depth <= 16; depth += 8) {
        const size_t n_tiles = (size_t)WIDTH * depth / 8 / VH_LINE * HEIGHT / (depth + 1);
        for (int bits = 1; bits <= depth; bits++) {
            const size_t expected = n_tiles * ((1 + bits) * VH_LINE + sizeof(VhTileEntry));
            CHECK(send_slope(depth, (1 << (bits - 1)) - 1).bytes == expected);
            CHECK(bits == 1 || send_slope(depth, 1 << (bits - 2)).bytes == expected);
        }
        const Trip steepest = send_slope(depth, 1 << (depth - 1));
        CHECK(steepest.bytes + VH_LINE == steepest.room);
    }
}

static void a_sample_beyond_its_depth_is_clamped_wherever_it_lies(void)
{
    const int places[] = {0, 1, WIDTH - 1, 16 * WIDTH + 70, 17 * WIDTH, HEIGHT * WIDTH - 1};
    for (size_t i = 0; i < VH_COUNT(places); i++) {
        memset(samples, 0, sizeof samples);
        samples[places[i]] = 1023;
        CHECK(!send_samples(10).clamped);
        samples[places[i]] = 1024;
        CHECK(send_samples(10).clamped);
    }
}

int main(void)
{
    mock_configure(mock_defaults());
    if (vh_device_open(&device, VMAFHIP_BACKEND_HIP, 0, NULL) ||
        vh_uploader_open(&device, &uploader) || vh_workers_create(&workers, 3, 0, NULL))
        return 1;
    RUN(every_form_and_size_arrives_whole);
    RUN(a_tile_takes_a_line_for_each_bit_of_its_steps);
    RUN(a_sample_beyond_its_depth_is_clamped_wherever_it_lies);
    vh_workers_destroy(&workers);
    vh_uploader_close(&device, &uploader);
    vh_device_close(&device);
    return check_exit_status();
}
