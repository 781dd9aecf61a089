/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/proof.h"

#include <stdatomic.h>
#include <string.h>

#include "gpu/trust.h"

uint32_t vh_checksum(const void *data, size_t size)
{
    uint32_t sum = 0, word;
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, (const uint8_t *)data + at, sizeof word);
        sum += word;
    }
    return sum;
}

uint32_t vh_stamp(void *to, size_t size)
{
    static atomic_uint count;
    const uint32_t serial = (atomic_fetch_add(&count, 1) + 1) * 0x9e3779b9U;
    memcpy(memset(to, 0, size), &serial, sizeof serial);
    return serial;
}

int vh_add_checksum(VhDevice *device, VhStream stream, VhProof *proof, void *from, void *to,
                    size_t size)
{
    const VhChecksumArgs args = {from, to, (uint32_t)(size / VH_CHECKSUM_VECTOR), proof->tally};
    const unsigned n_blocks = VH_DIV_UP(args.n_vectors, VH_CHECKSUM_STEPS * VH_CHECKSUM_THREADS);
    return vh_device_launch(device, stream, proof, "checksum", "add_checksum",
                            (VhDim){VH_MAX(n_blocks, 1), 1, 1}, (VhDim){VH_CHECKSUM_THREADS, 1, 1},
                            &args);
}

int vh_give_up(VhDevice *device)
{
    vh_distrust(device->api.is_hip ? VMAFHIP_BACKEND_HIP : VMAFHIP_BACKEND_CUDA, device->handle);
    return vh_device_fail(device, -EIO,
                          "the GPU lost a launch or a copy %d times in a row. " VH_ASK_FOR_REPORT,
                          VH_MOST_TRIES);
}
