/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warns of a model that was trained for other video. A file does not say so, but its name does. */
#include <math.h>
#include <string.h>

#include "base/path.h"
#include "request/request.h"

/* A model takes a picture's pixels to be as large as those of its own display. */
static void advise_on_size(VhRequest *request, const char *name)
{
    const int trained = strstr(name, "_4k") || strstr(name, "_2160") ? 2160 : 1080;
    const VhGeometry *geometry = &request->geometry;
    const double lines = vh_screen_lines(geometry);
    if (lines < 2 * trained && 2 * lines > trained)
        return;
    const bool is_small = lines < trained;
    const VhGeometry shown = vh_target_geometry((VhTarget){trained, false}, geometry);
    VhText *text = &request->warnings;
    vh_text_printf(text,
                   "model '%s' was trained for %dp, but the video is %dx%d, so the score is for a "
                   "viewer who sits %.2g times as %s. %s%dx%d scales both inputs to that, and "
                   "scores the video as it fills such a screen, which is usually %s",
                   name, trained, geometry->width[0], geometry->height[0],
                   is_small ? trained / lines : lines / trained, is_small ? "far away" : "near",
                   request->names_flags ? "--size " : "size=", shown.width[0], shown.height[0],
                   is_small ? "much lower" : "higher");
    if (trained == 2160 ? lines > 540 && lines < 2160 : lines > 1080 && lines < 4320)
        vh_text_printf(text, "; or use %s%s, which is for a %dp screen",
                       vh_request_spell(request, "model=version="),
                       trained == 2160 ? "vmaf_v0.6.1" : "vmaf_4k_v0.6.1", 1080 + 2160 - trained);
    vh_text_printf(text, ". %sauto picks a screen and a newer model",
                   vh_request_spell(request, "model="));
    vh_text_end_item(text);
}

void vh_request_advise(VhRequest *request, const VhRequestedModel *requested,
                       const VmafHipInputs *inputs)
{
    const bool is_hdr = inputs->hdr || request->n_hdr_inputs;
    const char *name = vh_file_name(requested->source);
    if (is_hdr && !requested->model->target.is_ictcp && !strcasestr(name, "hdr"))
        vh_request_warn(request,
                        "the video is HDR (PQ or HLG), but model '%s' was trained on SDR: "
                        "%s%s and %scvvdp were made for HDR",
                        name, vh_request_spell(request, "model=version="),
                        vh_request_fitting_version(request, inputs, true),
                        vh_request_spell(request, "feature=name="));
    /* A preset prescribes its model for every size. */
    if (!requested->from_preset && !requested->model->target.lines &&
        !strncmp(name, "vmaf_", strlen("vmaf_")))
        advise_on_size(request, name);
}
