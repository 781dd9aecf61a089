/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A caller that lets the scorer pair its frames, by vmafhip_match, vmafhip_show and vmafhip_submit.
 */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mock/mock.h"
#include "support/allocations.h"
#include "support/check.h"
#include "support/runs.h"
#include "support/scratch.h"

enum { DISTORTED, REFERENCE };
enum { WIDTH = 160, HEIGHT = 96, N_MOVING = 150, BLACK = N_MOVING, MOST_FRAMES = 800 };

static PlainClip source; /* its last frame is black */

typedef struct Video {
    int count;
    int frames[MOST_FRAMES]; /* of the source */
} Video;

typedef struct Job {
    VmafHipConfig config;
    Video videos[2];
    const char *log_path;
    int margin;         /* the distorted video lacks so many columns and rows at its left and top */
    bool is_flipped;    /* it is upside down */
    bool is_full;       /* it has been converted to full range */
    bool is_crop_known; /* the reference lacks that margin too */
    long failing;       /* the allocation that fails, counted from vmafhip_start; or 0 */
} Job;

/* The frames of one input that the caller still has. */
typedef struct Held {
    PackedFrame frames[MOST_FRAMES];
    int first, end, most;
} Held;

typedef struct Outcome {
    RunScores scores;
    Held held[2];
    int partners[MOST_FRAMES], n_pairs;
    int n_answers[VMAFHIP_MATCHED_AGAIN + 1];
} Outcome;

static Outcome got, expected;

static void add(Video *video, int first, int count, int step)
{
    for (int i = 0; i < count; i++)
        video->frames[video->count++] = first + i * step;
}

static Job job_of(VmafHipPairing pairing, int n_references)
{
    Job job = {.config = {.model = "",
                          .feature = "name=psnr|name=motion",
                          .backend = VMAFHIP_BACKEND_CPU,
                          .n_threads = 1,
                          .pairing = pairing}};
    add(&job.videos[REFERENCE], 0, n_references, 1);
    mock_configure(mock_defaults());
    return job;
}

static VmafHipFormat format_of(const Job *job, int side)
{
    const int margin = side == DISTORTED || job->is_crop_known ? job->margin : 0;
    return (VmafHipFormat){WIDTH - margin, HEIGHT - margin, 8, .chroma = VMAFHIP_CHROMA_NONE};
}

static PackedFrame frame_of(const Job *job, int side, int number)
{
    const PlainFrame *pair = &source.frames[job->videos[side].frames[number]];
    const VmafHipFormat format = format_of(job, side), whole = planar_format(&source.geometry);
    PackedFrame packed = pack_frame(side == DISTORTED ? pair->distorted : pair->reference, 8,
                                    &whole, (Padding){1, 3, false});
    VmafHipFrame *frame = &packed.frame;
    for (size_t at = 0; side == DISTORTED && job->is_full && at < packed.size[0]; at++)
        packed.memory[0][at] =
            (uint8_t)fmin(fmax((packed.memory[0][at] - 16) * 255 / 219.0 + 0.5, 0), 255);
    frame->tags.range = side == DISTORTED && job->is_full ? 2 : 1;
    frame->data[0] =
        (const uint8_t *)frame->data[0] + (WIDTH - format.width) * (frame->linesize[0] + 1);
    if (side == DISTORTED && job->is_flipped) {
        frame->data[0] = (const uint8_t *)frame->data[0] + (format.height - 1) * frame->linesize[0];
        frame->linesize[0] = -frame->linesize[0];
    }
    return packed;
}

static void release_before(Held *held, int64_t end)
{
    for (; held->first < VH_MIN(end, held->end); held->first++)
        free_frame(&held->frames[held->first]);
}

/* With VMAFHIP_PAIR_AS_GIVEN, the scorer has promised not to read a frame again. */
static int show(VmafHip *scorer, const Job *job, int side, Held *held)
{
    const int number = held->end;
    if (number == job->videos[side].count)
        return vmafhip_show(scorer, NULL, NAN);
    PackedFrame *packed = &held->frames[held->end++];
    *packed = frame_of(job, side, number);
    held->most = VH_MAX(held->most, held->end - held->first);
    const int status = vmafhip_show(scorer, &packed->frame, number / 25.0);
    if (!job->config.pairing) {
        free_frame(packed);
        *packed = frame_of(job, side, number);
    }
    return status;
}

static int submit(VmafHip *scorer, const Job *job, int answer, int partner, Outcome *out)
{
    Held *ours = &out->held[DISTORTED], *theirs = &out->held[REFERENCE];
    const int number = ours->first - (answer == VMAFHIP_MATCHED_AGAIN);
    if (!CHECK(number < ours->end && partner >= theirs->first && partner < theirs->end))
        return -EINVAL;
    PackedFrame again = frame_of(job, DISTORTED, number);
    const PackedFrame *frame = answer == VMAFHIP_MATCHED ? &ours->frames[number] : &again;
    const int status =
        vmafhip_submit(scorer, &frame->frame, &theirs->frames[partner].frame, number / 25.0);
    out->partners[out->n_pairs++] = partner;
    free_frame(&again);
    return status;
}

static int pair_frames(VmafHip *scorer, const Job *job, Outcome *out)
{
    for (;;) {
        int64_t partner;
        const int answer = vmafhip_match(scorer, &partner);
        if (answer < 0 || answer == VMAFHIP_MATCHES_END)
            return answer < 0 ? answer : vmafhip_flush(scorer);
        out->n_answers[answer]++;
        release_before(&out->held[REFERENCE], partner);
        int status = 0;
        if (answer == VMAFHIP_SHOW_DISTORTED || answer == VMAFHIP_SHOW_REFERENCE) {
            const int side = answer == VMAFHIP_SHOW_REFERENCE;
            status = show(scorer, job, side, &out->held[side]);
        } else {
            if (answer == VMAFHIP_MATCHED || answer == VMAFHIP_MATCHED_AGAIN)
                status = submit(scorer, job, answer, (int)partner, out);
            release_before(&out->held[DISTORTED], out->held[DISTORTED].first + 1);
        }
        collect_scores(scorer, false, &out->scores);
        if (status < 0 || out->scores.status < 0)
            return status < 0 ? status : out->scores.status;
    }
}

static VmafHipInputs inputs_of(const Job *job)
{
    return (VmafHipInputs){.distorted = format_of(job, DISTORTED),
                           .reference = format_of(job, REFERENCE),
                           .log_path = job->log_path};
}

static void run(const Job *job, Outcome *out)
{
    VmafHipConfig config = job->config;
    const VmafHipInputs inputs = inputs_of(job);
    VmafHip *scorer;
    memset(out, 0, sizeof *out);
    config.messages = capture_messages();
    CHECK(vmafhip_create(&scorer, &config) == 0);
    fail_allocation(job->failing);
    int status = vmafhip_start(scorer, &inputs) ?: pair_frames(scorer, job, out);
    if (!status)
        collect_scores(scorer, true, &out->scores);
    status = status ?: out->scores.status;
    const int verdict = vmafhip_finish(scorer);
    out->scores.status = status ?: verdict;
    vmafhip_destroy(&scorer);
    for (int side = 0; side < 2; side++)
        release_before(&out->held[side], MOST_FRAMES);
}

/* The scores of the pairs that `got` has, from a caller that lines the frames up itself. */
static void expect_true_scores(const Job *job, int first)
{
    static Job lined_up;
    lined_up = job_of(VMAFHIP_PAIR_BY_INDEX, 0);
    lined_up.config.disable_guard = lined_up.is_crop_known = true;
    lined_up.margin = job->margin;
    for (int i = 0; i < got.n_pairs; i++) {
        add(&lined_up.videos[DISTORTED], job->videos[DISTORTED].frames[first + i], 1, 0);
        add(&lined_up.videos[REFERENCE], job->videos[REFERENCE].frames[got.partners[i]], 1, 0);
    }
    CHECK_THAT(!got.scores.status, "%s", captured_text());
    run(&lined_up, &expected);
    CHECK(same_scores(&expected.scores, &got.scores));
}

/* Whether each distorted frame from `first` on has met the frame that it shows. */
static bool met_their_own(const Job *job, int first)
{
    const Video *ours = &job->videos[DISTORTED];
    bool right = got.n_pairs == ours->count - first;
    for (int i = 0; i < got.n_pairs && right; i++)
        right = job->videos[REFERENCE].frames[got.partners[i]] == ours->frames[first + i];
    return right;
}

static void a_true_pair_needs_few_frames(void)
{
    Job job = job_of(VMAFHIP_PAIR_AUTO, N_MOVING);
    job.videos[DISTORTED] = job.videos[REFERENCE];
    run(&job, &got);
    CHECK_THAT(met_their_own(&job, 0) && !captured("warning") && !captured("Matched"), "%s",
               captured_text());
    CHECK_THAT(got.held[DISTORTED].most <= 12 && got.held[REFERENCE].most <= 12, "%d and %d",
               got.held[DISTORTED].most, got.held[REFERENCE].most);
    expect_true_scores(&job, 0);
}

static Job damaged_job(int count)
{
    Job job = job_of(VMAFHIP_PAIR_AUTO, count);
    add(&job.videos[DISTORTED], 2, count / 2 - 2, 1);
    add(&job.videos[DISTORTED], count / 2 + 3, count / 2 - 3, 1);
    job.margin = 4;
    job.is_flipped = true;
    return job;
}

static void an_offset_a_drop_a_crop_and_a_turn_are_undone(void)
{
    const VmafHipBackend backends[] = {VMAFHIP_BACKEND_CPU, VMAFHIP_BACKEND_HIP};
    for (size_t i = 0; i < VH_COUNT(backends); i++) {
        Job job = damaged_job(40);
        job.config.backend = backends[i];
        run(&job, &got);
        CHECK_THAT(met_their_own(&job, 0) && captured("meets reference frame 2") &&
                       captured("upside down") && captured("cropped to 156x92 at 4,4") &&
                       captured("a drop of 3 frames"),
                   "%s", captured_text());
        CHECK(mock_counts().live_objects == 0);
        expect_true_scores(&job, 0);
    }
}

static void frames_without_a_partner_are_named(void)
{
    Job job = job_of(VMAFHIP_PAIR_AUTO, 0);
    add(&job.videos[REFERENCE], 5, 30, 1);
    add(&job.videos[DISTORTED], 0, 39, 1);
    run(&job, &got);
    CHECK(got.n_answers[VMAFHIP_TOO_EARLY] == 5 && got.n_answers[VMAFHIP_UNMATCHED] == 4);
    CHECK(got.n_pairs == 30 && got.partners[29] == 29);
    expect_true_scores(&job, 5);

    job.config.fail_below = "psnr_y=1";
    run(&job, &got);
    CHECK(got.scores.status == -ERANGE && captured("allow=length"));

    job = job_of(VMAFHIP_PAIR_AUTO, 30);
    job.config.ending = VMAFHIP_END_REPEAT;
    add(&job.videos[DISTORTED], 0, 27, 1);
    run(&job, &got);
    CHECK(got.n_answers[VMAFHIP_MATCHED_AGAIN] == 3 && got.n_pairs == 30);
    add(&job.videos[DISTORTED], 26, 3, 0);
    expect_true_scores(&job, 0);
}

static void black_is_held_within_the_limit(void)
{
    Job job = job_of(VMAFHIP_PAIR_AUTO, 0);
    add(&job.videos[REFERENCE], BLACK, 700, 0);
    add(&job.videos[REFERENCE], 0, 30, 1);
    job.videos[DISTORTED] = job.videos[REFERENCE];
    run(&job, &got);
    CHECK(!got.scores.status && got.n_pairs == 730 && got.partners[729] == 729);
    CHECK_THAT(got.held[DISTORTED].most <= 330 && got.held[REFERENCE].most <= 330, "%d and %d",
               got.held[DISTORTED].most, got.held[REFERENCE].most);
}

static void pairing_by_content_alone_keeps_the_releases_promises(void)
{
    /* Runs of the distorted video's frames: first, count and step. */
    static const int cases[][3][3] = {
        {{0, N_MOVING, 1}},
        {{37, N_MOVING - 37, 1}},
        {{0, 20, 1}, {20 + VMAFHIP_LONGEST_LOSS, N_MOVING - 20 - VMAFHIP_LONGEST_LOSS, 1}},
        {{0, 20, 1}, {19, 8, 0}, {20, N_MOVING - 20, 1}},
        {{0, N_MOVING / 2, 2}},
    };
    for (size_t i = 0; i <= VH_COUNT(cases); i++) {
        Job job = job_of(VMAFHIP_PAIR_AS_GIVEN, i < VH_COUNT(cases) ? N_MOVING : 0);
        job.config.pair_by_content = true;
        for (int part = 0; part < 3 && i < VH_COUNT(cases); part++)
            add(&job.videos[DISTORTED], cases[i][part][0], cases[i][part][1], cases[i][part][2]);
        for (int side = 0; side < 2 && i == VH_COUNT(cases); side++)
            add(&job.videos[side], BLACK, 400, 0);
        run(&job, &got);
        CHECK_THAT(met_their_own(&job, 0), "case %zu: %s", i, captured_text());
        CHECK_THAT(got.held[DISTORTED].most <= 18 && got.held[REFERENCE].most <= 128,
                   "case %zu: %d and %d", i, got.held[DISTORTED].most, got.held[REFERENCE].most);
        expect_true_scores(&job, 0);
    }
}

/* Its callers know nothing of the answers that came later. */
static void pairing_by_content_alone_gives_only_the_releases_answers(void)
{
    Job job = job_of(VMAFHIP_PAIR_AS_GIVEN, 0);
    job.config.pair_by_content = true;
    job.config.ending = VMAFHIP_END_REPEAT;
    add(&job.videos[REFERENCE], 5, 40, 1);
    add(&job.videos[DISTORTED], 0, 40, 1);
    run(&job, &got);
    CHECK(!got.n_answers[VMAFHIP_TOO_EARLY] && !got.n_answers[VMAFHIP_MATCHED_AGAIN]);
    CHECK(got.n_pairs == 40 && got.partners[39] == 34);
}

static void calls_out_of_turn_are_refused(void)
{
    Job job = job_of(VMAFHIP_PAIR_AUTO, 1);
    const VmafHipInputs inputs = inputs_of(&job);
    PackedFrame packed = frame_of(&job, REFERENCE, 0);
    VmafHipFrame *frame = &packed.frame, on_device = *frame;
    on_device.on_device = true;
    VmafHip *scorer;
    int64_t partner;
    CHECK(vmafhip_create(&scorer, &job.config) == 0);
    CHECK(vmafhip_match(scorer, &partner) == -EINVAL && vmafhip_show(scorer, frame, 0) == -EINVAL);
    CHECK(vmafhip_start(scorer, &inputs) == 0 && vmafhip_match(scorer, NULL) == -EINVAL);
    CHECK(vmafhip_submit(scorer, frame, frame, 0) == -EINVAL);
    int answer, n_shown[2] = {0};
    while ((answer = vmafhip_match(scorer, &partner)) >= 0 && answer <= VMAFHIP_SHOW_REFERENCE) {
        CHECK(vmafhip_show(scorer, &(VmafHipFrame){0}, 0) == -EINVAL);
        CHECK(vmafhip_show(scorer, &on_device, 0) == -EINVAL);
        CHECK(vmafhip_show(scorer, n_shown[answer]++ ? NULL : frame, 0) == 0);
        CHECK(vmafhip_show(scorer, frame, 0) == -EINVAL);
    }
    CHECK(answer == VMAFHIP_MATCHED && vmafhip_match(scorer, &partner) == -EINVAL);
    CHECK(vmafhip_submit(scorer, frame, frame, 0) == 0);
    CHECK(vmafhip_submit(scorer, frame, frame, 0) == -EINVAL);
    vmafhip_destroy(&scorer);
    free_frame(&packed);

    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
    job.config.pairing = VMAFHIP_PAIR_BY_INDEX + 1;
    CHECK(vmafhip_create(&scorer, &job.config) == -EINVAL);
}

static void fail_allocations(Job *job, long stride)
{
    long n_failed = 0;
    job->failing = 0;
    run(job, &expected);
    CHECK_THAT(!expected.scores.status && captured("drop") && captured("cropped") &&
                   captured("from tv to pc"),
               "%s", captured_text());
    for (job->failing = 1;; job->failing += stride) {
        run(job, &got);
        const bool reached = allocation_failed();
        fail_allocation(0);
        if (!reached)
            break;
        const int status = got.scores.status;
        n_failed += status == -ENOMEM;
        CHECK_THAT(status ? status == -ENOMEM && captured("error: ") &&
                                scores_begin(&expected.scores, &got.scores)
                          : same_scores(&expected.scores, &got.scores) && captured("drop"),
                   "number %ld: status %d. %s", job->failing, status, captured_text());
    }
    CHECK(n_failed > 20);
}

static void allocations_fail_during_matching(void)
{
    Job job = damaged_job(20);
    job.is_full = true;
    job.log_path = "log";
    job.config.log_format = "json";
    json_set_alloc_funcs(malloc, free);
    /* The search for the crop allocates thousands of times, so only some of those fail. */
    fail_allocations(&job, 41);
    job.config.match = "turn=vflip|reference_crop=156x92+4+4";
    fail_allocations(&job, 1);
}

int main(void)
{
    enter_scratch_folder();
    source = make_clip(vh_geometry(WIDTH, HEIGHT, 8, VMAFHIP_CHROMA_NONE), N_MOVING + 1,
                       PATTERN_SCENE, 1);
    memset((uint16_t *)source.frames[BLACK].reference[0].data, 0,
           sizeof(uint16_t[2][HEIGHT][WIDTH]));
    RUN(a_true_pair_needs_few_frames);
    RUN(an_offset_a_drop_a_crop_and_a_turn_are_undone);
    RUN(frames_without_a_partner_are_named);
    RUN(black_is_held_within_the_limit);
    RUN(pairing_by_content_alone_keeps_the_releases_promises);
    RUN(pairing_by_content_alone_gives_only_the_releases_answers);
    RUN(calls_out_of_turn_are_refused);
    RUN(allocations_fail_during_matching);
    free_clip(&source);
    return check_exit_status();
}
