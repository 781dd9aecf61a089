/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI's kernel takes several passes over a strip whose levels are far apart. */
#include "metrics/cambi/cambi.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/one_frame.h"

enum { SIDE = 32, SQUARES = 32, DARKEST = 70, CONTRAST = 4 };

/* Each square is a strip, with a band's edge in each half. The next has its halves further apart.
 */
static uint16_t draw_bands(const void *unused, int picture, int plane, int x, int y)
{
    (void)unused, (void)picture, (void)plane;
    const int gap = CAMBI_RATE_LEVELS - SQUARES + x / SIDE;
    return DARKEST + (y < SIDE / 2 ? 0 : gap) + (x % SIDE < SIDE / 2 ? 0 : CONTRAST);
}

static void no_level_falls_between_two_passes(void)
{
    mock_configure(mock_defaults());
    const OneFrame frame = {vh_metric_named("cambi"),
                            .geometry = vh_geometry(SQUARES * SIDE, SIDE, 10, VMAFHIP_CHROMA_NONE),
                            draw_bands};
    const double cpu = score_one_frame(&frame, VMAFHIP_BACKEND_CPU).at[0];
    const double gpu = score_one_frame(&frame, VMAFHIP_BACKEND_HIP).at[0];
    CHECK_THAT(cpu > 0 && gpu == cpu, "%.17g, and on the CPU %.17g", gpu, cpu);
}

int main(void)
{
    RUN(no_level_falls_between_two_passes);
    return check_exit_status();
}
