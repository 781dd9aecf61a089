/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A frame as matching sees it: turned and cropped, without a copy. */
#ifndef VH_MATCH_VIEW_H
#define VH_MATCH_VIEW_H

#include "picture/samples.h"
#include "vmafhip.h"

/* A picture is first transposed, and then flipped. */
enum { VH_FLIP_X = 1, VH_FLIP_Y = 2, VH_TRANSPOSE = 4, VH_TURNS = 8 };

/* By the names of FFmpeg's filters and of its directions for transpose. The first is NULL. */
extern const char *const vh_turn_names[VH_TURNS];

typedef struct VhRect {
    int x, y, width, height;
} VhRect;

/* What is done to one input's pictures. */
typedef struct VhFraming {
    int turn;
    int width, height; /* of its first frame, once that is turned */
    VhRect crop;       /* within that */
} VhFraming;

typedef struct VhView {
    VhSamples planes[3];
    int n_planes;
    int shift_x, shift_y; /* 1 where chroma has half of luma's size */
    bool on_device;
    void *stream;
} VhView;

/* In bytes. */
double vh_frame_size(const VmafHipFormat *format);

VhFraming vh_whole_framing(const VmafHipFormat *format, int turn);
bool vh_is_cropped(const VhFraming *framing);

/* It has only luma if the frame lacks the other planes. */
VhView vh_view_of(const VmafHipFormat *format, const VmafHipFrame *frame);
VhView vh_view_of_rgb(const VmafHipFormat *format, const VmafHipFrame *frame, int depth);

/* The crop follows the frame, if its size has changed in mid-stream. */
VhView vh_view_framed(VhView view, const VhFraming *framing);

/* The format of a framed picture. A turned one is planar, and has no 4:4:0. */
VmafHipFormat vh_framed_format(VmafHipFormat format, const VhFraming *framing);

VhSamples vh_samples_turned(VhSamples plane, int turn);
VhSamples vh_samples_cropped(VhSamples plane, VhRect rect);

/* The turn that gives a plane from its samples as they lie in memory, which *stored gets. */
int vh_samples_turn(const VhSamples *plane, VhSamples *stored);

#endif
