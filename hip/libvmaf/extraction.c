/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libvmaf/extraction.h"

#include "compute/processor.h"
#include "picture/format.h"

/* In luma samples. The trial is 16 pairs at 1080p. */
enum { TRIAL_WORK = 32 << 20, LEAST_WORK_A_PAIR = 16 << 10, WORK_A_THREAD = 64 << 10 };

typedef struct Turn {
    unsigned index;
    VmafPicture *pair;  /* NULL once it is not needed */
    VhRecords *records; /* NULL until they are taken */
} Turn;

static Turn *turn_at(const VhExtraction *x, unsigned number)
{
    return vh_item_at(&x->turns, number, sizeof(Turn));
}

static unsigned turns_through(const VhExtraction *x, int64_t index)
{
    const unsigned *number = vh_item_at(&x->turn_numbers, index, sizeof *number);
    return number ? *number : 0;
}

bool vh_extraction_has_read(const VhExtraction *extraction, unsigned index)
{
    return turns_through(extraction, index) > 0;
}

/* Lowers the engine's info messages to verbose, so that only one line says what ran. */
static void pass_on_quietly(void *extraction, VmafHipLevel level, const char *text)
{
    const VhExtraction *x = extraction;
    vh_message(&x->messages, level == VMAFHIP_INFO ? VMAFHIP_VERBOSE : level, "%s", text);
}

static int set_up(VhExtraction *x, const VhFeature *features, const VmafHipInputs *inputs,
                  const VmafRef *buffer)
{
    VhRequest *request = &x->request;
    int status = 0;
    for (const VhFeature *wanted = features; wanted && status == 0; wanted = wanted->next) {
        VhFeature *own;
        status = vh_request_add_converted(request, wanted->instance->metric, wanted->options,
                                          wanted->instance->target, true, &own);
        if (status == 0)
            own->required = true;
    }
    const VhPlace place = buffer->kind == VH_MEMORY_DEVICE
                              ? buffer->place
                              : (VhPlace){x->settings.backend, x->settings.device, NULL};
    x->config = (VhEngineConfig){.backend = place.backend,
                                 .device = place.device,
                                 .n_threads = x->settings.n_threads,
                                 .messages = {pass_on_quietly, x}};
    status = status ?: vh_request_fit(request, inputs) ?: vh_request_open_files(request, false);
    return status ?: vh_request_configure_engine(request, inputs, &x->config);
}

int vh_extraction_create(VhExtraction **created, const VhFeature *features,
                         const VmafHipInputs *inputs, const VmafRef *buffer,
                         const VhSettings *settings, const VmafHipMessages *messages)
{
    *created = NULL;
    VhExtraction *x = calloc(1, sizeof *x);
    if (!x)
        return vh_out_of_memory(messages);
    x->settings = *settings;
    x->messages = x->request.messages = *messages;
    x->request.lenient = true;
    /* The sizes can differ only where every feature has an HDR model's target. */
    x->request.kernel = *vh_kernel_or_bicubic(&x->request.kernel);
    const int status = set_up(x, features, inputs, buffer);
    for (const VhFeature *f = x->request.features; f; f = f->next) {
        const VhNeeds *needs = &f->instance->needs;
        if (needs->reference_history || needs->distorted_history || needs->long_history)
            x->temporal = f->instance->metric;
    }
    if (status < 0)
        vh_extraction_destroy(x);
    else
        *created = x;
    return status;
}

VhWorkers *vh_extraction_workers(const VhExtraction *extraction)
{
    const VhEngine *engine = extraction->feed ? vh_feed_engine(extraction->feed) : NULL;
    return engine && engine->kind != VMAFHIP_BACKEND_CPU ? engine->workers : NULL;
}

static void release_pair(Turn *turn, VhWorkers *workers)
{
    for (int side = 0; turn->pair && side < 2; side++)
        vh_picture_release(&turn->pair[side], workers);
    free(turn->pair);
    turn->pair = NULL;
}

static void announce(const VhExtraction *x)
{
    vh_message(&x->messages, VMAFHIP_INFO,
               "vmaf_hip " VMAFHIP_VERSION " is doing the work of libvmaf, on %s (%s)%s",
               vh_feed_backend_name(x->feed), vh_feed_device_name(x->feed),
               x->is_settled ? "" : ": so few pictures are not worth starting a GPU");
}

/* A backend that cannot start is no mistake of the caller's. */
static int open_feed(VhExtraction *x, const VhEngineConfig *config)
{
    const int status = vh_feed_open(&x->feed, config, NULL);
    return status == -ENOENT || status == -ENOSYS ? -ENODEV : status;
}

static int64_t work_of_a_pair(const VhExtraction *x)
{
    return VH_MAX((int64_t)x->config.reference.width * x->config.reference.height,
                  LEAST_WORK_A_PAIR);
}

static int open_trial(VhExtraction *x)
{
    VhEngineConfig config = x->config;
    const int most = config.n_threads ? config.n_threads : vh_usable_cores();
    config.backend = VMAFHIP_BACKEND_CPU;
    config.n_threads = (int)VH_MIN(VH_DIV_UP(x->n_turns * work_of_a_pair(x), WORK_A_THREAD), most);
    return open_feed(x, &config);
}

/* Other depths need the copy, which clamps samples that are too large. */
static bool can_skip_the_copy(const VmafHipFormat *format)
{
    return format->depth == 8 || format->depth == 16;
}

static int settle(VhExtraction *x)
{
    vh_feed_close(&x->feed);
    x->n_fed = x->n_taken = 0;
    x->is_settled = true;
    const int status = open_feed(x, &x->config);
    if (status < 0)
        return status;
    announce(x);
    const VhEngine *engine = vh_feed_engine(x->feed);
    if (engine->kind == VMAFHIP_BACKEND_CPU || x->config.cuda_context)
        return 0;
    const VhPlace place = {engine->kind, engine->device, NULL};
    vh_keep_open(&(VhPlace){place.backend, place.device, NULL}, NULL);
    if (can_skip_the_copy(&x->config.reference) &&
        vh_same_format(&x->config.distorted, &x->config.reference)) {
        x->pin_request =
            (VhPinRequest){.place = place, .size = vh_picture_size(&x->config.reference)};
        vh_add_pin_request(&x->pin_request);
    }
    return 0;
}

static int feed_turn(VhExtraction *x, Turn *turn)
{
    const bool all = turn->index % x->settings.frame_step == 0;
    VmafHipFrame frames[2];
    bool in_place = x->pin_request.size > 0;
    for (int side = 0; side < 2; side++) {
        frames[side] = vh_picture_frame(&turn->pair[side]);
        in_place &=
            vh_picture_is_pinned(&turn->pair[side], &x->config.reference, &x->pin_request.place);
    }
    const VmafHipFrame *distorted = &frames[VH_DISTORTED], *reference = &frames[VH_REFERENCE];
    if (in_place)
        return vh_feed_submit_pinned(x->feed, distorted, reference, all);
    const int status = vh_feed_submit(x->feed, distorted, reference, all);
    if (vh_feed_has_clamped(x->feed))
        vh_message(&x->messages, VMAFHIP_WARNING,
                   "some samples are too large for their bit depth, and are scored as its peak");
    if (x->is_settled)
        release_pair(turn, vh_extraction_workers(x));
    return status;
}

static int keep_records(VhExtraction *x, Turn *turn, const VhRecords *records)
{
    for (const VhFeature *f = x->request.features; f; f = f->next) {
        const VhMetric *metric = f->instance->metric;
        const VhWindow window = {turn->index, {[VH_MAX_REACH] = records->of[f->index]}};
        const int status = metric->write_files && records->of[f->index]
                               ? metric->write_files(f->instance->state, &window, &x->messages)
                               : 0;
        if (status < 0)
            return status;
    }
    turn->records = vh_records_copy_sums(records, x->config.instances, x->config.n_instances);
    return turn->records ? 0 : vh_out_of_memory(&x->messages);
}

/* Returns 1 once it has the records of the first `count` turns. */
static int take_records(VhExtraction *x, unsigned count, bool wait)
{
    while (x->n_taken < count) {
        VhRecords *records;
        int status = vh_feed_take(x->feed, wait, &records);
        if (status <= 0)
            return status;
        Turn *turn = turn_at(x, x->n_taken++);
        status = turn->records ? 0 : keep_records(x, turn, records);
        vh_records_free(records);
        if (x->is_settled)
            release_pair(turn, vh_extraction_workers(x));
        if (status < 0)
            return status;
    }
    return 1;
}

static int stop_on_failure(VhExtraction *x, int status)
{
    if (status < 0 && !x->failure)
        x->failure = status;
    return status;
}

/* Feeds the first `count` turns. */
static int catch_up(VhExtraction *x, unsigned count)
{
    int status = x->failure;
    if (status == 0 && !x->feed)
        status = open_trial(x);
    while (status == 0 && x->n_fed < count) {
        status = feed_turn(x, turn_at(x, x->n_fed));
        x->n_fed += status == 0;
    }
    return stop_on_failure(x, status);
}

static int add_turn(VhExtraction *x, const VmafPicture pair[2], unsigned index)
{
    Turn *turn = vh_make_item(&x->turns, x->n_turns, sizeof *turn);
    unsigned *number = vh_make_item(&x->turn_numbers, index, sizeof *number);
    if (turn && number)
        turn->pair = calloc(2, sizeof *turn->pair);
    if (!turn || !number || !turn->pair)
        return vh_out_of_memory(&x->messages);
    turn->index = index;
    for (int side = 0; side < 2; side++)
        turn->pair[side] = vh_picture_share(&pair[side]);
    *number = ++x->n_turns;
    x->end = VH_MAX(x->end, index + 1);
    return 0;
}

static bool must_settle(const VhExtraction *x)
{
    return x->config.backend != VMAFHIP_BACKEND_AUTO || x->config.device != VMAFHIP_DEVICE_BEST ||
           (x->n_turns > 1 && x->n_turns * work_of_a_pair(x) > TRIAL_WORK);
}

int vh_extraction_read(VhExtraction *extraction, const VmafPicture pair[2], unsigned index)
{
    VhExtraction *x = extraction;
    int status = x->failure ? x->failure : add_turn(x, pair, index);
    if (status == 0 && !x->is_settled && must_settle(x))
        status = settle(x);
    if (status == 0 && x->is_settled)
        status = catch_up(x, x->n_turns);
    if (status == 0 && x->is_settled)
        status = take_records(x, x->n_turns, false);
    return stop_on_failure(x, VH_MIN(status, 0));
}

int vh_extraction_flush(VhExtraction *extraction, VhNamedValues *aggregates)
{
    VhExtraction *x = extraction;
    int status = catch_up(x, x->n_turns);
    if (status == 0)
        status = vh_feed_flush(x->feed);
    if (status == 0)
        status = take_records(x, x->n_turns, true);
    if (status < 0)
        return stop_on_failure(x, status);
    x->is_flushed = true;
    if (!x->is_settled)
        announce(x);
    for (unsigned number = 0; number < x->n_turns; number++) {
        Turn *turn = turn_at(x, number);
        release_pair(turn, NULL);
        vh_request_add_totals(&x->request, turn->records->of);
    }
    return vh_request_aggregate(&x->request, aggregates);
}

/* Returns 1 and a feature's record at an index, or 0 if that cannot be had yet. */
static int find_record(VhExtraction *x, int64_t index, const VhFeature *feature,
                       const void **record)
{
    const unsigned count = turns_through(x, index);
    if (!count)
        return 0;
    const Turn *turn = turn_at(x, count - 1);
    if (!turn->records) {
        /* After a failure, the pairs that were complete can still be had. */
        catch_up(x, x->request.long_history ? x->n_turns : count);
        const int status = x->feed && count <= x->n_fed ? take_records(x, count, true) : 0;
        if (status <= 0 || !turn->records)
            return status < 0 ? stop_on_failure(x, status) : x->failure;
    }
    *record = turn->records->of[feature->index];
    return 1;
}

int vh_extraction_score(VhExtraction *extraction, const VhFeature *feature, int output,
                        unsigned index, double *score)
{
    const VhNeeds *needs = &feature->instance->needs;
    const int look_ahead = needs->outputs[output].flags & VH_OUTPUT_AT_ONCE ? 0 : needs->look_ahead;
    if (!vh_extraction_has_read(extraction, index))
        return 0;
    VhWindow window = {.frame = index};
    for (int offset = look_ahead; offset >= -needs->look_back; offset--) {
        const int64_t neighbour = window.frame + offset;
        if (neighbour < 0 || (extraction->is_flushed && neighbour >= extraction->end))
            continue;
        const int status =
            find_record(extraction, neighbour, feature, &window.records[VH_MAX_REACH + offset]);
        if (status <= 0)
            return status;
    }
    if (!vh_window_at(&window, 0))
        return 0;
    double outputs[VH_MAX_OUTPUTS];
    vh_instance_outputs(feature->instance, &window, outputs);
    *score = outputs[output];
    return 1;
}

void vh_extraction_destroy(VhExtraction *extraction)
{
    VhExtraction *x = extraction;
    if (x->feed && !x->is_settled && !x->is_flushed)
        announce(x);
    vh_feed_close(&x->feed);
    for (unsigned number = 0; number < x->n_turns; number++) {
        release_pair(turn_at(x, number), NULL);
        vh_records_free(turn_at(x, number)->records);
    }
    if (x->pin_request.size)
        vh_remove_pin_request(&x->pin_request);
    free(x->turns.items);
    free(x->turn_numbers.items);
    vh_request_free(&x->request);
    free(x);
}
