/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The example of the released manual. */
#include <stdio.h>
#include <string.h>
#include <vmafhip.h>

static void print(void *opaque, VmafHipLevel level, const char *text)
{
    (void)opaque;
    if (level <= VMAFHIP_INFO)
        (void)fprintf(stderr, "%s\n", text);
}

static int print_scores(VmafHip *scorer, bool wait)
{
    VmafHipScores scores;
    int status;
    while ((status = vmafhip_receive(scorer, wait, &scores)) > 0)
        if (scores.scored)
            puts(scores.json);
    return status;
}

int main(void)
{
    static uint8_t luma[2][360][640];
    const VmafHipFrame distorted = {.data = {luma[0]}, .linesize = {640}};
    const VmafHipFrame reference = {.data = {luma[1]}, .linesize = {640}};
    const VmafHipFormat format = {640, 360, .depth = 8, .chroma = VMAFHIP_CHROMA_NONE};
    const VmafHipInputs inputs = {.distorted = format, .reference = format};
    const VmafHipConfig config = {.model = "", .feature = "name=psnr", .messages = {print, NULL}};

    VmafHip *scorer;
    if (vmafhip_create(&scorer, &config) < 0)
        return 1;
    int status = vmafhip_start(scorer, &inputs);
    for (int n = 0; n < 10 && status >= 0; n++) {
        memset(luma[0], n, sizeof luma[0]);
        status = vmafhip_submit(scorer, &distorted, &reference, n / 25.0);
        if (status >= 0)
            status = print_scores(scorer, false);
    }
    vmafhip_flush(scorer);
    print_scores(scorer, true);
    status = vmafhip_finish(scorer); /* also reports any earlier failure */
    vmafhip_destroy(&scorer);
    return status < 0;
}
