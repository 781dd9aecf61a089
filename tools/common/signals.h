/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Graceful shutdown on a signal. */
#ifndef VH_TOOLS_COMMON_SIGNALS_H
#define VH_TOOLS_COMMON_SIGNALS_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP set a flag. A process that then stays stuck is ended. */
void catch_signals(void);
bool was_interrupted(void);

#endif
