/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input's lines are the options model, feature, pool, fail_below, preset, allow and match. */
#include <string.h>

#include "fuzz.h"
#include "match/findings.h"
#include "request/request.h"
#include "scores/scoresheet.h"

int __wrap_vh_file_read(const char *path, size_t limit, VhText *content)
{
    (void)path, (void)limit;
    vh_text_add(content, "{\"model_dict\": {\"norm_type\": \"none\", \"feature_names\": "
                         "[\"VMAF_integer_feature_motion2_score\"], \"model\": \"svm_type nu_svr "
                         "kernel_type linear total_sv 1 rho 0 SV 1 1:1\"}}");
    return 0;
}

static bool may_write_files(const VhRequest *request)
{
    for (const VhFeature *feature = request->features; feature; feature = feature->next)
        for (const VhOption *o = feature->instance->metric->options; o && o->name; o++)
            if (strstr(o->name, "path") &&
                feature->instance->strings[o - feature->instance->metric->options])
                return true;
    return false;
}

static int prepare(const VmafHipConfig *config, VhRequest *request, VhScoresheet *sheet)
{
    const VmafHipFormat format = {.width = 224, .height = 180, .depth = 8};
    int status = vh_request_parse(request, config);
    if (status == 0)
        status = vh_scoresheet_configure(sheet, config, &request->warnings);
    if (status < 0 || may_write_files(request))
        return status;
    status = vh_request_fit(request, &(VmafHipInputs){.distorted = format, .reference = format});
    if (status == 0)
        status = vh_request_lay_out(request, &sheet->log.table);
    return status < 0 ? status : vh_scoresheet_open(sheet, NULL);
}

/* plan hands what it found to the chunks as this option, so what is written must read the same. */
static void check_match(const char *option)
{
    bool has_error = false;
    const VmafHipMessages messages = {note_error, &has_error};
    VhFindings findings;
    const int status = vh_findings_parse(&findings, option, &messages);
    require_reason(status, has_error);
    if (status < 0)
        return;
    VhText texts[2] = {0};
    for (int round = 0; round < 2; round++) {
        json_decref(vh_findings_to_json(&findings));
        vh_findings_format(&texts[round], &findings);
        if (vh_findings_parse(&findings, vh_text_string(&texts[round]), &messages) < 0)
            abort();
    }
    if (strcmp(vh_text_string(&texts[0]), vh_text_string(&texts[1])) != 0)
        abort();
    vh_text_free(&texts[0]);
    vh_text_free(&texts[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    VhText text = {0};
    vh_text_append(&text, (const char *)data, size);
    char *rest = text.data;
    VmafHipConfig config = {.libvmaf_compatible = size % 2};
    const char **options[] = {&config.model,  &config.feature, &config.pool, &config.fail_below,
                              &config.preset, &config.allow,   &config.match};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        *options[i] = strsep(&rest, "\n");

    bool has_error = false;
    VhRequest request = {.messages = {note_error, &has_error}};
    VhScoresheet sheet = {.messages = request.messages};
    const int status = prepare(&config, &request, &sheet);
    require_reason(status, has_error);
    check_match(config.match);
    vh_scoresheet_free(&sheet);
    vh_request_free(&request);
    vh_text_free(&text);
    return 0;
}
