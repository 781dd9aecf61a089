/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scores two files of raw 8-bit 4:2:0 video through the library, as a user's program would. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "vmafhip.h"

static void print(void *opaque, VmafHipLevel level, const char *text)
{
    (void)opaque;
    if (level <= VMAFHIP_INFO)
        (void)fprintf(stderr, "%s\n", text);
}

/* Lowers `size` to the file's. */
static const uint8_t *map_file(const char *path, off_t *size)
{
    const int file = open(path, O_RDONLY);
    if (file < 0)
        return MAP_FAILED;
    const off_t own = lseek(file, 0, SEEK_END);
    const uint8_t *data = mmap(NULL, own, PROT_READ, MAP_SHARED, file, 0);
    *size = own < *size ? own : *size;
    close(file);
    return data;
}

static VmafHipFrame frame_at(const uint8_t *data, VmafHipFormat f)
{
    const ptrdiff_t luma = (ptrdiff_t)f.width * f.height;
    return (VmafHipFrame){.data = {data, data + luma, data + luma * 5 / 4},
                          .linesize = {f.width, f.width / 2, f.width / 2}};
}

static int drain(VmafHip *scorer, bool wait)
{
    int status;
    while ((status = vmafhip_receive(scorer, wait, &(VmafHipScores){0})) > 0) {
    }
    return status;
}

int main(int argc, char **argv)
{
    off_t size = INT64_MAX;
    const uint8_t *distorted = argc == 7 ? map_file(argv[1], &size) : MAP_FAILED;
    const uint8_t *reference = argc == 7 ? map_file(argv[2], &size) : MAP_FAILED;
    if (distorted == MAP_FAILED || reference == MAP_FAILED) {
        (void)fprintf(stderr, "usage: client DISTORTED REFERENCE WIDTH HEIGHT MODEL FEATURE\n");
        return 2;
    }
    const VmafHipFormat f = {(int)strtol(argv[3], NULL, 10), (int)strtol(argv[4], NULL, 10),
                             .depth = 8};
    const off_t step = (off_t)f.width * f.height * 3 / 2;
    VmafHip *scorer;
    int status = vmafhip_create(
        &scorer, &(VmafHipConfig){.model = argv[5], .feature = argv[6], .messages = {print, NULL}});
    status = status ?: vmafhip_start(scorer, &(VmafHipInputs){f, f, .frame_rate = 25});
    for (off_t n = 0; status == 0 && (n + 1) * step <= size; n++) {
        const VmafHipFrame pair[] = {frame_at(distorted + n * step, f),
                                     frame_at(reference + n * step, f)};
        status = vmafhip_submit(scorer, &pair[0], &pair[1], (double)n / 25) ?: drain(scorer, false);
    }
    status = status ?: vmafhip_flush(scorer) ?: drain(scorer, true) ?: vmafhip_finish(scorer);
    vmafhip_destroy(&scorer);
    return status < 0;
}
