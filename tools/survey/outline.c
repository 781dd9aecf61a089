/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/survey/outline.h"

#include <math.h>

#include "compute/job.h"
#include "tools/common/parallel.h"
#include "tools/common/signals.h"
#include "tools/media/video.h"

/* So many changes of one video are looked for in the other. Fewer count, down to a fifth of them.
 */
enum { WINDOW = 250 };

/* In steps of 8 bits, of which a cell has 256ths. */
#define LEAST_CONTRAST 12
#define STILL 0.05

static bool add_frame(Outline *outline, const AVFrame *frame, double time)
{
    if (outline->count % 4096 == 0) {
        OutlineFrame *frames = realloc(outline->frames, (outline->count + 4096) * sizeof *frames);
        if (!frames)
            return false;
        outline->frames = frames;
    }
    OutlineFrame *own = &outline->frames[outline->count++];
    own->time = outline->count > 1 ? fmax(time, own[-1].time) : 0;
    for (ptrdiff_t y = 0; y < OUTLINE_ROWS; y++)
        memcpy(own->cells + y * OUTLINE_COLUMNS, frame->data[0] + y * frame->linesize[0],
               OUTLINE_COLUMNS * sizeof *own->cells);
    return true;
}

typedef struct Reading {
    Outline *outlines;
    const MediaSource *sources;
} Reading;

static void read_one(void *context, int side, void *local)
{
    (void)local;
    const Reading *reading = context;
    Outline *outline = &reading->outlines[side];
    MediaSource source = reading->sources[side];
    MediaVideo video = {0};
    VhText chain = {0};
    vh_text_printf(&chain, "%s,scale=%d:%d:flags=area,format=gray16",
                   source.filter ? source.filter : "null", OUTLINE_COLUMNS, OUTLINE_ROWS);
    source.filter = chain.data;
    int status = chain.failed ? AVERROR(ENOMEM) : media_video_open(&video, &source, NULL);
    const double start = status == 0 ? media_seconds(video.frame) : 0;
    while (status == 0 && !was_interrupted() &&
           add_frame(outline, video.frame, media_seconds(video.frame) - start))
        status = media_video_read(&video, outline->count);
    outline->count = status == AVERROR_EOF ? outline->count : 0;
    media_video_close(&video);
    vh_text_free(&chain);
}

bool outline_read_both(Outline outlines[2], const MediaSource sources[2])
{
    parallel_for(2, 2, read_one, &(Reading){outlines, sources});
    return outlines[0].count && outlines[1].count;
}

/* The nearest. */
static int64_t frame_at(const Outline *outline, double time)
{
    int64_t first = 0, last = outline->count - 1;
    while (first < last) {
        const int64_t middle = (first + last) / 2;
        if (outline->frames[middle].time + outline->frames[middle + 1].time < 2 * time)
            first = middle + 1;
        else
            last = middle;
    }
    return first;
}

static double duration_of(const Outline *outline)
{
    return outline->frames[outline->count - 1].time;
}

/* How a picture changes in one step of time. Its size does not depend on a crop or a turn. */
typedef struct Change {
    int8_t direction[OUTLINE_CELLS]; /* of length 127 or 0 */
    float size, surprise;            /* the logarithm of its size, and how that has changed */
} Change;

static Change *changes_of(const Outline *outline, double step, int64_t *count)
{
    *count = (int64_t)fmin(duration_of(outline) / step + 0.5, 4.0 * (double)outline->count);
    Change *changes = calloc(*count + 1, sizeof *changes);
    for (int64_t i = 0; changes && i < *count; i++) {
        const uint16_t *from = outline->frames[frame_at(outline, (double)i * step)].cells;
        const uint16_t *to = outline->frames[frame_at(outline, (double)(i + 1) * step)].cells;
        double squares = 0;
        for (int k = 0; k < OUTLINE_CELLS; k++)
            squares += (double)(to[k] - from[k]) * (to[k] - from[k]);
        const double size = sqrt(squares / OUTLINE_CELLS) / 256;
        for (int k = 0; k < OUTLINE_CELLS && size > STILL; k++)
            changes[i].direction[k] = (int8_t)lrint(127 * (to[k] - from[k]) / sqrt(squares));
        changes[i].size = (float)log(size + STILL);
        changes[i].surprise = i ? changes[i].size - changes[i - 1].size : 0;
    }
    return changes;
}

typedef struct Peak {
    double score, shift;
} Peak;

/* Looks for the first changes of `own` in `other`: peaks[0] by direction, and [1] by size. */
static void slide(const Change *own, int64_t n_own, const Change *other, int64_t n_other,
                  double step, Peak peaks[2])
{
    int64_t first = 0;
    while (first < n_own && own[first].size < log(4 * STILL))
        first++;
    for (int64_t at = 0; at < n_other; at++) {
        const int64_t count = VH_MIN(VH_MIN(n_own - first, n_other - at), WINDOW);
        double directions = 0, products = 0, our_squares = 1, their_squares = 1;
        for (int64_t i = 0; i < count; i++) {
            const Change *a = &own[first + i], *b = &other[at + i];
            int sum = 0;
            for (int k = 0; k < OUTLINE_CELLS; k++)
                sum += a->direction[k] * b->direction[k];
            directions += sum / (127.0 * 127);
            products += a->surprise * b->surprise;
            our_squares += a->surprise * a->surprise;
            their_squares += b->surprise * b->surprise;
        }
        /* A short overlap agrees by chance. */
        const double trust = fmin(5.0 * (double)count / WINDOW, 1);
        const double scores[2] = {trust * directions / (double)(count + 1),
                                  trust * products / sqrt(our_squares * their_squares)};
        for (int i = 0; i < 2; i++)
            if (scores[i] > peaks[i].score)
                peaks[i] = (Peak){scores[i], (double)(at - first) * step};
    }
}

static int by_score(const void *a, const void *b)
{
    return (((const Peak *)a)->score < ((const Peak *)b)->score) -
           (((const Peak *)a)->score > ((const Peak *)b)->score);
}

int outline_find_shifts(const Outline outlines[2], double shifts[MOST_SHIFTS])
{
    /* That the two start together is tried before any weak peak. */
    Peak peaks[MOST_SHIFTS] = {[4] = {0.45, 0}};
    double step = 1e-3;
    int64_t counts[2];
    for (int side = 0; side < 2; side++)
        step =
            fmax(step, duration_of(&outlines[side]) / (double)VH_MAX(outlines[side].count - 1, 1));
    Change *changes[2] = {changes_of(&outlines[0], step, &counts[0]),
                          changes_of(&outlines[1], step, &counts[1])};
    for (ptrdiff_t side = 0; side < 2 && changes[0] && changes[1]; side++)
        slide(changes[side], counts[side], changes[!side], counts[!side],
              side == VH_DISTORTED ? step : -step, &peaks[2 * side]);
    free(changes[0]);
    free(changes[1]);
    qsort(peaks, MOST_SHIFTS, sizeof *peaks, by_score);
    int count = 0;
    for (int i = 0; i < MOST_SHIFTS && peaks[i].score > 0.25; i++) {
        bool is_new = true;
        for (int k = 0; k < count; k++)
            is_new &= fabs(shifts[k] - peaks[i].shift) > 20 * step;
        shifts[count] = peaks[i].shift;
        count += is_new;
    }
    return count;
}

static bool has_contrast(const OutlineFrame *frame)
{
    int darkest = UINT16_MAX, brightest = 0;
    for (int k = 0; k < OUTLINE_CELLS; k++) {
        darkest = VH_MIN(darkest, frame->cells[k]);
        brightest = VH_MAX(brightest, frame->cells[k]);
    }
    return brightest - darkest > LEAST_CONTRAST * 256;
}

bool outline_find_picture(const Outline outlines[2], double shift, int64_t frames[2])
{
    const Outline *ours = &outlines[VH_DISTORTED], *theirs = &outlines[VH_REFERENCE];
    for (int64_t i = frame_at(ours, -shift);
         i < ours->count && ours->frames[i].time + shift <= duration_of(theirs); i++) {
        frames[VH_DISTORTED] = i;
        frames[VH_REFERENCE] = frame_at(theirs, ours->frames[i].time + shift);
        if (has_contrast(&ours->frames[i]) && has_contrast(&theirs->frames[frames[VH_REFERENCE]])) {
            frames[VH_REFERENCE] = VH_MAX(frames[VH_REFERENCE] - 3, 0);
            return true;
        }
    }
    return false;
}

int64_t outline_offset(const Outline outlines[2], const int64_t frames[2])
{
    double times[2];
    for (int side = 0; side < 2; side++)
        times[side] = outlines[side].frames[VH_MIN(frames[side], outlines[side].count - 1)].time;
    const double shift = times[VH_REFERENCE] - times[VH_DISTORTED];
    return shift > 0 ? frame_at(&outlines[VH_REFERENCE], shift)
                     : -frame_at(&outlines[VH_DISTORTED], -shift);
}

void outline_free(Outline *outline)
{
    free(outline->frames);
}
