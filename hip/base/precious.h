/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the files that no output of ours may replace. A slip of the hand would cost a master. */
#ifndef VH_BASE_PRECIOUS_H
#define VH_BASE_PRECIOUS_H

typedef enum VhPrecious { VH_REPLACEABLE, VH_HOLDS_MEDIA, VH_HOLDS_MODEL } VhPrecious;

/* Our own outputs and plain text are replaceable. So is whatever is no regular file. */
VhPrecious vh_precious_content(const char *path);

#endif
