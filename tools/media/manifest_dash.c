/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DASH manifests. As FFmpeg does, it takes the longest period, and the last of equal ones. */
#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/media/manifest.h"

enum { MPD, PERIOD, ADAPTATION_SET, REPRESENTATION, N_LEVELS };

/* Times are in ticks of the timescale. */
typedef struct Template {
    size_t name_end; /* of its innermost tag, or 0 if there is no template */
    double timescale, time_offset, start_number, end_number; /* the last two may be NAN */
    bool has_timeline;
    double n_listed, listed_ticks; /* of the timeline, up to an entry that repeats */
    double repeated;               /* the duration of those that fill the period, or 0 */
} Template;

/* What an element says, or inherits from those around it. */
typedef struct Level {
    size_t start;
    bool is_video, is_trick_play;
    double seconds; /* or NAN */
    Template template;
} Level;

typedef struct Reader {
    XML_Parser parser;
    const char *text;
    Manifest *manifest;
    VhText *cause;
    int status, level;
    Level levels[N_LEVELS];
    Span type; /* the manifest's attribute, or where it would stand */
    bool is_dynamic;
    double longest;
    bool skips_period;
    int n_videos;
    VhText id;
    double bandwidth;
} Reader;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (!strcmp(*attributes, name))
            return attributes[1];
    return "";
}

static double number(const char **attributes, const char *name, double otherwise)
{
    const char *text = attribute(attributes, name);
    return *text ? vh_strtod(text, NULL) : otherwise;
}

static const char *local_name(const char *name)
{
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

/* The level of this element, or -1. */
static int level_of(const char *name)
{
    static const char *const names[] = {"MPD", "Period", "AdaptationSet", "Representation"};
    for (int level = 0; level < N_LEVELS; level++)
        if (!strcmp(local_name(name), names[level]))
            return level;
    return -1;
}

/* Of an ISO 8601 duration such as PT1H2M3.5S. */
static double seconds_of(const char *duration, double otherwise)
{
    if (!*duration)
        return otherwise;
    double seconds = 0;
    for (char *unit; *(duration += strcspn(duration, "0123456789")); duration = unit) {
        const double count = vh_strtod(duration, &unit);
        seconds += count * (*unit == 'D' ? 86400 : *unit == 'H' ? 3600 : *unit == 'M' ? 60 : 1);
    }
    return seconds;
}

#define SPACES " \t\r\n"

/* Where the name of the current start tag ends. */
static size_t end_of_name(const Reader *r)
{
    const size_t start = XML_GetCurrentByteIndex(r->parser);
    return start + strcspn(r->text + start, SPACES "/>");
}

/* In the current start tag, with the space before it. If it has none, an empty span for one. */
static Span find_attribute(const Reader *r, const char *name)
{
    const char *end =
        r->text + XML_GetCurrentByteIndex(r->parser) + XML_GetCurrentByteCount(r->parser);
    for (const char *at = r->text + end_of_name(r), *last;; at = last + 1) {
        const char *own = at + strspn(at, SPACES), *quote = strpbrk(own, "\"'");
        last = quote && quote < end ? strchr(quote + 1, *quote) : NULL;
        if (!last)
            return (Span){end_of_name(r), end_of_name(r)};
        if (strcspn(own, SPACES "=") == strlen(name) && !strncmp(own, name, strlen(name)))
            return (Span){at - r->text, last + 1 - r->text};
    }
}

static void start_period(Reader *r, double seconds)
{
    Manifest *m = r->manifest;
    r->skips_period = seconds < r->longest;
    if (r->skips_period)
        return;
    r->longest = seconds;
    r->n_videos = 0;
    while (m->count)
        free(m->renditions[--m->count].name);
}

static void start_level(Reader *r, const char **attributes)
{
    Level *level = &r->levels[++r->level];
    *level = r->level
                 ? level[-1]
                 : (Level){.template = {.timescale = 1, .start_number = NAN, .end_number = NAN}};
    level->start = XML_GetCurrentByteIndex(r->parser);
    level->is_trick_play |= number(attributes, "maxPlayoutRate", 1) > 1 &&
                            !strcmp(attribute(attributes, "codingDependency"), "false");
    if (r->level == MPD) {
        r->type = find_attribute(r, "type");
        r->is_dynamic = !strcmp(attribute(attributes, "type"), "dynamic");
        level->seconds = seconds_of(attribute(attributes, "mediaPresentationDuration"), NAN);
    }
    if (r->level == PERIOD) {
        const char *duration = attribute(attributes, "duration");
        level->seconds =
            seconds_of(duration, level->seconds - seconds_of(attribute(attributes, "start"), 0));
        start_period(r, floor(seconds_of(duration, 0)));
    }
    if (r->level == REPRESENTATION) {
        vh_text_clear(&r->id);
        vh_text_add(&r->id, attribute(attributes, "id"));
        r->bandwidth = number(attributes, "bandwidth", 0);
    }
}

static void read_template(const Reader *r, Template *t, const char *name, const char **attributes)
{
    if (!strcmp(name, "SegmentTemplate")) {
        t->name_end = end_of_name(r);
        t->timescale = number(attributes, "timescale", t->timescale);
        t->time_offset = number(attributes, "presentationTimeOffset", t->time_offset);
        t->start_number = number(attributes, "startNumber", t->start_number);
        t->end_number = number(attributes, "endNumber", t->end_number);
        t->repeated = t->has_timeline ? t->repeated : number(attributes, "duration", t->repeated);
    } else if (!strcmp(name, "SegmentTimeline")) {
        t->has_timeline = true;
        t->n_listed = t->listed_ticks = t->repeated = 0;
    } else if (!strcmp(name, "S")) {
        const double count = fmax(number(attributes, "r", 0) + 1, 0);
        const double duration = number(attributes, "d", 0);
        t->n_listed += count;
        t->listed_ticks = number(attributes, "t", t->listed_ticks) + count * duration;
        t->repeated = count ? 0 : duration;
    }
}

static void start_element(void *context, const char *name, const char **attributes)
{
    Reader *r = context;
    if (level_of(name) == r->level + 1)
        start_level(r, attributes);
    if (r->level < 0)
        return;
    Level *level = &r->levels[r->level];
    const char *type = *attribute(attributes, "mimeType") ? attribute(attributes, "mimeType")
                                                          : attribute(attributes, "contentType");
    /* One that holds video and sound may list both as its components. */
    if (*type && (!level->is_video || strcmp(local_name(name), "ContentComponent") != 0))
        level->is_video = strstr(type, "video");
    level->is_trick_play |= strstr(attribute(attributes, "schemeIdUri"), "trickmode") != NULL;
    /* FFmpeg takes a list's startNumber for an index, and so skips that many segments. */
    if (!strcmp(local_name(name), "SegmentList"))
        manifest_note_entry(r->manifest, find_attribute(r, "startNumber"));
    read_template(r, &level->template, local_name(name), attributes);
}

/*
 * FFmpeg counts in whole seconds, and not always by the period's. That duration may be rounded, or
 * be the sound's, so a last segment of less than a second may be absent. NAN if there is no end.
 */
static double last_number(const Level *level, bool *may_be_absent)
{
    const Template *t = &level->template;
    if (!isnan(t->end_number))
        return t->end_number;
    const double first = isnan(t->start_number) ? 1 : t->start_number;
    const double ticks =
        level->seconds * t->timescale - (t->has_timeline ? t->listed_ticks - t->time_offset : 0);
    *may_be_absent = !(fmod(ticks, t->repeated) >= t->timescale);
    return first + t->n_listed + floor(ticks / t->repeated);
}

/*
 * FFmpeg lacks the standard's defaults. Of a dynamic manifest it skips all but the last minute, and
 * reads the text again behind our lock, so one whose end is known becomes static.
 */
static void add_edits(const Reader *r, const Level *level, Rendition *rendition)
{
    const Template *t = &level->template;
    const bool repeats = t->name_end && t->repeated > 0;
    const double last = repeats ? last_number(level, &rendition->has_unknown_end) : NAN;
    Edit *edit = rendition->edits;
    rendition->is_live = r->is_dynamic && repeats && isnan(last) && !t->has_timeline;
    if (!rendition->is_live)
        *edit++ = (Edit){r->type, " type='static'"};
    if (t->name_end && isnan(t->start_number))
        *edit++ = (Edit){{t->name_end, t->name_end}, " startNumber='1'"};
    if (last >= 0 && last < 0x1p53) {
        edit->span = (Span){level->start, level->start};
        /* FFmpeg takes one off. */
        vh_snprintf(edit->text, sizeof edit->text,
                    "<SupplementalProperty value='%.0f' "
                    "schemeIdUri='http://dashif.org/guidelines/last-segment-number'/>",
                    last + 1);
    }
}

static void end_element(void *context, const char *name)
{
    Reader *r = context;
    if (r->level < 0 || level_of(name) != r->level)
        return;
    const Level *level = &r->levels[r->level];
    const Span span = {level->start,
                       XML_GetCurrentByteIndex(r->parser) + XML_GetCurrentByteCount(r->parser)};
    if (r->level == PERIOD || r->level == REPRESENTATION)
        manifest_note_entry(r->manifest, span);
    if (r->level-- != REPRESENTATION || r->skips_period || !level->is_video)
        return;
    Rendition rendition = {.span = span, .index = r->n_videos++, .bandwidth = r->bandwidth};
    add_edits(r, level, &rendition);
    if (!level->is_trick_play && r->status == 0)
        r->status =
            manifest_add(r->manifest, rendition, vh_text_string(&r->id), r->id.length, r->cause);
}

int manifest_read_dash(Manifest *m, const char *text, size_t size, VhText *cause)
{
    Reader r = {XML_ParserCreate(NULL), text, m, cause, .level = -1};
    if (!r.parser)
        return -ENOMEM;
    m->is_dash = m->has_entries = true;
    XML_SetUserData(r.parser, &r);
    XML_SetElementHandler(r.parser, start_element, end_element);
    if (XML_Parse(r.parser, text, (int)size, true) != XML_STATUS_OK && r.status == 0) {
        vh_text_printf(cause, "line %lu: %s", XML_GetCurrentLineNumber(r.parser),
                       XML_ErrorString(XML_GetErrorCode(r.parser)));
        r.status = -EINVAL;
    }
    XML_ParserFree(r.parser);
    const bool failed = r.id.failed || m->spans.failed;
    vh_text_free(&r.id);
    return failed ? -ENOMEM : r.status;
}
