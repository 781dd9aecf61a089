/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/mem.h"
#include "libavutil/opt.h"

#include "vmaf_hip_graph_text.h"
#include "vmaf_hip_upstream.h"

#define LONGEST_CHAIN 64

static const char *name_of_constant(void *object, const AVOption *option)
{
    int64_t value;

    if (!option->unit || option->type != AV_OPT_TYPE_INT ||
        av_opt_get_int(object, option->name, 0, &value) < 0)
        return NULL;
    for (const AVOption *o = NULL; (o = av_opt_next(object, o));)
        if (o->type == AV_OPT_TYPE_CONST && !strcmp(o->unit, option->unit) &&
            o->default_val.i64 == value)
            return o->name;
    return NULL;
}

/* Quoted as in the manual, which reads the same inside a shell's double quotes. */
static void add_value(AVBPrint *text, const char *value)
{
    AVBPrint escaped;

    if (*value && !value[strcspn(value, ":\\'[],; |")]) {
        av_bprintf(text, "%s", value);
        return;
    }
    av_bprint_init(&escaped, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprint_escape(&escaped, value, ":", AV_ESCAPE_MODE_BACKSLASH, 0);
    av_bprint_escape(text, escaped.str, NULL, AV_ESCAPE_MODE_QUOTE, 0);
    av_bprint_finalize(&escaped, NULL);
}

/* An option's other names follow it in the table. */
static void add_filter(AVBPrint *text, AVFilterContext *filter)
{
    char separator = '=';
    int last_offset = -1;

    av_bprintf(text, "%s", filter->filter->name);
    for (const AVOption *o = NULL;
         filter->filter->priv_class && (o = av_opt_next(filter->priv, o));) {
        const char *constant = name_of_constant(filter->priv, o);
        uint8_t *value;

        if (o->type == AV_OPT_TYPE_CONST || o->offset == last_offset)
            continue;
        last_offset = o->offset;
        if (av_opt_is_set_to_default(filter->priv, o) ||
            av_opt_get(filter->priv, o->name, 0, &value) < 0)
            continue;
        av_bprintf(text, "%c%s=", separator, o->name);
        add_value(text, constant ? constant : (const char *)value);
        av_free(value);
        separator = ':';
    }
}

/* ffmpeg's own filters will be there again, and an input can be named twice in place of a split. */
static bool is_users(const AVFilterContext *filter)
{
    return filter->name &&
           (av_strstart(filter->name, "Parsed_", NULL) || strchr(filter->name, '@')) &&
           !av_match_name(filter->filter->name, "null,split,buffer");
}

static void add_label(AVBPrint *text, const AVFilterLink *link, int index)
{
    const char *stream = ff_vmaf_hip_stream_name(link);
    const char *colon = stream ? strchr(stream, ':') : NULL;

    if (!colon)
        av_bprintf(text, "[%d:v]", index);
    else if (!strcmp(colon, ":0"))
        av_bprintf(text, "[%.*s:v]", (int)(colon - stream), stream);
    else
        av_bprintf(text, "[%s]", stream);
}

/* Finds the user's filters before a link, the last first. -1 if they are more than a chain. */
static int find_chain(const AVFilterLink *link, AVFilterContext **chain)
{
    int count = 0;

    for (unsigned hops = 0; link; link = ff_vmaf_hip_link_before(link, hops++)) {
        if (!is_users(link->src))
            continue;
        if (count == LONGEST_CHAIN || link->src->nb_inputs > 1 || link->src->nb_outputs > 1)
            return -1;
        chain[count++] = link->src;
    }
    return count;
}

/* Adds the input's chain to `text`, and the label by which the filter takes it to `labels`. */
static void add_input(AVBPrint *text, AVBPrint *labels, AVFilterContext *ctx, int index,
                      const char *added)
{
    AVFilterContext *chain[LONGEST_CHAIN];
    int count = find_chain(ctx->inputs[index], chain);
    char label[16] = "[r]";

    if (!count && !*added) {
        add_label(labels, ctx->inputs[index], index);
        return;
    }
    if (count <= 0 || chain[count - 1]->nb_inputs)
        add_label(text, ctx->inputs[index], index);
    if (count < 0)
        av_bprintf(text, "YOUR_FILTERS%s", *added ? "," : "");
    while (count-- > 0) {
        add_filter(text, chain[count]);
        av_bprintf(text, "%s", count || *added ? "," : "");
    }
    if (index + 1 < (int)ctx->nb_inputs)
        (void)snprintf(label, sizeof(label), ctx->nb_inputs > 2 ? "[d%d]" : "[d]", index);
    av_bprintf(text, "%.*s%s;", FFMAX((int)strlen(added) - 1, 0), added, label);
    av_bprintf(labels, "%s", label);
}

void ff_vmaf_hip_spell_graph(AVBPrint *text, AVFilterContext *ctx, const VmafHipChain *added)
{
    AVBPrint labels;

    av_bprint_init(&labels, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (int i = 0; i < (int)ctx->nb_inputs; i++)
        add_input(text, &labels, ctx, i, added[i].filters);
    av_bprintf(text, "%s", labels.str);
    add_filter(text, ctx);
    av_bprint_finalize(&labels, NULL);
}
