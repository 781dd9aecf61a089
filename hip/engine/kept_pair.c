/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "engine/kept_pair.h"

#include <stdlib.h>

#include "base/memory.h"

/* The copy is not scaled, so that the GPU does that again too. */
static void *copy_part(VhTransfer *copy, const VhEngine *engine, const VhLayout *layout,
                       const VhTransfer *part)
{
    const VhLayout *own = vh_upload_layout(part, layout);
    const VhTransfer plain[2] = {
        {part->format, part->frame, part->planes, .to = vh_alloc_aligned(own->size)}};
    if (!plain->to)
        return NULL;
    vh_stage(engine->workers, engine->level, own, plain);
    *copy = *part;
    copy->format = vh_layout_format(own);
    copy->frame = (VmafHipFrame){0};
    copy->is_pinned = false;
    vh_layout_frame(own, plain->to, &copy->frame);
    return plain->to;
}

bool vh_keep_pair(VhKeptPair *kept, const VhEngine *engine, VhTransfer parts[2][VH_PARTS])
{
    for (int side = 0; side < 2; side++) {
        for (int part = 0; part < VH_PARTS; part++) {
            if (!parts[side][part].planes)
                continue;
            kept->memory[side][part] = copy_part(&kept->parts[side][part], engine,
                                                 &engine->layouts[part], &parts[side][part]);
            if (!kept->memory[side][part])
                return false;
        }
    }
    return true;
}

void vh_kept_pair_free(VhKeptPair *kept)
{
    for (int side = 0; side < 2; side++)
        for (int part = 0; part < VH_PARTS; part++)
            free(kept->memory[side][part]);
}
