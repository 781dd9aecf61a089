/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/media/chain.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <string.h>

#include "tools/common/argv.h"

void media_add_chain(VhText *description, const char *chain, int index)
{
    vh_text_printf(description, "[%d:V:0]%s[in%d];", index, chain ? chain : "null", index);
}

const char *media_find_temporal_filter(const char *chain)
{
    for (;; chain++) {
        chain += strspn(chain, " ");
        if (!is_listed(ONE_FRAME_FILTERS, chain, strcspn(chain, "=, ")))
            return chain;
        av_free(av_get_token(&chain, ",[];"));
        if (*chain != ',')
            return *chain ? chain : NULL;
    }
}
