/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What FFmpeg is linked with in place of libva, so that it starts on a machine that has none. Every
 * use of libva begins with vaGetDisplayDRM, which loads the machine's own. The other calls jump
 * there.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <va/va.h>

/* clang-format off */
#define CALLS(F) \
    F(vaAcquireBufferHandle) F(vaBeginPicture) F(vaCreateBuffer) F(vaCreateConfig) \
    F(vaCreateContext) F(vaCreateImage) F(vaCreateSurfaces) F(vaDeriveImage) F(vaDestroyBuffer) \
    F(vaDestroyConfig) F(vaDestroyContext) F(vaDestroyImage) F(vaDestroySurfaces) \
    F(vaEndPicture) F(vaErrorStr) F(vaExportSurfaceHandle) F(vaGetImage) F(vaInitialize) \
    F(vaMapBuffer) F(vaMaxNumImageFormats) F(vaMaxNumProfiles) F(vaPutImage) \
    F(vaQueryConfigProfiles) F(vaQueryImageFormats) F(vaQuerySurfaceAttributes) \
    F(vaQueryVendorString) F(vaReleaseBufferHandle) F(vaRenderPicture) F(vaSetDriverName) \
    F(vaSetErrorCallback) F(vaSetInfoCallback) F(vaSyncSurface) F(vaTerminate) F(vaUnmapBuffer)
/* clang-format on */

#ifdef __x86_64__
#define JUMP(target) "jmp *" target "(%rip)"
#else
#define JUMP(target) "adrp x16, " target "\nldr x16, [x16, :lo12:" target "]\nbr x16"
#endif
#define DEFINE(name)                                                                               \
    __attribute__((visibility("hidden"))) void *real_##name;                                       \
    __asm__(".text\n.globl " #name "\n.type " #name ", %function\n" #name ": " JUMP("real"         \
                                                                                    "_" #name));
CALLS(DEFINE)

static VADisplay (*get_display)(int descriptor);

static void load(void)
{
    /* A look-up in it also searches libva.so.2, on which it depends. */
    void *library = dlopen("libva-drm.so.2", RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&(real_##name = dlsym(library, #name))
    if (library CALLS(FIND))
        get_display = (VADisplay(*)(int))dlsym(library, "vaGetDisplayDRM");
    if (!get_display)
        (void)fprintf(stderr, "VAAPI needs libva 2.1 or later: %s\n", dlerror());
}

VADisplay vaGetDisplayDRM(int descriptor)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return get_display ? get_display(descriptor) : NULL;
}
