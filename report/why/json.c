#include "report/text/json.h"

#include "report/explain/names.h"
#include "report/why/trials.h"
#include "report/why/words.h"

static json_t *number_or_null(uint64_t number) {
    return number ? json_integer((json_int_t)number) : json_null();
}

static void set_function(json_t *object, const char *symbol) {
    g_autofree char *demangled = ff_demangle(symbol);
    json_object_set_new(object, "function", ff_json_text(symbol));
    json_object_set_new(object, "demangled", ff_json_text(demangled));
}

static void set_place(json_t *object, ff_variable_t place) {
    json_object_set_new(object, "source_file", ff_json_text(place.file));
    json_object_set_new(object, "source_line", number_or_null(place.line));
}

static json_t *reasons_of(const ff_why_variable_t *variable) {
    static const char *const names[FF_REASON_COUNT] = {
        [FF_USE_INDEXED] = "run-time index", [FF_USE_CHOSEN] = "run-time address",
        [FF_USE_PASSED] = "address passed",  [FF_USE_COPIED] = "passed in memory",
        [FF_USE_STORED] = "address stored",  [FF_USE_VOLATILE] = "volatile",
        [FF_REASON_SIZE] = "size",           [FF_REASON_DYNAMIC_SIZE] = "run-time size",
        [FF_REASON_TEMPORARY] = "temporary", [FF_REASON_UNOPTIMISED] = "not optimised",
    };
    json_t *reasons = json_array();
    for (uint32_t reason = 0; reason < FF_REASON_COUNT; reason++) {
        if (!ff_why_has_reason(variable, reason))
            continue;
        ff_variable_t place =
            reason < FF_USE_COUNT ? variable->alloca.uses[reason].place : (ff_variable_t){0};
        json_t *object = json_pack("{ss so}", "reason", names[reason], "callee", ff_json_text(place.name));
        set_place(object, place);
        json_array_append_new(reasons, object);
    }
    return reasons;
}

static json_t *variables_of(const ff_why_frame_t *frame) {
    json_t *variables = json_array();
    for (uint32_t i = 0; i < frame->variable_count; i++) {
        const ff_why_variable_t *variable = &frame->variables[i];
        json_t *object =
            json_pack("{so so so sb so}", "name", ff_json_text(variable->source.name), "type",
                      ff_json_text(variable->alloca.type), "size", number_or_null(variable->size), "shared",
                      variable->is_merged, "reasons", reasons_of(variable));
        set_place(object, variable->source);
        json_array_append_new(variables, object);
    }
    return variables;
}

static json_t *limit_of(const ff_why_frame_t *frame) {
    static const char *const names[] = {
        [FF_LIMIT_LAUNCH_BOUND] = "launch bound",
        [FF_LIMIT_WAVES_PER_EU] = "waves per EU",
        [FF_LIMIT_NUM_VGPR] = "num VGPR",
        [FF_LIMIT_LDS] = "LDS",
        [FF_LIMIT_GPU] = "GPU",
    };
    ff_limit_t limit = ff_limit_find(&frame->terms);
    if (limit.cause == FF_LIMIT_UNKNOWN)
        return json_null();
    json_t *object = json_pack("{ss}", "set_by", names[limit.cause]);
    ff_json_set_number(object, "registers", limit.registers);
    ff_json_set_number(object, "launch_bound", frame->terms.launch_bound);
    return object;
}

static json_t *frame_of(const ff_why_frame_t *frame) {
    static const char *const names[FF_HOLDS_COUNT] = {
        [FF_HOLDS_LOCAL] = "locals",         [FF_HOLDS_SPILL] = "spills",
        [FF_HOLDS_SAVE] = "saved_registers", [FF_HOLDS_ARGUMENT] = "arguments",
        [FF_HOLDS_RESERVE] = "reserved",
    };
    json_t *object = json_object();
    set_function(object, frame->name);
    ff_json_set_number(object, "bytes", ff_why_frame_bytes(frame));
    for (int holds = 0; holds < FF_HOLDS_COUNT; holds++)
        ff_json_set_number(object, names[holds], frame->bytes[holds]);
    ff_json_set_number(object, "alignment", frame->alignment_bytes);
    ff_json_set_number(object, "unused", frame->unused_bytes);
    ff_json_set_number(object, "assumed", frame->assumed_bytes);
    json_object_set_new(object, "limit", limit_of(frame));
    json_object_set_new(object, "makes_calls", json_boolean(frame->makes_calls));
    json_object_set_new(object, "variables", variables_of(frame));
    return object;
}

static json_t *parts_of(const ff_why_t *why) {
    if (why->basis != FF_FROM_IR)
        return json_null();
    ff_why_parts_t parts = ff_why_parts(why);
    json_t *object = json_object();
    ff_json_set_number(object, "locals", parts.locals);
    ff_json_set_number(object, "spills", parts.spills);
    ff_json_set_number(object, "callees", parts.callees);
    ff_json_set_number(object, "padding", parts.padding);
    return object;
}

static json_t *dynamic_causes_of(const ff_why_t *why) {
    static const char *const names[FF_DYNAMIC_COUNT] = {
        [FF_DYNAMIC_RECURSION] = "recursion",         [FF_DYNAMIC_POINTER_CALL] = "indirect call",
        [FF_DYNAMIC_EXTERNAL_CALL] = "external call", [FF_DYNAMIC_ALLOCA] = "alloca",
        [FF_DYNAMIC_MAY_RECURSE] = "may recurse",
    };
    json_t *causes = json_array();
    for (int cause = 0; cause < FF_DYNAMIC_COUNT; cause++)
        if (why->dynamic[cause])
            json_array_append_new(causes, json_pack("{ss so}", "cause", names[cause], "function",
                                                    ff_json_text(why->dynamic[cause])));
    return causes;
}

static json_t *texts_of(const char **texts) {
    json_t *array = json_array();
    for (; *texts; texts++)
        json_array_append_new(array, ff_json_text(*texts));
    return array;
}

static json_t *trials_of(ff_arena_t *arena, const ff_why_t *why) {
    json_t *rows = json_array();
    FF_EACH (trial, why->trials) {
        json_t *row =
            json_pack("{so so so}", "attribute", ff_json_text(ff_limit_trial_attribute(arena, why, trial)),
                      "launch_bound", number_or_null(trial->launch_bound), "waves_per_eu",
                      number_or_null(trial->least_waves));
        ff_json_set_number(row, "scratch", trial->scratch);
        ff_json_set_number(row, "occupancy", trial->occupancy);
        ff_json_set_number(row, "vgprs", trial->vgprs);
        json_array_append_new(rows, row);
    }
    return rows;
}

char *ff_why_json(const ff_why_t *why) {
    static const char *const bases[] = {
        [FF_FROM_IR] = "IR", [FF_FROM_CAPTURE] = "capture", [FF_FROM_BUILT_FILE] = "built file"};
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "basis", json_string(bases[why->basis]));
    json_object_set_new(object, "file", ff_json_text(why->file));
    set_function(object, why->chain[0]->name);
    json_object_set_new(object, "gpu", ff_json_text(*why->gpu ? why->gpu : NULL));
    json_object_set_new(object, "kernel", json_boolean(why->is_kernel));
    ff_json_set_figures(object, why->entry);
    json_object_set_new(object, "parts", parts_of(why));
    json_object_set_new(object, "limit", limit_of(why->chain[0]));
    json_t *chain = json_array();
    for (uint32_t i = 0; why->basis != FF_FROM_BUILT_FILE && i < why->chain_length; i++)
        json_array_append_new(chain, frame_of(why->chain[i]));
    json_object_set_new(object, "chain", chain);
    ff_json_set_number(object, "assumed_for_calls", why->assumed_bytes);
    json_object_set_new(object, "dynamic_causes", dynamic_causes_of(why));
    g_auto(ff_arena_t) arena = {0};
    json_object_set_new(object, "advice",
                        ff_why_has_scratch(why) ? texts_of(ff_why_advice(&arena, why)) : json_array());
    json_object_set_new(object, "tried", why->trials ? trials_of(&arena, why) : json_null());
    json_object_set_new(object, "tried_notes",
                        why->trials ? texts_of(ff_limit_trials_notes(&arena, why)) : json_null());
    return ff_json_line(object);
}
