/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/ways.h"

#include <inttypes.h>
#include <math.h>

#include "compute/job.h"

enum { SAME_CLOCK, FROM_FIRST_PAIR, AT_EVEN_RATES, LATE_DISTORTED, NOT_LATER, N_CLOCKS };

/* In seconds. MPEG-TS lands anywhere, so a seek may have to leave room for a key frame. */
static const double leads[] = {2, 25, INFINITY};
static const double time_rounding = 0.001;

/* NaN where the log does not tell. */
static double time_by(int clock, int side, const ReportEntry *entry, const Shot *shot,
                      const FirstFrame *first)
{
    const double skipped = entry->by_content ? 0 : (double)(shot->numbers[side] - shot->frame);
    const double from_first = first->time + skipped / first->rate + shot->time - entry->first_time;
    if (clock == AT_EVEN_RATES)
        return first->time + (double)shot->numbers[side] / first->rate;
    if (entry->by_content)
        return NAN;
    if (clock == FROM_FIRST_PAIR || (clock == LATE_DISTORTED && side == VH_DISTORTED))
        return from_first;
    /* As with ts_sync_mode=default. */
    if (clock == NOT_LATER && side == VH_REFERENCE)
        return shot->time - 0.5 / first->rate + 2e-5;
    return shot->time;
}

static bool is_listed(const Way *ways, int count, const Way *way)
{
    for (const Way *other = ways; other < ways + count; other++)
        if (other->seeks[0] == way->seeks[0] && other->seeks[1] == way->seeks[1] &&
            fabs(other->times[0] - way->times[0]) + fabs(other->times[1] - way->times[1]) <
                time_rounding)
            return true;
    return false;
}

/* A user's flags may hold a seek or a limit of their own. */
static bool may_seek(const ReportEntry *entry)
{
    for (int side = 0; side < 2; side++)
        if (entry->videos[side].flags && entry->videos[side].flags->length)
            return false;
    return true;
}

int list_ways(Way ways[MOST_WAYS], const ReportEntry *entry, const Shot *shot,
              const FirstFrame firsts[2], int history)
{
    int count = 0;
    for (int kind = 0; kind < (int)VH_COUNT(leads) * N_CLOCKS; kind++) {
        const double lead = may_seek(entry) ? leads[kind / N_CLOCKS] : INFINITY;
        Way way = {.kind = kind};
        for (int side = 0; side < 2; side++) {
            way.times[side] = time_by(kind % N_CLOCKS, side, entry, shot, &firsts[side]);
            way.seeks[side] = fmax(floor(way.times[side] - history / firsts[side].rate - lead), 0);
        }
        /* From the start, counting costs the same and needs no even rate. */
        if (kind % N_CLOCKS == AT_EVEN_RATES && !way.seeks[0] && !way.seeks[1])
            continue;
        if (isfinite(way.times[0] + way.times[1]) && !is_listed(ways, count, &way))
            ways[count++] = way;
    }
    ways[count] = (Way){.kind = (int)VH_COUNT(leads) * N_CLOCKS, .counts_frames = true};
    return count + 1;
}

void add_lookup(VhText *graph, const Way *way, int side, const Shot *shot, double rate, int history)
{
    const int64_t n_later = VH_MAX(history - shot->frame, 0);
    if (way->counts_frames) {
        const int64_t first = VH_MAX(shot->numbers[side] + n_later - history, 0);
        vh_text_printf(graph, "trim=start_frame=%" PRId64 ":end_frame=%" PRId64, first,
                       first + history + 1);
        return;
    }
    const double time = way->times[side] + (double)n_later / rate, reach = fmax(2 / rate, 0.25);
    /* Up to the last frame that is nearer than the one before. The earlier wins a tie. */
    vh_text_printf(
        graph, "trim=%.6f:%.6f,select=not(gte(t+prev_t\\,%.6f)),reverse,trim=end_frame=%d,reverse",
        time - history / rate - reach, time + reach, 2 * time - 1e-5, history + 1);
}
