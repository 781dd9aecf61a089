/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>
#include <sys/stat.h>

#include "libavutil/avstring.h"
#include "libavutil/bprint.h"
#include "libavutil/md5.h"
#include "libavutil/mem.h"
#include "libavutil/thread.h"

#include "vmaf_hip_history.h"

#define MAX_RECORDS 256

/* Only running and unfinished runs have one. A digest for a name leaves nothing to free. */
typedef struct VmafHipRecord {
    uint8_t digest[16];
    int n_parts, n_running;
    VmafHipEnding ending;
} VmafHipRecord;

static AVMutex mutex = AV_MUTEX_INITIALIZER;
static VmafHipRecord records[MAX_RECORDS];
static unsigned next_record;

static VmafHipRecord *find_record(const uint8_t *digest)
{
    for (int i = 0; i < MAX_RECORDS; i++)
        if (!memcmp(records[i].digest, digest, sizeof(records[i].digest)))
            return &records[i];

    /* Going round forgets the oldest unfinished run first. */
    for (int i = 0; i < MAX_RECORDS; i++) {
        VmafHipRecord *record = &records[next_record++ % MAX_RECORDS];

        if (!record->n_running) {
            *record = (VmafHipRecord){0};
            memcpy(record->digest, digest, sizeof(record->digest));
            return record;
        }
    }
    return NULL;
}

void ff_vmaf_hip_run_begin(VmafHipRun *run, const char *name)
{
    uint8_t digest[16];

    av_md5_sum(digest, (const uint8_t *)name, strlen(name));
    ff_mutex_lock(&mutex);
    run->record = find_record(digest);
    if (run->record) {
        run->part = run->record->n_parts++;
        run->predecessor = run->record->ending;
        run->record->ending = (VmafHipEnding){0};
        run->record->n_running++;
    }
    ff_mutex_unlock(&mutex);
}

void ff_vmaf_hip_run_end(VmafHipRun *run, const VmafHipEnding *ending)
{
    if (!run->record)
        return;
    ff_mutex_lock(&mutex);
    if (ending->cut_short)
        run->record->ending = *ending;
    if (!ending->has_scores && run->part == run->record->n_parts - 1)
        run->record->n_parts--;
    if (!--run->record->n_running && !run->record->ending.cut_short)
        run->record->n_parts = 0;
    ff_mutex_unlock(&mutex);
    run->record = NULL;
}

static bool is_stream(const char *path)
{
    struct stat status;

    /* These may lead to a plain file, but there is no place beside them for another. */
    if (av_strstart(path, "/dev/std", NULL) || av_strstart(path, "/dev/fd/", NULL) ||
        av_strstart(path, "/proc/", NULL))
        return true;
    return !stat(path, &status) && !S_ISREG(status.st_mode);
}

static char *insert_part(const char *path, int part)
{
    const char *slash = strrchr(path, '/');
    const char *dot = strrchr(slash ? slash : path, '.');
    const char *extension = dot ? dot : path + strlen(path);

    return av_asprintf("%.*s.%d%s", (int)(extension - path), path, part, extension);
}

char *ff_vmaf_hip_log_path(const char *pattern, int number, int part)
{
    AVBPrint text;
    const char *mark;
    char *path, *part_path;

    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (; number >= 0 && (mark = strstr(pattern, "%d")); pattern = mark + 2)
        av_bprintf(&text, "%.*s%d", (int)(mark - pattern), pattern, number);
    av_bprintf(&text, "%s", pattern);
    path = av_bprint_is_complete(&text) ? av_strdup(text.str) : NULL;
    av_bprint_finalize(&text, NULL);

    if (!path || !part || is_stream(path))
        return path;
    part_path = insert_part(path, part);
    av_free(path);
    return part_path;
}
