/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gpu/hip_search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dynamic_library.h"
#include "base/path.h"
#include "base/thread.h"
#include "compute/portable.h"
#include "gpu/driver.h"

enum { MOST_CANDIDATES = 32, LONGEST_PATH = 1024 };

static char candidates[MOST_CANDIDATES][LONGEST_PATH];
static int n_candidates;
static bool was_named;

static void add(const char *name)
{
    if (n_candidates < MOST_CANDIDATES)
        (void)snprintf(candidates[n_candidates++], LONGEST_PATH, "%s", name);
}

/* A program that uses HIP itself has made the choice. */
static bool add_if_loaded(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count && !n_candidates; i++)
        if (vh_library_is_loaded(names[i]))
            add(names[i]);
    return n_candidates;
}

#ifdef _WIN32
#define NOT_FOUND                                                                                  \
    "there is no amdhip64_7.dll, amdhip64_6.dll or amdhip64.dll " VH_LIBRARY_PLACE                 \
    " or under HIP_PATH"

static void add_usual_places(void)
{
    static const char *const names[] = {VH_HIP_LIBRARIES};
    if (add_if_loaded(names, VH_COUNT(names)))
        return;
    /* A relative one would lead to the working folder. */
    const char *root = getenv("HIP_PATH");
    const bool has_root = root && vh_is_separator(root[vh_has_drive(root) ? 2 : 0]);
    for (size_t i = 0; i < VH_COUNT(names); i++) {
        char path[LONGEST_PATH];
        if (vh_system_library(path, sizeof path, names[i]))
            add(path);
        if (has_root && snprintf(path, sizeof path, "%s%sbin\\%s", root,
                                 *vh_file_name(root) ? "\\" : "", names[i]) < LONGEST_PATH)
            add(path);
    }
}
#else
#include <glob.h>

#define LIBRARY "libamdhip64.so"
#define NOT_FOUND                                                                                  \
    "there is no " LIBRARY " " VH_LIBRARY_PLACE ", under ROCM_PATH or HIP_PATH, or under "         \
    "/opt/rocm*"

/* Later ROCm releases are welcome: gpu_api.c checks that they have our calls. */
static const char *const recent_names[] = {LIBRARY ".10", LIBRARY ".9", LIBRARY ".8", LIBRARY ".7",
                                           LIBRARY ".6"};
/* Distributions still ship ROCm 5, and link the plain name to it. */
static const char *const old_names[] = {LIBRARY, LIBRARY ".5"};

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

static bool same_folder(const char *a, const char *b)
{
    const size_t length = strrchr(a, '/') - a + 1;
    return !strncmp(a, b, length) && !strchr(b + length, '/');
}

/* The newest library of each folder that matches `root` followed by the pattern `below`. */
static void add_folders(const char *root, size_t root_length, const char *below)
{
    char pattern[LONGEST_PATH];
    size_t length = 0;
    if (!root_length || root_length > sizeof pattern / 4)
        return;
    for (size_t i = 0; i < root_length; i++) {
        if (strchr("*?[\\", root[i]))
            pattern[length++] = '\\';
        pattern[length++] = root[i];
    }
    (void)snprintf(pattern + length, sizeof pattern - length, "%s/" LIBRARY "*", below);
    glob_t found = {0};
    if (!glob(pattern, GLOB_NOSORT, NULL, &found)) {
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, newest_first);
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (!i || !same_folder(found.gl_pathv[i - 1], found.gl_pathv[i]))
                add(found.gl_pathv[i]);
    }
    globfree(&found);
}

static void add_installation(const char *root)
{
    static const char *const folders[] = {"/lib", "/lib64", "/core-*/lib"};
    for (size_t i = 0; root && i < VH_COUNT(folders); i++)
        add_folders(root, strlen(root), folders[i]);
}

static void add_path_list(const char *list)
{
    while (list && *list) {
        const size_t length = strcspn(list, ":");
        add_folders(list, length, "");
        list += length + (list[length] == ':');
    }
}

static void add_usual_places(void)
{
    if (add_if_loaded(recent_names, VH_COUNT(recent_names)) ||
        add_if_loaded(old_names, VH_COUNT(old_names)))
        return;
    add_path_list(secure_getenv("LD_LIBRARY_PATH"));
    add_installation(secure_getenv("ROCM_PATH"));
    add_installation(secure_getenv("HIP_PATH"));
    for (size_t i = 0; i < VH_COUNT(recent_names); i++)
        add(recent_names[i]);
    add_installation("/opt/rocm");
    add_folders("/opt", strlen("/opt"), "/rocm-*/lib");
    for (size_t i = 0; i < VH_COUNT(old_names); i++)
        add(old_names[i]);
}
#endif

static void search(void)
{
    const char *named = secure_getenv("VMAF_HIP_RUNTIME");
    was_named = named && *named;
    if (was_named)
        add(named);
    else
        add_usual_places();
}

const char *vh_hip_candidate(int index)
{
    static VhOnce once = VH_ONCE_INIT;
    vh_once(&once, search);
    return index < n_candidates ? candidates[index] : NULL;
}

const char *vh_hip_not_found(void)
{
    return was_named ? "VMAF_HIP_RUNTIME names no library" : NOT_FOUND;
}
