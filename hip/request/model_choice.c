/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The versions `default` and `auto`, which stand for the model that suits the video. */
#include <math.h>
#include <string.h>

#include "request/request.h"

/* The `hfr` models are for 50 and 60 frames a second. 1440p still gets those for 1080p. */
#define HIGH_RATE 45.0
#define MOST_HD_LINES 1440.0

static const char classic[] = "vmaf_v0.6.1";

/* By HDR, then a high frame rate, then 2160p. */
static const char *const versions[2][2][2] = {
    {{"vmaf_v1.0.16_3d0h", "vmaf_v1.0.16_1d5h_2160"},
     {"vmaf_v1.0.16_hfr_3d0h", "vmaf_v1.0.16_hfr_1d5h_2160"}},
    {{"hdr_vmaf_v1.1.8_3d0h", "hdr_vmaf_v1.1.8_1d5h_2160"},
     {"hdr_vmaf_v1.1.8_hfr_3d0h", "hdr_vmaf_v1.1.8_hfr_1d5h_2160"}},
};

const char *vh_first_version(const char *version, VhChoice *choice)
{
    *choice = !strcmp(version, "auto")      ? VH_CHOICE_AUTO
              : !strcmp(version, "default") ? VH_CHOICE_DEFAULT
                                            : VH_CHOICE_NONE;
    return *choice == VH_CHOICE_AUTO ? versions[0][0][0] : *choice ? classic : version;
}

static bool is_uhd(const VhRequest *request)
{
    return vh_screen_lines(&request->geometry) > MOST_HD_LINES;
}

const char *vh_request_fitting_version(const VhRequest *request, const VmafHipInputs *inputs,
                                       bool is_hdr)
{
    return versions[is_hdr][inputs->frame_rate >= HIGH_RATE][is_uhd(request)];
}

static int set_unless_given(json_t *entry, const char *key, int value)
{
    char text[16];
    vh_snprintf(text, sizeof text, "%d", value);
    return json_object_get(entry, key) ? 0 : vh_json_set_string(entry, key, text);
}

/* CAMBI takes no encode that is larger than its picture, nor one below 216 by 216. */
static int describe_encode(json_t *entry, const VmafHipFormat *encode, const VhGeometry *shown)
{
    const double growth = fmax(216.0 / VH_MIN(encode->width, encode->height), 1);
    const int width = (int)round(encode->width * growth);
    const int height = (int)round(encode->height * growth);
    const bool fits =
        width <= VH_MIN(shown->width[0], 7680) && height <= VH_MIN(shown->height[0], 7680);
    return set_unless_given(entry, "cambi.enc_bitdepth", encode->depth)
               ?: (fits ? set_unless_given(entry, "cambi.enc_width", width)
                              ?: set_unless_given(entry, "cambi.enc_height", height)
                        : 0);
}

static void announce(VhRequest *request, const VhRequestedModel *requested,
                     const VmafHipInputs *inputs, bool is_hdr)
{
    VhText *text = &request->choices;
    vh_text_printf(text, "model: %s, for %s video of %dx%d", requested->source,
                   is_hdr ? "HDR" : "SDR", request->geometry.width[0], request->geometry.height[0]);
    if (inputs->frame_rate > 0)
        vh_text_printf(text, " at %.4g fps", inputs->frame_rate);
    if (requested->choice == VH_CHOICE_DEFAULT)
        vh_text_printf(text, "; %s%s gives the SDR model", vh_request_spell(request, "model="),
                       classic);
    vh_text_end_item(text);
}

/* Scenes are found by the classic model's motion, so a default run has that for any video. */
static void keep_motion(const VhRequestedModel *requested)
{
    for (int i = 0; i < requested->model->n_inputs; i++)
        requested->features[i]->is_kept |=
            !strcmp(requested->features[i]->instance->metric->name, "motion");
}

static int choose(VhRequest *request, VhRequestedModel *requested, const VmafHipInputs *inputs)
{
    const VhGeometry *geometry = &request->geometry;
    const bool is_hdr = request->n_hdr_inputs == 2;
    VhTarget target = {is_uhd(request) ? 2160 : 1080, is_hdr};
    const VhGeometry shown = vh_target_geometry(target, geometry);
    if (requested->choice == VH_CHOICE_DEFAULT && !is_hdr)
        return 0;
    if (requested->choice == VH_CHOICE_DEFAULT)
        keep_motion(requested);
    else if (describe_encode(requested->entry, &inputs->distorted, &shown) < 0)
        return vh_out_of_memory(&request->messages);
    /* An HDR model has a target of its own. */
    if (is_hdr || (shown.width[0] == geometry->width[0] && shown.height[0] == geometry->height[0]))
        target = (VhTarget){0};
    requested->is_chosen = true;
    const int status = vh_request_replace_model(
        request, requested, vh_request_fitting_version(request, inputs, is_hdr), target);
    if (status == 0 && requested->model)
        announce(request, requested, inputs, is_hdr);
    return status;
}

int vh_request_choose_models(VhRequest *request, const VmafHipInputs *inputs)
{
    int status = 0;
    for (VhRequestedModel **link = &request->models; *link && status == 0;) {
        status = (*link)->choice ? choose(request, *link, inputs) : 0;
        if ((*link)->model)
            link = &(*link)->next;
        else
            vh_request_drop_model(link);
    }
    return status;
}
