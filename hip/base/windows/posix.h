/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Included ahead of every C file on Windows: the calls of POSIX and glibc that we make, where MinGW
 * lacks them or they mean something else. Paths and variables are UTF-8, and all files are binary.
 */
#ifndef VH_BASE_WINDOWS_POSIX_H
#define VH_BASE_WINDOWS_POSIX_H
#ifndef __cplusplus

/* These must declare MinGW's own versions before the names are taken over. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#undef PATH_MAX
#define PATH_MAX 4096
#define NAME_MAX (3 * 255)

/* paths.c */
#undef stat
#define stat win_stat
struct stat {
    uint64_t st_dev, st_ino;
    unsigned st_mode;
    int64_t st_size;
};
#define S_IFLNK 0xa000
#define S_ISLNK(mode) (((mode) & S_IFMT) == S_IFLNK)
#define ACCESSPERMS 0777
#define O_CLOEXEC _O_NOINHERIT
#define O_NONBLOCK 0
#define access win_access
#define faccessat(folder, path, mode, flags) access(path, mode)
#define fopen win_fopen
#define getcwd win_getcwd
#define mkdir win_mkdir
#define open win_open
#define rename win_rename
#define rmdir win_rmdir
#define unlink win_unlink
int access(const char *path, int mode);
FILE *fopen(const char *path, const char *mode);
char *getcwd(char *folder, size_t size);
int lstat(const char *path, struct stat *about);
int mkdir(const char *path, int mode);
int open(const char *path, int flags, ...);
ssize_t readlink(const char *path, char *target, size_t size);
int rename(const char *from, const char *to);
int rmdir(const char *path);
int stat(const char *path, struct stat *about);
int unlink(const char *path);

/* descriptors.c */
enum { F_DUPFD_CLOEXEC, F_GETFL, F_SETPIPE_SZ };
#undef lseek
#undef ftruncate
#define ftruncate win_ftruncate
#define isatty win_isatty
#define lseek win_lseek
int fchmod(int descriptor, unsigned mode);
int fcntl(int descriptor, int command, ...);
FILE *fmemopen(void *memory, size_t size, const char *mode);
int fsync(int descriptor);
int ftruncate(int descriptor, off_t size);
int isatty(int descriptor);
off_t lseek(int descriptor, off_t offset, int origin);
ssize_t pread(int descriptor, void *bytes, size_t count, off_t offset);
#define getc_unlocked getc

/* memory.c */
#define free win_free
#define qsort win_qsort
void free(void *memory);
int posix_memalign(void **memory, size_t alignment, size_t size);
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* strings.c */
void *memmem(const void *bytes, size_t size, const void *part, size_t part_size);
void *memrchr(const void *bytes, int byte, size_t size);
char *strcasestr(const char *text, const char *part);
char *strndup(const char *text, size_t most);
int strverscmp(const char *a, const char *b);

/* process.c */
#define SIGHUP 1
#define SIGALRM 14
#define SA_RESTART 0
struct sigaction {
    void (*sa_handler)(int signal);
    int sa_flags;
};
#define alarm win_alarm
#define getenv win_getenv
#define secure_getenv getenv
unsigned alarm(unsigned seconds);
char *getenv(const char *name);
int nice(int increment);
int sigaction(int signal, const struct sigaction *action, struct sigaction *earlier);

/* From the same library as the other functions that scores depend on. */
double exp10(double x);

#endif
#endif
