/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/matched.h"

#include <math.h>
#include <string.h>

#include "compute/job.h"

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key)
{
    return vh_json_text(json_object_get(object, key));
}

static const char *describe_turn(const char *turn)
{
    static const char *const words[][2] = {
        {"hflip", "mirrored"},
        {"vflip", "flipped upside down"},
        {"half", "turned by a half turn"},
        {"clock", "turned clockwise"},
        {"cclock", "turned counterclockwise"},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (!strcmp(turn, words[i][0]))
            return words[i][1];
    return "turned and mirrored";
}

static void describe_crop(VhText *text, const json_t *crop, const char *role)
{
    if (crop)
        vh_text_printf(text, "; the %s is cropped to %.0fx%.0f at %.0f,%.0f", role,
                       number_in(crop, "width"), number_in(crop, "height"), number_in(crop, "x"),
                       number_in(crop, "y"));
}

static void describe_change(VhText *text, const json_t *match, const char *tag)
{
    const json_t *change = json_object_get(match, tag);
    if (change)
        vh_text_printf(text, "; the reference's %s is converted from %s to %s", tag,
                       text_in(change, "from"), text_in(change, "to"));
    if (json_object_get(change, "frameNum"))
        vh_text_printf(text, " from frame %.0f", number_in(change, "frameNum"));
}

void vh_describe_match(VhText *text, const json_t *match)
{
    VhText parts = {0};
    const double offset = number_in(match, "offset");
    if (offset)
        vh_text_printf(&parts, "; distorted frame %.0f meets reference frame %.0f",
                       offset < 0 ? -offset : 0, offset > 0 ? offset : 0);
    if (json_object_get(match, "pace"))
        vh_text_add(&parts, "; frames meet in their order, whatever their frame rates say");
    if (json_object_get(match, "turn"))
        vh_text_printf(&parts, "; the distorted video is %s",
                       describe_turn(text_in(match, "turn")));
    describe_crop(&parts, json_object_get(match, "distorted_crop"), "distorted video");
    describe_crop(&parts, json_object_get(match, "reference_crop"), "reference");
    describe_change(&parts, match, "range");
    describe_change(&parts, match, "matrix");
    if (parts.length)
        vh_text_add(text, parts.data + strlen("; "));
    text->failed |= parts.failed;
    vh_text_free(&parts);
}

void vh_describe_event(VhText *text, const json_t *event)
{
    const double frames = number_in(event, "frames"), time = number_in(event, "pts_time");
    const long long milliseconds = llround(fmin(fabs(time), 1e12) * 1000);
    vh_text_printf(text, "a %s of %.0f frame%s at ", text_in(event, "kind"), frames,
                   frames == 1 ? "" : "s");
    if (json_is_number(json_object_get(event, "pts_time")))
        vh_text_printf(text, "%s%lld:%02lld:%02lld.%03lld (frame %.0f)", time < 0 ? "-" : "",
                       milliseconds / 3600000, milliseconds / 60000 % 60, milliseconds / 1000 % 60,
                       milliseconds % 1000, number_in(event, "frameNum"));
    else
        vh_text_printf(text, "frame %.0f", number_in(event, "frameNum"));
}

void vh_describe_events(VhText *text, const json_t *events)
{
    const size_t count = json_array_size(events);
    for (size_t i = 0; i < VH_MIN(count, VH_EVENTS_NAMED); i++) {
        vh_text_add(text, !i ? "The distorted video has " : i + 1 < count ? ", " : " and ");
        vh_describe_event(text, json_array_get(events, i));
    }
    if (count > VH_EVENTS_NAMED)
        vh_text_printf(text, " and %zu more", count - VH_EVENTS_NAMED);
    vh_text_add(text, count ? "." : "");
}
