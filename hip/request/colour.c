/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Settles what each input's samples mean: by its own tags, else by the other's, else by a guess.
 */
#include "request/colour.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "picture/scaling.h"
#include "request/request.h"

enum { RANGE, MATRIX, TRANSFER, PRIMARIES, SITING, N_TAGS };

typedef struct Word {
    const char *name;
    int meaning;
} Word;

/* clang-format off */
static const struct {
    const char *name;
    const Word *words;
} tags[N_TAGS] = {
    {"range", (const Word[]){{"tv", 0}, {"pc", 1}, {"limited", 0}, {"full", 1}, {0}}},
    {"matrix", (const Word[]){
        {"bt709", VH_MATRIX_709}, {"bt601", VH_MATRIX_601}, {"bt470bg", VH_MATRIX_601},
        {"smpte170m", VH_MATRIX_601}, {"bt2020nc", VH_MATRIX_2020}, {"smpte240m", VH_MATRIX_240M},
        {"fcc", VH_MATRIX_FCC}, {"ictcp", VH_MATRIX_ICTCP}, {0}}},
    {"transfer", (const Word[]){
        {"bt709", VH_CURVE_CAMERA}, {"smpte170m", VH_CURVE_CAMERA},
        {"bt2020-10", VH_CURVE_CAMERA}, {"bt2020-12", VH_CURVE_CAMERA},
        {"smpte240m", VH_CURVE_CAMERA}, {"iec61966-2-4", VH_CURVE_CAMERA},
        {"bt1361e", VH_CURVE_CAMERA}, {"gamma24", VH_CURVE_GAMMA_2_4},
        {"bt470m", VH_CURVE_GAMMA_2_2}, {"gamma22", VH_CURVE_GAMMA_2_2},
        {"bt470bg", VH_CURVE_GAMMA_2_8}, {"gamma28", VH_CURVE_GAMMA_2_8},
        {"iec61966-2-1", VH_CURVE_SRGB}, {"srgb", VH_CURVE_SRGB}, {"linear", VH_CURVE_LINEAR},
        {"smpte2084", VH_CURVE_PQ}, {"pq", VH_CURVE_PQ}, {"arib-std-b67", VH_CURVE_HLG},
        {"hlg", VH_CURVE_HLG}, {0}}},
    {"primaries", (const Word[]){
        {"bt709", VH_PRIMARIES_709}, {"bt470bg", VH_PRIMARIES_625}, {"smpte170m", VH_PRIMARIES_525},
        {"smpte240m", VH_PRIMARIES_525}, {"bt2020", VH_PRIMARIES_2020}, {"smpte432", VH_PRIMARIES_P3},
        {"ebu3213", VH_PRIMARIES_EBU}, {"adobe", VH_PRIMARIES_ADOBE},
        {"prophoto", VH_PRIMARIES_PROPHOTO}, {0}}},
    {"siting", (const Word[]){
        {"left", VH_AT_LEFT}, {"center", VH_AT_CENTRE}, {"topleft", VH_AT_TOP_LEFT}, {"top", VH_AT_TOP},
        {"bottomleft", VH_AT_BOTTOM_LEFT}, {"bottom", VH_AT_BOTTOM}, {0}}},
};
/* clang-format on */

static const Word rgb_matrix = {"rgb", VH_MATRIX_RGB};
static const char *const roles[2] = {"distorted", "reference"};

typedef struct Side {
    const Word *own[N_TAGS], *used[N_TAGS];
    const char *shown[N_TAGS]; /* by the pictures */
    bool is_rgb, is_picture;
} Side;

static const Word *find_word(int tag, const char *name)
{
    for (const Word *word = tags[tag].words; word->name; word++)
        if (!strcasecmp(word->name, name))
            return word;
    return NULL;
}

/* N_TAGS if there is none. */
static int find_tag(const char *name)
{
    int tag = 0;
    while (tag < N_TAGS && strcmp(name, tags[tag].name) != 0)
        tag++;
    return tag;
}

const char *vh_colour_synonym(const char *tag, const char *name, int index)
{
    const int found = find_tag(tag);
    const Word *given = found < N_TAGS ? find_word(found, name) : NULL;
    for (const Word *word = given ? tags[found].words : NULL; word && word->name; word++)
        if (word->meaning == given->meaning && index-- == 0)
            return word->name;
    return NULL;
}

/* Only HDR models read ICtCp. */
static bool can_read(const VhRequest *request, int tag, const Word *word)
{
    return word &&
           !(tag == MATRIX && word->meaning == VH_MATRIX_ICTCP && vh_request_sees_colour(request));
}

static int refuse_word(const VhRequest *request, int side, int tag, const char *name)
{
    VhText known = {0};
    for (const Word *word = tags[tag].words; word->name; word++)
        if (can_read(request, tag, word))
            vh_text_list(&known, word->name);
    vh_message(&request->messages, VMAFHIP_ERROR,
               "the %s video's %s is '%s', which %s cannot read. Convert the video, or "
               "if the tag is wrong, set %s_colour=%s=NAME. Known: %s",
               roles[side], tags[tag].name, name,
               vh_request_sees_colour(request) ? "colour metrics" : "HDR models", roles[side],
               tags[tag].name, vh_text_string(&known));
    vh_text_free(&known);
    return -ENOTSUP;
}

static int read_tags(const VhRequest *request, int side, json_t *given, Side *own)
{
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value)
    {
        const int tag = find_tag(name);
        if (tag == N_TAGS)
            return vh_fail(
                &request->messages, -EINVAL,
                "unknown colour tag '%s'. Known: range, matrix, transfer, primaries, siting", name);
        own->own[tag] = find_word(tag, json_string_value(value));
        if (!can_read(request, tag, own->own[tag]) && !(tag == MATRIX && own->is_rgb))
            return refuse_word(request, side, tag, json_string_value(value));
    }
    if (own->is_rgb)
        own->own[MATRIX] = &rgb_matrix;
    return 0;
}

int vh_list_colour_tags(json_t **given, const char *text, const VmafHipMessages *messages)
{
    json_t *entries;
    *given = json_object();
    int status = vh_parse_option_list(&entries, text ? text : "", "colour", messages);
    for (size_t i = 0; i < json_array_size(entries) && status == 0; i++)
        if (json_object_update(*given, json_array_get(entries, i)))
            status = vh_out_of_memory(messages);
    json_decref(entries);
    return status;
}

static int parse_tags(const VhRequest *request, int side, const char *text, Side *own)
{
    json_t *given;
    const int status = vh_list_colour_tags(&given, text, &request->messages)
                           ?: read_tags(request, side, given, own);
    json_decref(given);
    return status;
}

static bool is_hdr_curve(const Word *word)
{
    return word && vh_is_hdr(&(VhColour){.curve = word->meaning});
}

static bool chooses_model(const VhRequest *request)
{
    for (const VhRequestedModel *model = request->models; model; model = model->next)
        if (model->choice)
            return true;
    return false;
}

int vh_request_count_hdr(VhRequest *request, const VmafHipInputs *inputs)
{
    const char *texts[2] = {inputs->distorted_colour, inputs->reference_colour};
    int n_tagged = 0, n_hdr = 0, status = 0;
    for (int s = 0; s < 2 && status == 0; s++) {
        json_t *given;
        status = vh_list_colour_tags(&given, texts[s], &request->messages);
        const char *name = vh_option_in(given, tags[TRANSFER].name);
        const Word *word = name ? find_word(TRANSFER, name) : NULL;
        if (name && !word && chooses_model(request))
            vh_request_warn(request,
                            "the %s video's transfer '%s' is unknown, and is taken for SDR",
                            roles[s], name);
        n_tagged += name != NULL;
        n_hdr += is_hdr_curve(word);
        json_decref(given);
    }
    request->n_hdr_inputs = n_hdr && n_hdr == n_tagged ? 2 : n_hdr;
    return status;
}

static const char *guess(const Side *side, const Side *other, int tag,
                         const VmafHipFormat *reference)
{
    const bool is_hdr = is_hdr_curve(side->own[TRANSFER] ?: other->own[TRANSFER]);
    switch (tag) {
    case RANGE:
        return side->is_rgb ? "pc" : "tv";
    case MATRIX:
        if (is_hdr)
            return "bt2020nc";
        return reference->width >= 1280 || reference->height > 576 ? "bt709" : "smpte170m";
    case TRANSFER:
        return side->is_rgb || side->is_picture || other->is_rgb || other->is_picture
                   ? "iec61966-2-1"
                   : "bt709";
    case PRIMARIES:
        if (is_hdr && !side->is_picture && side->used[MATRIX]->meaning != VH_MATRIX_709)
            return "bt2020";
        return side->used[MATRIX]->meaning == VH_MATRIX_2020 ? "bt2020" : "bt709";
    default:
        return side->is_picture ? "center" : "left";
    }
}

static bool is_curve_of_video(const Word *word)
{
    return word && (word->meaning == VH_CURVE_CAMERA || word->meaning == VH_CURVE_PQ ||
                    word->meaning == VH_CURVE_HLG);
}

static bool is_borrowed(const Side *side, const Side *other, int tag)
{
    if (tag == PRIMARIES && side->is_picture)
        return false;
    /* A copy that has lost its profile or its gamma is shown as sRGB. */
    if (tag == TRANSFER && side->is_picture && other->is_picture)
        return is_curve_of_video(other->own[TRANSFER]);
    return tag == TRANSFER || (tag != RANGE && tag != SITING && side->is_rgb == other->is_rgb);
}

static void fill_in(Side *side, const Side *other, const VmafHipFormat *reference)
{
    for (int tag = 0; tag < N_TAGS; tag++) {
        side->used[tag] = side->own[tag];
        if (!side->used[tag] && side->shown[tag] && !side->is_rgb)
            side->used[tag] = find_word(tag, side->shown[tag]);
        if (!side->used[tag] && is_borrowed(side, other, tag))
            side->used[tag] = other->own[tag];
        if (!side->used[tag])
            side->used[tag] = find_word(tag, guess(side, other, tag, reference));
    }
}

/* A display shows video with gamma 2.4. The programs for pictures undo the camera's curve. */
static VhCurve curve_of(const Side *side, const Side *other)
{
    const VhCurve curve = side->used[TRANSFER]->meaning;
    return curve == VH_CURVE_CAMERA && !(side->is_picture && other->is_picture) ? VH_CURVE_GAMMA_2_4
                                                                                : curve;
}

static int describe(json_t *colour, const char *role, const Side *side)
{
    json_t *about = json_object(), *guessed = json_array();
    bool failed = json_object_set_new(colour, role, about);
    for (int tag = 0; tag < (side->is_rgb ? SITING : N_TAGS) && !failed; tag++) {
        failed = vh_json_set_string(about, tags[tag].name, side->used[tag]->name) < 0 ||
                 (!side->own[tag] && json_array_append_new(guessed, json_string(tags[tag].name)));
    }
    failed = failed || json_object_set(about, "guessed", guessed);
    json_decref(guessed);
    return failed ? -ENOMEM : 0;
}

static int check_rgb(VhRequest *request, int side)
{
    const int depth = request->rgb_depths[side];
    if (depth && (depth < 8 || depth > 16))
        return vh_fail(&request->messages, -EINVAL,
                       "the %s video's RGB has %d bits; it must have 8 to 16", roles[side], depth);
    request->geometry.rgb_depth = VH_MAX(request->geometry.rgb_depth, depth);
    return 0;
}

/* An HDR model reads the YUV that is made of RGB, with its partner's tags or swscale's own. */
static VhColour colour_of_samples(VhColour colour, const Side *side, const Side *other,
                                  const VmafHipFormat *format)
{
    if (side->is_rgb) {
        const Word *matrix = other->is_rgb ? NULL : other->own[MATRIX];
        colour.matrix = matrix ? (VhMatrix)matrix->meaning : VH_MATRIX_601;
    }
    if (side->is_rgb && format->chroma != VMAFHIP_CHROMA_NONE)
        colour.full_range = !other->is_rgb && other->own[RANGE] && other->own[RANGE]->meaning;
    return (VhColour){colour.full_range, colour.matrix, colour.curve,
                      .primaries = colour.primaries};
}

static bool is_ictcp(const Side *side)
{
    return side->used[MATRIX]->meaning == VH_MATRIX_ICTCP;
}

static int choose_colours(VhRequest *request, const VmafHipInputs *inputs)
{
    const VmafHipFormat *formats[2] = {&inputs->distorted, &inputs->reference};
    const char *texts[2] = {inputs->distorted_colour, inputs->reference_colour};
    const bool has_alpha[2] = {inputs->distorted_has_alpha, inputs->reference_has_alpha};
    VhGeometry *geometry = &request->geometry;
    Side sides[2] = {{.is_picture = inputs->distorted_source.is_picture},
                     {.is_picture = inputs->reference_source.is_picture}};
    request->rgb_depths[VH_DISTORTED] = inputs->distorted_rgb_depth;
    request->rgb_depths[VH_REFERENCE] = inputs->reference_rgb_depth;
    for (int s = 0; s < 2; s++) {
        sides[s].is_rgb = request->rgb_depths[s];
        sides[s].shown[RANGE] = request->shown_colour.ranges[s];
        sides[s].shown[MATRIX] = request->shown_colour.matrices[s];
        int status = check_rgb(request, s);
        if (status == 0)
            status = parse_tags(request, s, texts[s], &sides[s]);
        if (status < 0)
            return status;
    }
    request->colour = json_object();
    for (int s = 0; s < 2; s++) {
        const Word *const *used = sides[s].used;
        fill_in(&sides[s], &sides[!s], &inputs->reference);
        if (s == VH_REFERENCE && request->shown_colour.is_converted && !sides[0].is_rgb &&
            !sides[1].is_rgb) {
            sides[s].used[RANGE] = sides[VH_DISTORTED].used[RANGE];
            if (!is_ictcp(&sides[0]) && !is_ictcp(&sides[1]))
                sides[s].used[MATRIX] = sides[VH_DISTORTED].used[MATRIX];
        }
        geometry->colour[s] = (VhColour){
            .full_range = used[RANGE]->meaning,
            .matrix = used[MATRIX]->meaning,
            .curve = curve_of(&sides[s], &sides[!s]),
            .primaries = used[PRIMARIES]->meaning,
            .siting = used[SITING]->meaning,
            .has_alpha = sides[s].is_rgb && has_alpha[s],
            .of_stills = sides[0].is_picture && sides[1].is_picture,
        };
        request->sample_colours[s] =
            colour_of_samples(geometry->colour[s], &sides[s], &sides[!s], formats[s]);
        geometry->colour[s].shift = sides[s].is_rgb ? geometry->rgb_depth - request->rgb_depths[s]
                                                    : geometry->depth - formats[s]->depth;
        if (describe(request->colour, roles[s], &sides[s]) < 0)
            return vh_out_of_memory(&request->messages);
    }
    return 0;
}

bool vh_request_sees_colour(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (feature->instance->metric->sees_colour)
            return true;
    return false;
}

bool vh_request_has_hdr_model(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (feature->instance->target.is_ictcp)
            return true;
    return false;
}

bool vh_request_has_only_hdr_models(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (!feature->instance->target.is_ictcp && (feature->listed || !feature->is_kept))
            return false;
    return request->features;
}

/* What stands in the way is noted and not refused, since a default is then only left out. */
static int choose_for_hdr_model(VhRequest *request, const VmafHipInputs *inputs)
{
    const VmafHipMessages own = request->messages;
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &own, true);
    request->messages = first_error.messages;
    const int status = choose_colours(request, inputs);
    request->messages = own;
    request->geometry.rgb_depth = request->rgb_depths[0] = request->rgb_depths[1] = 0;
    memset(request->geometry.colour, 0, sizeof request->geometry.colour);
    if (status == -ENOTSUP)
        vh_text_add(&request->no_ictcp, vh_first_error_text(&first_error));
    else if (status < 0)
        return vh_fail(&own, status, "%s", vh_first_error_text(&first_error));
    return 0;
}

static int check_for_hdr_model(VhRequest *request)
{
    VhText *cause = &request->no_ictcp;
    if (!cause->length && !request->n_hdr_inputs)
        vh_text_add(cause, "it is an HDR model, and neither input is tagged PQ or HLG. If they are "
                           "HDR, set colour=transfer=pq or colour=transfer=hlg");
    for (int s = 0; s < 2 && !cause->length; s++) {
        const VhColour *colour = &request->sample_colours[s];
        if (colour->matrix == VH_MATRIX_ICTCP &&
            (colour->full_range || colour->curve != VH_CURVE_PQ))
            vh_text_printf(cause, "the %s video is ICtCp, which must be PQ in limited range",
                           roles[s]);
    }
    return cause->failed ? vh_out_of_memory(&request->messages) : 0;
}

int vh_request_choose_colour(VhRequest *request, const VmafHipInputs *inputs)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        if (feature->instance->metric->needs_rate && isfinite(inputs->frame_rate))
            request->geometry.frame_rate = fmax(inputs->frame_rate, 0);
    const bool sees_colour = vh_request_sees_colour(request);
    const int status = sees_colour ? choose_colours(request, inputs) : 0;
    if (status < 0 || !vh_request_has_hdr_model(request))
        return status;
    return (sees_colour ? 0 : choose_for_hdr_model(request, inputs))
               ?: check_for_hdr_model(request);
}
