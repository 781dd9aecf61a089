/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/tags.h"

#include "compute/portable.h"

enum { FULL_RANGE = 2, BT709 = 1, BT470BG = 5, SMPTE170M = 6 };

/* By their numbers in H.273. NULL where that names none. */
static const char *const matrix_names[] = {
    [1] = "bt709", [4] = "fcc", "bt470bg",   "smpte170m",         "smpte240m",        "ycgco",
    "bt2020nc",    "bt2020c",   "smpte2085", "chroma-derived-nc", "chroma-derived-c", "ictcp",
    "ipt-c2",      "ycgco-re",  "ycgco-ro",
};
static const char *const transfer_names[] = {
    [1] = "bt709", [4] = "bt470m", "bt470bg",      "smpte170m",    "smpte240m",    "linear",
    "log100",      "log316",       "iec61966-2-4", "bt1361e",      "iec61966-2-1", "bt2020-10",
    "bt2020-12",   "smpte2084",    "smpte428",     "arib-std-b67",
};
#define NAME_IN(names, number) ((number) < VH_COUNT(names) ? (names)[number] : NULL)

typedef bool Check(VmafHipTags ours, VmafHipTags theirs, const VhWarner *warner);

static bool check_fields(VmafHipTags ours, VmafHipTags theirs, const VhWarner *warner)
{
    const char *order = ours.fields == 1 ? "tff" : "bff";
    if (ours.fields == theirs.fields)
        return false;
    if (ours.fields && theirs.fields)
        vh_warn(warner, "interlace",
                "The field orders differ: the distorted input is %s and the reference %s. "
                "If the encode changed the order, put fieldorder=%s on the reference. If "
                "only the flag differs, put setfield=%s there.",
                order, theirs.fields == 1 ? "tff" : "bff", order, order);
    else if (ours.fields)
        vh_warn(warner, "interlace",
                "Only one input is interlaced: the distorted one. If the encode wove its "
                "fields from two frames, put bwdif on it. If only the flag differs, put "
                "setfield=prog there.");
    else
        vh_warn(warner, "interlace",
                "Only one input is interlaced: the reference. If the encode was "
                "deinterlaced, put the same filter on the reference: bwdif=mode=send_frame "
                "for the same frame rate, or bwdif for twice that. If only the flag "
                "differs, put setfield=prog there.");
    return true;
}

/* Several tags name BT.709's curve. */
static int curve_of(int transfer)
{
    return transfer == 6 || transfer == 11 || transfer == 12 || transfer == 14 || transfer == 15
               ? BT709
               : transfer;
}

static bool check_transfer(VmafHipTags ours, VmafHipTags theirs, const VhWarner *warner)
{
    const char *name = NAME_IN(transfer_names, ours.transfer),
               *other = NAME_IN(transfer_names, theirs.transfer);
    if (!name || !other || curve_of(ours.transfer) == curve_of(theirs.transfer))
        return false;
    vh_warn(warner, "transfer",
            "The transfer curves differ: the distorted input is %s and the reference %s, "
            "so equal samples mean different light, and the scores mean little. Convert "
            "the reference as the encode was converted. If only the tag differs, put "
            "setparams=color_trc=%s on the reference.",
            name, other, name);
    return true;
}

static int matrix_meant(int matrix)
{
    return matrix == SMPTE170M ? BT470BG : matrix;
}

static bool check_matrix(VmafHipTags ours, VmafHipTags theirs, const VhWarner *warner)
{
    const char *name = NAME_IN(matrix_names, ours.matrix),
               *other = NAME_IN(matrix_names, theirs.matrix);
    if (!name || !other || matrix_meant(ours.matrix) == matrix_meant(theirs.matrix))
        return false;
    vh_warn(warner, "matrix",
            "The colour matrices differ: the distorted input is %s and the reference %s. "
            "Samples are compared as they are. If the tags are right, put "
            "scale=out_color_matrix=%s on the distorted input. If not, put "
            "setparams=colorspace=%s there.",
            name, other, matrix_meant(theirs.matrix) == BT470BG ? "bt601" : other, other);
    return true;
}

static bool check_range(VmafHipTags ours, VmafHipTags theirs, const VhWarner *warner)
{
    const bool full = ours.range == FULL_RANGE;
    if (full == (theirs.range == FULL_RANGE))
        return false;
    vh_warn(warner, "range",
            "The colour ranges differ: the distorted input is %s range and the reference "
            "%s. Samples are compared as they are. If the tags are right, put "
            "scale=out_range=%s on the distorted input.",
            full ? "full" : "limited", full ? "limited" : "full", full ? "tv" : "pc");
    return true;
}

void vh_compare_tags(const VhShown *distorted, const VhShown *reference, unsigned *raised,
                     const VhWarner *warner)
{
    static Check *const checks[] = {check_fields, check_transfer, check_matrix, check_range};
    const bool in_colour = distorted->format.chroma != VMAFHIP_CHROMA_NONE &&
                           reference->format.chroma != VMAFHIP_CHROMA_NONE;
    for (size_t i = 0; i < VH_COUNT(checks); i++)
        if (!(*raised >> i & 1) && (in_colour || checks[i] != check_matrix))
            *raised |= (unsigned)checks[i](distorted->frame.tags, reference->frame.tags, warner)
                       << i;
}
