/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/json.h"

#include <pthread.h>
#include <string.h>

#include "base/text.h"

/*
 * When its token buffer cannot grow, Jansson 2.14 drops the character and goes on: a model would
 * lose a digit, and a number trips an assertion. So we watch its allocations during a parse. The
 * first that fails gets a spare block if that is enough. Once one has to be refused, so are all
 * later ones, which Jansson handles.
 */
enum { SPARE_SIZE = 256 };

typedef struct Watch {
    void *spare;
    bool failed, refused;
} Watch;

static pthread_mutex_t allocator_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic json_malloc_t usual_malloc;
static _Thread_local Watch *watch;

static void *watched_malloc(size_t size)
{
    if (watch && watch->refused)
        return NULL;
    void *block = usual_malloc(size);
    if (block || !watch)
        return block;
    watch->failed = true;
    if (size <= SPARE_SIZE) {
        block = watch->spare;
        watch->spare = NULL;
    }
    watch->refused = !block;
    return block;
}

static int parse_utf8(json_t **document, const char *text, size_t size, json_error_t *error)
{
    json_malloc_t allocate;
    json_free_t release;
    pthread_mutex_lock(&allocator_lock);
    json_get_alloc_funcs(&allocate, &release);
    usual_malloc = allocate;
    Watch own = {.spare = allocate(SPARE_SIZE)};
    own.failed = own.refused = !own.spare;
    watch = &own;
    json_set_alloc_funcs(watched_malloc, release);
    *document = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, error);
    json_set_alloc_funcs(allocate, release);
    watch = NULL;
    pthread_mutex_unlock(&allocator_lock);

    if (own.spare)
        release(own.spare);
    if (!own.failed)
        return *document ? 0 : -EINVAL;
    json_decref(*document);
    *document = NULL;
    return -ENOMEM;
}

/* Windows tools save UTF-16. Outside ASCII, JSON can only be inside a string: escape it there. */
static int parse_utf16(json_t **document, const uint8_t *units, size_t count, bool big_endian,
                       json_error_t *error)
{
    VhText narrow = {0};
    for (size_t i = 0; i < count; i++) {
        const unsigned unit = units[2 * i + !big_endian] << 8 | units[2 * i + big_endian];
        if (unit < 0x80)
            vh_text_append(&narrow, &(char){(char)unit}, 1);
        else
            vh_text_printf(&narrow, "\\u%04x", unit);
    }
    const int status = narrow.failed
                           ? -ENOMEM
                           : parse_utf8(document, vh_text_string(&narrow), narrow.length, error);
    vh_text_free(&narrow);
    return status;
}

int vh_json_parse(json_t **document, const char *text, size_t size, json_error_t *error)
{
    *document = NULL;
    if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        return parse_utf16(document, (const uint8_t *)text + 2, size / 2 - 1, text[0] == '\xfe',
                           error);
    const size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    return parse_utf8(document, text + mark, size - mark, error);
}

bool vh_json_is(const json_t *value, const char *string)
{
    return json_is_string(value) && !strcmp(json_string_value(value), string);
}

int vh_json_set_string(json_t *object, const char *key, const char *string)
{
    return json_object_set_new_nocheck(object, key, json_string_nocheck(string)) ? -ENOMEM : 0;
}
