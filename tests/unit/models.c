/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading model files, and predicting with them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/model.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

enum { DISABLE_CLIP = 1, ENABLE_TRANSFORM = 2 };

static int parse(VhModel **model, const char *text)
{
    const VmafHipMessages messages = capture_messages();
    return vh_model_parse(model, text, strlen(text), "m.json", &messages);
}

static double predict(const char *text, unsigned flags, double adm, double motion)
{
    VhModel *model;
    double score = NAN;
    if (CHECK_THAT(parse(&model, text) == 0, "%s", captured_text())) {
        model->disable_clip = flags & DISABLE_CLIP;
        model->enable_transform = flags & ENABLE_TRANSFORM;
        vh_model_predict(model, (double[]){adm, motion}, &score);
    }
    vh_model_free(&model);
    return score;
}

static const char *with(const char *from, const char *to)
{
    return replaced(simple_model, from, to);
}

static void the_clip_can_be_turned_off(void)
{
    CHECK(predict(simple_model, 0, 0.75, 3) == 72);
    CHECK(predict(simple_model, 0, 1.25, 3) == 100);
    CHECK(predict(simple_model, 0, 0, 3) == 0);
    CHECK(predict(simple_model, DISABLE_CLIP, 1.25, 3) == 122);
    CHECK(isnan(predict(simple_model, 0, NAN, 3)));
}

static void kernels_follow_their_formulas(void)
{
    CHECK(predict(with("linear", "rbf\\ngamma 0.5"), 0, 2, 1) == 100 * exp(-1) - exp(-2));
    CHECK(predict(with("linear", "sigmoid\\ngamma 0.5\\ncoef0 1"), 0, 2, 1) ==
          100 * tanh(2) - tanh(1.5));
    CHECK(predict(with("linear", "polynomial\\ndegree 3\\ngamma 2\\ncoef0 -1"), 0, 0.75, 1.5) ==
          12.5 - 8);
    CHECK(predict(with("rho 0", "rho -2"), 0, 0.5, 0) == 52);
}

static void inputs_and_score_are_rescaled(void)
{
    const char *text = with("\"none\"", "\"linear_rescale\", \"slopes\": [2, 0.5, 4], "
                                        "\"intercepts\": [10, 0.25, 1]");
    CHECK(predict(text, 0, 1, 2) == (75 - 9 - 10) / 2.0);
}

static double transformed(const char *transform, double score)
{
    return predict(with("\"p0\": 1, \"p1\": 1", transform), ENABLE_TRANSFORM | DISABLE_CLIP, 0,
                   -score);
}

static void the_transform_runs_when_enabled(void)
{
    CHECK(predict(simple_model, ENABLE_TRANSFORM, 0.5, 0) == 51);
    CHECK(predict(with("\"p0\"", "\"enabled\": true, \"p0\""), 0, 0.5, 0) == 51);
    CHECK(transformed("\"p0\": null, \"p2\": 0.5", 4) == 8);
    CHECK(transformed("\"p2\": 0.5, \"out_lte_in\": \"true\"", 4) == 4);
    CHECK(transformed("\"p2\": 0.5, \"out_gte_in\": \"true\"", 1) == 1);
    const char *knots = "\"knots\": [[0, 0], [10, 20], [20, 20], [40, 30]]";
    static const double points[][2] = {{-5, -10}, {5, 10}, {10, 20}, {15, 20}, {30, 25}, {60, 40}};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++)
        CHECK(transformed(knots, points[i][0]) == points[i][1]);
}

static void missing_chroma_is_estimated_from_luma(void)
{
    const char *text = replaced(with("adm2", "adm3"), "motion2_score\"]",
                                "speed_chroma\"], \"chroma_correction_parameter\": 20");
    CHECK(predict(text, 0, 0.75, 0) == 75 - 5);
    CHECK(predict(text, 0, 0.75, 1) == 74);
}

/* Member i scores 10 * i more than the simple model. */
static void add_collection(VhText *text, int count)
{
    for (int i = 0; i < count; i++) {
        VhText rho = {0};
        vh_text_printf(&rho, "rho %d", -10 * i);
        vh_text_printf(text, "%s\"%d\": %s", i ? "," : "{", i, with("rho 0", rho.data));
        vh_text_free(&rho);
    }
    vh_text_add(text, "}");
}

static void a_collection_gives_an_interval(void)
{
    static const char *const suffixes[] = {"",         "_0001",   "_0002",      "_0003",
                                           "_bagging", "_stddev", "_ci_p95_lo", "_ci_p95_hi"};
    const double expected[] = {75, 85, 95, 100, 95, sqrt(200 / 3.0), 85.5, 100};
    VhText text = {0};
    add_collection(&text, 4);
    VhModel *model;
    if (CHECK(parse(&model, text.data) == 0) && CHECK(vh_model_outputs(model) == 8)) {
        double outputs[8];
        vh_model_predict(model, (double[]){0.75, 0}, outputs);
        for (int i = 0; i < 8; i++) {
            VhText key = {0};
            vh_model_add_suffix(model, i, &key);
            CHECK(!strcmp(vh_text_string(&key), suffixes[i]));
            CHECK_THAT(fabs(outputs[i] - expected[i]) < 1e-9, "%s is %g", suffixes[i], outputs[i]);
            vh_text_free(&key);
        }
    }
    vh_model_free(&model);
    CHECK(parse(&model, replaced(text.data, "adm2", "adm3")) == -EINVAL);
    CHECK(captured("member 1: \"feature_names\" differs"));
    vh_text_free(&text);
}

static void a_wrong_shape_names_the_file_and_the_fault(void)
{
    static const char *const cases[][3] = {
        {"model_dict", "other", "not a VMAF model"},
        {"\"none\"", "\"other\"", "norm_type"},
        {"\"none\"", "\"linear_rescale\", \"slopes\": [1, 1]", "slopes"},
        {"\"none\"", "\"linear_rescale\", \"slopes\": [1, 1, 1]", "intercepts"},
        {"\"feature_names\"", "\"names\"", "feature_names"},
        {"\"VMAF_integer_feature_adm2_score\"", "1", "only strings"},
        {"\"score_clip\"", "\"feature_opts_dicts\": [{\"debug\": []}], \"note\"",
         "\"debug\" must be"},
        {"[0, 100]", "[100, 0]", "score_clip"},
        {"\"p0\": 1", "\"knots\": [[0, 0], [0, 1]]", "knots"},
        {"\"p0\": 1", "\"p0\": \"1\"", "p0"},
        {"\"score_clip\"", "\"chroma_correction_parameter\": 1, \"note\"", "speed_chroma"},
        {"LIBSVMNUSVR", "RANDOMFOREST", "model_type"},
        {"nu_svr", "c_svc", "svm_type"},
        {"linear", "rbf", "gamma"},
        {"rho 0", "", "rho"},
        {"total_sv 2", "total_sv 3", "fewer support vectors"},
        {"total_sv 2", "total_sv 1", "more support vectors"},
        {"total_sv 2", "total_sv 2000000000", "total_sv"},
        {"2:1", "3:1", "indices"},
        {"2:1", "2:1 1:1", "indices"},
        {"2:1", "2:nan", "bad value"},
        {"}}", "}", "truncated"},
        {"{", "(dp0", "not valid JSON"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        VhModel *model;
        CHECK_THAT(parse(&model, with(cases[i][0], cases[i][1])) == -EINVAL && !model &&
                       captured("model 'm.json'") && captured(cases[i][2]),
                   "%s: %s", cases[i][1], captured_text());
        vh_model_free(&model);
    }
}

static int load(const char *path, uint64_t *fingerprint)
{
    const VmafHipMessages messages = capture_messages();
    VhModel *model = NULL;
    const int status = vh_model_load_file(&model, path, &messages);
    *fingerprint = model ? model->fingerprint : 0;
    vh_model_free(&model);
    return status;
}

static void check_same_model(const VhText *text)
{
    uint64_t plain;
    uint64_t other;
    save_text("plain.json", simple_model);
    save_bytes("other.json", text->data, text->length);
    CHECK(load("plain.json", &plain) == 0 && load("other.json", &other) == 0 && plain == other);
}

static void marks_and_spacing_do_not_matter(void)
{
    VhText forms[3] = {0};
    vh_text_add(&forms[0], "\xef\xbb\xbf\r\n\t");
    vh_text_add(&forms[1], "\xff\xfe");
    vh_text_add(&forms[2], "\xfe\xff");
    for (const char *c = simple_model; *c; c++) {
        vh_text_printf(&forms[0], "%s%c", *c == '\n' ? "\r" : "", *c);
        vh_text_append(&forms[1], (char[]){*c, 0}, 2);
        vh_text_append(&forms[2], (char[]){0, *c}, 2);
    }
    for (int i = 0; i < 3; i++) {
        check_same_model(&forms[i]);
        vh_text_free(&forms[i]);
    }
    CHECK(predict(with("SV\\n100 1:1 \\n", "SV\\r\\n100\\t1:1\\r\\n"), 0, 0.75, 3) == 72);
}

static void an_unreadable_file_is_named(void)
{
    uint64_t unused;
    CHECK(load("absent.json", &unused) == -ENOENT && captured("'absent.json': No such file"));
    CHECK(load(".", &unused) == -EISDIR);
    save_text("big.json", "");
    CHECK(load("big.json", &unused) == -EINVAL && captured("empty"));
    CHECK(truncate("big.json", VH_MAX_MODEL_BYTES) == 0 && load("big.json", &unused) == -EINVAL);
    CHECK(truncate("big.json", VH_MAX_MODEL_BYTES + 1) == 0 && load("big.json", &unused) == -EFBIG);
    CHECK(captured("'big.json': it is larger than 16 MiB"));
}

static int allocations_left;

static bool allocator_was_swapped;

static void *fail_once(size_t size)
{
    json_malloc_t installed;
    json_get_alloc_funcs(&installed, NULL);
    allocator_was_swapped |= installed != fail_once;
    if (allocations_left-- != 0)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

/* Left to itself, Jansson's parser drops a character of the token that it is reading, or aborts. */
static void a_failed_allocation_in_jansson_changes_no_digit(void)
{
    const char *text = with("{", "{\"n\": 0.12345678901234567890123456789012345678,");
    json_set_alloc_funcs(fail_once, free);
    for (int n = 0; allocations_left <= 0; n++) {
        allocations_left = n;
        VhModel *model;
        const int status = parse(&model, text);
        CHECK_THAT(status == (allocations_left < 0 ? -ENOMEM : 0), "%d: %s", n, captured_text());
        vh_model_free(&model);
    }
    CHECK(!allocator_was_swapped);
    json_set_alloc_funcs(malloc, free);
}

int main(void)
{
    enter_scratch_folder();
    RUN(the_clip_can_be_turned_off);
    RUN(kernels_follow_their_formulas);
    RUN(inputs_and_score_are_rescaled);
    RUN(the_transform_runs_when_enabled);
    RUN(missing_chroma_is_estimated_from_luma);
    RUN(a_collection_gives_an_interval);
    RUN(a_wrong_shape_names_the_file_and_the_fault);
    RUN(marks_and_spacing_do_not_matter);
    RUN(an_unreadable_file_is_named);
    RUN(a_failed_allocation_in_jansson_changes_no_digit);
    return check_exit_status();
}
