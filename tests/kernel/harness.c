/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * usage: harness [--cuda | --cpu] [--quick] [--huge] [--seed=N] [METRIC...]
 *   --cuda   a real NVIDIA GPU instead of the mock runtime; --cpu: neither
 *   --quick  leave out the large pictures
 *   --huge   only the GPU against the CPU, at 4320p and at the longest sides
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "gpu/open.h"
#include "kernel/compare.h"
#include "support/check.h"

#define PLAIN_C(name) extern const PlainC plain_c_##name;
#include "plain_c_list.h"
#undef PLAIN_C

static const PlainC *const plain_c_versions[] = {
#define PLAIN_C(name) &plain_c_##name,
#include "plain_c_list.h"
};

typedef struct Size {
    int width, height;
} Size;

typedef struct Run {
    Case base;
    bool quick, huge;
    unsigned n_cases;
} Run;

static Case next_case(Run *run, Size size, int depth, VmafHipChroma chroma, Pattern pattern)
{
    Case test = run->base;
    test.geometry = vh_geometry(size.width, size.height, depth, chroma);
    test.geometry.frame_rate = test.plain_c->frame_rate;
    test.pattern = pattern;
    test.seed += run->n_cases++;
    if (test.plain_c->other_frame_rate && run->n_cases % 2)
        test.geometry.frame_rate = test.plain_c->other_frame_rate;
    return test;
}

static void try_case(Run *run, Size size, int depth, VmafHipChroma chroma, Pattern pattern)
{
    const Case test = next_case(run, size, depth, chroma, pattern);
    compare_backends(&test);
}

/* The sweeps run at the first of these that the metric takes. */
static Size sweep_size(Run *run)
{
    static const Size sizes[] = {{75, 53}, {181, 179}, {219, 217}, {355, 331}, {643, 485}};
    size_t i = 0;
    for (; i + 1 < VH_COUNT(sizes); i++) {
        const Case test = next_case(run, sizes[i], 8, VMAFHIP_CHROMA_420, PATTERN_SCENE);
        if (case_is_taken(&test))
            break;
    }
    return sizes[i];
}

static int deepest(Run *run, Size size)
{
    int depth = 16;
    for (; depth > 8; depth--) {
        const Case test = next_case(run, size, depth, VMAFHIP_CHROMA_420, PATTERN_SCENE);
        if (case_is_taken(&test))
            break;
    }
    return depth;
}

static void sweep_depths(Run *run)
{
    const Size size = sweep_size(run);
    for (int depth = 8; depth <= 16; depth++)
        try_case(run, size, depth, (VmafHipChroma)(depth % 3), PATTERN_SCENE);
    try_case(run, size, 8, VMAFHIP_CHROMA_NONE, PATTERN_SCENE);
}

static void sweep_patterns(Run *run)
{
    const Size size = sweep_size(run);
    const int depths[] = {8, 10, deepest(run, size)};
    for (Pattern pattern = PATTERN_NOISE; pattern < N_PATTERNS; pattern++) {
        for (size_t i = 0; i < VH_COUNT(depths); i++) {
            if (!run->quick || pattern == PATTERN_EXTREMES || i == pattern % 3)
                try_case(run, size, depths[i], VMAFHIP_CHROMA_420, pattern);
        }
    }
}

static void sweep_options(Run *run)
{
    for (const char *const *options = run->base.plain_c->options; options && *options; options++) {
        run->base.options = *options;
        const Size size = sweep_size(run);
        try_case(run, size, 8, VMAFHIP_CHROMA_420, PATTERN_SHARPENED);
        try_case(run, size, 10, VMAFHIP_CHROMA_422, PATTERN_BANDS);
        if (!run->quick)
            try_case(run, size, 10, VMAFHIP_CHROMA_444, PATTERN_SCENE);
    }
    run->base.options = "";
}

static void sweep_sizes(Run *run)
{
    static const Size sizes[] = {
        {1, 1},   {2, 2},    {1, 9},    {3, 5},    {9, 2},    {7, 9},     {8, 8},
        {15, 16}, {16, 16},  {17, 17},  {18, 22},  {32, 32},  {33, 35},   {64, 48},
        {65, 67}, {40, 290}, {530, 36}, {128, 64}, {129, 71}, {200, 180}, {256, 224},
    };
    for (size_t i = 0; i < VH_COUNT(sizes); i++) {
        try_case(run, sizes[i], i % 2 ? 10 : 8, i % 3 ? VMAFHIP_CHROMA_420 : VMAFHIP_CHROMA_444,
                 i % 4 == 1 ? PATTERN_NOISE : PATTERN_SCENE);
    }
}

static void try_large(Run *run)
{
    try_case(run, (Size){577, 323}, 10, VMAFHIP_CHROMA_420, PATTERN_SCENE);
    run->base.large = true;
    const Size own = {run->base.plain_c->large_width, run->base.plain_c->large_height};
    try_case(run, own.width ? own : (Size){1920, 1080}, 8, VMAFHIP_CHROMA_420, PATTERN_SCENE);
    run->base.large = false;
}

static void try_huge(Run *run)
{
    const Size wide = {VMAFHIP_MAX_SIDE, 360}, tall = {360, VMAFHIP_MAX_SIDE}, uhd2 = {7680, 4320};
    run->base.large = run->base.without_plain_c = true;
    try_case(run, wide, 8, VMAFHIP_CHROMA_420, PATTERN_EXTREMES);
    try_case(run, tall, 10, VMAFHIP_CHROMA_420, PATTERN_BANDS);
    try_case(run, uhd2, deepest(run, uhd2), VMAFHIP_CHROMA_420, PATTERN_SCENE);
}

static void run_part(Run *run, void (*part)(Run *), const char *name)
{
    const double start = vh_seconds();
    part(run);
    char title[128];
    (void)snprintf(title, sizeof title, "%s %s (%.1f s)", run->base.plain_c->metric, name,
                   vh_seconds() - start);
    check_end(title);
}

static void test_metric(Run run, const PlainC *plain_c)
{
    run.base.plain_c = plain_c;
    if (run.huge) {
        run_part(&run, try_huge, "huge");
        return;
    }
    run_part(&run, sweep_sizes, "sizes");
    run_part(&run, sweep_depths, "depths");
    run_part(&run, sweep_patterns, "patterns");
    if (plain_c->options && plain_c->options[0])
        run_part(&run, sweep_options, "options");
    if (!run.quick)
        run_part(&run, try_large, "large");
}

static const PlainC *plain_c_of(const char *metric)
{
    for (size_t i = 0; i < VH_COUNT(plain_c_versions); i++) {
        if (!strcmp(plain_c_versions[i]->metric, metric))
            return plain_c_versions[i];
    }
    return NULL;
}

static void every_metric_has_a_plain_c_version(void)
{
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        CHECK_THAT((*metric)->internal || plain_c_of((*metric)->name), "%s", (*metric)->name);
}

static bool read_flag(Run *run, const char *flag)
{
    if (!strcmp(flag, "--cuda"))
        run->base.gpu = VMAFHIP_BACKEND_CUDA;
    else if (!strcmp(flag, "--cpu"))
        run->base.gpu = VMAFHIP_BACKEND_CPU;
    else if (!strcmp(flag, "--quick"))
        run->quick = true;
    else if (!strcmp(flag, "--huge"))
        run->huge = true;
    else if (!strncmp(flag, "--seed=", 7))
        run->base.seed = strtoull(flag + 7, NULL, 10) << 16;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    Run run = {.base = {.options = "", .gpu = VMAFHIP_BACKEND_HIP}, .quick = SANITIZED};
    int at = 1;
    while (at < argc && read_flag(&run, argv[at]))
        at++;
    /* Holding the context open spares each case its creation. */
    VhDevice held = {0};
    if (run.base.gpu == VMAFHIP_BACKEND_CUDA)
        vh_device_open(&held, VMAFHIP_BACKEND_CUDA, 0, NULL);

    if (at == argc) {
        RUN(every_metric_has_a_plain_c_version);
        for (size_t i = 0; i < VH_COUNT(plain_c_versions); i++)
            test_metric(run, plain_c_versions[i]);
    }
    for (; at < argc; at++) {
        const PlainC *plain_c = plain_c_of(argv[at]);
        if (!plain_c) {
            (void)fprintf(stderr, "unknown metric or flag: %s\n", argv[at]);
            return 2;
        }
        test_metric(run, plain_c);
    }
    vh_device_close(&held);
    return check_exit_status();
}
