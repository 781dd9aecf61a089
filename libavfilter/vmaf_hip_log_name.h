/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each log of the process a file of its own, however its path is spelled. */
#ifndef AVFILTER_VMAF_HIP_LOG_NAME_H
#define AVFILTER_VMAF_HIP_LOG_NAME_H

#include <stdbool.h>

/*
 * Replaces each %d with `number`, unless that is negative, and claims the file for `owner`. While
 * log.json is claimed, it gives log.1.json and so on, and sets *renamed. Pipes and devices are
 * shared. Returns NULL if memory is short.
 */
char *ff_vmaf_hip_claim_log(const void *owner, const char *pattern, int number, bool *renamed);

void ff_vmaf_hip_release_logs(const void *owner);

#endif /* AVFILTER_VMAF_HIP_LOG_NAME_H */
