/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "libavformat/avformat.h"
#include "libavutil/avstring.h"

#include "vmaf_hip_still.h"
#include "vmaf_hip_upstream.h"

AVVmafHipSource ff_vmaf_hip_describe_source(const AVFilterLink *link, const AVVmafHipHost *host)
{
    AVVmafHipSource about = {0};

    if (host && host->describe)
        host->describe(host->opaque, ff_vmaf_hip_source_of(link), &about);
    return about;
}

static bool is_picture_codec(enum AVCodecID codec)
{
    static const enum AVCodecID codecs[] = {
        AV_CODEC_ID_BMP,   AV_CODEC_ID_GIF,  AV_CODEC_ID_JPEGXL, AV_CODEC_ID_MJPEG, AV_CODEC_ID_PAM,
        AV_CODEC_ID_PBM,   AV_CODEC_ID_PGM,  AV_CODEC_ID_PNG,    AV_CODEC_ID_PPM,   AV_CODEC_ID_QOI,
        AV_CODEC_ID_TARGA, AV_CODEC_ID_TIFF, AV_CODEC_ID_WEBP,
    };

    for (size_t i = 0; i < FF_ARRAY_ELEMS(codecs); i++)
        if (codec == codecs[i])
            return true;
    return false;
}

/* JPEG in AVI is a video, and so are the frames of a film: DPX, EXR and JPEG 2000. */
bool ff_vmaf_hip_is_picture_format(const AVVmafHipSource *source)
{
    const AVDictionaryEntry *brand;
    const char *format;

    if (!source->stream)
        return false;
    brand = av_dict_get(source->file->metadata, "major_brand", NULL, 0);
    format = source->file->iformat->name;
    if (brand)
        return av_match_name(brand->value, "avif,avis,heic,heix,hevc,mif1,msf1");
    if (av_strstart(format, "image2", NULL) || strstr(format, "_pipe"))
        return is_picture_codec(source->stream->codecpar->codec_id);
    return av_match_name(format, "apng,gif,jpegxl_anim,webp_anim");
}
