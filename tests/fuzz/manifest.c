/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a DASH manifest if it starts with '<', and else an HLS playlist. */
#include "tools/media/manifest.h"
#include "fuzz.h"

static int read_manifest(Manifest *manifest, const char *text, size_t size, bool is_dash)
{
    VhText cause = {0};
    const int status = is_dash ? manifest_read_dash(manifest, text, size, &cause)
                               : manifest_read_hls(manifest, text, &cause);
    require_reason(status, cause.length);
    vh_text_free(&cause);
    return status;
}

/* The demuxer is shown the text with the other renditions blanked out, and must find this one. */
static void require_kept(const Manifest *all, int index, char *text, size_t size)
{
    Manifest rest = {0};
    VhText kept = {0};
    manifest_keep_only(all, index, text, size, &kept);
    if (read_manifest(&rest, kept.data, kept.length, all->is_dash) == 0 &&
        (rest.count != 1 || strcmp(rest.renditions->name, all->renditions[index].name) != 0))
        abort();
    manifest_free(&rest);
    vh_text_free(&kept);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Manifest manifest = {0};
    char *text = calloc(size + 1, 1);
    memcpy(text, data, size);
    if (read_manifest(&manifest, text, size, *text == '<') == 0 && manifest.count)
        require_kept(&manifest, manifest_best(&manifest), text, size);
    manifest_free(&manifest);
    free(text);
    return 0;
}
