/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The release of libvmaf whose interface these headers describe. */
#ifndef VMAF_VERSION_H
#define VMAF_VERSION_H

#define VMAF_API_VERSION_MAJOR 3
#define VMAF_API_VERSION_MINOR 2
#define VMAF_API_VERSION_PATCH 0

#endif
