/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "compute/job.h"
#include "match/tags.h"

enum { N_MATRICES = 10, LARGEST_OFFSET = 1 << 30 };

static const char *const crop_names[2] = {"distorted_crop", "reference_crop"};

static bool parse_turn(int *turn, const char *text)
{
    for (*turn = VH_TURNS - 1; *turn > 0; --*turn)
        if (!strcmp(text, vh_turn_names[*turn]))
            return true;
    return !strcmp(text, "none");
}

/* WxH+X+Y */
static bool parse_crop(VhRect *crop, const char *text)
{
    int *const fields[] = {&crop->width, &crop->height, &crop->x, &crop->y};
    for (int i = 0; i < 4; i++) {
        char *end;
        const long number = strtol(text, &end, 10);
        if (end == text || *end != "x++"[i] || number < (i < 2) || number > VMAFHIP_MAX_SIDE)
            return false;
        *fields[i] = (int)number;
        text = end + 1;
    }
    return true;
}

/* FROM-TO */
static bool parse_change(uint8_t change[2], const char *text, const char *(*name_of)(int))
{
    for (int from = 1; from < N_MATRICES; from++) {
        for (int to = 1; to < N_MATRICES && name_of(from); to++) {
            char spelling[64];
            vh_snprintf(spelling, sizeof spelling, "%s-%s", name_of(from),
                        name_of(to) ? name_of(to) : "?");
            change[0] = from;
            change[1] = to;
            if (from != to && name_of(to) && !strcmp(text, spelling))
                return true;
        }
    }
    return false;
}

static const char *convertible_name(int matrix)
{
    return vh_convertible_matrix(matrix) == matrix ? vh_matrix_name(matrix) : NULL;
}

static bool parse_whole(int64_t *whole, const char *text)
{
    double number;
    if (!vh_parse_number(text, &number) || number != round(number) || fabs(number) > LARGEST_OFFSET)
        return false;
    *whole = (int64_t)number;
    return true;
}

static bool parse_entry(VhFindings *f, const char *key, const char *value)
{
    f->has_framings |= !strcmp(key, "turn") || strstr(key, "_crop");
    for (int side = 0; side < 2; side++)
        if (!strcmp(key, crop_names[side]))
            return parse_crop(&f->framings[side].crop, value);
    if (!strcmp(key, "turn"))
        return parse_turn(&f->framings[VH_DISTORTED].turn, value);
    if (!strcmp(key, "offset"))
        return parse_whole(&f->offset, value);
    if (!strcmp(key, "shift"))
        return vh_parse_number(value, &f->shift) && isfinite(f->shift);
    if (!strcmp(key, "pace"))
        return f->by_index = !strcmp(value, "index");
    if (!strcmp(key, "range"))
        return parse_change(f->colour.ranges, value, vh_range_name);
    if (!strcmp(key, "matrix"))
        return f->knows_matrix = !strcmp(value, "same") ||
                                 parse_change(f->colour.matrices, value, convertible_name);
    if (!strcmp(key, "missing"))
        return vh_parse_number(value, &f->missing) && f->missing >= 0 && f->missing <= 1;
    return !strcmp(key, "colour_from") && parse_whole(&f->colour_from, value);
}

int vh_findings_parse(VhFindings *findings, const char *text, const VmafHipMessages *messages)
{
    json_t *entries;
    *findings = (VhFindings){.shift = NAN};
    int status = vh_parse_option_list(&entries, text ? text : "", "match", messages);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *key;
        json_t *value;
        json_object_foreach(json_array_get(entries, i), key, value)
        {
            if (status == 0 && !parse_entry(findings, key, json_string_value(value)))
                status = vh_fail(messages, -EINVAL,
                                 "match cannot take %s=%s. It takes such as offset=40, pace=index, "
                                 "turn=cclock, reference_crop=1920x800+0+140, range=pc-tv and "
                                 "matrix=bt470bg-bt709",
                                 key, json_string_value(value));
        }
    }
    json_decref(entries);
    return status;
}

void vh_findings_format(VhText *text, const VhFindings *f)
{
    const int turn = f->framings[VH_DISTORTED].turn;
    vh_text_printf(text, "turn=%s", turn ? vh_turn_names[turn] : "none");
    for (int side = 0; side < 2; side++) {
        const VhRect crop = f->framings[side].crop;
        if (vh_is_cropped(&f->framings[side]))
            vh_text_printf(text, "|%s=%dx%d+%d+%d", crop_names[side], crop.width, crop.height,
                           crop.x, crop.y);
    }
    if (f->colour.ranges[0])
        vh_text_printf(text, "|range=%s-%s", vh_range_name(f->colour.ranges[0]),
                       vh_range_name(f->colour.ranges[1]));
    if (f->colour.matrices[0])
        vh_text_printf(text, "|matrix=%s-%s", vh_matrix_name(f->colour.matrices[0]),
                       vh_matrix_name(f->colour.matrices[1]));
    else if (f->knows_matrix)
        vh_text_add(text, "|matrix=same");
    if (f->missing > 0)
        vh_text_printf(text, "|missing=%.17g", f->missing);
    if (f->colour_from)
        vh_text_printf(text, "|colour_from=%" PRId64, f->colour_from);
}

static bool add_change(json_t *match, const char *tag, const uint8_t change[2],
                       const char *(*name_of)(int), int64_t from)
{
    if (!change[0])
        return true;
    json_t *value = json_pack("{ssss}", "from", name_of(change[0]), "to", name_of(change[1]));
    return !json_object_set_new(match, tag, value) &&
           (!from || !json_object_set_new(value, "frameNum", json_integer(from)));
}

json_t *vh_findings_to_json(const VhFindings *f)
{
    const int turn = f->framings[VH_DISTORTED].turn;
    json_t *match = json_object();
    bool is_whole =
        (!f->offset || !json_object_set_new(match, "offset", json_integer(f->offset))) &&
        (!f->by_index || !json_object_set_new(match, "pace", json_string("index"))) &&
        (!turn || !json_object_set_new(match, "turn", json_string(vh_turn_names[turn])));
    for (int side = 0; side < 2 && is_whole; side++) {
        const VhRect crop = f->framings[side].crop;
        is_whole = !vh_is_cropped(&f->framings[side]) ||
                   !json_object_set_new(match, crop_names[side],
                                        json_pack("{sisisisi}", "width", crop.width, "height",
                                                  crop.height, "x", crop.x, "y", crop.y));
    }
    if (is_whole && add_change(match, "range", f->colour.ranges, vh_range_name, f->colour_from) &&
        add_change(match, "matrix", f->colour.matrices, vh_matrix_name, f->colour_from))
        return match;
    json_decref(match);
    return NULL;
}
