/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/report/entry.h"

#include <math.h>
#include <string.h>

#include "tools/common/console.h"
#include "tools/report/data.h"
#include "tools/report/keys.h"
#include "tools/report/moments.h"
#include "tools/report/pools.h"

/* Of a number that a damaged log may give as anything. */
static int64_t whole(double number)
{
    return (int64_t)fmin(fmax(number, 0), 1e15);
}

static bool spell_crop(VhText *option, json_t *match, const char *name)
{
    double w, h, x, y;
    json_t *crop = json_object_get(match, name);
    if (!crop || json_unpack(crop, "{sFsFsFsF}", "width", &w, "height", &h, "x", &x, "y", &y) < 0)
        return !crop;
    vh_text_printf(option, "|%s=%.0fx%.0f+%.0f+%.0f", name, w, h, x, y);
    return true;
}

static bool spell_change(VhText *option, json_t *match, const char *name)
{
    const char *from, *to;
    double first = 0;
    json_t *change = json_object_get(match, name);
    if (!change ||
        json_unpack(change, "{sssss?F}", "from", &from, "to", &to, "frameNum", &first) < 0)
        return !change;
    vh_text_printf(option, "|%s=%s-%s|colour_from=%.0f", name, from, to, first);
    return true;
}

/* It goes through the parser of the filter's option, so only known names and sizes are left. */
bool report_read_match(VhFindings *findings, json_t *match)
{
    const char *turn = "none", *pace = NULL;
    double offset = 0;
    VhText option = {0};
    bool is_sound = !match || json_unpack(match, "{s?Fs?ss?s}", "offset", &offset, "turn", &turn,
                                          "pace", &pace) == 0;
    vh_text_printf(&option, "offset=%.17g|turn=%s%s%s", offset, turn, pace ? "|pace=" : "",
                   pace ? pace : "");
    is_sound = is_sound && spell_crop(&option, match, "distorted_crop") &&
               spell_crop(&option, match, "reference_crop") &&
               spell_change(&option, match, "range") && spell_change(&option, match, "matrix") &&
               !option.failed && vh_findings_parse(findings, option.data, NULL) == 0;
    vh_text_free(&option);
    return is_sound;
}

void report_add_framing(VhText *chain, VhFraming framing)
{
    const VhRect crop = framing.crop;
    if (framing.turn & VH_TRANSPOSE)
        vh_text_printf(chain, ",transpose=%s", vh_turn_names[framing.turn]);
    else
        vh_text_printf(chain, "%s%s", framing.turn & VH_FLIP_X ? ",hflip" : "",
                       framing.turn & VH_FLIP_Y ? ",vflip" : "");
    if (crop.width)
        vh_text_printf(chain, ",crop=%d:%d:%d:%d:exact=1", crop.width, crop.height, crop.x, crop.y);
}

/* Version 1 had only "align_offset" and "timing" to tell of its pairs. */
static void find_numbering(ReportEntry *entry, const VhLog *log)
{
    const double aligned = vh_values_get(&log->notes, "align_offset", 0);
    const bool names_pairs = log->table.has_reference_frames;
    entry->skipped[VH_DISTORTED] = whole(vh_values_get(&log->notes, VH_LEADER, -aligned));
    entry->skipped[VH_REFERENCE] = names_pairs ? 0 : whole(aligned);
    entry->by_time = !names_pairs && log_has_warning(log, "timing");
}

/* A frame that has no row, as with n_subsample, is taken to keep the pace of the rows around it. */
static int64_t reference_of(const VhTable *table, int64_t frame, int64_t near)
{
    while (near && vh_table_row(table, near)->frame > frame)
        near--;
    while (near + 1 < table->n_rows && vh_table_row(table, near + 1)->frame <= frame)
        near++;
    const VhRow *row = vh_table_row(table, near),
                *next = vh_table_row(table, VH_MIN(near + 1, table->n_rows - 1));
    const double pace = next == row ? 1
                                    : (double)(next->reference_frame - row->reference_frame) /
                                          (double)(next->frame - row->frame);
    return whole((double)row->reference_frame + round(pace * (double)(frame - row->frame)));
}

static int fill_worst(WorstFrame *worst, const VhTable *table, int column, int64_t index)
{
    const VhRow *row = vh_table_row(table, index);
    *worst = (WorstFrame){
        .row = index,
        .frame = row->frame,
        .first = VH_MAX(row->frame - VH_MAX_HISTORY, 0),
        .time = row->time,
        .quality = vh_key_meaning(table->keys[column], NULL)->sense * row->scores[column],
    };
    for (int i = 0; i <= VH_MAX_HISTORY; i++)
        worst->references[i] = reference_of(table, worst->first + i, index);
    for (int c = 0; c < table->n_columns; c++)
        if (vh_values_set(&worst->scores, table->keys[c], row->scores[c]) < 0)
            return -ENOMEM;
    return 0;
}

static int choose_worst(ReportEntry *entry, const VhLog *log, int column)
{
    double median;
    Moment moments[MOST_MOMENTS];
    int status = vh_pool(&log->table, column, VH_SKIP_GAPS, &report_pools[POOL_MEDIAN], 1, &median);
    const int count = status < 0 ? status : find_moments(moments, &log->table, column, median);
    for (int i = 0; i < VH_MIN(count, MOST_PICTURED) && status == 0; i++)
        status = fill_worst(&entry->worst[entry->n_worst++], &log->table, column, moments[i].worst);
    vh_text_add(&entry->key, log->table.keys[column]);
    return entry->key.failed ? -ENOMEM : VH_MIN(count, status);
}

/* As the filter's options take them. RGB follows from the pixel format, and no option sets it. */
static void add_colour(VhText *text, const VhLog *log, const char *role)
{
    const char *tag;
    json_t *tags = json_object_get(log->members[VH_MEMBER_COLOUR], role), *name;
    json_object_foreach(tags, tag, name)
    {
        if (json_is_string(name) && strcmp(tag, "guessed") != 0 && !vh_json_is(name, "rgb"))
            vh_text_printf(text, "%s%s=%s", text->length ? "|" : "", tag, json_string_value(name));
    }
}

int report_entry_fill(ReportEntry *entry, const VhLog *log, const char *key)
{
    if (!report_read_match(&entry->findings, log->members[VH_MEMBER_MATCH]))
        return vh_out_of_memory(&console);
    find_numbering(entry, log);
    report_add_data(&entry->data, log, entry);
    vh_text_add(&entry->conversion, vh_log_text(log, VH_MEMBER_CONVERSION));
    add_colour(&entry->colour[VH_DISTORTED], log, "distorted");
    add_colour(&entry->colour[VH_REFERENCE], log, "reference");
    int column = key && vh_key_meaning(key, NULL)->sense ? vh_table_find(&log->table, key) : -1;
    if (column < 0)
        column = first_quality(&log->table);
    if (entry->data.failed || (column >= 0 && choose_worst(entry, log, column) < 0))
        return vh_out_of_memory(&console);
    return 0;
}

void report_entry_free(ReportEntry *entry)
{
    for (; entry->n_worst; entry->n_worst--)
        vh_values_free(&entry->worst[entry->n_worst - 1].scores);
    VhText *const texts[] = {&entry->data, &entry->key, &entry->conversion, &entry->colour[0],
                             &entry->colour[1]};
    for (size_t i = 0; i < VH_COUNT(texts); i++)
        vh_text_free(texts[i]);
}
