/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is a model file. */
#include "model/model.h"
#include "fuzz.h"

static const char *file;
static size_t file_size;

int __wrap_vh_file_read(const char *path, size_t limit, VhText *content)
{
    (void)path, (void)limit;
    vh_text_append(content, file, file_size);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    file = (const char *)data;
    file_size = size;
    bool has_error = false;
    VhModel *model = NULL;
    const int status = vh_model_load_file(&model, "m", &(VmafHipMessages){note_error, &has_error});
    require_reason(status, has_error);
    double *outputs = model ? calloc(vh_model_outputs(model), sizeof *outputs) : NULL;
    if (outputs) {
        model->enable_transform = true;
        vh_model_predict(model, (double[VH_MAX_MODEL_INPUTS]){0.9, 0, 3}, outputs);
    }
    free(outputs);
    vh_model_free(&model);
    return 0;
}
