/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/doubts.h"

#include <strings.h>

#include "compute/portable.h"

static const struct {
    const char *code;
    VhWeight weight;
} doubts[] = {
    {"unrelated", VH_FAILS_THE_RUN},
    {"misaligned", VH_FAILS_THE_RUN},
    {"interlace", VH_FAILS_THE_RUN},
    {"transfer", VH_FAILS_THE_RUN},
    {"ladder", VH_FAILS_THE_RUN},
    {"corrupt", VH_FAILS_THE_RUN},
    {"depth", VH_FAILS_THE_RUN},
    {"scaler", VH_FAILS_THE_RUN},
    {"length", VH_FAILS_A_GATE},
    {"frames", VH_FAILS_A_GATE},
    {"cropped", VH_FAILS_A_GATE},
    {"range", VH_FAILS_A_GATE},
    {"matrix", VH_FAILS_A_GATE},
    /* Only the logs of version 1 have these. */
    {"timing", VH_FAILS_STRICT},
    {"rebuilt", VH_FAILS_STRICT},
};

static VhAllowed bit_of(const char *code, size_t length)
{
    for (size_t i = 0; i < VH_COUNT(doubts); i++)
        if (strlen(doubts[i].code) == length && !strncasecmp(doubts[i].code, code, length))
            return 1U << i;
    return length == strlen("all") && !strncasecmp(code, "all", length) ? VH_ALLOW_ALL : 0;
}

VhAllowed vh_allow(const char *code)
{
    return bit_of(code, strlen(code));
}

int vh_allow_parse(VhAllowed *allowed, const char *text, const VmafHipMessages *messages)
{
    static const char separators[] = "|, ";
    for (const char *at = text ? text : ""; *(at += strspn(at, separators));) {
        const size_t length = strcspn(at, separators);
        const VhAllowed bit = bit_of(at, length);
        *allowed |= bit;
        if (!bit) {
            VhText known = {0};
            for (size_t i = 0; doubts[i].weight != VH_FAILS_STRICT; i++)
                vh_text_list(&known, doubts[i].code);
            vh_message(messages, VMAFHIP_ERROR, "there is no doubt '%.*s' to allow. Known: %s, all",
                       (int)length, at, vh_text_string(&known));
            vh_text_free(&known);
            return -EINVAL;
        }
        at += length;
    }
    return 0;
}

VhWeight vh_weight_of(const char *code, VhAllowed allowed)
{
    if (allowed == VH_ALLOW_ALL || !strcmp(code, VH_ADVICE))
        return VH_NO_WEIGHT;
    for (size_t i = 0; i < VH_COUNT(doubts); i++)
        if (!strcmp(doubts[i].code, code))
            return allowed >> i & 1 ? VH_NO_WEIGHT : doubts[i].weight;
    return VH_FAILS_STRICT;
}

void vh_list_doubts(VhText *codes, const VhWarnings *warnings, VhAllowed allowed, VhWeight least,
                    const char *separator)
{
    for (int i = 0; i < warnings->count; i++) {
        const char *code = warnings->items[i].code;
        int first = 0;
        while (strcmp(warnings->items[first].code, code) != 0)
            first++;
        if (first == i && vh_weight_of(code, allowed) >= least)
            vh_text_printf(codes, "%s%s", codes->length ? separator : "", code);
    }
}
