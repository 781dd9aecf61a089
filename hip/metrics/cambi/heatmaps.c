/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CAMBI's heatmaps_path: a file of raw 16-bit pictures for each scale, as libvmaf writes them. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "metrics/cambi/state.h"

static size_t count_samples(const CambiScale *scale)
{
    return (size_t)scale->width * scale->height;
}

void vh_cambi_set_up_heatmaps(CambiState *s, VhNeeds *needs)
{
    const CambiView *view = &s->constants->views[0];
    const size_t count = view->scales[CAMBI_SCALES].start;
    const int heaviest = (int)s->constants->weights[(1 << s->max_log_contrast) - 1];
    const int largest_value = heaviest * view->window * view->window / 4;
    s->heat_gain = (double)UINT16_MAX / VH_MAX(largest_value, 1);
    s->placed_at = needs->cpu_scratch_size;
    needs->cpu_scratch_size += count * sizeof(float);
    s->samples_at = needs->results_size;
    needs->results_size += count * sizeof(uint16_t);
    needs->files_size = count * sizeof(uint16_t);
    needs->record_size = sizeof(CambiRecord) + needs->files_size;
}

static int fail_to_write(const CambiState *s, int error, const VmafHipMessages *messages)
{
    return vh_fail(messages, -error, "cambi: cannot write the heat maps in '%s': %s",
                   s->heatmaps_path, strerror(error));
}

/* Raw pictures can be known only by their names, so a link must not lead to any other file. */
static int create_file(CambiState *s, int scale, const char *path, const VmafHipMessages *messages)
{
    struct stat about;
    const bool is_device = stat(path, &about) == 0 && !S_ISREG(about.st_mode);
    const bool exists = lstat(path, &about) == 0;
    if (exists && !is_device && S_ISLNK(about.st_mode))
        return vh_fail(messages, -EEXIST,
                       "cambi: '%s' is a link, and a heat map is never written through one", path);
    if (exists && !is_device && unlink(path) != 0)
        return fail_to_write(s, errno, messages);
    s->heatmaps[scale] = fopen(path, is_device ? "wbe" : "wbxe");
    return s->heatmaps[scale] ? 0 : fail_to_write(s, errno, messages);
}

/* With cambi_high_res_speedup the pictures are half as large as libvmaf's name for them says. */
static int open_heatmap(CambiState *s, int scale, const VmafHipMessages *messages)
{
    const CambiView *view = &s->constants->views[0];
    VhText path = {0};
    vh_text_printf(&path, "%s/cambi_heatmap_scale_%d_%dx%d_16b.gray", s->heatmaps_path, scale,
                   VH_DIV_UP(view->width, 1 << scale), VH_DIV_UP(view->height, 1 << scale));
    const int status =
        path.failed ? vh_out_of_memory(messages) : create_file(s, scale, path.data, messages);
    vh_text_free(&path);
    return status;
}

int vh_cambi_open_heatmaps(void *state, bool is_later_rung, const VmafHipMessages *messages)
{
    CambiState *s = state;
    if (!s->heatmaps_path)
        return 0;
    if (is_later_rung)
        return vh_fail(messages, -EINVAL,
                       "cambi: heatmaps_path has room for one distorted video. For a ladder, use "
                       "map=cambi.");
    int status = vh_make_folders(s->heatmaps_path);
    if (status < 0)
        return fail_to_write(s, -status, messages);
    for (int scale = 0; scale < CAMBI_SCALES && status == 0; scale++)
        status = open_heatmap(s, scale, messages);
    return status;
}

void vh_cambi_pack_heatmaps(const CambiState *s, const void *results, CambiRecord *record)
{
    const uint16_t *samples = (const uint16_t *)((const char *)results + s->samples_at);
    uint16_t *to = record->samples;
    for (int i = 0; i < CAMBI_SCALES; i++) {
        const CambiScale *scale = &s->constants->views[0].scales[i];
        for (ptrdiff_t y = 0; y < scale->height; y++, to += scale->width)
            memcpy(to, samples + scale->start + y * scale->stride, scale->width * sizeof *to);
    }
}

/* A frame goes to the place of its number, so those that are not scored stay black. */
int vh_cambi_write_heatmaps(const void *state, const VhWindow *window,
                            const VmafHipMessages *messages)
{
    const CambiState *s = state;
    const uint16_t *samples = ((const CambiRecord *)vh_window_at(window, 0))->samples;
    for (int i = 0; s->heatmaps_path && i < CAMBI_SCALES; i++) {
        const size_t count = count_samples(&s->constants->views[0].scales[i]);
        FILE *file = s->heatmaps[i];
        off_t place;
        if (__builtin_mul_overflow(window->frame, (off_t)(count * sizeof *samples), &place))
            return fail_to_write(s, EFBIG, messages);
        if (fseeko(file, place, SEEK_SET) ||
            fwrite(samples, sizeof *samples, count, file) < count || fflush(file))
            return fail_to_write(s, errno, messages);
        samples += count;
    }
    return 0;
}

void vh_cambi_close_heatmaps(CambiState *s)
{
    for (int scale = 0; scale < CAMBI_SCALES && s->heatmaps[scale]; scale++)
        (void)fclose(s->heatmaps[scale]);
}
