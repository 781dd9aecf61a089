/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "match/tags.h"

#include "compute/job.h"

enum { SMPTE170M = 6, PQ = 16, HLG = 18 };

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

static const VhLumaWeights luma_weights[] = {
    [VH_BT709] = {0.2126, 0.0722}, [4] = {0.3, 0.11},      [VH_BT601] = {0.299, 0.114},
    [7] = {0.212, 0.087},          [9] = {0.2627, 0.0593},
};

const char *vh_range_name(int range)
{
    return range == VH_FULL_RANGE ? "pc" : (range == VH_LIMITED_RANGE ? "tv" : NULL);
}

const char *vh_matrix_name(int matrix)
{
    return NAME_IN(matrix_names, (size_t)matrix);
}

static int matrix_meant(int matrix)
{
    return matrix == SMPTE170M ? VH_BT601 : matrix;
}

int vh_convertible_matrix(int matrix)
{
    matrix = matrix_meant(matrix);
    return (size_t)matrix < VH_COUNT(luma_weights) && luma_weights[matrix].red > 0 ? matrix : 0;
}

VhLumaWeights vh_luma_weights(int matrix)
{
    return luma_weights[matrix];
}

bool vh_matrices_differ(const VmafHipTags tags[2])
{
    return vh_matrix_name(tags[0].matrix) && vh_matrix_name(tags[1].matrix) &&
           matrix_meant(tags[0].matrix) != matrix_meant(tags[1].matrix);
}

bool vh_matrices_are_convertible(const VmafHipTags tags[2])
{
    return (!vh_matrix_name(tags[0].matrix) || vh_convertible_matrix(tags[0].matrix)) &&
           (!vh_matrix_name(tags[1].matrix) || vh_convertible_matrix(tags[1].matrix));
}

/* The curves of SDR differ too little to make a score wrong, and are often tagged carelessly. */
static int kind_of(int transfer)
{
    return transfer == PQ || transfer == HLG ? transfer : 0;
}

void vh_compare_transfers(const VmafHipTags tags[2], VhDoubter *doubter)
{
    const char *ours = NAME_IN(transfer_names, tags[VH_DISTORTED].transfer);
    const char *theirs = NAME_IN(transfer_names, tags[VH_REFERENCE].transfer);
    if (ours && theirs && kind_of(tags[0].transfer) != kind_of(tags[1].transfer))
        vh_doubt(doubter, "transfer",
                 "The transfer curves differ: the distorted input is %s and the reference %s, so "
                 "equal samples mean different light. Convert the reference as the encode was "
                 "converted. If only the tag differs, %s.",
                 ours, theirs,
                 vh_remedy_filter(doubter, VH_REFERENCE, "setparams=color_trc=%s", ours).text);
}

void vh_compare_colour_tags(const VmafHipTags tags[2], VhDoubter *doubter)
{
    const bool full = tags[VH_DISTORTED].range == VH_FULL_RANGE;
    if (full != (tags[VH_REFERENCE].range == VH_FULL_RANGE))
        vh_doubt(doubter, "range",
                 "The colour ranges differ: the distorted input is %s range and the reference %s. "
                 "Without the guard, samples are compared as they are.",
                 full ? "full" : "limited", full ? "limited" : "full");
    if (vh_matrices_differ(tags))
        vh_doubt(doubter, "matrix",
                 "The colour matrices differ: the distorted input is %s and the reference %s. "
                 "Without the guard, samples are compared as they are.",
                 vh_matrix_name(tags[VH_DISTORTED].matrix),
                 vh_matrix_name(tags[VH_REFERENCE].matrix));
}
