/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/score/raw.h"

#include <fcntl.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/parseutils.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/option_syntax.h"
#include "base/path.h"
#include "tools/common/argv.h"
#include "tools/common/quote.h"

enum { WORD = 32 };

/* What is not known is empty, or 0. */
typedef struct Raw {
    char size[WORD], format[WORD], rate[WORD], chroma[WORD];
    int depth;
} Raw;

bool is_raw(const Video *video)
{
    const char *format = argv_value(&video->flags, "-f");
    return av_match_ext(video->name, "yuv,raw") && (!format || !strcmp(format, "rawvideo"));
}

#define BEFORE "(^|[^[:alnum:]])"
#define AFTER "([^[:alnum:]]|$)"
#define NUMBER "([0-9]+(\\.[0-9]+)?)"
#define SIZE "([0-9]{2,5}x[0-9]{2,5})"

/* Gives the pattern's second group, in lower case, unless the word is known already. */
static void find(char word[WORD], const char *name, const char *pattern)
{
    regex_t compiled;
    regmatch_t groups[3];
    if (*word || regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE) != 0)
        return;
    if (regexec(&compiled, name, 3, groups, 0) == 0)
        for (int i = 0; i < FFMIN(groups[2].rm_eo - groups[2].rm_so, WORD - 1); i++)
            word[i] = (char)av_tolower(name[groups[2].rm_so + i]);
    regfree(&compiled);
}

/* A bare number counts only right after the size, and only if it is a usual rate. */
static void read_rate(char rate[WORD], const char *name)
{
    static const char *const ntsc[][2] = {{"23.976,23.98,23976,2397,2398", "24000/1001"},
                                          {"29.97,2997", "30000/1001"},
                                          {"59.94,5994", "60000/1001"},
                                          {"119.88,11988", "120000/1001"}};
    find(rate, name, "(^|[^0-9.])" NUMBER "[_ -]?(fps|hz)" AFTER);
    find(rate, name,
         "([0-9]x[0-9]+[_p@ -]+|[0-9]{3}p[_-]?)(15|20|24|25|30|48|50|60|90|100|120|240|23\\.?976|"
         "23\\.?9[78]|29\\.?97|59\\.?94|119\\.?88)p?" AFTER);
    for (size_t i = 0; i < VH_COUNT(ntsc); i++)
        if (is_listed(ntsc[i][0], rate, strlen(rate)))
            av_strlcpy(rate, ntsc[i][1], WORD);
}

static Raw read_name(const char *name)
{
    Raw raw = {0};
    char depth[WORD] = "";
    find(raw.size, name, "(^|[^0-9])" SIZE);
    find(raw.size, name, BEFORE "(qcif|cif|4cif)" AFTER);
    read_rate(raw.rate, name);
    find(raw.format, name, BEFORE "(nv12|nv21|p010|uyvy422|yuyv422|gray|gbrp|rgb24)" AFTER);
    find(raw.chroma, name,
         "([_ -]|yuv|[_ -][pi]|[_ -]cf)(400|420|422|444)(p|p[0-9]{1,2}(le)?)?" AFTER);
    find(depth, name, "(^|[^0-9])(8|10|12|14|16)[_ -]?(b|bits?)" AFTER);
    find(depth, name, "(4[024][024]p)(8|10|12|14|16)(le)?" AFTER);
    raw.depth = (int)strtol(depth, NULL, 10);
    return raw;
}

/*
 * The depth that its samples need, if they are words. Bytes that are read as words need 16, since
 * chroma lies around 128. 0 if the file cannot be read or is blank.
 */
static int depth_of_words(const char *path, off_t size)
{
    enum { PLACES = 61, BLOCK = 4096 };
    uint8_t block[BLOCK];
    unsigned bits = 0;
    const int file = size > 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    for (int place = 0; file >= 0 && place < PLACES; place++) {
        const ssize_t count = pread(file, block, BLOCK, size / PLACES * place / 2 * 2);
        for (ssize_t i = 0; i + 1 < count; i += 2)
            bits |= AV_RL16(block + i);
    }
    if (file >= 0)
        close(file);
    return !bits ? 0 : bits < 1 << 10 ? 10 : bits < 1 << 12 ? 12 : 16;
}

/* The samples overrule the partner: test conditions encode 8-bit sources with 10 bits. */
static int choose_depth(const AVPixFmtDescriptor *theirs, int of_words)
{
    const int depth = theirs ? theirs->comp[0].depth : 8;
    if (!of_words || depth >= of_words)
        return depth;
    return of_words == 16 ? 8 : of_words;
}

static const char *chroma_of(const AVPixFmtDescriptor *format)
{
    if (!format || format->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
        format->log2_chroma_h)
        return "420";
    return format->nb_components < 3 ? "400" : format->log2_chroma_w ? "422" : "444";
}

static void name_format(Raw *raw, const char *chroma)
{
    if (!strcmp(chroma, "400"))
        vh_snprintf(raw->format, WORD, raw->depth > 8 ? "gray%dle" : "gray", raw->depth);
    else
        vh_snprintf(raw->format, WORD, raw->depth > 8 ? "yuv%sp%dle" : "yuv%sp", chroma,
                    raw->depth);
}

/* Also true if the size or the format is wrong in itself, which FFmpeg will say. */
static bool has_whole_frames(const Raw *raw, off_t bytes)
{
    int width, height;
    if (av_parse_video_size(&width, &height, raw->size) < 0)
        return true;
    const int frame = av_image_get_buffer_size(av_get_pix_fmt(raw->format), width, height, 1);
    return frame <= 0 || bytes % frame == 0;
}

/* As in park_joy_1080p50. A smaller encode's frames would fit such a file too. */
static void size_by_lines(Raw *raw, const char *name, const MediaInfo *partner)
{
    char lines[WORD] = "";
    find(lines, name, BEFORE "(720|1080|1440|2160|4320)[pi]([^[:alpha:]]|$)");
    const int height = (int)strtol(lines, NULL, 10), width = height * 16 / 9;
    if (height && partner->width != width && partner->height != height)
        vh_snprintf(raw->size, WORD, "%dx%d", width, height);
}

static void choose_format(Raw *raw, const MediaInfo *partner, const char *path, off_t bytes)
{
    const AVPixFmtDescriptor *theirs =
        partner->width ? av_pix_fmt_desc_get(partner->pixel_format) : NULL;
    raw->depth = raw->depth ? raw->depth : choose_depth(theirs, depth_of_words(path, bytes));
    name_format(raw, *raw->chroma ? raw->chroma : chroma_of(theirs));
    if (!*raw->chroma && !has_whole_frames(raw, bytes))
        name_format(raw, "420");
}

/* `flags` has the two names of one input flag. Returns whether the user has set the value. */
static bool take_setting(char word[WORD], const Video *video, const char *const flags[2],
                         const char *column, const char *option)
{
    const char *const values[] = {argv_value(&video->flags, flags[0]),
                                  argv_value(&video->flags, flags[1]),
                                  vh_option_in(video->own, column), option};
    for (size_t i = 0; i < VH_COUNT(values); i++) {
        if (values[i]) {
            av_strlcpy(word, values[i], WORD);
            return true;
        }
    }
    return false;
}

void add_raw_flags(Video *video, const ScoreOptions *o, const MediaInfo *partner)
{
    static const char *const flags[][2] = {
        {"-video_size", "-s"}, {"-pixel_format", "-pix_fmt"}, {"-framerate", "-r"}};
    const char *path = path_of_location(video->location.data);
    struct stat about;
    const off_t bytes = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
    const char *name = vh_file_name(video->name);
    Raw raw = read_name(name);
    if (!*raw.size)
        size_by_lines(&raw, name, partner);
    const bool has_size = take_setting(raw.size, video, flags[0], "raw_size", o->raw_size);
    take_setting(raw.format, video, flags[1], "raw_format", o->raw_format);
    take_setting(raw.rate, video, flags[2], "raw_rate", o->raw_rate);
    if (!*raw.size && partner->width)
        vh_snprintf(raw.size, WORD, "%dx%d", partner->width, partner->height);
    if (!*raw.rate)
        vh_snprintf(raw.rate, WORD, partner->rate[0] ? "%d/%d" : "25", partner->rate[0],
                    partner->rate[1]);
    if (!*raw.format)
        choose_format(&raw, partner, path, bytes);

    if (!*raw.size)
        vh_text_add(&video->problem, "raw video needs --raw-size, and perhaps --raw-format");
    else if (!has_size && !has_whole_frames(&raw, bytes))
        vh_text_printf(&video->problem,
                       "its length is no whole number of %s frames of %s, so it needs --raw-size, "
                       "and perhaps --raw-format",
                       raw.size, raw.format);
    const char *const values[] = {raw.size, raw.format, raw.rate};
    if (!argv_value(&video->flags, "-f"))
        argv_add(&video->flags, "-f", "rawvideo", NULL);
    for (size_t i = 0; i < VH_COUNT(flags); i++)
        if (!argv_value(&video->flags, flags[i][0]) && !argv_value(&video->flags, flags[i][1]))
            argv_add(&video->flags, flags[i][0], values[i], NULL);
}
