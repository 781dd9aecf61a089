/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The string functions that MinGW lacks. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size)
{
    if (!part_size)
        return (void *)bytes;
    /* By the last byte, since a start code begins with the commonest one. */
    const size_t last = part_size - 1;
    const char *start = bytes, *end = start + size;
    for (const char *at = start + last;
         at < end && (at = memchr(at, ((const char *)part)[last], end - at)); at++)
        if (!memcmp(at - last, part, last))
            return (void *)(at - last);
    return NULL;
}

void *memrchr(const void *bytes, int byte, size_t size)
{
    while (size--)
        if (((const char *)bytes)[size] == (char)byte)
            return (char *)bytes + size;
    return NULL;
}

char *strcasestr(const char *text, const char *part)
{
    for (const size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* Numbers go by their values, but one with a leading zero is a fraction, and comes first. */
int strverscmp(const char *a, const char *b)
{
    size_t at = 0, start = 0;
    for (; a[at] && a[at] == b[at]; at++)
        start = count_digits(a + at) ? start : at + 1;
    const size_t of_a = count_digits(a + start), of_b = count_digits(b + start);
    const int by_bytes = (uint8_t)a[at] - (uint8_t)b[at];
    if (!of_a || !of_b || of_a == of_b)
        return by_bytes;
    if (a[start] != '0' && b[start] != '0')
        return of_a < of_b ? -1 : 1;
    const bool ends_in_zeros =
        strspn(a + start, "0") >= at - start && (start + of_a == at || start + of_b == at);
    return !ends_in_zeros ? by_bytes : of_a < of_b ? 1 : -1;
}

static int fold(char c, int flags)
{
    return flags & FNM_CASEFOLD ? tolower((uint8_t)c) : (uint8_t)c;
}

/* Returns what follows the pattern's first item, or NULL if that does not match. */
static const char *match_one(const char *pattern, char c, int flags)
{
    const char *end = *pattern == '[' ? strchr(pattern, ']') : NULL;
    if (!end)
        return *pattern == '?' || fold(*pattern, flags) == fold(c, flags) ? pattern + 1 : NULL;
    for (const char *low = pattern + 1, *high; low < end; low = high + 1) {
        high = low[1] == '-' && low + 2 < end ? low + 2 : low;
        if (fold(c, flags) >= fold(*low, flags) && fold(c, flags) <= fold(*high, flags))
            return end + 1;
    }
    return NULL;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
            continue;
        }
        pattern = match_one(pattern, *text, flags);
        if (pattern) {
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return 1;
        }
    }
    return pattern[strspn(pattern, "*")] != '\0';
}
