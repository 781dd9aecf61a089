/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What libvmaf added after 3.2: HDR models, a picture's colour, wrapping and conversion. */
#include <stdio.h>

#include "mock/mock.h"
#include "support/allocations.h"
#include "unit/libvmaf_client.h"

enum { N_FRAMES = 3, WIDTH = 96, HEIGHT = 64 };

static const VmafColor pq = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020,
                             VMAF_COLOR_TRC_SMPTE2084, VMAF_COLOR_MATRIX_BT2020_NCL};
static const VmafPictureConvertTarget target = {
    VMAF_PIX_FMT_YUV420P,
    .bpc = 16,
    .w = WIDTH,
    .h = HEIGHT,
    .color = {VMAF_COLOR_RANGE_LIMITED, VMAF_COLOR_PRIMARIES_BT2020, VMAF_COLOR_TRC_SMPTE2084,
              VMAF_COLOR_MATRIX_ICTCP},
};

static PlainClip clip, small_clip;
static VmafModel *plain_model, *hdr_model;

static void load_models(void)
{
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "{\"model_dict\": {\"conversion_target\": {\"colorspace\": {\"range\": "
                   "\"limited\", \"primaries\": \"bt2020\", \"trc\": \"smpte2084\", \"matrix\": "
                   "\"ictcp\"}, \"pixel_format\": \"420\", \"bit_depth\": 16, \"resolution\": "
                   "{\"display\": %d}}, %s",
                   HEIGHT, strstr(simple_model, "\"model_type\""));
    plain_model = new_model("plain", VMAF_MODEL_FLAG_DISABLE_CLIP);
    save_text("model.json", text);
    hdr_model = new_model("hdr", VMAF_MODEL_FLAG_DISABLE_CLIP);
}

static int convert(VmafPicture *picture)
{
    VmafPictureConvertContext *context = NULL;
    VmafPicture converted = {0};
    const int status = vmaf_picture_convert_context_init(&context, picture, &target)
                           ?: vmaf_picture_convert(context, &converted, picture);
    if (context)
        vmaf_picture_convert_context_close(context);
    vmaf_picture_unref(picture);
    *picture = converted;
    return status;
}

typedef struct Run {
    VmafModel *scored, *other; /* the second may be NULL */
    const PlainClip *distorted;
    const VmafColor *colour;
    bool converts; /* by the calls, before the pictures are read */
} Run;

static int read_pair(VmafContext *context, const Run *run, unsigned index)
{
    VmafPicture pair[2] = {{.color = *run->colour}, {.color = *run->colour}};
    int status = draw(&pair[0], &clip, clip.frames[index].reference)
                     ?: draw(&pair[1], run->distorted, run->distorted->frames[index].distorted);
    for (int i = 0; i < 2 && run->converts && status == 0; i++)
        status = convert(&pair[i]);
    status = status ?: vmaf_read_pictures(context, &pair[0], &pair[1], index);
    vmaf_picture_unref(&pair[0]);
    vmaf_picture_unref(&pair[1]);
    return status;
}

/* The middle frame's score, or -1. */
static double score(Run run)
{
    VmafContext *context;
    int status = vmaf_init(&context, (VmafConfiguration){.log_level = VMAF_LOG_LEVEL_INFO});
    if (status < 0)
        return -1;
    status = (run.other ? vmaf_use_features_from_model(context, run.other) : 0)
                 ?: vmaf_use_features_from_model(context, run.scored);
    for (unsigned index = 0; index < N_FRAMES && status == 0; index++)
        status = read_pair(context, &run, index);
    const double result = status < 0 || flush(context) < 0 ? -1 : model_at(context, run.scored, 1);
    vmaf_close(context);
    return result;
}

static void an_hdr_model_scores_what_the_calls_convert(void)
{
    static const char *const backends[] = {"cpu", "hip"};
    const PlainClip *const clips[] = {&clip, &small_clip};
    for (int i = 0; i < 4; i++) {
        use_backend(backends[i % 2]);
        const double expected = score((Run){plain_model, NULL, clips[i / 2], &pq, true});
        CHECK(expected != -1);
        CHECK(score((Run){hdr_model, NULL, clips[i / 2], &pq, false}) == expected);
        CHECK(score((Run){hdr_model, NULL, clips[i / 2], &pq, true}) == expected);
    }
}

static void each_model_sees_its_own_pictures(void)
{
    use_backend("cpu");
    const double plain = score((Run){plain_model, NULL, &clip, &pq, false});
    const double hdr = score((Run){hdr_model, NULL, &clip, &pq, false});
    CHECK(plain != -1 && hdr != plain);
    CHECK(score((Run){plain_model, hdr_model, &clip, &pq, false}) == plain);
    CHECK(score((Run){hdr_model, plain_model, &clip, &pq, false}) == hdr);
    CHECK(score((Run){hdr_model, plain_model, &small_clip, &pq, false}) == -1 &&
          stderr_has("but the first reference picture is"));
}

static void the_colour_comes_from_the_environment_or_else_the_pictures(void)
{
    const VmafColor none = {0};
    const double expected = score((Run){hdr_model, NULL, &clip, &pq, false});
    CHECK(score((Run){hdr_model, NULL, &clip, &none, false}) == -1 &&
          stderr_has("VMAF_HIP_COLOUR=transfer=pq"));
    setenv("VMAF_HIP_COLOUR", "transfer=pq", true);
    CHECK(score((Run){hdr_model, NULL, &clip, &none, false}) == expected);
    unsetenv("VMAF_HIP_COLOUR");
}

static void a_struct_of_3_2_is_not_written_past_its_end(void)
{
    VmafPicture pair[2] = {{.color = pq}, {.color = pq}};
    VmafContext *context = new_context(0);
    const VmafPictureConfiguration pool = {{48, 32, 10, VMAF_PIX_FMT_YUV420P}, 1};
    CHECK(!vmaf_use_feature(context, "psnr", NULL) && !vmaf_preallocate_pictures(context, pool));
    CHECK(!vmaf_fetch_preallocated_picture(context, &pair[0]));
    CHECK(!vmaf_picture_alloc(&pair[1], VMAF_PIX_FMT_YUV420P, 10, 48, 32));
    CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], 0));
    for (int i = 0; i < 2; i++)
        CHECK(!pair[i].ref && !memcmp(&pair[i].color, &pq, sizeof pq));
    vmaf_close(context);
}

/* As a decoder would, it takes the planes for something else at once. */
static int release(VmafPicture *picture, void *count)
{
    memset(picture->data[0], 0, picture->h[0] * picture->stride[0]);
    ++*(int *)count;
    return 0;
}

static void wrapped_planes_are_scored_and_released_once(void)
{
    static uint16_t samples[2][3][32][50];
    int n_released = 0;
    VmafContext *context = new_context(0);
    CHECK(!vmaf_use_features_from_model(context, plain_model));
    for (unsigned index = 0; index <= N_FRAMES; index++) {
        const PlainFrame *frame = &clip.frames[index % N_FRAMES];
        VmafPicture pair[2];
        for (int i = 0; i < 2; i++) {
            const ptrdiff_t stride = sizeof samples[i][0][0];
            const VmafPictureWrapped planes = {VMAF_PIX_FMT_YUV420P,
                                               10,
                                               48,
                                               32,
                                               {samples[i][0], samples[i][1], samples[i][2]},
                                               {stride, stride, stride},
                                               &n_released,
                                               release};
            CHECK(!vmaf_picture_wrap(&pair[i], planes));
            fill_picture(&pair[i], i ? frame->distorted : frame->reference);
        }
        if (index < N_FRAMES)
            CHECK(!vmaf_read_pictures(context, &pair[0], &pair[1], index));
        else
            CHECK(!vmaf_picture_unref(&pair[0]) && !vmaf_picture_unref(&pair[1]));
        CHECK(n_released == 2 * ((int)index + 1));
    }
    CHECK(!flush(context));
    CHECK(model_at(context, plain_model, 1) == score((Run){plain_model, NULL, &clip, &pq, false}));
    vmaf_close(context);
}

static void a_conversion_names_what_it_cannot_do(void)
{
    VmafPictureConvertContext *context = NULL;
    VmafPictureConvertTarget other = target;
    VmafPicture picture = {0}, converted;
    CHECK(!draw(&picture, &clip, clip.frames->reference));
    CHECK(vmaf_picture_convert_context_init(&context, &picture, &target) == -EINVAL &&
          stderr_has("needs the range"));
    picture.color = other.color = pq;
    CHECK(vmaf_picture_convert_context_init(&context, &picture, &other) == -ENOTSUP && !context);
    CHECK(!vmaf_picture_convert_context_init(&context, &picture, &target));
    picture.color.range = VMAF_COLOR_RANGE_FULL;
    CHECK(vmaf_picture_convert(context, &converted, &picture) == -EINVAL &&
          stderr_has("another format or colour"));
    CHECK(!vmaf_picture_convert_context_close(context) && !vmaf_picture_unref(&picture));
}

static void a_failed_allocation_gives_no_wrong_score(void)
{
    for (int converts = 0; converts < 2; converts++) {
        use_backend(converts ? "cpu" : "hip");
        const Run run = {converts ? plain_model : hdr_model, NULL, &small_clip, &pq, converts};
        const double expected = score(run);
        long nth = 1;
        for (bool reached = true; reached; nth++) {
            fail_allocation(nth);
            const double result = score(run);
            reached = allocation_failed();
            fail_allocation(0);
            CHECK((result == expected || (reached && result == -1)) && !mock_counts().device_bytes);
        }
        CHECK(nth > 50);
    }
}

int main(void)
{
    set_up_client();
    load_models();
    clip = make_clip(vh_geometry(48, 32, 10, VMAFHIP_CHROMA_420), N_FRAMES, PATTERN_SCENE, 1);
    small_clip = make_clip(vh_geometry(36, 24, 8, VMAFHIP_CHROMA_444), N_FRAMES, PATTERN_SCENE, 1);
    RUN(an_hdr_model_scores_what_the_calls_convert);
    RUN(each_model_sees_its_own_pictures);
    RUN(the_colour_comes_from_the_environment_or_else_the_pictures);
    RUN(a_struct_of_3_2_is_not_written_past_its_end);
    RUN(wrapped_planes_are_scored_and_released_once);
    RUN(a_conversion_names_what_it_cannot_do);
    RUN(a_failed_allocation_gives_no_wrong_score);
    free_clip(&clip);
    free_clip(&small_clip);
    vmaf_model_destroy(plain_model);
    vmaf_model_destroy(hdr_model);
    return check_exit_status();
}
