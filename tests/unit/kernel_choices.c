/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the harness does not reach: instances that carry others, and the matrix unit's kernels. */
#include "base/path.h"
#include "mock/mock.h"
#include "support/check.h"
#include "support/runs.h"

#define VIF "name=vif:debug=true"
#define VIF_NEG VIF ":vif_enhn_gain_limit=1"
#define MS_SSIM "name=float_ms_ssim"
#define ADM "name=adm:debug=true"
#define ADM_NEG ADM ":adm_enhn_gain_limit=1"

/* Two unpack the frames, and three add up checksums. */
enum { ENGINE_LAUNCHES = 5 };

static RunScores expected, got;

static bool scores_as_the_cpu(const PlainClip *clip, const char *features, MockSettings settings)
{
    RunSetup setup = {.config = {.model = "",
                                 .feature = features,
                                 .backend = VMAFHIP_BACKEND_CPU,
                                 .disable_guard = true},
                      .clip = clip};
    run_clip(&setup, &expected);
    mock_configure(settings);
    setup.config.backend = VMAFHIP_BACKEND_HIP;
    run_clip(&setup, &got);
    return same_scores(&expected, &got);
}

static PlainClip one_frame(int width, int height, int depth, Pattern pattern)
{
    return make_clip(vh_geometry(width, height, depth, VMAFHIP_CHROMA_NONE), 1, pattern, 1);
}

static void expect_launches(const PlainClip *clip, const char *features, long launches)
{
    CHECK_THAT(scores_as_the_cpu(clip, features, mock_defaults()), "%s: %s", features,
               captured_text());
    CHECK_THAT(mock_counts().launches == ENGINE_LAUNCHES + launches, "%s: %ld launches", features,
               mock_counts().launches);
}

static void vif_fuses_one_without_gain(void)
{
    PlainClip clip = one_frame(67, 41, 8, PATTERN_SHARPENED);
    expect_launches(&clip, VIF "|" VIF_NEG, 4);
    CHECK(got.at[0][0] != got.at[0][got.n_keys / 2]);
    expect_launches(&clip, VIF_NEG "|" VIF ":vif_enhn_gain_limit=1.1", 4);
    expect_launches(&clip, "name=vif|name=vif:egl=1.1|name=vif:egl=1", 8);
    expect_launches(&clip, VIF "|" VIF_NEG ":vif_skip_scale0=true", 8);
    expect_launches(&clip, VIF ":vif_skip_scale0=true|" VIF_NEG ":vif_skip_scale0=true", 4);
    free_clip(&clip);
}

static void adm_fuses_one_without_gain(void)
{
    PlainClip clip = one_frame(131, 67, 8, PATTERN_SHARPENED);
    expect_launches(&clip, ADM "|" ADM_NEG, 4);
    CHECK(got.at[0][0] != got.at[0][got.n_keys / 2]);
    expect_launches(&clip, ADM_NEG "|" ADM ":adm_enhn_gain_limit=1.1:adm_noise_weight=1", 4);
    expect_launches(&clip, ADM "|" ADM_NEG ":adm_skip_scale0=true", 8);
    expect_launches(&clip, ADM "|" ADM_NEG ":adm_skip_aim=true", 8);
    expect_launches(&clip, ADM "|" ADM_NEG ":adm_norm_view_dist=4", 8);
    free_clip(&clip);
    for (Pattern pattern = 0; pattern < N_PATTERNS; pattern++) {
        clip = one_frame(67, 41, pattern % 2 ? 16 : 10, pattern);
        expect_launches(&clip, ADM "|" ADM_NEG, 4);
        free_clip(&clip);
    }
}

/* Both backends fuse, so their agreement does not show this. */
static void a_fused_instance_scores_as_it_does_alone(void)
{
    static const char *const cases[][2] = {{VIF_NEG, VIF_NEG "|" VIF}, {ADM_NEG, ADM_NEG "|" ADM}};
    for (Pattern pattern = 0; pattern < N_PATTERNS; pattern++) {
        PlainClip clip = one_frame(131, 67, pattern % 2 ? 16 : 8, pattern);
        RunSetup setup = {
            .config = {.model = "", .backend = VMAFHIP_BACKEND_CPU, .disable_guard = true},
            .clip = &clip};
        for (size_t i = 0; i < VH_COUNT(cases); i++) {
            setup.config.feature = cases[i][0];
            run_clip(&setup, &expected);
            setup.config.feature = cases[i][1];
            run_clip(&setup, &got);
            got.n_keys = expected.n_keys;
            CHECK_THAT(same_scores(&expected, &got), "%s, pattern %d", cases[i][1], pattern);
        }
        free_clip(&clip);
    }
}

static void a_mapped_instance_still_fuses_another(void)
{
    PlainClip clip = one_frame(67, 41, 8, PATTERN_SHARPENED);
    RunSetup setup = {.config = {.model = "",
                                 .feature = "name=adm|name=adm:egl=1",
                                 .map = "adm",
                                 .backend = VMAFHIP_BACKEND_CPU},
                      .clip = &clip};
    run_clip(&setup, &expected);
    mock_configure(mock_defaults());
    setup.config.backend = VMAFHIP_BACKEND_HIP;
    run_clip(&setup, &got);
    CHECK_THAT(same_scores(&expected, &got), "%s", captured_text());
    free_clip(&clip);
}

static void ms_ssim_fuses_an_unshrunk_ssim(void)
{
    PlainClip clip = one_frame(181, 179, 8, PATTERN_SCENE);
    expect_launches(&clip, "name=float_ssim:enable_lcs=true|" MS_SSIM, 6);
    expect_launches(&clip, MS_SSIM "|name=float_ssim:scale=2", 8);
    free_clip(&clip);
}

/* The sizes end just before, on and just after a block's edge, at the first scale or the second. */
static void the_matrix_unit_scores_exactly(void)
{
    static const struct {
        int width, height, depth;
        Pattern pattern;
    } cases[] = {
        {16, 16, 8, PATTERN_NOISE},      {129, 17, 8, PATTERN_SHARPENED},
        {19, 131, 8, PATTERN_EXTREMES},  {196, 18, 8, PATTERN_SCENE},
        {95, 23, 10, PATTERN_SHARPENED}, {103, 65, 16, PATTERN_EXTREMES},
    };
    MockSettings settings = mock_defaults();
    settings.matrices = true;
    for (size_t i = 0; i < VH_COUNT(cases); i++) {
        PlainClip clip =
            one_frame(cases[i].width, cases[i].height, cases[i].depth, cases[i].pattern);
        CHECK_THAT(scores_as_the_cpu(&clip, VIF "|" VIF_NEG, settings), "%dx%d", cases[i].width,
                   cases[i].height);
        free_clip(&clip);
    }
}

static void only_a_gpu_with_the_unit_runs_its_kernels(void)
{
    PlainClip clip = one_frame(16, 16, 8, PATTERN_NOISE);
    MockSettings settings = mock_defaults();
    settings.broken = "vif_matrix";
    for (int matrices = 0; matrices < 2; matrices++) {
        settings.matrices = matrices;
        CHECK(scores_as_the_cpu(&clip, VIF, settings) == !matrices);
    }
    free_clip(&clip);
}

static long count_launches(int height, const char *features)
{
    PlainClip clip =
        make_clip(vh_geometry(2047, height, 8, VMAFHIP_CHROMA_420), 1, PATTERN_SHARPENED, 1);
    CHECK_THAT(scores_as_the_cpu(&clip, features, mock_defaults()), "%s", captured_text());
    free_clip(&clip);
    return mock_counts().launches;
}

static void windows_takes_a_large_picture_in_parts(void)
{
    static const char features[] = "name=ciede|name=float_ssim:scale=1";
    CHECK(count_launches(1081, features) == count_launches(17, features) + (VH_ON_WINDOWS ? 2 : 0));
}

int main(void)
{
    RUN(vif_fuses_one_without_gain);
    RUN(adm_fuses_one_without_gain);
    RUN(a_fused_instance_scores_as_it_does_alone);
    RUN(a_mapped_instance_still_fuses_another);
    RUN(ms_ssim_fuses_an_unshrunk_ssim);
    RUN(the_matrix_unit_scores_exactly);
    RUN(only_a_gpu_with_the_unit_runs_its_kernels);
    RUN(windows_takes_a_large_picture_in_parts);
    return check_exit_status();
}
