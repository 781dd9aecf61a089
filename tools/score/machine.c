/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/machine.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/path.h"
#include "compute/processor.h"
#include "gpu/cache.h"
#include "gpu/driver.h"
#include "gpu/persistent.h"
#include "gpu/survey.h"
#include "tools/common/argv.h"
#include "tools/common/console.h"
#include "tools/common/quote.h"
#include "tools/media/nvdec.h"

enum { SURVEY_SECONDS = 20, MOST_SCORING = 4 };

MediaDevices machine_devices = {.lock = VH_LOCK_INIT};

static bool may_use(const ScoreOptions *o, const char *vendor)
{
    return !o->backend || !strcmp(o->backend, vendor) || !strcmp(o->backend, "auto") ||
           !strcmp(o->backend, "gpu");
}

/* Returns the count, and the name of the first without its folder. */
static int find_devices(const char *folder, const char *pattern, char first[NAME_MAX + 1])
{
    struct dirent **entries = NULL;
    const int n_entries = VH_ON_WINDOWS ? 0 : scandir(folder, &entries, NULL, versionsort);
    int count = 0;
    for (int i = 0; i < n_entries; i++) {
        if (!fnmatch(pattern, entries[i]->d_name, 0) && !count++)
            vh_snprintf(first, NAME_MAX + 1, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return count;
}

/* Returns 0 if there is none. */
static int find_gpus(const ScoreOptions *o, Gpu gpus[MEDIA_MOST_GPUS])
{
    static const VmafHipBackend vendors[] = {VMAFHIP_BACKEND_HIP, VMAFHIP_BACKEND_CUDA};
    const bool is_named = o->device && strcmp(o->device, "best") != 0;
    const long named = is_named ? strtol(o->device, NULL, 10) : -1;
    VhSurvey surveys[2] = {0};
    int largest = 0, count = 0;
    for (int v = 0; v < 2; v++) {
        if (may_use(o, v ? "cuda" : "hip"))
            vh_survey(&surveys[v], vendors[v], SURVEY_SECONDS);
        for (int i = 0; i < surveys[v].n_gpus; i++)
            largest = VH_MAX(largest, surveys[v].ranks[i]);
    }
    /* A processor's own graphics would hold the others up. */
    const int least = named >= 0 ? 1 : o->device ? largest : largest / 4 + 1;
    for (int v = 0; v < 2; v++)
        for (int i = 0; i < surveys[v].n_gpus && count < (o->device ? 1 : MEDIA_MOST_GPUS); i++)
            if (largest && surveys[v].ranks[i] >= least && (named < 0 || i == named))
                gpus[count++] = (Gpu){vendors[v], i};
    return count;
}

int choose_gpus(const ScoreOptions *options, Gpu gpus[MEDIA_MOST_GPUS])
{
    const int count = find_gpus(options, gpus);
    /* NVDEC would draw the scoring from an AMD GPU to a smaller one. */
    if (!count || (count == 1 &&
                   !(gpus->backend == VMAFHIP_BACKEND_HIP && vh_driver_file(VMAFHIP_BACKEND_CUDA))))
        gpus[0] = (Gpu){VMAFHIP_BACKEND_AUTO, 0};
    return VH_MAX(count, 1);
}

/* On AMD, VAAPI loads Mesa's LLVM, which can clash with ROCm's and end the process. */
static const AVBufferRef *open_decoders(Gpu gpu)
{
    const AVBufferRef *device = NULL;
    char index[16];
    vh_snprintf(index, sizeof index, "%d", gpu.index);
    if (gpu.backend == VMAFHIP_BACKEND_CUDA)
        media_find_device(&device, &machine_devices, AV_HWDEVICE_TYPE_CUDA, gpu.index ? index : "");
    return device;
}

/* The scorers work in the decoders' context, so that a GPU has only one. */
static void start_gpu(Machine *m, MachineGpu *own, Gpu gpu, bool is_alone)
{
    const AVBufferRef *device = m->wants_hardware ? open_decoders(gpu) : NULL;
    own->gpu = is_alone ? (Gpu){VMAFHIP_BACKEND_AUTO, 0} : gpu;
    own->is_real = true;
    own->cuda_context = media_cuda_context(device);
    const double memory =
        (double)vh_free_device_memory(&(VhPlace){gpu.backend, gpu.index, own->cuda_context});
    own->memory = DEVICE_FOR_PASSES * memory;
    if (device)
        own->in_pool = media_pool_add_gpu(m->pool, device, media_count_nvdec(device),
                                          DEVICE_FOR_DECODERS * memory);
}

static void *start_gpus(void *machine)
{
    Machine *m = machine;
    Gpu gpus[MEDIA_MOST_GPUS];
    const int count = find_gpus(m->options, gpus);
    m->gpus[0].memory = INFINITY;
    for (int i = 0; i < count; i++)
        start_gpu(m, &m->gpus[i], gpus[i], count == 1);
    media_pool_expect_no_gpus(m->pool);
    vh_lock(&m->lock);
    m->n_gpus = VH_MAX(count, 1);
    m->is_ready = true;
    vh_cond_broadcast(&m->changed);
    vh_unlock(&m->lock);
    return NULL;
}

/* Finds none unless the first GPU that scores is AMD's. */
static void find_render_node(const ScoreOptions *o, char node[NAME_MAX + 1])
{
    Gpu gpus[MEDIA_MOST_GPUS];
    if (!find_gpus(o, gpus) || gpus->backend != VMAFHIP_BACKEND_HIP)
        return;
    VhSurvey survey;
    char folder[128];
    vh_survey(&survey, gpus->backend, SURVEY_SECONDS);
    vh_snprintf(folder, sizeof folder, "/sys/bus/pci/devices/%s/drm",
                survey.pci_addresses[gpus->index]);
    find_devices(folder, "renderD*", node);
}

void name_render_nodes(const ScoreOptions *o, Rows *rows)
{
    char name[NAME_MAX + 1] = "";
    bool has_looked = false;
    for (int i = 0; i < rows->count + rows->n_references; i++) {
        VhText *flags = &nth_video(rows, i)->flags;
        const char *hwaccel = argv_value(flags, "-hwaccel");
        if (!hwaccel || strcmp(hwaccel, "vaapi") != 0 || argv_value(flags, "-hwaccel_device"))
            continue;
        if (!has_looked)
            find_render_node(o, name);
        has_looked = true;
        if (*name) {
            char node[64];
            vh_snprintf(node, sizeof node, "/dev/dri/%s", name);
            argv_add(flags, "-hwaccel_device", node, NULL);
        }
    }
}

void machine_preload(const ScoreOptions *o, const Rows *rows)
{
    enum { LARGE = 100 << 20 };
    double bytes = 0;
    for (int i = 0; i < rows->count + rows->n_references; i++) {
        const Video *video = nth_video(rows, i);
        struct stat about;
        bytes +=
            stat(path_of_location(video->location.data), &about) == 0 ? (double)about.st_size : 0;
    }
    if (!o->backend && bytes > LARGE)
        vmafhip_preload(VMAFHIP_BACKEND_AUTO);
}

int machine_open(Machine *m, const ScoreOptions *o, double hardware_pixels)
{
    const bool has_nvdec = may_use(o, "cuda") && vh_driver_file(VMAFHIP_BACKEND_CUDA);
    const bool has_driver = has_nvdec || (may_use(o, "hip") && vh_driver_file(VMAFHIP_BACKEND_HIP));
    *m = (Machine){o, .has_driver = has_driver,
                   .wants_hardware = hardware_pixels > 0 && has_nvdec && !o->software_decoding};
    m->pool = media_pool_open(HOST_FOR_DECODERS * vh_usable_memory(),
                              m->wants_hardware ? hardware_pixels : 0, has_driver);
    if (!m->pool)
        return vh_out_of_memory(&console);
    vh_lock_init(&m->lock);
    vh_cond_init(&m->changed);
    vh_enable_gpu_caches();
    m->has_starter = vh_thread_start(&m->starter, start_gpus, m) == 0;
    if (!m->has_starter)
        start_gpus(m);
    return 0;
}

int machine_count_gpus(Machine *m)
{
    char name[NAME_MAX + 1];
    if (m->options->device ||
        (find_devices("/dev", "nvidia[0-9]*", name) == 1 && !vh_driver_file(VMAFHIP_BACKEND_HIP)))
        return 1;
    vh_lock(&m->lock);
    while (!m->is_ready)
        vh_cond_wait(&m->changed, &m->lock);
    vh_unlock(&m->lock);
    return m->n_gpus;
}

static MachineGpu *least_busy(Machine *m, GpuClaim claim)
{
    MachineGpu *best = NULL;
    for (MachineGpu *gpu = m->gpus; gpu < m->gpus + m->n_gpus; gpu++)
        if ((!gpu->n_passes || (gpu->taken + claim.memory <= gpu->memory &&
                                (!claim.is_decoded || gpu->n_passes < MOST_SCORING))) &&
            (!best || gpu->n_passes < best->n_passes))
            best = gpu;
    return best;
}

MachineGpu *machine_take_gpu(Machine *m, GpuClaim claim)
{
    MachineGpu *gpu;
    vh_lock(&m->lock);
    while (!(gpu = least_busy(m, claim)))
        vh_cond_wait(&m->changed, &m->lock);
    gpu->n_passes++;
    gpu->taken += claim.memory;
    vh_unlock(&m->lock);
    return gpu;
}

void machine_leave_gpu(Machine *m, MachineGpu *gpu, GpuClaim claim)
{
    vh_lock(&m->lock);
    gpu->n_passes--;
    gpu->taken -= claim.memory;
    vh_cond_broadcast(&m->changed);
    vh_unlock(&m->lock);
}

void machine_close(Machine *m)
{
    if (m->has_starter)
        vh_thread_join(m->starter);
    media_pool_close(m->pool);
    vh_cond_destroy(&m->changed);
    vh_lock_destroy(&m->lock);
}
