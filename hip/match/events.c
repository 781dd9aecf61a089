/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/events.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "log/matched.h"

enum { EVENTS_OF_A_RATE = 4, LONGEST_PERIOD = 30 };

static json_int_t integer_in(const json_t *list, size_t index, const char *key)
{
    return json_integer_value(json_object_get(json_array_get(list, index), key));
}

/* The title's first events, if they are alike and evenly spaced from its start. */
static bool show_a_rate(const json_t *list)
{
    const json_int_t period = integer_in(list, 1, "frameNum") - integer_in(list, 0, "frameNum");
    bool is_regular = json_array_size(list) == EVENTS_OF_A_RATE && period <= LONGEST_PERIOD &&
                      integer_in(list, 0, "frameNum") <= 2 * period + 1 &&
                      integer_in(list, 0, "frames") <= 3;
    for (size_t i = 1; i < EVENTS_OF_A_RATE && is_regular; i++)
        is_regular = llabs(integer_in(list, i, "frameNum") - integer_in(list, i - 1, "frameNum") -
                           period) <= 1 &&
                     integer_in(list, i, "frames") == integer_in(list, 0, "frames") &&
                     json_equal(json_object_get(json_array_get(list, i), "kind"),
                                json_object_get(json_array_get(list, 0), "kind"));
    return is_regular;
}

/* Once the last event has its full length. */
static void close_event(VhEvents *e, const char *kind)
{
    const size_t last = json_array_size(e->list) - 1;
    if (e->has_damage)
        return;
    if (!e->regular_kind && show_a_rate(e->list)) {
        e->regular_kind = kind;
        e->regular_frames = integer_in(e->list, 0, "frames");
        json_array_clear(e->list);
    } else if (e->regular_kind && !strcmp(kind, e->regular_kind) &&
               integer_in(e->list, last, "frames") == e->regular_frames) {
        json_array_remove(e->list, last);
    }
}

static void open_event(VhEvents *e, const char *kind, int64_t number, double time, int64_t frames)
{
    json_t *when = isfinite(time) ? json_real(round(time * 1e6) / 1e6) : json_null();
    e->list = e->list ? e->list : json_array();
    e->failed |= json_array_append_new(e->list, json_pack("{sssIsosI}", "kind", kind, "frameNum",
                                                          (json_int_t)number, "pts_time", when,
                                                          "frames", (json_int_t)frames)) != 0;
}

void vh_events_add(VhEvents *e, const VhDecision *decision, int64_t frame_number, double time)
{
    if (e->is_frozen && !decision->is_frozen)
        close_event(e, "freeze");
    if (decision->is_frozen && !e->is_frozen)
        open_event(e, "freeze", frame_number, time, 0);
    e->is_frozen = decision->is_frozen;
    e->has_damage |= decision->is_frozen && decision->is_damage;
    if (decision->is_frozen) {
        json_t *frames =
            json_object_get(json_array_get(e->list, json_array_size(e->list) - 1), "frames");
        json_integer_set(frames, json_integer_value(frames) + 1);
    } else if (decision->n_lost) {
        open_event(e, "drop", frame_number, time, decision->n_lost);
        close_event(e, "drop");
    }
}

void vh_doubt_events(VhEvents *e, VhDoubter *doubter)
{
    VhText text = {0};
    vh_describe_events(&text, e->list);
    e->failed |= text.failed;
    if (text.length && !e->failed)
        vh_doubt(doubter, "frames", "%s", text.data);
    vh_text_free(&text);
}
