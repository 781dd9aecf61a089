/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Some GPUs lose a launch or a copy now and then, with no error. So every kernel counts itself in a
 * tally on the device, a kernel adds up what each copy carries, and the host compares that tally
 * with its own.
 */
#ifndef VH_GPU_PROOF_H
#define VH_GPU_PROOF_H

#include "gpu/device.h"

/* Work that is lost so often in a row makes the run fail. */
enum { VH_MOST_TRIES = 4 };

#define VH_ASK_FOR_REPORT "Please report this, with the output of `vmaf-hip doctor`."

/* `size` is a multiple of 4. */
uint32_t vh_checksum(const void *data, size_t size);

/*
 * Fills `size` bytes with a serial number and zeros, and returns it. A copy that carries them has
 * another checksum than what it overwrites, however alike the frames are.
 */
uint32_t vh_stamp(void *to, size_t size);

/*
 * Queues a kernel that adds `size` bytes, a multiple of VH_CHECKSUM_VECTOR, to the device's
 * checksum. With `to`, it also moves them there and leaves zeros. The expected checksum is the
 * caller's to raise.
 */
int vh_add_checksum(VhDevice *device, VhStream stream, VhProof *proof, void *from, void *to,
                    size_t size);

static inline bool vh_proof_holds(const VhProof *proof, VhTally downloaded)
{
    return downloaded.n_launches == proof->expected.n_launches &&
           downloaded.checksum == proof->expected.checksum;
}

/* Fails the device, since it has lost the same work VH_MOST_TRIES times. */
int vh_give_up(VhDevice *device);

#endif
