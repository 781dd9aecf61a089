/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Cuts a stream's packets at keyframes, into pieces that decode on their own. A piece holds the
 * frames from its keyframe's time up to the next piece's.
 */
#ifndef VH_TOOLS_MEDIA_PIECES_H
#define VH_TOOLS_MEDIA_PIECES_H

#include "tools/media/timestamps.h"

/* Pieces of this stream might not give the frames that one decoder does. */
#define MEDIA_UNCUTTABLE AVERROR(ENOTSUP)

typedef struct MediaPiece {
    bool is_first;
    AVPacket **packets;
    int n_packets;
    /*
     * At an open GOP, the piece before also decodes this many of them. Only that one has the
     * pictures that they refer to, so only that one can tell whether they are damaged.
     */
    int n_shared;
    size_t bytes;
    int64_t start_pts, end_pts;
    int64_t *pts; /* of its frames, rising */
    int n_frames;
} MediaPiece;

/* The caller sets the first three, and zeros the rest. */
typedef struct MediaCutter {
    MediaInput *input;
    MediaClock *clock;
    int least_frames; /* of a piece */

    MediaPiece next; /* as far as it has been read */
    int64_t latest_pts;
    bool has_started;
} MediaCutter;

/* Whether its codec promises that a keyframe makes a fresh start, and its flags allow for that. */
bool media_may_cut(const MediaInput *input);

/*
 * Gives the next piece, or AVERROR_EOF, MEDIA_UNCUTTABLE, AVERROR_INVALIDDATA for a damaged packet,
 * or the input's failure.
 */
int media_cut_piece(MediaCutter *cutter, MediaPiece *piece);

/* Leaves zeros. A cutter needs it for its `next`. */
void media_piece_free(MediaPiece *piece);

#endif
