/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdlib.h>
#include <string.h>

#include "base/option_syntax.h"
#include "support/check.h"

static void check_parse(const char *text, const char *expected)
{
    const VmafHipMessages messages = capture_messages();
    json_t *entries;
    CHECK_THAT(vh_parse_option_list(&entries, text, "feature", &messages) == 0, "%s", text);
    char *dump = json_dumps(entries, JSON_COMPACT);
    CHECK_THAT(dump && !strcmp(dump, expected), "%s gives %s", text, dump);
    free(dump);
    json_decref(entries);
}

static void entries_and_pairs_keep_their_order(void)
{
    check_parse("", "[]");
    check_parse("b=1:a=2|c=3", "[{\"b\":\"1\",\"a\":\"2\"},{\"c\":\"3\"}]");
    check_parse("||a=1:||b=2|", "[{\"a\":\"1\"},{\"b\":\"2\"}]");
    check_parse("a=1:a=2", "[{\"a\":\"2\"}]");
    check_parse("a=b=c", "[{\"a\":\"b=c\"}]");
}

static void escapes_are_those_of_ffmpeg(void)
{
    check_parse("path=C\\:/a b.json", "[{\"path\":\"C:/a b.json\"}]");
    check_parse("path='C:\\m':a=1", "[{\"path\":\"C:\\\\m\",\"a\":\"1\"}]");
    check_parse("a=it\\'s", "[{\"a\":\"it's\"}]");
    check_parse(" a = 1 : b\t=\n2 ", "[{\"a\":\"1\",\"b\":\"2\"}]");
    check_parse("a=' 1 ' :b=2\\  ", "[{\"a\":\" 1 \",\"b\":\"2 \"}]");
    check_parse("a='1:b=2 |c=3\\", "[{\"a\":\"1:b=2\"},{\"c\":\"3\\\\\"}]");
}

static void a_bare_word_is_the_name(void)
{
    check_parse("psnr|cambi:topk=0.5",
                "[{\"name\":\"psnr\"},{\"name\":\"cambi\",\"topk\":\"0.5\"}]");
}

static void a_path_keeps_its_colons(void)
{
    check_parse("path=C:/a:b.json:name=x", "[{\"path\":\"C:/a:b.json\",\"name\":\"x\"}]");
}

static void a_fault_is_named_with_an_example(void)
{
    static const char *const faults[] = {"a=", "=1", "a=1:b", "a=''", " "};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        const VmafHipMessages messages = capture_messages();
        json_t *entries;
        CHECK(vh_parse_option_list(&entries, faults[i], "feature", &messages) == -EINVAL &&
              !entries);
        CHECK(captured("expected KEY=VALUE") && captured("name=psnr"));
    }
}

int main(void)
{
    RUN(entries_and_pairs_keep_their_order);
    RUN(escapes_are_those_of_ffmpeg);
    RUN(a_bare_word_is_the_name);
    RUN(a_path_keeps_its_colons);
    RUN(a_fault_is_named_with_an_example);
    return check_exit_status();
}
