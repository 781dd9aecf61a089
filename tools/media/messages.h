/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What FFmpeg's libraries log. None of it is printed or kept with a secret in it. */
#ifndef VH_TOOLS_MEDIA_MESSAGES_H
#define VH_TOOLS_MEDIA_MESSAGES_H

#include <libavcodec/avcodec.h>
#include <stdatomic.h>

#include "base/text.h"

/* Installs our callback for FFmpeg's log. It may be called again. */
void media_init(void);

/* From now on the log goes to stderr. Call it before any thread starts. */
void media_show_log(void);

/* Clears this thread's saved error. Call it before a call that media_fail may have to explain. */
void media_clear_error(void);

/* Adds this thread's first error since then, or else the text of `status`, which it returns. */
int media_fail(VhText *cause, int status);

#define media_refuse(cause, ...) (vh_text_printf(cause, __VA_ARGS__), AVERROR(EINVAL))

/* Sets `warned` once this decoder logs a warning or an error, on any of its threads. */
void media_watch_decoder(AVCodecContext *codec, atomic_bool *warned);

#endif
