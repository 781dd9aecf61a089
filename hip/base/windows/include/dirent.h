/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* In place of MinGW's, whose names are not UTF-8. */
#ifndef VH_BASE_WINDOWS_DIRENT_H
#define VH_BASE_WINDOWS_DIRENT_H

struct dirent {
    char d_name[NAME_MAX + 1];
};

int scandir(const char *path, struct dirent ***entries, int (*wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **));
int versionsort(const struct dirent **a, const struct dirent **b);

#endif
