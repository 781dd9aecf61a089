/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Master playlists, as in RFC 8216. Trick play has a tag of its own, which FFmpeg passes over. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tools/common/argv.h"
#include "tools/media/manifest.h"

/* What follows `start` at the start of a text, or NULL. The fuzzer builds this without FFmpeg. */
static const char *after(const char *start, const char *text)
{
    return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

/* What follows `name`, which ends in '=', on a tag's line. NULL if it has no such attribute. */
static const char *attribute(const char *list, const char *name)
{
    bool is_quoted = false;
    for (const char *c = list; !strchr("\r\n", *c); c++) {
        if (!is_quoted && (c == list || strchr(", ", c[-1])) && after(name, c))
            return after(name, c);
        is_quoted ^= *c == '"';
    }
    return NULL;
}

static bool has_only_audio(const char *codecs)
{
    static const char others[] = "mp4a,ac-3,ec-3,ac-4,Opus,opus,fLaC,flac,alac,mhm1,mha1,dtsc,dtse,"
                                 "dtsx,wvtt,stpp";
    for (codecs += *codecs == '"';; codecs += strspn(codecs, ", ")) {
        if (!is_listed(others, codecs, strcspn(codecs, ".,\"\r\n")))
            return false;
        codecs += strcspn(codecs, ",\"\r\n");
        if (*codecs != ',')
            return true;
    }
}

/* A variant is listed again for each group of audio that goes with it. */
static int add_variant(Manifest *m, Rendition variant, const char *tag, const char *uri,
                       VhText *cause)
{
    const char *codecs = attribute(tag, "CODECS="), *bandwidth = attribute(tag, "BANDWIDTH=");
    const bool has_size = attribute(tag, "RESOLUTION=");
    size_t length = strcspn(uri, "\r\n");
    while (length && isspace((unsigned char)uri[length - 1]))
        length--;
    for (const Rendition *r = m->renditions; r && r < m->renditions + m->count; r++)
        if (strlen(r->name) == length && !strncmp(r->name, uri, length))
            return 0;
    if (!has_size && codecs && has_only_audio(codecs))
        return 0;
    variant.bandwidth = bandwidth ? vh_strtod(bandwidth, NULL) : 0;
    variant.may_be_audio = !has_size && !codecs;
    return manifest_add(m, variant, uri, length, cause);
}

int manifest_read_hls(Manifest *m, const char *text, VhText *cause)
{
    const char *tag = NULL; /* the attributes of the variant whose URI is still to come */
    Rendition variant = {0};
    int status = 0;
    for (const char *line = text, *end; status == 0 && *line; line = end + strspn(end, "\r\n")) {
        end = line + strcspn(line, "\r\n");
        if (after("#EXT-X-STREAM-INF:", line)) {
            /* An earlier tag with no URI goes with it, or it would take another's. */
            variant.span.start = tag ? variant.span.start : (size_t)(line - text);
            tag = strchr(line, ':') + 1;
        } else if (after("#EXT-X-MEDIA:", line)) {
            manifest_note_entry(m, (Span){line - text, end - text});
        } else if (tag && *line != '#' && line + strspn(line, " \t") < end) {
            variant.span.end = end - text;
            manifest_note_entry(m, variant.span);
            status = add_variant(m, variant, tag, line, cause);
            variant.index++;
            tag = NULL;
        }
    }
    return m->spans.failed ? -ENOMEM : status;
}
