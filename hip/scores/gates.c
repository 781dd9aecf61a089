/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scores/gates.h"

#include <math.h>

#include "base/first_error.h"
#include "base/option_syntax.h"
#include "scores/closing_lines.h"

enum { BELOW, ABOVE };
enum { N_WORST_FRAMES = 3 };
static const char *const option_names[] = {"fail_below", "fail_above"};

typedef struct Gate {
    int side;
    const char *key, *limit;
} Gate;

typedef int Visit(const VhScoresheet *sheet, const Gate *gate, VhText *missed);

static int visit_entry(const VhScoresheet *sheet, int side, json_t *entry, Visit *visit,
                       VhText *missed)
{
    const char *key;
    json_t *limit;
    json_object_foreach(entry, key, limit)
    {
        const int status = visit(sheet, &(Gate){side, key, json_string_value(limit)}, missed);
        if (status < 0)
            return status;
    }
    return 0;
}

static int visit_all(const VhScoresheet *sheet, Visit *visit, VhText *missed)
{
    int status = 0;
    for (int side = BELOW; side <= ABOVE; side++)
        for (size_t i = 0; i < json_array_size(sheet->gates[side]) && status == 0; i++)
            status = visit_entry(sheet, side, json_array_get(sheet->gates[side], i), visit, missed);
    return status;
}

static int check_limit(const VhScoresheet *sheet, const Gate *gate, VhText *missed)
{
    (void)missed;
    double limit;
    if (vh_parse_number(gate->limit, &limit))
        return 0;
    return vh_fail(&sheet->messages, -EINVAL, "%s: the limit for %s must be a number, not '%s'",
                   option_names[gate->side], gate->key, gate->limit);
}

int vh_gates_parse(VhScoresheet *sheet, const char *below, const char *above)
{
    const char *const texts[] = {below, above};
    int status = 0;
    for (int side = BELOW; side <= ABOVE && status == 0; side++)
        if (texts[side])
            status = vh_parse_option_list(&sheet->gates[side], texts[side], option_names[side],
                                          &sheet->messages);
    return status < 0 ? status : visit_all(sheet, check_limit, NULL);
}

static int check_key(const VhScoresheet *sheet, const Gate *gate, VhText *missed)
{
    (void)missed;
    VhFirstError first_error;
    vh_first_error_watch(&first_error, &sheet->messages, true);
    double score;
    const int status =
        vh_scoresheet_score(sheet, gate->key, &sheet->pooling, &score, &first_error.messages);
    if (status < 0)
        vh_message(&sheet->messages, VMAFHIP_ERROR, "%s: %s", option_names[gate->side],
                   vh_first_error_text(&first_error));
    return status;
}

int vh_gates_check_keys(const VhScoresheet *sheet)
{
    return visit_all(sheet, check_key, NULL);
}

static void add_worst_frames(const VhTable *table, int column, bool highest, VhText *text)
{
    int64_t rows[N_WORST_FRAMES];
    const int count = vh_table_worst(table, column, highest, N_WORST_FRAMES, rows);
    for (int i = 0; i < count; i++) {
        vh_text_add(text, i ? ", " : "; worst frames: ");
        vh_describe_frame(text, table, rows[i], column);
    }
}

static int judge(const VhScoresheet *sheet, const Gate *gate, VhText *missed)
{
    double limit;
    double score;
    vh_parse_number(gate->limit, &limit);
    const int status =
        vh_scoresheet_score(sheet, gate->key, &sheet->pooling, &score, &sheet->messages);
    /* As in libvmaf, min and max may pass over a NaN. A gate must not. */
    const int column = vh_table_find(&sheet->table, gate->key);
    if (column >= 0 && sheet->table.columns[column].n_nans)
        score = NAN;
    if (status < 0 || (gate->side == BELOW ? score >= limit : score <= limit))
        return status;

    char text[VH_NUMBER_SIZE];
    /* Six decimals may not show on which side of the limit it is. */
    vh_format_score(text, score, fabs(score - limit) < 1e-6);
    vh_text_printf(missed, "%s: %s is %s (%s), and the limit is %s", option_names[gate->side],
                   gate->key, text, column < 0 ? "aggregate" : sheet->pooling.name, gate->limit);
    if (column >= 0)
        add_worst_frames(&sheet->table, column, gate->side == ABOVE, missed);
    vh_text_end_item(missed);
    return 0;
}

int vh_gates_judge(const VhScoresheet *sheet, VhText *missed)
{
    return visit_all(sheet, judge, missed);
}
