/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* vmaf-hip doctor: describes this build and this machine, and checks each GPU. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compute/processor.h"
#include "gpu/driver.h"
#include "gpu/images.h"
#include "gpu/probe.h"
#include "model/model.h"
#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/doctor/check.h"

static const char help[] =
    "Usage: vmaf-hip doctor [OPTION]...\n"
    "Lists the GPU runtimes and GPUs, says why one cannot be used, and checks every metric\n"
    "on each GPU against the CPU, bit for bit.\n"
    "\n"
    "      --backend NAME  only hip or cuda; it is then a failure if that has no GPU\n"
    "      --metric NAME   only this metric\n"
    "      --quick         leave out the largest clip\n"
    "      --small         only tiny clips, for an emulated GPU\n"
    "      --timeout SECS  fail a GPU that gives no answer for this long (default 60)\n"
    "  -h, --help\n"
    "\n"
    "Exit status: 0 every GPU passed, or there is none; 1 a GPU failed or cannot be used;\n"
    "2 bad usage.\n";

typedef struct Runtime {
    VmafHipBackend backend;
    const char *name;
    int major_unit, minor_unit; /* in its version number */
} Runtime;

static const Runtime runtimes[] = {
    {VMAFHIP_BACKEND_HIP, "hip", 10000000, 100000},
    {VMAFHIP_BACKEND_CUDA, "cuda", 1000, 10},
};

typedef struct Doctor {
    const Runtime *only; /* or NULL for all */
    Checker checker;
    int n_passed, n_failed;
} Doctor;

enum { LABEL_WIDTH = 9, LINE_WIDTH = 100, LONGEST_TIMEOUT = 1000000000 };

static void print_list(const char *label, const char *(*item)(int index))
{
    int column = printf("%-*s", LABEL_WIDTH - 1, label);
    for (int i = 0; item(i); i++) {
        if (column + strlen(item(i)) >= LINE_WIDTH)
            column = printf("\n%*s", LABEL_WIDTH - 1, "") - 1;
        column += printf(" %s", item(i));
    }
    puts(item(0) ? "" : " none");
}

static void describe_build_and_host(void)
{
    static const char *const levels[VH_CPU_LEVELS] = {"base", "avx2", "avx512"};
    char system[256], cpu[256];
    vh_system_name(system, sizeof system);
    vh_cpu_model(cpu, sizeof cpu);
    puts("vmaf-hip " VMAFHIP_VERSION);
    printf("%-*s%s\n", LABEL_WIDTH, "System:", system);
    printf("%-*s%s, %d cores, level %s\n", LABEL_WIDTH, "CPU:", cpu, vh_usable_cores(),
           levels[vh_cpu_level()]);
    print_list("Models:", vh_model_embedded_version);
    print_list("Targets:", vh_kernel_arch);
}

static void examine_gpu(Doctor *d, const Runtime *runtime, int index)
{
    VhDeviceInfo gpu;
    vh_probe_device(runtime->backend, index, &gpu);
    printf("\n%s device %d: %s (%s)\n", runtime->name, index, *gpu.name ? gpu.name : "no name",
           *gpu.arch ? gpu.arch : "no target");
    if (*gpu.problem)
        printf("  CANNOT BE USED: %s\n", gpu.problem);
    if (!*gpu.problem && check_gpu(&d->checker, runtime->backend, index))
        d->n_passed++;
    else
        d->n_failed++;
}

/* Only the kernel knows of a GPU that its runtime misses. */
static void look_for_driver(Doctor *d, const Runtime *runtime)
{
    const char *file = vh_driver_file(runtime->backend);
    if (!file)
        return;
    d->n_failed++;
    if (!vh_driver_is_open(runtime->backend))
        printf("  CANNOT BE USED: there is a GPU, but this user may not open %s. Join the group "
               "that owns it.\n",
               file);
    else
        printf("  CANNOT BE USED: there is a GPU, as %s shows, but no runtime reaches it.\n", file);
}

static void examine_runtime(Doctor *d, const Runtime *runtime)
{
    VhRuntimeInfo info;
    vh_probe_runtime(runtime->backend, &info);
    printf("\n%s runtime: %s", runtime->name, info.library ? "found" : "not found");
    if (info.library)
        printf(" as %s", info.library);
    if (info.version)
        printf(", version %d.%d", info.version / runtime->major_unit,
               info.version % runtime->major_unit / runtime->minor_unit);
    if (*info.problem) {
        printf("\n  %s\n", info.problem);
        look_for_driver(d, runtime);
        return;
    }
    printf(", %d GPU(s)\n", info.n_devices);
    for (int i = 0; i < info.n_devices; i++)
        examine_gpu(d, runtime, i);
}

static int conclude(const Doctor *d)
{
    if (d->n_failed)
        printf("\nFAILED: %d of %d GPU(s) gave other scores than the CPU, or cannot be used.\n",
               d->n_failed, d->n_failed + d->n_passed);
    else if (d->n_passed)
        printf("\nPassed: %d GPU(s) gave the CPU's scores in %s, bit for bit.\n", d->n_passed,
               d->checker.only ? d->checker.only->name : "every metric");
    else if (d->only)
        printf("\nFAILED: %s has no GPU, so none was checked.\n", d->only->name);
    else
        puts("\nNo GPU was found, so none was checked. The filter will score on the CPU.");
    return d->n_failed || (d->only && !d->n_passed) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const Runtime *runtime_named(const char *name)
{
    for (size_t i = 0; i < VH_COUNT(runtimes); i++)
        if (!strcmp(name, runtimes[i].name))
            return &runtimes[i];
    return NULL;
}

static int unknown_metric(const char *name)
{
    VhText known = {0};
    for (const VhMetric *const *metric = vh_metrics; *metric; metric++)
        vh_text_list(&known, (*metric)->name);
    const int status =
        usage_error("doctor", "unknown metric '%s'. Known: %s", name, vh_text_string(&known));
    vh_text_free(&known);
    return status;
}

static bool read_seconds(const char *text, double *seconds)
{
    char *end;
    *seconds = vh_strtod(text, &end);
    return !*end && *seconds > 0 && *seconds <= LONGEST_TIMEOUT;
}

static int examine(Doctor *d)
{
    /* If a driver takes the process down, the output shows how far it got. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    describe_build_and_host();
    for (const Runtime *runtime = runtimes; runtime < runtimes + VH_COUNT(runtimes); runtime++)
        if (!d->only || runtime == d->only)
            examine_runtime(d, runtime);
    const int status = conclude(d);
    checker_free(&d->checker);
    return status;
}

int doctor_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"backend", required_argument, NULL, 'b'},
        {"metric", required_argument, NULL, 'm'},
        {"quick", no_argument, NULL, 'q'},
        {"small", no_argument, NULL, 's'},
        {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Doctor d = {0};
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'b':
            d.only = runtime_named(optarg);
            if (!d.only)
                return usage_error("doctor", "--backend is hip or cuda, not '%s'", optarg);
            break;
        case 'm':
            d.checker.only = vh_metric_named(optarg);
            if (!d.checker.only)
                return unknown_metric(optarg);
            break;
        case 'q':
            d.checker.size = CHECK_QUICK;
            break;
        case 's':
            d.checker.size = CHECK_SMALL;
            break;
        case 't':
            if (!read_seconds(optarg, &d.checker.timeout))
                return usage_error("doctor", "--timeout takes seconds above 0, not '%s'", optarg);
            break;
        case 'h':
            (void)fputs(help, stdout);
            return EXIT_SUCCESS;
        default:
            return option_error(option, argv);
        }
    }
    if (optind < argc)
        return usage_error("doctor", "unexpected argument '%s'", argv[optind]);
    return examine(&d);
}
