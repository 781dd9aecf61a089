/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A sample is one pair and the history before it. They go through a CPU feed of their own, which
 * holds its memory only that long.
 */
#include "engine/cpu_check.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "engine/feed.h"
#include "gpu/cache.h"

/* Even if a run stood still for each sample, it would lose under 2% of its time. */
enum { PAUSE_PER_SECOND = 64 };
/* Until a sample has been timed. */
#define FIRST_PAUSE 5.0

/* When some metrics were last sampled, for a program that scores many short videos. */
typedef struct Schedule {
    uint64_t work;
    double due, pause;
} Schedule;

struct VhCpuCheck {
    const VhEngineConfig *config;
    int history;
    bool checks_all;
    uint64_t work;
    double due;
    int64_t n_submitted, n_compared;

    VhFeed *cpu; /* while a sample is under way */
    double start;
    int64_t first, end; /* its pairs; `end` is 0 until the last has come */
    bool has_whole_pair;

    int64_t kept;              /* the first sample's whole pair, or -1 */
    VhRecords *known, *repeat; /* its records from the CPU, and from the GPU at the end */
    VhText difference;
};

static atomic_int n_checks;
static VhLock schedules_lock = VH_LOCK_INIT;
static Schedule schedules[16];

static uint64_t hash_work(const VhEngineConfig *config, const VhEngine *engine)
{
    const int facts[] = {
        engine->device,
        config->geometry.depth,
        config->geometry.chroma,
        config->geometry.rgb_depth,
        config->distorted.width != config->geometry.width[0],
        config->reference.width != config->geometry.width[0],
    };
    uint64_t hash = VH_HASH_START;
    for (size_t i = 0; i < VH_COUNT(facts); i++)
        hash = vh_hash_byte(hash, (uint8_t)facts[i]);
    for (int i = 0; i < config->n_instances; i++)
        for (int k = 0; k < config->instances[i]->needs.n_outputs; k++)
            hash = vh_hash_string(hash, config->instances[i]->keys[k]);
    return hash;
}

/* Holds the lock. Work that is new, or has lost its place to other work, is due at once. */
static Schedule *schedule_of(uint64_t work)
{
    Schedule *schedule = &schedules[work % VH_COUNT(schedules)];
    if (schedule->work != work)
        *schedule = (Schedule){work, -INFINITY, FIRST_PAUSE};
    return schedule;
}

/* If each of many stills were checked, the GPU would save nothing. */
static double first_due(uint64_t work)
{
    const double now = vh_seconds();
    if (!vh_gpu_caches_are_enabled())
        return now;
    vh_lock(&schedules_lock);
    Schedule *schedule = schedule_of(work);
    const double due = schedule->due <= now ? now : now + schedule->pause;
    if (schedule->due <= now)
        schedule->due = now + schedule->pause;
    vh_unlock(&schedules_lock);
    return due;
}

static void plan_next_sample(VhCpuCheck *check)
{
    const double now = vh_seconds(), pause = PAUSE_PER_SECOND * (now - check->start);
    check->due = now + pause * atomic_load(&n_checks);
    vh_lock(&schedules_lock);
    *schedule_of(check->work) = (Schedule){check->work, now + pause, pause};
    vh_unlock(&schedules_lock);
}

int vh_cpu_check_open(VhCpuCheck **opened, const VhEngineConfig *config, const VhEngine *engine)
{
    const char *given = getenv("VMAF_HIP_CHECK");
    const bool is_default = engine->kind == VMAFHIP_BACKEND_HIP && !config->cuda_context;
    const char *mode = given && *given ? given : is_default ? "samples" : "off";
    const bool checks_all = !strcmp(mode, "all"), is_off = !strcmp(mode, "off");
    if (!checks_all && !is_off && strcmp(mode, "samples") != 0)
        return vh_fail(&config->messages, -EINVAL,
                       "VMAF_HIP_CHECK is '%s', and must be off, samples or all", mode);
    if (is_off || engine->kind == VMAFHIP_BACKEND_CPU)
        return 0;
    VhCpuCheck *check = *opened = malloc(sizeof *check);
    if (!check)
        return vh_out_of_memory(&config->messages);
    *check = (VhCpuCheck){config, VH_MAX(engine->history, engine->long_history), checks_all,
                          .work = hash_work(config, engine), .kept = -1};
    check->due = checks_all ? -INFINITY : first_due(check->work);
    atomic_fetch_add(&n_checks, 1);
    return 0;
}

static void pass_on_errors(void *messages, VmafHipLevel level, const char *text)
{
    if (level == VMAFHIP_ERROR)
        vh_message(messages, level, "the GPU cannot be checked on the CPU: %s", text);
}

static int start_sample(VhCpuCheck *check)
{
    VhEngineConfig config = *check->config;
    config.backend = VMAFHIP_BACKEND_CPU;
    config.cuda_context = NULL;
    config.mapped = NULL;
    config.frames_in_flight = check->checks_all ? 0 : check->history ? 2 : 1;
    config.messages = (VmafHipMessages){pass_on_errors, (void *)&check->config->messages};
    check->start = vh_seconds();
    check->first = check->n_submitted;
    check->end = 0;
    check->has_whole_pair = false;
    return vh_feed_open(&check->cpu, &config, NULL);
}

/* At the video's start, the GPU has no more history than the CPU. */
static bool has_history(const VhCpuCheck *check, int64_t pair)
{
    return !check->first || pair - check->first >= check->history;
}

static bool is_in_sample(const VhCpuCheck *check, int64_t pair)
{
    return check->cpu && pair >= check->first && (!check->end || pair < check->end);
}

int vh_cpu_check_submit(VhCpuCheck *check, const VmafHipFrame *distorted,
                        const VmafHipFrame *reference, bool all)
{
    if (distorted->on_device || reference->on_device)
        return vh_fail(&check->config->messages, -EINVAL,
                       "VMAF_HIP_CHECK needs frames in host memory. Decode in software.");
    const int status = !check->cpu && vh_seconds() >= check->due ? start_sample(check) : 0;
    const int64_t pair = check->n_submitted++;
    if (status < 0 || !is_in_sample(check, pair))
        return status;
    const bool is_whole =
        all && has_history(check, pair) && (check->checks_all || !check->has_whole_pair);
    check->has_whole_pair |= is_whole;
    if (check->has_whole_pair && pair - check->first >= check->history && !check->checks_all)
        check->end = pair + 1;
    if (is_whole && check->kept < 0 && !check->checks_all)
        check->kept = pair;
    return vh_feed_submit(check->cpu, distorted, reference, is_whole) ?: pair == check->kept;
}

/* Scores are compared, since the backends may split a record's sums differently. */
static void score_alone(const VhInstance *instance, const void *record, double *scores)
{
    VhWindow window = {.frame = VH_MAX_REACH};
    for (size_t i = 0; i < VH_COUNT(window.records); i++)
        window.records[i] = record;
    vh_instance_outputs(instance, &window, scores);
}

static void compare_record(const VhInstance *instance, const void *on_gpu, const void *on_cpu,
                           int64_t pair, VhText *difference)
{
    double gpu[VH_MAX_OUTPUTS] = {0}, cpu[VH_MAX_OUTPUTS] = {0};
    if (!memcmp(on_gpu, on_cpu, instance->needs.record_size))
        return;
    if (!instance->needs.n_outputs) {
        vh_text_printf(difference, "the GPU's %s of pair %" PRId64 " is not the CPU's",
                       instance->metric->name, pair);
        return;
    }
    score_alone(instance, on_gpu, gpu);
    score_alone(instance, on_cpu, cpu);
    int k = 0;
    while (k < instance->needs.n_outputs && vh_same_score(gpu[k], cpu[k]))
        k++;
    if (k < instance->needs.n_outputs)
        vh_text_printf(difference, "the GPU's %s of pair %" PRId64 " is %.17g, and the CPU's %.17g",
                       instance->keys[k], pair, gpu[k], cpu[k]);
}

static bool differs(const VhCpuCheck *check)
{
    return check->difference.length || check->difference.failed;
}

/* The repeated pair follows other frames than it first did. */
static void compare_pair(VhCpuCheck *check, const VhRecords *on_gpu, const VhRecords *on_cpu,
                         int64_t pair)
{
    for (int i = 0; on_gpu && on_cpu && i < check->config->n_instances && !differs(check); i++) {
        const VhInstance *instance = check->config->instances[i];
        const VhNeeds *needs = &instance->needs;
        const bool reads_history =
            needs->reference_history || needs->distorted_history || needs->long_history;
        if (on_cpu->of[i] && !(reads_history && on_gpu == check->repeat))
            compare_record(instance, on_gpu->of[i], on_cpu->of[i], pair, &check->difference);
    }
}

static void end_sample(VhCpuCheck *check)
{
    vh_feed_close(&check->cpu);
    vh_message(&check->config->messages, VMAFHIP_VERBOSE,
               "the CPU has checked pair %" PRId64 " in %.6f s", check->end - 1,
               vh_seconds() - check->start);
    plan_next_sample(check);
}

int vh_cpu_check_compare(VhCpuCheck *check, const VhRecords *records, bool wait)
{
    const int64_t pair = check->n_compared;
    VhRecords *on_cpu = NULL;
    if (differs(check))
        return -EIO;
    /* A CPU feed that has opened cannot fail. */
    if (is_in_sample(check, pair) && vh_feed_take(check->cpu, wait, &on_cpu) != 1)
        return 0;
    if (on_cpu && has_history(check, pair))
        compare_pair(check, records, on_cpu, pair);
    if (pair == check->kept) {
        check->known = on_cpu;
        compare_pair(check, check->repeat, check->known, pair);
    } else {
        vh_records_free(on_cpu);
    }
    if (++check->n_compared == check->end)
        end_sample(check);
    return differs(check) ? -EIO : 1;
}

const char *vh_cpu_check_difference(const VhCpuCheck *check)
{
    return vh_text_string(&check->difference);
}

bool vh_cpu_check_wants_repeat(const VhCpuCheck *check)
{
    return check->kept >= 0 && check->kept < check->n_submitted - 1 && !check->repeat;
}

int vh_cpu_check_take_repeat(VhCpuCheck *check, VhRecords *records)
{
    check->repeat = records;
    compare_pair(check, check->repeat, check->known, check->kept);
    return differs(check) ? -EIO : 0;
}

int vh_cpu_check_flush(VhCpuCheck *check)
{
    return check->cpu ? vh_feed_flush(check->cpu) : 0;
}

void vh_cpu_check_close(VhCpuCheck *check)
{
    if (!check)
        return;
    /* A video of one pair can end within its sample. */
    if (check->cpu && check->n_compared > check->first)
        plan_next_sample(check);
    vh_feed_close(&check->cpu);
    vh_records_free(check->known);
    vh_records_free(check->repeat);
    vh_text_free(&check->difference);
    atomic_fetch_sub(&n_checks, 1);
    free(check);
}
