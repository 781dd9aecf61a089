/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a run computes: its features, its models, and which of their values the log has.
 *
 *   parse (the options) -> fit (the formats) -> lay out (the keys)
 */
#ifndef VH_REQUEST_REQUEST_H
#define VH_REQUEST_REQUEST_H

#include "engine/engine.h"
#include "log/log.h"
#include "metrics/instance.h"
#include "model/model.h"
#include "picture/taps.h"

/* A metric with its options. */
typedef struct VhFeature {
    struct VhFeature *next;
    VhInstance *instance;
    json_t *options;
    bool listed;     /* wanted for itself, not only by a model */
    bool required;   /* the user asked for it, so it cannot be left out */
    bool is_kept;    /* even if no model reads it any more */
    char *left_out;  /* why it cannot take the format, or NULL */
    int index;       /* among the features */
    int first_value; /* of its outputs, among a frame's values */
    VhTotal totals[VH_MAX_TOTALS];
} VhFeature;

/* The versions `default` and `auto` are settled when the formats are known. */
typedef enum VhChoice { VH_CHOICE_NONE, VH_CHOICE_DEFAULT, VH_CHOICE_AUTO } VhChoice;

typedef struct VhRequestedModel {
    struct VhRequestedModel *next;
    VhModel *model;
    char *name;
    char *source;  /* its version or path */
    json_t *entry; /* its part of the option */
    VhChoice choice;
    bool is_chosen; /* for this video, so the log names it */
    bool required, from_preset;
    VhFeature *features[VH_MAX_MODEL_INPUTS];
    int inputs[VH_MAX_MODEL_INPUTS]; /* among a frame's values */
    int first_value;
} VhRequestedModel;

/* What the pictures have shown of tags that may be missing, by side and by FFmpeg's names. */
typedef struct VhShownColour {
    const char *ranges[2], *matrices[2]; /* or NULL */
    bool is_converted; /* the reference, to the distorted video's range and matrix */
} VhShownColour;

/* Starts as zeros, and needs vh_request_free even after a failure. */
typedef struct VhRequest {
    VmafHipMessages messages;
    bool lenient;     /* warns where the libvmaf filter ignores a mistake */
    bool names_flags; /* as in VmafHipConfig */
    /* Items, sent only when the run starts, because FFmpeg also creates filters that never run. */
    VhText warnings;
    VhFeature *features;
    VhRequestedModel *models;
    VhFeature *mapped; /* or NULL */

    VhKernel kernel;
    int width, height; /* that both inputs are to have, or 0 */

    VhShownColour shown_colour;
    VhGeometry geometry;
    VhText conversion; /* what is scaled, in words */
    VhText choices;    /* items: a line for each model that was chosen */
    json_t *colour;    /* the log's member, or NULL if nothing sees colour */
    int n_hdr_inputs;
    VhColour sample_colours[2];
    VhText no_ictcp; /* why the inputs cannot be converted for an HDR model, or empty */
    int rgb_depths[2];
    int n_features;
    int look_back, look_ahead; /* records around a frame that its scores depend on */
    int margin_before;         /* likewise, but pictures */
    int long_history;          /* frames before this number depend on all frames up to it */
    int n_values;
    double *values;         /* one frame's: the features' outputs, then the models' */
    int *column_values;     /* the value that each column of the table shows */
    VhInstance **instances; /* the engine's list, with room for one more after the features' */
} VhRequest;

/* How advice tells its user to ask for a model or a feature: as `option` says, or by a flag. */
static inline const char *vh_request_spell(const VhRequest *request, const char *option)
{
    return request->names_flags ? "--metric " : option;
}

int vh_request_parse(VhRequest *request, const VmafHipConfig *config);
bool vh_request_sees_colour(const VhRequest *request);
bool vh_request_has_hdr_model(const VhRequest *request);
bool vh_request_has_only_hdr_models(const VhRequest *request);
bool vh_request_has_long_history(const VhRequest *request);
int vh_request_fit(VhRequest *request, const VmafHipInputs *inputs);
int vh_request_lay_out(VhRequest *request, VhTable *table);

/* Starts as zeros. */
typedef struct VhOutputCursor {
    const VhFeature *feature;
    int output;
    bool late;
} VhOutputCursor;

/* Steps through the features' outputs in the order of libvmaf's logs. False after the last. */
bool vh_request_next_output(const VhRequest *request, VhOutputCursor *at);

#define VH_KEY_TAKEN "two features give the key %s; the log has the first one's"

/* The feature that gives one of the values before the models'. */
const VhFeature *vh_request_feature_of(const VhRequest *request, int value);

/* Has the features open the files of their own, if any. */
int vh_request_open_files(const VhRequest *request, bool is_later_rung);

/* Fills a row's scores from the values, of which the features' must be there already. */
void vh_request_predict(const VhRequest *request, int n_columns, double *scores);

/* Adds a pair's records, by feature, to the features' totals. Returns whether any has totals. */
bool vh_request_add_totals(VhRequest *request, void *const *records);
/* From the features' totals. */
int vh_request_aggregate(const VhRequest *request, VhNamedValues *aggregates);

/* Fills in the instances and all that concerns the pictures. The request must outlive the feed. */
int vh_request_configure_engine(VhRequest *request, const VmafHipInputs *inputs,
                                VhEngineConfig *config);

/* Gives a log the size, the conversion, the colour and the aggregates' names. */
int vh_request_describe(const VhRequest *request, VhLog *log);

void vh_request_free(VhRequest *request);

/* For the steps above. */

/* The metric that a user means. NULL, after an error that lists the known ones, if there is none.
 */
const VhMetric *vh_request_find_metric(const VhRequest *request, const char *name);
/* Finds or adds the feature with these options, an object of strings or NULL. */
int vh_request_add_feature(VhRequest *request, const VhMetric *metric, json_t *options, bool listed,
                           VhFeature **feature);
/* The same for one that sees a conversion target. */
int vh_request_add_converted(VhRequest *request, const VhMetric *metric, json_t *options,
                             VhTarget target, bool listed, VhFeature **feature);
/* The same for an input of the model that messages call `name`. */
int vh_request_add_input(VhRequest *request, const char *name, const VhModel *model, int index,
                         bool listed, VhFeature **feature);
/* Once the features are there. */
int vh_request_choose_map(VhRequest *request, const VmafHipConfig *config);
int vh_request_parse_scaling(VhRequest *request, const VmafHipConfig *config);
int vh_request_choose_geometry(VhRequest *request, const VmafHipInputs *inputs);
/* Sets n_hdr_inputs, whatever the other tags are. */
int vh_request_count_hdr(VhRequest *request, const VmafHipInputs *inputs);
/* The version that is loaded before the formats are known. */
const char *vh_first_version(const char *version, VhChoice *choice);
/* The v1 or HDR model for the request's size and the inputs' frame rate. */
const char *vh_request_fitting_version(const VhRequest *request, const VmafHipInputs *inputs,
                                       bool is_hdr);
int vh_request_choose_models(VhRequest *request, const VmafHipInputs *inputs);
/*
 * Loads an embedded model in another's place, with its settings. One with no target of its own gets
 * `target`. A default that this build lacks leaves requested->model NULL.
 */
int vh_request_replace_model(VhRequest *request, VhRequestedModel *requested, const char *version,
                             VhTarget target);
void vh_request_advise(VhRequest *request, const VhRequestedModel *requested,
                       const VmafHipInputs *inputs);
/* Adds to the geometry the colours and the frame rate, as far as a feature needs them. */
int vh_request_choose_colour(VhRequest *request, const VmafHipInputs *inputs);
/* Once the features are set up: checks that their planes can be had, and fills in `conversion`. */
int vh_request_plan_conversion(VhRequest *request, const VmafHipInputs *inputs);
int vh_request_add_models(VhRequest *request, const char *text, bool required, bool from_preset);
void vh_request_drop_feature(VhFeature **link);
void vh_request_drop_model(VhRequestedModel **link);

#define vh_request_warn(request, ...)                                                              \
    (vh_text_printf(&(request)->warnings, __VA_ARGS__), vh_text_end_item(&(request)->warnings))

/* An error that yields -EINVAL; in a lenient request, a warning that yields 0. */
int vh_request_mistake(VhRequest *request, const char *format, ...) VH_PRINTF(2, 3);

#endif
