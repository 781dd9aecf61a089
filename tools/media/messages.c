/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/messages.h"

#include <libavdevice/avdevice.h>
#include <libavutil/bprint.h>
#include <unistd.h>

#include "base/terminal.h"
#include "base/thread.h"
#include "tools/common/secrets.h"

static bool is_shown;
static _Thread_local char first_error[2048];
static _Thread_local bool is_within_line;

/* Marks our decoders, since FFmpeg's own use `opaque` for other things. */
static enum AVPixelFormat get_format(AVCodecContext *codec, const enum AVPixelFormat *formats)
{
    return avcodec_default_get_format(codec, formats);
}

void media_watch_decoder(AVCodecContext *codec, atomic_bool *warned)
{
    codec->get_format = get_format;
    codec->opaque = warned;
}

/* A file's own text must not move the cursor. On a terminal, the line replaces a progress bar. */
static void show(const char *name, VhText *text)
{
    for (size_t i = 0; i < text->length; i++)
        if ((uint8_t)text->data[i] < ' ' && !strchr("\t\n", text->data[i]))
            text->data[i] = '?';
    const char *clear = !is_within_line && isatty(STDERR_FILENO) ? "\r\033[K" : "";
    if (name && !is_within_line)
        vh_terminal_printf(stderr, "%s[%s] %s", clear, name, vh_text_string(text));
    else
        vh_terminal_printf(stderr, "%s%s", clear, vh_text_string(text));
    is_within_line = text->length && text->data[text->length - 1] != '\n';
}

/* After the keyframe of an open GOP, H.264 releases pictures that a piece's decoder never had. */
static bool is_harmless(const char *format)
{
    return !strcmp(format, "mmco: unref short failure\n");
}

static void take_message(void *context, int level, const char *format, va_list values)
{
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    const AVCodecContext *codec = class == avcodec_get_class() ? context : NULL;
    level &= 0xff; /* the rest is a colour */
    if (level <= AV_LOG_WARNING && codec && codec->get_format == get_format && !is_harmless(format))
        *(atomic_bool *)codec->opaque = true;
    if (level > (is_shown ? AV_LOG_INFO : AV_LOG_ERROR))
        return;
    AVBPrint message;
    VhText public = {0};
    av_bprint_init(&message, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_vbprintf(&message, format, values);
    add_public_text(&public, av_bprint_is_complete(&message) ? message.str : "");
    const char *text = vh_text_string(&public);
    if (level <= AV_LOG_ERROR && !*first_error)
        vh_snprintf(first_error, sizeof first_error, "%.*s", (int)strcspn(text, "\n"), text);
    if (is_shown)
        show(!class             ? NULL
             : class->item_name ? class->item_name(context)
                                : class->class_name,
             &public);
    av_bprint_finalize(&message, NULL);
    vh_text_free(&public);
}

static void init(void)
{
    av_log_set_callback(take_message);
    avdevice_register_all();
}

void media_init(void)
{
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, init);
}

void media_show_log(void)
{
    media_init();
    is_shown = true;
}

void media_clear_error(void)
{
    *first_error = '\0';
}

int media_fail(VhText *cause, int status)
{
    vh_text_add(cause, *first_error ? first_error : av_err2str(status));
    return status;
}
