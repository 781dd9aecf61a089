/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each kind of doubt means for a run, and which of them its user allows. */
#ifndef VH_LOG_DOUBTS_H
#define VH_LOG_DOUBTS_H

#include "base/text.h"
#include "log/warnings.h"

typedef enum VhWeight {
    VH_NO_WEIGHT,     /* advice, or a doubt that is allowed */
    VH_FAILS_STRICT,  /* a code of the caller's own */
    VH_FAILS_A_GATE,  /* the score is right, but leaves something out */
    VH_FAILS_THE_RUN, /* the score is wrong */
} VhWeight;

/* A set of the known codes. */
typedef unsigned VhAllowed;
#define VH_ALLOW_ALL (~0U)

/* Adds "CODE|CODE" or "all". Takes NULL. */
int vh_allow_parse(VhAllowed *allowed, const char *text, const VmafHipMessages *messages);
VhAllowed vh_allow(const char *code);

VhWeight vh_weight_of(const char *code, VhAllowed allowed);

/* Lists each code of at least that weight once, with `separator` between them. */
void vh_list_doubts(VhText *codes, const VhWarnings *warnings, VhAllowed allowed, VhWeight least,
                    const char *separator);

#endif
