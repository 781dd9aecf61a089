/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "libavutil/bprint.h"
#include "libavutil/pixdesc.h"

#include "vmaf_hip_tags.h"
#include "vmaf_hip_upstream.h"

typedef bool Check(const AVFrame *ours, const AVFrame *theirs, VmafHipVoice *voice);

static const char *or_unknown(const char *name)
{
    return name ? name : "unknown";
}

static const char *scan_of(const AVFrame *frame)
{
    if (!(frame->flags & AV_FRAME_FLAG_INTERLACED))
        return "prog";
    return frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST ? "tff" : "bff";
}

static bool check_fields(const AVFrame *ours, const AVFrame *theirs, VmafHipVoice *voice)
{
    bool interlaced = ours->flags & AV_FRAME_FLAG_INTERLACED;

    if (*scan_of(ours) == *scan_of(theirs))
        return false;
    if (interlaced && theirs->flags & AV_FRAME_FLAG_INTERLACED)
        ff_vmaf_hip_warn(voice, "interlace",
                         "The field orders differ: the distorted input is %s and the reference %s. "
                         "If the encode changed the order, put fieldorder=%s on the reference. If "
                         "only the flag differs, put setfield=%s there.",
                         scan_of(ours), scan_of(theirs), scan_of(ours), scan_of(ours));
    else if (interlaced)
        ff_vmaf_hip_warn(voice, "interlace",
                         "Only one input is interlaced: the distorted one. If the encode wove its "
                         "fields from two frames, put bwdif on it. If only the flag differs, put "
                         "setfield=prog there.");
    else
        ff_vmaf_hip_warn(
            voice, "interlace",
            "Only one input is interlaced: the reference. If the encode was "
            "deinterlaced, put the same filter on the reference: bwdif=mode=send_frame "
            "for the same frame rate, or bwdif for twice that. If only the flag "
            "differs, put setfield=prog there.");
    return true;
}

/* Several tags name one curve. Unspecified stands for all that name none. */
static enum AVColorTransferCharacteristic curve_of(const AVFrame *frame)
{
    switch (frame->color_trc) {
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
    case AVCOL_TRC_IEC61966_2_4:
    case AVCOL_TRC_BT1361_ECG:
        return AVCOL_TRC_BT709;
    case AVCOL_TRC_RESERVED0:
    case AVCOL_TRC_RESERVED:
        return AVCOL_TRC_UNSPECIFIED;
    default:
        return frame->color_trc;
    }
}

static bool check_transfer(const AVFrame *ours, const AVFrame *theirs, VmafHipVoice *voice)
{
    const char *name = or_unknown(av_color_transfer_name(ours->color_trc));

    if (curve_of(ours) == curve_of(theirs) || curve_of(ours) == AVCOL_TRC_UNSPECIFIED ||
        curve_of(theirs) == AVCOL_TRC_UNSPECIFIED)
        return false;
    ff_vmaf_hip_warn(voice, "transfer",
                     "The transfer curves differ: the distorted input is %s and the reference %s, "
                     "so equal samples mean different light, and the scores mean little. Convert "
                     "the reference as the encode was converted. If only the tag differs, put "
                     "setparams=color_trc=%s on the reference.",
                     name, or_unknown(av_color_transfer_name(theirs->color_trc)), name);
    return true;
}

static bool names_matrix(const AVFrame *frame)
{
    return frame->colorspace != AVCOL_SPC_UNSPECIFIED && frame->colorspace != AVCOL_SPC_RESERVED &&
           frame->colorspace != AVCOL_SPC_RGB;
}

static bool check_matrix(const AVFrame *ours, const AVFrame *theirs, VmafHipVoice *voice)
{
    const char *name = or_unknown(av_color_space_name(theirs->colorspace));

    if (!names_matrix(ours) || !names_matrix(theirs) ||
        ff_vmaf_hip_matrix_meant(ours->colorspace) == ff_vmaf_hip_matrix_meant(theirs->colorspace))
        return false;
    ff_vmaf_hip_warn(
        voice, "matrix",
        "The colour matrices differ: the distorted input is %s and the reference %s. "
        "Samples are compared as they are. If the tags are right, put "
        "scale=out_color_matrix=%s on the distorted input. If not, put "
        "setparams=colorspace=%s there.",
        or_unknown(av_color_space_name(ours->colorspace)), name,
        ff_vmaf_hip_matrix_meant(theirs->colorspace) == AVCOL_SPC_BT470BG ? "bt601" : name, name);
    return true;
}

static bool check_range(const AVFrame *ours, const AVFrame *theirs, VmafHipVoice *voice)
{
    bool full = ours->color_range == AVCOL_RANGE_JPEG;

    if (full == (theirs->color_range == AVCOL_RANGE_JPEG))
        return false;
    ff_vmaf_hip_warn(voice, "range",
                     "The colour ranges differ: the distorted input is %s range and the reference "
                     "%s. Samples are compared as they are. If the tags are right, put "
                     "scale=out_range=%s on the distorted input.",
                     full ? "full" : "limited", full ? "limited" : "full", full ? "tv" : "pc");
    return true;
}

char *ff_vmaf_hip_describe_colour(const AVFrame *frame, const char *for_both, const char *for_this)
{
    AVBPrint text;
    char *description;

    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    if (frame->color_range != AVCOL_RANGE_UNSPECIFIED)
        av_bprintf(&text, "range=%s|", or_unknown(av_color_range_name(frame->color_range)));
    if (names_matrix(frame))
        av_bprintf(&text, "matrix=%s|", or_unknown(av_color_space_name(frame->colorspace)));
    if (curve_of(frame) != AVCOL_TRC_UNSPECIFIED)
        av_bprintf(&text, "transfer=%s|", or_unknown(av_color_transfer_name(frame->color_trc)));
    if (frame->color_primaries != AVCOL_PRI_UNSPECIFIED &&
        frame->color_primaries != AVCOL_PRI_RESERVED &&
        frame->color_primaries != AVCOL_PRI_RESERVED0)
        av_bprintf(&text, "primaries=%s|",
                   or_unknown(av_color_primaries_name(frame->color_primaries)));
    if (frame->chroma_location != AVCHROMA_LOC_UNSPECIFIED)
        av_bprintf(&text, "siting=%s|",
                   or_unknown(av_chroma_location_name(frame->chroma_location)));
    av_bprintf(&text, "%s|%s", for_both ? for_both : "", for_this ? for_this : "");
    return av_bprint_finalize(&text, &description) < 0 ? NULL : description;
}

void ff_vmaf_hip_compare_tags(const AVFrame *distorted, const AVFrame *reference,
                              bool both_in_colour, unsigned *raised, VmafHipVoice *voice)
{
    static Check *const checks[] = {check_fields, check_transfer, check_matrix, check_range};

    for (size_t i = 0; i < FF_ARRAY_ELEMS(checks); i++)
        if (!(*raised >> i & 1) && (both_in_colour || checks[i] != check_matrix))
            *raised |= (unsigned)checks[i](distorted, reference, voice) << i;
}
