/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pictures: the library allocates them, and the program fills them. */
#ifndef VMAF_PICTURE_H
#define VMAF_PICTURE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN = 0,
    VMAF_PIX_FMT_YUV420P = 1,
    VMAF_PIX_FMT_YUV422P = 2,
    VMAF_PIX_FMT_YUV444P = 3,
    VMAF_PIX_FMT_YUV400P = 4, /* luma alone */
};

typedef struct VmafRef VmafRef;

typedef struct VmafPicture {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;        /* 8 to 16. Above 8, a sample is a native-endian 16-bit word. */
    unsigned w[3];       /* by plane; odd chroma sizes round down */
    unsigned h[3];       /* likewise */
    ptrdiff_t stride[3]; /* in bytes */
    void *data[3];
    VmafRef *ref; /* the library's, as priv is */
    void *priv;
} VmafPicture;

/* Every sample starts as 0. A side has 1 to 16384 pixels. */
int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height);

/* Gives a picture back and zeroes the struct. A zeroed one gives -EINVAL, and no harm is done. */
int vmaf_picture_unref(VmafPicture *picture);

#ifdef __cplusplus
}
#endif

#endif
