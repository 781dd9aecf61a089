/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A module's PTX is cut into one piece for each kernel. */
#include <stdlib.h>
#include <string.h>

#include "gpu/images.h"
#include "gpu/ptx.h"
#include "metrics/metric.h"
#include "support/check.h"

static int count_of(const char *text, const char *word)
{
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static void what_lies_between_kernels_is_kept(void)
{
    static const char module[] = "head\n.visible .entry a(\n)\n{\n\t{\n\t}\n}\ntable"
                                 "\n.visible .entry b(\n)\n{\n}\ntail";
    VhPtxKernel a = {0}, b = {.end = ""}, none;
    CHECK(vh_ptx_find_kernel(module, &a) && vh_ptx_find_kernel(a.end, &b));
    CHECK(!strcmp(a.name, "a") && !strcmp(b.name, "b") && !vh_ptx_find_kernel(b.end, &none));
    VhText alone = {0};
    vh_ptx_add_alone(&alone, module, &b);
    CHECK(!strcmp(vh_text_string(&alone), "head\ntable\n.visible .entry b(\n)\n{\n}\ntail"));
    vh_text_free(&alone);
}

static void every_embedded_kernel_comes_out_whole(void)
{
    for (const VhMetric *const *metric = vh_metrics; *metric && vh_has_kernels("sm_90"); metric++) {
        void *ptx;
        CHECK(vh_kernel_image((*metric)->name, "sm_90", &ptx) == 0);
        int n_kernels = 0;
        for (VhPtxKernel kernel = {.end = ptx}; vh_ptx_find_kernel(kernel.end, &kernel);) {
            VhText alone = {0};
            vh_ptx_add_alone(&alone, ptx, &kernel);
            const char *text = vh_text_string(&alone);
            CHECK_THAT(count_of(text, ".entry") == 1 && count_of(text, "{") == count_of(text, "}"),
                       "%s", kernel.name);
            vh_text_free(&alone);
            n_kernels++;
        }
        CHECK(n_kernels > 0 && n_kernels == count_of(ptx, ".entry"));
        free(ptx);
    }
}

int main(void)
{
    RUN(what_lies_between_kernels_is_kept);
    RUN(every_embedded_kernel_comes_out_whole);
    return check_exit_status();
}
