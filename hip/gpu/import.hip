/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings one plane of a frame that is already on the device into our layout. */
#include "compute/kernel.h"
#include "picture/convert.h"

template <typename From, typename To, int STEP> VH_DEVICE void import_as(const VhConversion &c)
{
    constexpr int N = VH_IMPORT_SAMPLES;
    const int x = (int)(blockIdx.x * VH_IMPORT_THREADS_X + threadIdx.x) * N;
    const int y = (int)(blockIdx.y * VH_IMPORT_THREADS_Y + threadIdx.y);
    if (x >= c.columns || y >= c.rows)
        return;
    const From *from = (const From *)(c.from + y * c.from_pitch) + (ptrdiff_t)x * STEP;
    To *to = (To *)(c.to + y * c.to_pitch) + x;

    /* A cropped frame may start anywhere, and nothing may be read past its rows. */
    using Source = VhVector<From, N * STEP>;
    if ((uintptr_t)from % sizeof(Source) || x + N > c.columns) {
        for (int i = 0; i < N && x + i < c.columns; i++)
            to[i] = (To)vh_convert_sample(&c, from[i * STEP + c.phase]);
        return;
    }
    const Source source = *(const Source *)from;
    VhVector<To, N> converted;
#pragma unroll
    for (int i = 0; i < N; i++) {
        const int even = source.at[i * STEP], odd = source.at[i * STEP + STEP - 1];
        const int sample = c.phase ? odd : even;
        /* From 8 bits to 8, there is nothing to shift or to clamp. */
        converted.at[i] = (To)(sizeof(To) == 1 ? sample : vh_convert_sample(&c, sample));
    }
    *(VhVector<To, N> *)to = converted;
}

template <int STEP> VH_DEVICE void import_any(const VhConversion &c)
{
    if (c.from_wide)
        import_as<uint16_t, uint16_t, STEP>(c);
    else if (c.to_wide)
        import_as<uint8_t, uint16_t, STEP>(c);
    else
        import_as<uint8_t, uint8_t, STEP>(c);
}

VH_KERNEL(import_plane, VhConversion, VH_IMPORT_THREADS_X *VH_IMPORT_THREADS_Y)
{
    if (args.step == 1)
        import_any<1>(args);
    else
        import_any<2>(args);
}
