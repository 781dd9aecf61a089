/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/nvdec.h"

#include "base/dynamic_library.h"
#include "gpu/open.h"
#include "tools/media/devices.h"

/* CUVIDDECODECAPS, with room for the members that we do not read. */
typedef struct Capabilities {
    int codec, chroma;
    unsigned depth_minus_8, reserved[3];
    uint8_t is_supported, n_decoders;
    uint8_t rest[128];
} Capabilities;

/* It is the first member of AVCUDADeviceContext, whose header needs CUDA's. */
void *media_cuda_context(const AVBufferRef *device)
{
    return media_device_type(device) == AV_HWDEVICE_TYPE_CUDA
               ? *(void **)((const AVHWDeviceContext *)device->data)->hwctx
               : NULL;
}

/* The library stays loaded, which also spares FFmpeg loading it for each decoder. */
int media_count_nvdec(const AVBufferRef *device)
{
    enum { H264 = 4, CHROMA_420 = 1 };
    char why[256];
    void *context = media_cuda_context(device);
    void *library = context ? vh_library_open("libnvcuvid.so.1", why, sizeof why) : NULL;
    int (*ask)(Capabilities *) =
        library ? (int (*)(Capabilities *))vh_library_symbol(library, "cuvidGetDecoderCaps") : NULL;
    if (!ask)
        return 0;
    Capabilities capabilities = {.codec = H264, .chroma = CHROMA_420};
    VhDevice gpu;
    const bool knows =
        !vh_device_open(&gpu, VMAFHIP_BACKEND_CUDA, 0, context) && !ask(&capabilities);
    vh_device_close(&gpu);
    return knows ? capabilities.n_decoders : 0;
}
