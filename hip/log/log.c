/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "log/log.h"

const char *const vh_member_names[VH_MEMBERS] = {
    [VH_MEMBER_VERSION] = "version", [VH_MEMBER_BACKEND] = "backend",
    [VH_MEMBER_DEVICE] = "device",   [VH_MEMBER_CONVERSION] = "conversion",
    [VH_MEMBER_COLOUR] = "colour",   [VH_MEMBER_MATCH] = "match",
    [VH_MEMBER_MODELS] = "models",   [VH_MEMBER_EVENTS] = "events",
};

int vh_log_set(VhLog *log, VhMember member, json_t *value)
{
    json_decref(log->members[member]);
    log->members[member] = value;
    return value ? 0 : -ENOMEM;
}

int vh_log_set_machine(VhLog *log, const char *backend, const char *device)
{
    return vh_log_set(log, VH_MEMBER_VERSION, json_string(VMAFHIP_VERSION))
               ?: vh_log_set(log, VH_MEMBER_BACKEND, json_string_nocheck(backend))
               ?: vh_log_set(log, VH_MEMBER_DEVICE, json_string_nocheck(device));
}

bool vh_can_name_note(const char *name)
{
    static const char *const taken[] = {
        "fps",      "chunk",    "frames",          "pooled_metrics", "aggregate_metrics", "errors",
        "warnings", "frameNum", "reference_frame", "pts_time",       "metrics",
    };
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        if (!strcmp(name, taken[i]))
            return false;
    for (VhMember member = 0; member < VH_MEMBERS; member++)
        if (!strcmp(name, vh_member_names[member]))
            return false;
    return *name != '\0';
}

void vh_log_free(VhLog *log)
{
    vh_table_free(&log->table);
    for (VhMember member = 0; member < VH_MEMBERS; member++)
        json_decref(log->members[member]);
    vh_values_free(&log->notes);
    vh_warnings_free(&log->warnings);
    vh_text_free(&log->errors);
    vh_text_free(&log->chunk);
    *log = (VhLog){0};
}
