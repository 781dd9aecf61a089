/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libavformat/vmaf_hip_streams.h"

#include "vmaf_hip_planes.h"
#include "vmaf_hip_profile.h"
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
    if (!source->stream)
        return false;
    if (vmaf_hip_is_image_sequence(source->file))
        return is_picture_codec(source->stream->codecpar->codec_id);
    return vmaf_hip_is_picture_container(source->file);
}

int avfilter_vmaf_hip_show_still(AVFrame *shown, AVFrame *planes, const AVFrame *decoded)
{
    VmafHipProfile profile = {0};
    int ret = ff_vmaf_hip_planes_flatten(planes, shown);

    ff_vmaf_hip_profile_to_srgb(&profile, decoded);
    if (ret >= 0 && profile.transform)
        ret = ff_vmaf_hip_profile_apply(&profile, shown);
    ff_vmaf_hip_profile_uninit(&profile);
    return ret;
}
