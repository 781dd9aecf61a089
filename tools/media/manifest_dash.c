/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DASH manifests. As FFmpeg does, it takes the longest period, and the last of equal ones. */
#include <ctype.h>
#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/media/manifest.h"

enum { MPD, PERIOD, ADAPTATION_SET, REPRESENTATION, N_LEVELS };

/* What an element says, or inherits from those around it. */
typedef struct Level {
    size_t start;
    bool is_video, is_trick_play, counts_by_duration;
} Level;

typedef struct Reader {
    XML_Parser parser;
    const char *text;
    Manifest *manifest;
    VhText *cause;
    int status, level;
    Level levels[N_LEVELS];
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
static double whole_seconds(const char *duration)
{
    double seconds = 0;
    for (char *unit; *(duration += strcspn(duration, "0123456789")); duration = unit) {
        const double count = vh_strtod(duration, &unit);
        seconds += count * (*unit == 'D' ? 86400 : *unit == 'H' ? 3600 : *unit == 'M' ? 60 : 1);
    }
    return floor(seconds);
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
    *level = r->level ? level[-1] : (Level){0};
    level->start = XML_GetCurrentByteIndex(r->parser);
    level->is_trick_play |= vh_strtod(attribute(attributes, "maxPlayoutRate"), NULL) > 1 &&
                            !strcmp(attribute(attributes, "codingDependency"), "false");
    if (r->level == MPD)
        r->manifest->is_live = !strcmp(attribute(attributes, "type"), "dynamic");
    if (r->level == PERIOD)
        start_period(r, whole_seconds(attribute(attributes, "duration")));
    if (r->level == REPRESENTATION) {
        vh_text_clear(&r->id);
        vh_text_add(&r->id, attribute(attributes, "id"));
        r->bandwidth = vh_strtod(attribute(attributes, "bandwidth"), NULL);
    }
}

/* FFmpeg takes a list's startNumber for an index, and so skips that many segments. */
static void hide_start_number(Reader *r)
{
    const size_t start = XML_GetCurrentByteIndex(r->parser);
    const char *tag = r->text + start, *end = tag + XML_GetCurrentByteCount(r->parser);
    const char *name = memmem(tag, end - tag, "startNumber", strlen("startNumber"));
    const char *quote = name ? strpbrk(name, "\"'") : NULL;
    const char *last = quote && quote < end ? memchr(quote + 1, *quote, end - quote - 1) : NULL;
    if (last && isspace((unsigned char)name[-1]))
        manifest_note_entry(r->manifest, (Span){name - r->text, last + 1 - r->text});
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
    if (!strcmp(local_name(name), "SegmentTemplate") && *attribute(attributes, "duration"))
        level->counts_by_duration = true;
    if (!strcmp(local_name(name), "SegmentList"))
        hide_start_number(r);
    if (!strcmp(local_name(name), "SegmentTimeline"))
        level->counts_by_duration = false;
    /* It repeats until the period ends. */
    if (!strcmp(local_name(name), "S") && *attribute(attributes, "r") == '-')
        level->counts_by_duration = true;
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
    const Rendition rendition = {.span = span,
                                 .index = r->n_videos++,
                                 .bandwidth = r->bandwidth,
                                 .has_unknown_end = level->counts_by_duration};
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
