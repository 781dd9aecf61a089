/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names of files in any script and spelling, and the C library's calls that Windows takes from us.
 */
#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/thread.h"
#include "support/check.h"
#include "support/scoring.h"
#include "support/scratch.h"

#define NAME "видео 動画 🎬"
#ifdef _WIN32
#define SEPARATOR "\\"
#else
#define SEPARATOR "/"
#endif

static void logs_and_models_lie_anywhere(void)
{
    char here[PATH_MAX];
    VhText folder = {0}, model = {0}, log = {0};
    vh_text_add(&folder, getcwd(here, sizeof here));
    /* Longer than Windows' usual limit. */
    while (folder.length < 500)
        vh_text_add(&folder, SEPARATOR NAME);
    CHECK(vh_make_folders(folder.data) == 0 && vh_make_folders(folder.data) == 0);
    vh_text_printf(&model, "path=%s" SEPARATOR NAME ".json", folder.data);
    vh_text_printf(&log, "%s" SEPARATOR NAME ".csv", folder.data);
    save_text(model.data + strlen("path="), simple_model);
    for (int end = 1; end <= 2; end++) {
        const char *option = model.data + (end == 1 ? 0 : strlen("path="));
        const VmafHipConfig config = {.model = option, .log_format = "csv"};
        CHECK_THAT(score_clip(config, &(TestClip){.end = end}, log.data) == 0, "%s",
                   captured_text());
        CHECK(!strstr(saved_text(log.data), "\n1,") == (end == 1));
        CHECK(!strchr(saved_text(log.data), '\r'));
    }
    struct dirent **entries = NULL;
    const int count = scandir(folder.data, &entries, NULL, versionsort);
    CHECK(count == 4 && !strcmp(entries[2]->d_name, NAME ".csv"));
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    vh_text_free(&folder);
    vh_text_free(&model);
    vh_text_free(&log);
}

static void a_file_is_known_by_any_of_its_names(void)
{
    save_text("one", "1");
    save_text("two", "2");
    CHECK(vh_same_file("one", "." SEPARATOR "one") && !vh_same_file("one", "two"));
    CHECK(vh_same_file("one", "ONE") == VH_ON_WINDOWS);
    CHECK(!strcmp(vh_file_name("a/b\\c"), VH_ON_WINDOWS ? "c" : "b\\c"));
    CHECK(!strcmp(vh_file_name("C:c"), VH_ON_WINDOWS ? "c" : "C:c"));
    CHECK(vh_is_absolute("/a") && !vh_is_absolute("a/b") &&
          vh_is_absolute("C:\\") == VH_ON_WINDOWS);
}

static void utf16_arrives_as_utf8(void)
{
    save_bytes("little", "\xff\xfe\x32\x04\x3c\xd8\xac\xdf\x3c\xd8", 10);
    CHECK(!strcmp(saved_text("little"), "в🎬"));
    save_bytes("big", "\xfe\xff\x04\x32\xd8\x3c\xdf\xac", 8);
    FILE *file = vh_file_open("big");
    char line[16] = "";
    CHECK(file && fgets(line, sizeof line, file) && !strcmp(line, "в🎬"));
    CHECK(file && fclose(file) == 0);
    VhText text = {0};
    save_bytes("broken", "\xff\xfe\x3c\xd8\x32\x04", 6);
    CHECK(vh_file_read("broken", 99, &text) == -EILSEQ);
    vh_text_free(&text);
}

static void characters_have_their_widths(void)
{
    static const struct {
        const char *text;
        int width;
    } cases[] = {{"a", 1},  {"é", 1},  {"в", 1},  {"動", 2},
                 {"の", 2}, {"한", 2}, {"🎬", 2}, {"\033", -1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t length;
        CHECK_THAT(vh_character_width(cases[i].text, &length) == cases[i].width &&
                       length == strlen(cases[i].text),
                   "%zu", i);
    }
}

static int by_tens(const void *a, const void *b)
{
    return *(const int *)a / 10 - *(const int *)b / 10;
}

static void sorting_and_searching(void)
{
    static const char *const names[] = {"a",  "a000", "a00", "a01", "a010", "a09",
                                        "a0", "a1",   "a9",  "a9x", "a10",  "b"};
    for (int i = 0; i < 12; i++)
        for (int k = 0; k < 12; k++)
            CHECK_THAT((strverscmp(names[i], names[k]) < 0) == (i < k), "%s %s", names[i],
                       names[k]);
    int items[] = {31, 12, 35, 11, 23, 19, 30, 10, 22, 34};
    qsort(items, 10, sizeof *items, by_tens);
    CHECK(!memcmp(items, (int[]){12, 11, 19, 10, 23, 22, 31, 35, 30, 34}, sizeof items));
    CHECK(!fnmatch("*_p95_[lh][a-o]", "A_b_P95_Lo", FNM_CASEFOLD) && !fnmatch("a*b*", "aab", 0));
    CHECK(fnmatch("*_0[0-9]", "a_0x", 0) && fnmatch("a?", "a", 0) && fnmatch("a", "A", 0));
    static const char bytes[] = "\0\1\0\0\0\1";
    CHECK(memmem(bytes, 6, "\0\0\1", 3) == bytes + 3 && !memmem(bytes, 5, "\0\0\1", 3));
}

static void aligned_memory_goes_back_to_free(void)
{
    for (size_t size = 0; size < 20000; size += 37) {
        char *aligned = vh_alloc_aligned(size), *plain = malloc(size + 1);
        CHECK(aligned && plain && (uintptr_t)aligned % 256 == 0);
        free(aligned);
        free(plain);
    }
}

static void *write_late(void *descriptor)
{
    usleep(100000);
    return write(*(int *)descriptor, "\r\n\x1a", 3) == 3 ? descriptor : NULL;
}

static void a_wait_for_a_pipe_ends_in_time(void)
{
    int ends[2];
#ifdef _WIN32
    CHECK(_pipe(ends, 0, O_BINARY) == 0);
#else
    CHECK(pipe(ends) == 0);
#endif
    struct pollfd wanted = {ends[0], POLLIN, 0};
    CHECK(poll(&wanted, 1, 20) == 0 && lseek(ends[0], 0, SEEK_CUR) < 0 && !isatty(ends[0]));
    VhThread writer;
    char bytes[4];
    CHECK(vh_thread_start(&writer, write_late, &ends[1]) == 0);
    CHECK(poll(&wanted, 1, 60000) == 1 && read(ends[0], bytes, sizeof bytes) == 3);
    vh_thread_join(writer);
    CHECK(close(ends[1]) == 0 && poll(&wanted, 1, 60000) == 1 && read(ends[0], bytes, 1) == 0);
    close(ends[0]);
}

int main(void)
{
    enter_scratch_folder();
    RUN(logs_and_models_lie_anywhere);
    RUN(a_file_is_known_by_any_of_its_names);
    RUN(utf16_arrives_as_utf8);
    RUN(characters_have_their_widths);
    RUN(sorting_and_searching);
    RUN(aligned_memory_goes_back_to_free);
    RUN(a_wait_for_a_pipe_ends_in_time);
    return check_exit_status();
}
