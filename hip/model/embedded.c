/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The model files that the build found, by version name. */
#include <string.h>

#include "base/embed.h"
#include "model/model.h"

#define MODEL(id, version, path) VH_EMBED(vh_model_##id, VH_FILE(path));
#include "model_list.h"
#undef MODEL

typedef struct Embedded {
    const char *version, *text;
} Embedded;

static const Embedded embedded[] = {
#define MODEL(id, version, path) {version, vh_model_##id},
#include "model_list.h"
#undef MODEL
    {NULL, NULL},
};

const char *vh_model_embedded_version(int index)
{
    return embedded[index].version;
}

int vh_model_load_embedded(VhModel **model, const char *version, const VmafHipMessages *messages)
{
    for (const Embedded *entry = embedded; entry->version; entry++)
        if (!strcmp(entry->version, version))
            return vh_model_parse(model, entry->text, strlen(entry->text), version, messages);
    if (!embedded[0].version)
        return vh_fail(messages, -ENOENT,
                       "model version '%s' is not embedded, because this build has no models. "
                       "Give model=path=FILE, or rebuild with MODELS=DIR.",
                       version);
    VhText known = {0};
    for (const Embedded *entry = embedded; entry->version; entry++)
        vh_text_list(&known, entry->version);
    vh_message(messages, VMAFHIP_ERROR, "unknown model version '%s'. Known: %s", version,
               vh_text_string(&known));
    vh_text_free(&known);
    return -ENOENT;
}
