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

enum VmafColorRange {
    VMAF_COLOR_RANGE_UNKNOWN = 0,
    VMAF_COLOR_RANGE_LIMITED = 1,
    VMAF_COLOR_RANGE_FULL = 2,
};

enum VmafColorPrimaries {
    VMAF_COLOR_PRIMARIES_UNKNOWN = 0,
    VMAF_COLOR_PRIMARIES_BT709 = 1,
    VMAF_COLOR_PRIMARIES_BT2020 = 2,
    VMAF_COLOR_PRIMARIES_SMPTE432 = 3, /* Display P3 */
};

enum VmafColorTransferCharacteristic {
    VMAF_COLOR_TRC_UNKNOWN = 0,
    VMAF_COLOR_TRC_BT709 = 1,     /* shown with gamma 2.4, at 100 cd/m2 */
    VMAF_COLOR_TRC_SMPTE2084 = 2, /* PQ */
};

enum VmafColorMatrixCoefficients {
    VMAF_COLOR_MATRIX_UNKNOWN = 0,
    VMAF_COLOR_MATRIX_BT709 = 1,
    VMAF_COLOR_MATRIX_BT2020_NCL = 2,
    VMAF_COLOR_MATRIX_ICTCP = 3,
};

typedef struct VmafColor {
    enum VmafColorRange range;
    enum VmafColorPrimaries primaries;
    enum VmafColorTransferCharacteristic trc;
    enum VmafColorMatrixCoefficients matrix;
} VmafColor;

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
    /*
     * A program that was built for libvmaf 3.2 has no room for this. So only vmaf_picture_convert
     * writes it, and it is read only by a conversion, or for an HDR model if VMAF_HIP_COLOUR is not
     * set. Set it for those.
     */
    VmafColor color;
} VmafPicture;

/* Every sample starts as 0. A side has 1 to 16384 pixels. */
int vmaf_picture_alloc(VmafPicture *picture, enum VmafPixelFormat format, unsigned depth,
                       unsigned width, unsigned height);

/* Gives a picture back and zeroes the struct. A zeroed one gives -EINVAL, and no harm is done. */
int vmaf_picture_unref(VmafPicture *picture);

typedef struct VmafPictureWrapped {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w, h; /* of luma */
    void *data[3];
    ptrdiff_t stride[3];
    void *cookie;
    int (*release_picture)(VmafPicture *picture, void *cookie); /* or NULL */
} VmafPictureWrapped;

/*
 * Makes a picture of the program's own planes. vmaf_read_pictures copies them, and calls
 * release_picture before it returns, as vmaf_picture_unref does. That must not use the context.
 */
int vmaf_picture_wrap(VmafPicture *picture, VmafPictureWrapped planes);

/* For luma. Chroma is always bilinear. */
enum VmafResampleFilter {
    VMAF_RESAMPLE_DEFAULT = 0, /* bicubic */
    VMAF_RESAMPLE_BILINEAR = 1,
    VMAF_RESAMPLE_BICUBIC = 2,
    VMAF_RESAMPLE_LANCZOS = 3,
};

typedef struct VmafPictureConvertTarget {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w, h; /* 0: the source's */
    VmafColor color;
    enum VmafResampleFilter resample_filter;
} VmafPictureConvertTarget;

typedef struct VmafPictureConvertContext VmafPictureConvertContext;

/*
 * For pictures of the format and the colour of `source`. A target other than limited-range ICtCp of
 * PQ and BT.2020, 4:2:0 at 16 bits, gives -ENOTSUP.
 */
int vmaf_picture_convert_context_init(VmafPictureConvertContext **context,
                                      const VmafPicture *source,
                                      const VmafPictureConvertTarget *target);

/* Allocates `converted`. The source stays the caller's. One thread at a time may use a context. */
int vmaf_picture_convert(VmafPictureConvertContext *context, VmafPicture *converted,
                         const VmafPicture *source);

int vmaf_picture_convert_context_close(VmafPictureConvertContext *context);

#ifdef __cplusplus
}
#endif

#endif
