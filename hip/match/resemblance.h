/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells whether two signatures show the same picture, however badly it was encoded. */
#ifndef VH_MATCH_RESEMBLANCE_H
#define VH_MATCH_RESEMBLANCE_H

#include "match/signature.h"

typedef enum VhResemblance {
    VH_CANNOT_TELL, /* neither picture has shapes to go by */
    VH_SAME_PICTURE,
    VH_OTHER_PICTURE,
    VH_UPSIDE_DOWN,
    VH_MIRRORED,
    VH_TURNED_ROUND,
    VH_RESEMBLANCES,
} VhResemblance;

VhResemblance vh_resemblance(const VhSignature *distorted, const VhSignature *reference);

#endif
