/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/flags.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <unistd.h>

#include "tools/common/argv.h"
#include "tools/common/quote.h"
#include "tools/media/messages.h"

#define OWN(flag, member, kind, ...)                                                               \
    {.name = (flag),                                                                               \
     .offset = offsetof(MediaFlags, member),                                                       \
     .type = AV_OPT_TYPE_##kind,                                                                   \
     __VA_ARGS__}
#define CROP(word, value)                                                                          \
    {.name = (word), .type = AV_OPT_TYPE_CONST, .default_val.i64 = (value), .unit = "crop"}

/* The flags of the ffmpeg program itself. A BOOL is a switch, and takes no value. */
static const AVOption own_flags[] = {
    OWN("f", format, STRING),
    OWN("ss", start, DURATION, .min = -1e18, .max = 1e18),
    OWN("t", duration, DURATION, .max = 1e18),
    OWN("to", end, DURATION, .max = 1e18),
    OWN("itsoffset", offset, DURATION, .min = -1e18, .max = 1e18),
    OWN("r", rate, VIDEO_RATE, .max = INT_MAX),
    OWN("hwaccel", hwaccel, STRING),
    OWN("hwaccel_device", hwaccel_device, STRING),
    OWN("hwaccel_output_format", hwaccel_format, PIXEL_FMT, .max = INT_MAX),
    OWN("autorotate", autorotate, BOOL, .max = 1),
    OWN("display_rotation", rotation, DOUBLE, .min = -1e9, .max = 1e9),
    OWN("display_hflip", hflip, BOOL, .max = 1),
    OWN("display_vflip", vflip, BOOL, .max = 1),
    OWN("apply_cropping", cropping, INT, .max = CROP_CONTAINER, .unit = "crop"),
    CROP("none", CROP_NONE),
    CROP("all", CROP_ALL),
    CROP("codec", CROP_CODEC),
    CROP("container", CROP_CONTAINER),
    /* Left to a protocol, a timeout would pass for the end of the video. */
    OWN("rw_timeout", timeout, INT64, .max = 1e18),
    /* This one is ours. */
    OWN("rendition", rendition, INT, .max = INT_MAX),
    {0},
};

static const AVClass flags_class = {"flags", av_default_item_name, own_flags,
                                    .version = LIBAVUTIL_VERSION_INT};

/* Returns whether the class, or one of its children, has this option. */
static bool keep_option(AVDictionary **options, const AVClass *class, const char *name,
                        const char *value)
{
    const AVOption *option = av_opt_find((void *)&class, name, NULL, AV_OPT_FLAG_DECODING_PARAM,
                                         AV_OPT_SEARCH_CHILDREN | AV_OPT_SEARCH_FAKE_OBJ);
    const bool adds = option && option->type == AV_OPT_TYPE_FLAGS && strchr("+-", *value);
    if (option)
        av_dict_set(options, name, value, adds ? AV_DICT_APPEND : 0);
    return option;
}

static bool keep_library_option(MediaFlags *flags, const char *name, const char *value)
{
    name = !strcmp(name, "s") ? "video_size" : !strcmp(name, "pix_fmt") ? "pixel_format" : name;
    const bool is_codecs = keep_option(&flags->codec_options, avcodec_get_class(), name, value);
    return keep_option(&flags->format_options, avformat_get_class(), name, value) || is_codecs;
}

/* Moves `arg` on to the flag's value, if it has one. */
static int take_flag(MediaFlags *flags, const VhText *argv, const char **arg, VhText *cause)
{
    char name[64];
    const char *flag = *arg, *stream = flag + strcspn(flag, ":");
    if (*stream && !is_listed(":v, :v:0, :V, :V:0", stream, strlen(stream)))
        return media_refuse(cause, "'%s' names a stream, but only one video is read", flag);
    vh_snprintf(name, sizeof name, "%.*s", (int)(stream - flag - 1), flag + 1);
    const int negated = av_strstart(name, "no", NULL) ? (int)strlen("no") : 0;
    const AVOption *own = av_opt_find(flags, name + negated, NULL, 0, 0);
    if (own && own->type == AV_OPT_TYPE_BOOL)
        return av_opt_set_int(flags, own->name, !negated, 0);
    *arg = vh_text_next_item(argv, flag);
    if ((!own || negated) && !keep_library_option(flags, name, *arg ? *arg : ""))
        return media_refuse(cause,
                            "'%s' is no option of a demuxer, decoder or protocol, nor one of -f, "
                            "-ss, -t, -to, -r, -s, -pix_fmt, -itsoffset, -hwaccel*, -display_*, "
                            "-noautorotate and -apply_cropping",
                            flag);
    if (!*arg)
        return media_refuse(cause, "'%s' needs a value", flag);
    if (own && av_opt_set(flags, name, *arg, 0) < 0)
        return media_refuse(cause, "'%s' cannot be '%s'", flag, *arg);
    return 0;
}

static int complete(MediaFlags *flags, VhText *cause)
{
    const int64_t start = flags->start == AV_NOPTS_VALUE ? 0 : flags->start;
    if (flags->duration == AV_NOPTS_VALUE && flags->end != AV_NOPTS_VALUE) {
        if (flags->end <= start)
            return media_refuse(cause, "-to must be later than -ss");
        flags->duration = flags->end - start;
    }
    if (flags->format && !av_find_input_format(flags->format))
        return media_refuse(cause, "-f %s is no format that this build reads", flags->format);
    if (flags->hwaccel && av_match_name(flags->hwaccel, "nvdec,cuvid"))
        av_opt_set(flags, "hwaccel", "cuda", 0);
    if (flags->hwaccel && !strcmp(flags->hwaccel, "none"))
        av_freep((void *)&flags->hwaccel);
    if (flags->hwaccel && strcmp(flags->hwaccel, "auto") != 0 &&
        !av_hwdevice_find_type_by_name(flags->hwaccel))
        return media_refuse(cause, "-hwaccel %s is not known", flags->hwaccel);
    return 0;
}

int media_flags_parse(MediaFlags *flags, const VhText *argv, VhText *cause)
{
    *flags = (MediaFlags){&flags_class,
                          .start = AV_NOPTS_VALUE,
                          .duration = AV_NOPTS_VALUE,
                          .end = AV_NOPTS_VALUE,
                          .timeout = 60 * AV_TIME_BASE,
                          .hwaccel_format = AV_PIX_FMT_NONE,
                          .cropping = CROP_ALL,
                          .autorotate = 1,
                          .rendition = -1,
                          .rotation = NAN,
                          .hflip = -1,
                          .vflip = -1};
    media_init();
    for (const char *arg = NULL, *flag = NULL; argv && (arg = vh_text_next_item(argv, arg));) {
        /* It may be the rest of a secret. */
        if (!is_flag(arg))
            return media_refuse(cause,
                                "there is a stray word %s%s. Put a value that has spaces in quotes",
                                flag ? "after " : "at the start", flag ? flag : "");
        flag = arg;
        if (take_flag(flags, argv, &arg, cause) < 0)
            return AVERROR(EINVAL);
    }
    return complete(flags, cause);
}

void media_flags_free(MediaFlags *flags)
{
    if (flags->class)
        av_opt_free(flags);
    av_dict_free(&flags->format_options);
    av_dict_free(&flags->codec_options);
}

int media_check_flags(const VhText *flags, VhText *cause)
{
    MediaFlags parsed;
    const int status = media_flags_parse(&parsed, flags, cause);
    media_flags_free(&parsed);
    return status;
}

void media_add_literal_flags(VhText *flags, const char *location)
{
    const AVInputFormat *by_name = av_probe_input_format(&(AVProbeData){.filename = location}, 0);
    const char *format = argv_value(flags, "-f");
    format = format ? format : by_name ? by_name->name : "";
    if (!strcmp(format, "image2") && !argv_value(flags, "-pattern_type") &&
        access(path_of_location(location), F_OK) == 0)
        argv_add(flags, "-pattern_type", "none", NULL);
}
