/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/streaming.h"

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/opt.h>

#include "base/thread.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/media/messages.h"

enum { MOST_BYTES = 64 << 20 };

/* What a folder's name may have but would end the path of a URL, and what stands for it meanwhile. */
#define URL_SIGNS "#?"
#define MASKS "\x1e\x1f"

/* The DASH demuxer cleans up libxml2's globals after each manifest, under any other thread. */
static VhLock xml_lock = VH_LOCK_INIT;

static void release_lock(MediaStreaming *s)
{
    if (s->holds_lock)
        vh_unlock(&xml_lock);
    s->holds_lock = false;
}

/* The first byte tells most files from a manifest, and spares them a second probe. */
static const char *find_format(AVFormatContext *file, const char *url)
{
    const AVInputFormat *format = file->iformat;
    const int first = format ? 0 : avio_r8(file->pb);
    if (!format)
        avio_seek(file->pb, 0, SEEK_SET);
    if (first && strchr("#<\xef \r\n", first))
        av_probe_input_buffer2(file->pb, &format, url, file, 0, file->format_probesize);
    return format ? format->name : "";
}

static int choose_rendition(MediaStreaming *s, char *text, size_t size, bool is_dash)
{
    Manifest *m = &s->manifest;
    const int status = is_dash ? manifest_read_dash(m, text, size, &s->refusal)
                               : manifest_read_hls(m, text, &s->refusal);
    if (status < 0)
        manifest_free(m);
    if (status < 0 || !m->has_entries)
        return status;
    if (!m->count)
        return media_refuse(&s->refusal, "it lists no video");
    if (s->rendition >= m->count)
        return media_refuse(&s->refusal, "its last rendition is number %d", m->count - 1);
    s->rendition = s->rendition < 0 ? manifest_best(m) : s->rendition;
    /* A live manifest is read again and again, and must keep its entries. */
    if (!m->is_live)
        manifest_keep_only(m, s->rendition, text);
    return 0;
}

/*
 * Leaves the changed text in the context's buffer, as FFmpeg's own probe does. A context of ours
 * would lose the connection, and with it the headers, the cookies and any redirection.
 */
static int read_manifest(MediaStreaming *s, AVIOContext *pb, bool is_dash)
{
    AVBPrint text;
    char *bytes = NULL;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    int status = avio_read_to_bprint(pb, &text, MOST_BYTES);
    const int size = (int)text.len;
    status = av_bprint_finalize(&text, &bytes) ?: status;
    if (status == 0 && size == MOST_BYTES)
        status = media_refuse(&s->refusal, "it is a manifest of more than 64 MiB");
    if (status == 0)
        status = size ? choose_rendition(s, bytes, size, is_dash) : AVERROR_INVALIDDATA;
    uint8_t *buffer = status == 0 ? av_realloc(bytes, FFMAX(size, pb->buffer_size)) : NULL;
    if (!buffer) {
        av_free(bytes);
        return status ?: AVERROR(ENOMEM);
    }
    av_free(pb->buffer);
    pb->buffer = pb->buf_ptr = buffer;
    pb->buffer_size = FFMAX(size, pb->buffer_size);
    pb->buf_end = buffer + size;
    pb->eof_reached = 0;
    return 0;
}

static void translate(char *text, const char *from, const char *to)
{
    for (char *c = text; (c = strpbrk(c, from)); c++)
        *c = to[strchr(from, *c) - from];
}

/* The demuxers take a path for a URL, and DASH would put a relative folder in twice. */
static int mask_path(AVFormatContext *file, const char *url, bool is_dash)
{
    VhText path = {0};
    int status = 0;
    if (is_dash)
        status = add_absolute_path(&path, path_of_location(url));
    else
        vh_text_add(&path, url);
    av_freep((void *)&file->url);
    file->url = av_strdup(vh_text_string(&path));
    status = file->url && !path.failed ? status : AVERROR(ENOMEM);
    if (status == 0)
        translate(file->url, URL_SIGNS, MASKS);
    vh_text_free(&path);
    return status;
}

static int prepare_input(MediaStreaming *s, AVFormatContext *file, const char *url)
{
    const char *format = find_format(file, url);
    const bool is_dash = !strcmp(format, "dash");
    s->is_manifest = is_dash || !strcmp(format, "hls");
    if (!s->is_manifest)
        return 0;
    int status = read_manifest(s, file->pb, is_dash);
    s->needs_every_segment &= s->manifest.has_entries && !s->manifest.is_live;
    if (status == 0 && !is_url(url) && strcmp(url, "fd:") != 0)
        status = mask_path(file, url, is_dash);
    if (is_dash)
        vh_lock(&xml_lock);
    s->holds_lock = is_dash;
    return status;
}

/* A demuxer may try a segment again. Once it goes on to another, it has skipped that one. */
static void note_segment(MediaStreaming *s, const char *url, int status)
{
    s->has_skipped |= s->missing.length && strcmp(s->missing.data, url) != 0;
    if (s->has_skipped)
        return;
    vh_text_clear(&s->missing);
    if (status < 0 && status != AVERROR_EXIT)
        vh_text_add(&s->missing, url);
    s->missing_status = status;
}

/* Mends what FFmpeg's demuxers do with a byte range that they have just opened. */
static void prepare_range(const MediaStreaming *s, AVFormatContext *file, AVIOContext *pb,
                          const char *url, int64_t start)
{
    /* HLS seeks to the next range by a position that no request sets, least of all a second one. */
    if (av_strstart(url, "http", NULL) && is_url(url)) {
        pb->pos = start;
        av_opt_set_int(file->priv_data, "http_persistent", 0, 0);
    } else if (s->manifest.is_dash) {
        avio_seek(pb, start, SEEK_SET);
    }
    /* At the range's end DASH reads no bytes, for ever, unless such a read gives an error. */
    if (s->manifest.is_dash)
        pb->error = AVERROR_EOF;
}

static int open_segment(MediaStreaming *s, AVFormatContext *file, AVIOContext **pb, const char *url,
                        int flags, AVDictionary **options)
{
    const AVDictionaryEntry *offset = options ? av_dict_get(*options, "offset", NULL, 0) : NULL;
    const int64_t start = offset ? strtoll(offset->value, NULL, 10) : -1;
    const int status = s->open(file, pb, url, flags, options);
    if (status >= 0 && start >= 0)
        prepare_range(s, file, *pb, url, start);
    if (s->needs_every_segment)
        note_segment(s, url, status);
    return status;
}

static int open_url(AVFormatContext *file, AVIOContext **pb, const char *url, int flags,
                    AVDictionary **options)
{
    MediaStreaming *s = file->opaque;
    release_lock(s);
    if (pb == &file->pb || !s->is_manifest) {
        const int status = s->open(file, pb, url, flags, options);
        return status < 0 || pb != &file->pb ? status : prepare_input(s, file, url);
    }
    char *real = av_strdup(url);
    if (real)
        translate(real, MASKS, URL_SIGNS);
    const int status = real ? open_segment(s, file, pb, real, flags, options) : AVERROR(ENOMEM);
    av_free(real);
    return status;
}

int media_streaming_open(MediaStreaming *s, int rendition, AVFormatContext **file,
                         const char *location, const AVInputFormat *format, AVDictionary **options)
{
    *s = (MediaStreaming){
        .rendition = rendition, .needs_every_segment = rendition >= 0, .open = (*file)->io_open};
    (*file)->opaque = s;
    (*file)->io_open = open_url;
    const int status = avformat_open_input(file, location, format, options);
    release_lock(s);
    return status;
}

int media_streaming_check(const MediaStreaming *s, bool at_end, VhText *cause)
{
    if (s->refusal.length)
        return media_refuse(cause, "%s", s->refusal.data);
    if (!s->missing.length ||
        !(s->has_skipped || (at_end && !s->manifest.renditions[s->rendition].has_unknown_end)))
        return 0;
    vh_text_add(cause, "'");
    add_public_name(cause, s->missing.data);
    vh_text_printf(cause, "' is missing (%s)", av_err2str(s->missing_status));
    return AVERROR(EIO);
}

void media_streaming_free(MediaStreaming *s)
{
    manifest_free(&s->manifest);
    vh_text_free(&s->refusal);
    vh_text_free(&s->missing);
}
