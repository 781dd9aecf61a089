/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A scorer's warnings reach both its user and its log. */
#include "scorer/scorer.h"

static void warn(VmafHip *s, const char *code, const char *text)
{
    vh_warn(&s->matching.doubter.warner, code, "%s", text);
}

/* Only the caller's thread sends warnings. */
static void pass_on(void *scorer, VmafHipLevel level, const char *text)
{
    VmafHip *s = scorer;
    if (level == VMAFHIP_WARNING)
        warn(s, VH_ADVICE, text);
    else
        vh_message(&s->user, level, "%s", text);
}

VmafHipMessages vh_scorer_messages(VmafHip *s)
{
    return (VmafHipMessages){pass_on, s};
}

int vmafhip_warn(VmafHip *s, const char *code, const char *text)
{
    if (!s || !code || !text)
        return vh_refuse_null(s, __func__);
    if (s->stage == FINISHED)
        return vh_misuse(s, __func__);
    if (!*code || !*text)
        return vh_fail(&s->user, -EINVAL, "a warning needs a code and a text");
    warn(s, code, text);
    return s->sheet.log.warnings.failed ? vh_out_of_memory(&s->first_error.messages) : 0;
}

int vmafhip_warning(const VmafHip *s, int index, const char **code, const char **text)
{
    if (!s || !code || !text)
        return vh_refuse_null(s, __func__);
    if (index < 0)
        return vh_fail(&s->user, -EINVAL, "there is no warning %d", index);
    if (index >= s->sheet.log.warnings.count)
        return 0;
    *code = s->sheet.log.warnings.items[index].code;
    *text = s->sheet.log.warnings.items[index].text;
    return 1;
}
