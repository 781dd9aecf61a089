/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What pairing by content knows a frame by: the mean luma of each cell of a grid. Unlike a
 * thumbnail's, the cells cover the picture, so they are the same at any size.
 */
#ifndef VH_MATCH_SIGNATURE_H
#define VH_MATCH_SIGNATURE_H

#include "vmafhip.h"

enum { VH_SIGNATURE_COLUMNS = 128, VH_SIGNATURE_ROWS = 72 };
enum { VH_SIGNATURE_CELLS = VH_SIGNATURE_COLUMNS * VH_SIGNATURE_ROWS };

typedef struct VhSignature {
    float cells[VH_SIGNATURE_CELLS]; /* in steps of 8 bits, less their mean */
    double variance;
} VhSignature;

/* The frame is in host memory, and it and the format are valid. */
void vh_signature_make(VhSignature *signature, const VmafHipFormat *format,
                       const VmafHipFrame *frame);

/* What no change of brightness and contrast explains, so that a fade's frames all match alike. */
double vh_signature_mismatch(const VhSignature *distorted, const VhSignature *reference);

#endif
