/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the operating system tells about the machine and this program. */
#ifndef VH_BASE_SYSTEM_H
#define VH_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

int vh_usable_cores(void);

/* The bytes that are free, within any limit of a container. */
double vh_usable_memory(void);
/* The bytes that the machine has, within any limit of this process. */
double vh_total_memory(void);

void vh_cpu_model(char *name, size_t size);
/* With its release and its architecture. */
void vh_system_name(char *name, size_t size);

/* Of the running program, with a separator at its end. `folder` has room for PATH_MAX bytes. */
bool vh_program_folder(char *folder);

#endif
