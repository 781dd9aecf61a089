/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes the place of all that opens a video, where `make libvmaf` has built no FFmpeg. */
#include <stdlib.h>

#include "tools/common/commands.h"
#include "tools/common/console.h"
#include "tools/report/pictures.h"

static int refuse(const char *what)
{
    return vh_fail(&console, EXIT_FAILURE,
                   "%s needs FFmpeg's libraries, and this vmaf-hip was built without them. Build "
                   "it with plain `make`.",
                   what);
}

int score_command(int argc, char **argv)
{
    (void)argc;
    return refuse(argv[0]);
}

int plan_command(int argc, char **argv)
{
    return score_command(argc, argv);
}

int report_add_pictures(VhText *out, const ReportEntry *entries, int n_entries,
                        const PictureOptions *options, size_t budget)
{
    (void)out, (void)entries, (void)n_entries, (void)options, (void)budget;
    refuse("--pictures");
    return -ENOSYS;
}

/* Only FFmpeg knows which names it takes for patterns. */
void media_add_literal_flags(VhText *flags, const char *location)
{
    (void)flags, (void)location;
}
