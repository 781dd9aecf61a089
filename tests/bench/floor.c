/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the milliseconds that BYTES take into pinned memory, and from there to the device. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/probe.h"

static void print_problem(void *opaque, VmafHipLevel level, const char *text)
{
    (void)opaque;
    if (level <= VMAFHIP_WARNING)
        (void)fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv)
{
    if (argc != 5 || (strcmp(argv[1], "hip") != 0 && strcmp(argv[1], "cuda") != 0)) {
        (void)fprintf(stderr, "usage: %s hip|cuda DEVICE THREADS BYTES\n", argv[0]);
        return 2;
    }
    const VmafHipBackend backend =
        strcmp(argv[1], "hip") == 0 ? VMAFHIP_BACKEND_HIP : VMAFHIP_BACKEND_CUDA;
    const int device = (int)strtol(argv[2], NULL, 10);
    const int n_threads = (int)strtol(argv[3], NULL, 10);
    const size_t bytes = strtoull(argv[4], NULL, 10);
    const VmafHipMessages messages = {.callback = print_problem};

    double copy_ms, pcie_ms;
    if (vh_probe_floor(backend, device, n_threads, bytes, &messages, &copy_ms, &pcie_ms) < 0)
        return 1;
    printf("%f %f\n", copy_ms, pcie_ms);
    return 0;
}
