/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of the arithmetic is libvmaf's, so that the scores have its bits. */
#include <math.h>

#include "model/model.h"

int vh_model_outputs(const VhModel *model)
{
    return model->n_predictors > 1 ? model->n_predictors + VH_STATISTICS : 1;
}

void vh_model_add_suffix(const VhModel *model, int output, VhText *key)
{
    static const char *const statistics[] = {"_bagging", "_stddev", "_ci_p95_lo", "_ci_p95_hi"};
    if (output >= model->n_predictors)
        vh_text_add(key, statistics[output - model->n_predictors]);
    else if (output > 0)
        vh_text_printf(key, "_%04d", output);
}

static double scale(VhNormalisation scaling, double value)
{
    return scaling.slope * value + scaling.intercept;
}

static double unscale(VhNormalisation scaling, double value)
{
    return (value - scaling.intercept) / scaling.slope;
}

static void correct_chroma(const VhPredictor *predictor, double *scaled)
{
    const VhNormalisation *scaling = predictor->input_scaling;
    const int chroma = predictor->chroma_input;
    const int luma = predictor->luma_input;
    const double factor = predictor->chroma_correction;
    if (unscale(scaling[chroma], scaled[chroma]) == 0)
        scaled[chroma] =
            scale(scaling[chroma], factor - factor * unscale(scaling[luma], scaled[luma]));
}

static double raw_score(const VhPredictor *predictor, const double *inputs)
{
    double scaled[VH_MAX_MODEL_INPUTS] = {0};
    for (int i = 0; i < predictor->svm.n_inputs; i++)
        scaled[i] = scale(predictor->input_scaling[i], inputs[i]);
    if (predictor->chroma_correction != 0)
        correct_chroma(predictor, scaled);
    return unscale(predictor->score_scaling, vh_svm_predict(&predictor->svm, scaled));
}

/* The first and the last segment go on beyond their knots. */
static double follow_knots(const VhTransform *transform, double x)
{
    const VhKnot *from = transform->knots;
    while (from + 2 < transform->knots + transform->n_knots && x >= from[1].x)
        from++;
    const double slope = (from[1].y - from->y) / (from[1].x - from->x);
    return slope * x + (from->y - from->x * slope);
}

static double apply_transform(const VhTransform *transform, double score)
{
    const double *p = transform->polynomial;
    double mapped = p[0] + p[1] * score + p[2] * score * score;
    if (transform->n_knots)
        mapped = follow_knots(transform, mapped);
    if ((transform->at_most_input && mapped > score) ||
        (transform->at_least_input && mapped < score))
        return score;
    return mapped;
}

static double final_score(const VhModel *model, const VhPredictor *predictor, double score)
{
    const VhTransform *transform = &predictor->transform;
    if (transform->present && (transform->enabled || model->enable_transform))
        score = apply_transform(transform, score);
    if (model->disable_clip)
        return score;
    /* Not fmin and fmax, which would turn NaN into a plausible score. */
    if (score < predictor->lowest)
        return predictor->lowest;
    return score > predictor->highest ? predictor->highest : score;
}

static void insert_in_order(double *sorted, int count, double value)
{
    for (; count > 0 && sorted[count - 1] > value; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

static double percentile(const double *sorted, int count, double percent)
{
    const double rank = percent * (count - 1) / 100;
    const double below = floor(rank);
    const double *pair = sorted + (int)below;
    return rank == below ? pair[0] : pair[0] * (below + 1 - rank) + pair[1] * (rank - below);
}

/* Statistics are taken of the raw scores, and then go through the transform and the clip. */
static void summarise(const VhModel *model, const double *raw, int count, double *statistics)
{
    double sorted[VH_MAX_PREDICTORS] = {0};
    double sum = 0;
    for (int i = 0; i < count; i++) {
        insert_in_order(sorted, i, raw[i]);
        sum += raw[i];
    }
    const double mean = sum / count;
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (raw[i] - mean) * (raw[i] - mean);

    const VhPredictor *first = &model->predictors[1];
    const double step = 0.01;
    const double rise =
        final_score(model, first, mean + step) - final_score(model, first, mean - step);
    statistics[VH_BAGGING] = final_score(model, first, mean);
    statistics[VH_STDDEV] = sqrt(squares / count) * (rise / (2 * step));
    statistics[VH_INTERVAL_LOW] = final_score(model, first, percentile(sorted, count, 2.5));
    statistics[VH_INTERVAL_HIGH] = final_score(model, first, percentile(sorted, count, 97.5));
}

void vh_model_predict(const VhModel *model, const double *inputs, double *outputs)
{
    const int count = model->n_predictors;
    for (int i = 0; i < count; i++)
        outputs[i] = raw_score(&model->predictors[i], inputs);
    if (count > 1)
        summarise(model, outputs + 1, count - 1, outputs + count);
    for (int i = 0; i < count; i++)
        outputs[i] = final_score(model, &model->predictors[i], outputs[i]);
}
