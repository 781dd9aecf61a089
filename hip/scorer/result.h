/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What our own programs may take straight from a scorer. */
#ifndef VH_SCORER_RESULT_H
#define VH_SCORER_RESULT_H

#include "match/match.h"

/*
 * Valid until vmafhip_destroy, with or without a log_path. After vmafhip_finish it is complete: its
 * errors are the gates that were missed if that gave -ERANGE, and else the cause of any failure.
 */
const VhLog *vh_scorer_log(const VmafHip *scorer);

/* Likewise: what matching has found. */
const VhMatch *vh_scorer_match(const VmafHip *scorer);

#endif
