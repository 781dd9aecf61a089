/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/streaming.h"

#include <libavutil/avstring.h>
#include <libavutil/bprint.h>
#include <libavutil/opt.h>
#include <unistd.h>

#include "base/thread.h"
#include "tools/common/paths.h"
#include "tools/common/quote.h"
#include "tools/common/secrets.h"
#include "tools/media/messages.h"

enum { MOST_BYTES = 64 << 20 };

/* What a folder's name may have but would end the path of a URL, and what stands for it meanwhile.
 */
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

/* HLS forbids it, and FFmpeg then knows no playlist, but editors on Windows write it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool is_playlist(AVIOContext *pb)
{
    const int first = avio_r8(pb);
    avio_seek(pb, 0, SEEK_SET);
    const char *start = (const char *)pb->buf_ptr;
    const size_t size = pb->buf_end - pb->buf_ptr;
    const char *header = first == '#' ? "#EXTM3U" : BYTE_ORDER_MARK "#EXTM3U";
    return size >= strlen(header) && !memcmp(start, header, strlen(header));
}

/* The first byte tells most files from a manifest, and spares them a second probe. */
static const char *find_format(AVFormatContext *file, const char *url)
{
    const AVInputFormat *format = file->iformat;
    const int first = format ? 0 : avio_r8(file->pb);
    if (!format)
        avio_seek(file->pb, 0, SEEK_SET);
    if (first == (uint8_t)*BYTE_ORDER_MARK && is_playlist(file->pb))
        return "hls";
    if (first && strchr("#<\xef \r\n", first))
        av_probe_input_buffer2(file->pb, &format, url, file, 0, file->format_probesize);
    return format ? format->name : "";
}

static int choose_rendition(MediaStreaming *s, char *text, size_t size, bool is_dash, VhText *kept)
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
    manifest_keep_only(m, s->rendition, text, size, kept);
    return 0;
}

/*
 * Leaves the text in the context's buffer, as FFmpeg's own probe does. A context of ours would
 * lose the connection, and with it the headers, the cookies and any redirection.
 */
static int replace_buffer(AVIOContext *pb, const VhText *text)
{
    const int size = FFMAX((int)text->length, pb->buffer_size);
    uint8_t *buffer = text->failed ? NULL : av_malloc(size);
    if (!buffer)
        return AVERROR(ENOMEM);
    memcpy(buffer, text->data, text->length);
    av_free(pb->buffer);
    pb->buffer = pb->buf_ptr = buffer;
    pb->buffer_size = size;
    pb->buf_end = buffer + text->length;
    pb->pos = (int64_t)text->length;
    pb->eof_reached = 0;
    return 0;
}

typedef enum Document { DASH_MANIFEST, PLAYLIST, VARIANT_PLAYLIST } Document;

/* A playlist on a disk ends where its list does. FFmpeg would wait for more. */
static int read_manifest(MediaStreaming *s, AVIOContext *pb, const char *url, Document kind)
{
    AVBPrint text;
    VhText kept = {0};
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    int status = avio_read_to_bprint(pb, &text, MOST_BYTES);
    const size_t mark = av_strstart(text.str, BYTE_ORDER_MARK, NULL) ? strlen(BYTE_ORDER_MARK) : 0;
    const size_t size = text.len - mark;
    if (status == 0 && text.len == MOST_BYTES)
        status = media_refuse(&s->refusal, "it is a manifest of more than 64 MiB");
    if (status == 0 && !size)
        status = media_refuse(&s->refusal, "it is empty");
    if (status == 0 && kind != VARIANT_PLAYLIST)
        status = choose_rendition(s, text.str + mark, size, kind == DASH_MANIFEST, &kept);
    if (status == 0 && !kept.length) {
        vh_text_append(&kept, text.str + mark, size);
        vh_text_add(&kept, is_url(url) ? "" : "\n#EXT-X-ENDLIST\n");
    }
    if (status == 0)
        status = replace_buffer(pb, &kept);
    av_bprint_finalize(&text, NULL);
    vh_text_free(&kept);
    return status;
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

/* A live playlist is read from its first segment, until two more should have come. */
static void add_defaults(AVDictionary **options, bool is_dash)
{
    if (is_dash) {
        av_dict_set(options, "allowed_extensions",
                    "aac,cmfv,dash,fmp4,ismv,m4a,m4f,m4s,m4v,mov,mp4,mp4v,ts,webm",
                    AV_DICT_DONT_OVERWRITE);
    } else {
        av_dict_set(options, "live_start_index", "0", AV_DICT_DONT_OVERWRITE);
        av_dict_set(options, "max_reload", "4", AV_DICT_DONT_OVERWRITE);
    }
}

static int prepare_input(MediaStreaming *s, AVFormatContext *file, const char *url,
                         AVDictionary **options)
{
    const char *format = find_format(file, url);
    const bool is_dash = !strcmp(format, "dash");
    s->is_manifest = is_dash || !strcmp(format, "hls");
    if (!s->is_manifest)
        return 0;
    add_defaults(options, is_dash);
    int status = read_manifest(s, file->pb, url, is_dash ? DASH_MANIFEST : PLAYLIST);
    s->needs_every_segment &=
        status == 0 && s->manifest.has_entries && !s->manifest.renditions[s->rendition].is_live;
    if (status == 0 && !is_url(url) && strcmp(url, "fd:") != 0)
        status = mask_path(file, url, is_dash);
    if (is_dash)
        vh_lock(&xml_lock);
    s->holds_lock = is_dash;
    return status;
}

/* A demuxer may try a segment again. Once it goes on to another, it has skipped that one. */
static void note_segment(MediaStreaming *s, const char *url, int64_t start, int status)
{
    s->has_skipped |= s->missing.length && strcmp(s->missing.data, url) != 0;
    if (s->has_skipped)
        return;
    vh_text_clear(&s->missing);
    if (status < 0 && status != AVERROR_EXIT)
        vh_text_add(&s->missing, url);
    s->missing_status = status;
    s->missing_start = start;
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
    int status = s->open(file, pb, url, flags, options);
    if (status >= 0 && start >= 0) {
        prepare_range(s, file, *pb, url, start);
    } else if (status >= 0 && !s->manifest.is_dash && !is_url(url) && is_playlist(*pb)) {
        status = read_manifest(s, *pb, url, VARIANT_PLAYLIST);
        if (status < 0)
            avio_closep(pb);
    }
    if (s->needs_every_segment)
        note_segment(s, url, start, status);
    return status;
}

/* A manifest writes a file's name as a URL does, with %20 for a space. */
static void unescape(char *path)
{
    char *to = path;
    for (const char *c = path; *c; c++) {
        const bool is_escape = *c == '%' && av_isxdigit(c[1]) && av_isxdigit(c[2]);
        const long byte = is_escape ? strtol((char[]){c[1], c[2], 0}, NULL, 16) : 0;
        *to++ = (char)(byte ?: *c);
        c += byte ? 2 : 0;
    }
    *to = '\0';
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static int open_url(AVFormatContext *file, AVIOContext **pb, const char *url, int flags,
                    AVDictionary **options)
{
    MediaStreaming *s = file->opaque;
    release_lock(s);
    if (pb == &file->pb || !s->is_manifest) {
        const int status = s->open(file, pb, url, flags, options);
        return status < 0 || pb != &file->pb ? status : prepare_input(s, file, url, options);
    }
    char *real = av_strdup(url);
    if (real)
        translate(real, MASKS, URL_SIGNS);
    if (real && !is_url(real) && strchr(real, '%') && access(path_of_location(real), F_OK) != 0)
        unescape(real + common_length(url, file->url));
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
    if (s->missing_start > 0 && s->missing_status != AVERROR_HTTP_NOT_FOUND &&
        is_url(s->missing.data))
        vh_text_printf(cause, "' is too short, or its server gives no byte ranges (%s)",
                       av_err2str(s->missing_status));
    else
        vh_text_printf(cause, "' is missing (%s)", av_err2str(s->missing_status));
    return AVERROR(EIO);
}

void media_streaming_free(MediaStreaming *s)
{
    manifest_free(&s->manifest);
    vh_text_free(&s->refusal);
    vh_text_free(&s->missing);
}
