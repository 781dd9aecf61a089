/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Makes every call of the released header, and prints what comes back. Each struct lies right
 * before a page that cannot be touched, so a library that goes beyond one crashes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vmafhip.h>

enum { WIDTH = 128, HEIGHT = 72, FRAMES = 12 };

static void *before_a_wall(size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = (size + page - 1) / page * page;
    char *start =
        mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + room, page, PROT_NONE))
        abort();
    return start + room - size;
}

#define NEW(Type, ...)                                                                             \
    ((Type *)memcpy(before_a_wall(sizeof(Type)), &(Type){__VA_ARGS__}, sizeof(Type)))

static void print(void *opaque, VmafHipLevel level, const char *text)
{
    if (strstr(text, " score: ") || level == VMAFHIP_ERROR)
        printf("%s: %s\n", (const char *)opaque, text);
}

static const VmafHipFormat narrow = {WIDTH, HEIGHT, 8, 0, VMAFHIP_CHROMA_NONE, VMAFHIP_PLANAR};
static const VmafHipFormat wide = {WIDTH, HEIGHT, 10, 6, VMAFHIP_CHROMA_NONE, VMAFHIP_PLANAR};

static int sample(int x, int y, int n)
{
    x += 3 * n;
    return 20 + (7 * x * x + 13 * y * y + x * y) % 199;
}

static const VmafHipFrame *distorted_frame(int n)
{
    static uint8_t luma[HEIGHT][WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        luma[i / WIDTH][i % WIDTH] = (uint8_t)(sample(i % WIDTH, i / WIDTH, n) / (5 + n) * (5 + n));
    return NEW(VmafHipFrame, .data = {luma}, .linesize = {WIDTH});
}

static const VmafHipFrame *reference_frame(int n)
{
    static uint16_t luma[HEIGHT][WIDTH];
    for (int i = 0; i < HEIGHT * WIDTH; i++)
        luma[i / WIDTH][i % WIDTH] = (uint16_t)(sample(i % WIDTH, i / WIDTH, n) << 8);
    return NEW(VmafHipFrame, .data = {luma}, .linesize = {sizeof luma[0]}, .id = n + 1);
}

static void score(const char *log_path)
{
    VmafHip *scorer;
    printf(
        "create %d\n",
        vmafhip_create(&scorer, NEW(VmafHipConfig, .model = "", .feature = "name=psnr|name=motion",
                                    .backend = VMAFHIP_BACKEND_CPU, .n_subsample = 3, .pool = "min",
                                    .log_format = "chunk", .messages = {print, "scorer"})));
    printf("start %d\n", vmafhip_start(scorer, NEW(VmafHipInputs, .distorted = narrow,
                                                   .reference = wide, .log_path = log_path)));
    printf("%s, %d\n", vmafhip_backend_name(scorer), *vmafhip_device_name(scorer) != '\0');
    for (int n = 0; n < FRAMES; n++)
        printf("%d ", vmafhip_submit(scorer, distorted_frame(n), reference_frame(n), n / 25.0));
    printf("flush %d\n", vmafhip_flush(scorer));
    VmafHipScores *scores = NEW(VmafHipScores, 0);
    while (vmafhip_receive(scorer, true, scores) > 0)
        if (scores->scored)
            printf("%d %s=%s %.3f %s\n", scores->count, scores->keys[0], scores->texts[0],
                   scores->values[0], scores->json);
    double pooled = 0;
    const int status = vmafhip_pooled(scorer, "psnr_y", "median", &pooled);
    printf("pooled %d %.6f\n", status, pooled);
    printf("annotate %d\n", vmafhip_annotate(scorer, "take", 2));
    if (!log_path)
        vmafhip_record_error(scorer, "the disk is on fire");
    printf("finish %d\n", vmafhip_finish(scorer));
    vmafhip_destroy(&scorer);
}

static void find_offset(void)
{
    VmafHipThumbnail *distorted = before_a_wall(FRAMES * sizeof *distorted);
    VmafHipThumbnail *reference = before_a_wall(FRAMES * sizeof *reference);
    const VmafHipFormat *format = memcpy(before_a_wall(sizeof narrow), &narrow, sizeof narrow);
    for (int n = 0; n < FRAMES; n++) {
        vmafhip_thumbnail(format, distorted_frame(n + 2), &distorted[n]);
        vmafhip_thumbnail(&wide, reference_frame(n), &reference[n]);
    }
    int offset;
    const bool found = vmafhip_find_offset(distorted, FRAMES, reference, FRAMES, 4, &offset);
    printf("offset %d %d, cell %d\n", found, offset, reference[FRAMES - 1].cells[100]);
}

int main(void)
{
    vmafhip_preload(VMAFHIP_BACKEND_CPU);
    score("chunk.json");
    score(NULL);
    printf("merge %d\n",
           vmafhip_merge(NEW(VmafHipMerge, .chunk_paths = (const char *[]){"chunk.json"},
                             .n_chunks = 1, .pool = "max", .fail_below = "psnr_y=99",
                             .messages = {print, "merge"})));
    find_offset();
    return 0;
}
