#include "report/why/words.h"

#include <inttypes.h>

enum {
    MOST_ITEMS = 4,
    REGISTER_BYTES = 4,
    NOTABLE_PADDING = 32,
};

typedef enum {
    TOPIC_LIMIT = FF_REASON_COUNT, /* the first are the reasons for a variable */
    TOPIC_PRESSURE,
    TOPIC_CALLS,
    TOPIC_ARGUMENTS,
    TOPIC_ALIGNMENT,
    TOPIC_DYNAMIC,
    TOPIC_COUNT,
} topic_t;

/* Of each topic, only the advice that bears on most bytes is given. */
typedef struct {
    ff_arena_t *arena;
    const ff_why_t *why;
    const char *texts[TOPIC_COUNT];
    uint64_t bytes[TOPIC_COUNT];
} advice_t;

static void offer(advice_t *advice, uint32_t topic, uint64_t bytes, const char *text) {
    if (text && bytes > advice->bytes[topic]) {
        advice->texts[topic] = text;
        advice->bytes[topic] = bytes;
    }
}

static bool can_be_inlined(const ff_why_t *why, const char *function) {
    return function && g_strcmp0(function, why->dynamic[FF_DYNAMIC_RECURSION]) != 0 &&
           g_strcmp0(function, why->dynamic[FF_DYNAMIC_EXTERNAL_CALL]) != 0;
}

static const char *for_reason(const advice_t *advice, const ff_why_variable_t *variable, uint32_t reason) {
    ff_arena_t *arena = advice->arena;
    const char *name = ff_why_variable_name(arena, variable);
    const char *callee = reason < FF_USE_COUNT ? variable->alloca.uses[reason].place.name : NULL;
    switch (reason) {
    case FF_USE_INDEXED:
        return ff_why_format(arena,
                             "Index %s only by constants: give its loops fixed bounds and #pragma unroll. If "
                             "the index depends on data, %s.",
                             name,
                             variable->size > FF_MOST_INDEXED_BYTES
                                 ? "shrink it or move it to __shared__ memory"
                                 : "a plain array of one number type may still fit in registers");
    case FF_USE_CHOSEN:
        return ff_why_format(
            arena, "Choose between values and not pointers into %s, and unroll any loop that walks it.",
            name);
    case FF_USE_PASSED:
    case FF_USE_COPIED:
        return can_be_inlined(advice->why, callee)
                   ? ff_why_format(arena, "Make %s __forceinline__, or give it plain values in place of %s.",
                                   ff_why_function_name(arena, callee), name)
                   : ff_why_format(arena, "Pass plain values in place of %s.", name);
    case FF_USE_STORED:
        return ff_why_format(arena, "Keep no pointer or reference to %s in another object.", name);
    case FF_USE_VOLATILE:
        return ff_why_format(arena, "Remove `volatile` from %s.", name);
    case FF_REASON_SIZE:
        return ff_why_has_reason(variable, FF_USE_INDEXED)
                   ? NULL
                   : ff_why_format(arena, "Shrink %s, or work on a part of it at a time.", name);
    case FF_REASON_DYNAMIC_SIZE:
        return ff_why_format(arena, "Give %s a fixed size.", name);
    case FF_REASON_TEMPORARY:
        return "Index long vectors only by constants.";
    default:
        return "Compile with -O2 or -O3, and without optnone.";
    }
}

static void on_variable(advice_t *advice, const ff_why_variable_t *variable) {
    for (uint32_t reason = 0; reason < FF_REASON_COUNT; reason++) {
        bool is_moot = (variable->is_unoptimised && reason != FF_REASON_UNOPTIMISED) ||
                       (variable->is_dynamic && reason != FF_REASON_DYNAMIC_SIZE) ||
                       (reason == FF_USE_CHOSEN && ff_why_has_reason(variable, FF_USE_INDEXED));
        if (!is_moot && ff_why_has_reason(variable, reason))
            offer(advice, reason, variable->is_dynamic ? UINT64_MAX : variable->size,
                  for_reason(advice, variable, reason));
    }
}

static const char *gain(const advice_t *advice, const ff_limit_terms_t *terms, uint64_t wanted) {
    ff_limit_t limit = ff_limit_find(terms);
    uint32_t left = ff_waves_with_vgprs(&terms->capacity, MIN(wanted, limit.registers));
    const ff_entry_t *entry = advice->why->entry;
    uint64_t waves = entry ? ff_why_figure(entry, FF_MEASURE_OCCUPANCY) : 0;
    if (waves <= left)
        return ff_why_format(advice->arena, "That allows %u registers.", limit.registers);
    return ff_why_format(advice->arena,
                         "That allows %u registers. Occupancy may fall from %" PRIu64 " to %u, so time both.",
                         limit.registers, waves, left);
}

static const char *for_limit(const advice_t *advice, ff_limit_terms_t terms, uint64_t spilled) {
    ff_limit_t limit = ff_limit_find(&terms);
    uint64_t wanted = limit.registers + spilled / REGISTER_BYTES;
    if (limit.cause == FF_LIMIT_NUM_VGPR || limit.cause == FF_LIMIT_LDS) {
        terms.num_vgpr = 0;
        return ff_why_format(advice->arena, "Remove amdgpu_num_vgpr. %s", gain(advice, &terms, wanted));
    }
    if (limit.cause == FF_LIMIT_WAVES_PER_EU) {
        terms.least_waves = terms.most_waves = 0;
        return ff_why_format(advice->arena,
                             "Ask for fewer waves: remove amdgpu_waves_per_eu, or the second argument of "
                             "__launch_bounds__. %s",
                             gain(advice, &terms, wanted));
    }
    terms.launch_bound = ff_limit_better_bound(&terms, wanted);
    terms.least_threads = 1;
    if (!terms.launch_bound)
        return NULL;
    const char *attribute =
        terms.language == FF_LANGUAGE_OPENCL ? "amdgpu_flat_work_group_size(1, " : "__launch_bounds__(";
    return ff_why_format(advice->arena, "If no block has more than %u threads, say so with %s%u) or less. %s",
                         terms.launch_bound, attribute, terms.launch_bound, gain(advice, &terms, wanted));
}

static void on_spills(advice_t *advice, const ff_why_frame_t *frame, uint64_t bytes) {
    bool is_own = frame->name == advice->why->chain[0]->name;
    const char *name = ff_why_function_name(advice->arena, frame->name);
    if (frame->makes_calls)
        offer(advice, TOPIC_CALLS, bytes,
              ff_why_format(advice->arena, "Inline what %s calls, or keep fewer values across its calls.",
                            name));
    offer(advice, TOPIC_LIMIT, bytes, for_limit(advice, frame->terms, bytes));
    offer(advice, TOPIC_PRESSURE, bytes,
          ff_why_format(advice->arena,
                        "Keep fewer values at once%s%s: unroll less, give each thread a smaller tile, or "
                        "move an array to __shared__ memory.",
                        is_own ? "" : " in ", is_own ? "" : name));
}

static void on_frame(advice_t *advice, const ff_why_frame_t *frame) {
    ff_arena_t *arena = advice->arena;
    const char *name = ff_why_function_name(arena, frame->name);
    for (uint32_t i = 0; i < frame->variable_count; i++)
        on_variable(advice, &frame->variables[i]);
    on_spills(advice, frame, frame->bytes[FF_HOLDS_SPILL]);
    if (can_be_inlined(advice->why, frame->name))
        offer(advice, TOPIC_CALLS, frame->bytes[FF_HOLDS_SAVE],
              ff_why_format(arena, "Make %s __forceinline__, so that it saves no registers for its caller.",
                            name));
    offer(advice, TOPIC_ARGUMENTS, frame->bytes[FF_HOLDS_ARGUMENT],
          ff_why_format(arena, "Give %s fewer or smaller arguments, or make it __forceinline__.", name));
    if (frame->alignment_bytes >= NOTABLE_PADDING)
        offer(advice, TOPIC_ALIGNMENT, frame->alignment_bytes,
              ff_why_format(arena, "Ask for less alignment of the variables in %s.", name));
}

static void on_dynamic_stack(advice_t *advice) {
    static const char *const formats[FF_DYNAMIC_COUNT][2] = {
        [FF_DYNAMIC_RECURSION] = {"Turn the recursion of ", " into a loop."},
        [FF_DYNAMIC_POINTER_CALL] = {"Replace the function pointer or virtual call in ", " with a switch."},
        [FF_DYNAMIC_EXTERNAL_CALL] = {"Define ", " in this file, or ask about the linked IR."},
        [FF_DYNAMIC_ALLOCA] = {"Give every variable of ", " a fixed size."},
        [FF_DYNAMIC_MAY_RECURSE] = {"Make ", " static, and compile with optimisation."},
    };
    for (int cause = 0; cause < FF_DYNAMIC_COUNT; cause++) {
        const char *function = advice->why->dynamic[cause];
        if (function && (cause != FF_DYNAMIC_ALLOCA || !advice->texts[FF_REASON_DYNAMIC_SIZE]))
            offer(advice, TOPIC_DYNAMIC, UINT64_MAX,
                  ff_why_format(advice->arena, "%s%s%s", formats[cause][0],
                                ff_why_function_name(advice->arena, function), formats[cause][1]));
    }
}

static const char *how_to_learn_more(const ff_why_t *why) {
    if (why->basis != FF_FROM_IR)
        return "For the exact parts, run `framefold why` on the IR. " FF_HOW_TO_GET_IR ".";
    for (uint32_t i = 0; i < why->chain_length; i++) {
        const ff_why_variable_t *largest = why->chain[i]->variable_count ? why->chain[i]->variables : NULL;
        if (largest && !largest->is_temporary && !why->has_debug_information)
            return "Compile with -g, to see the names and lines of variables here.";
    }
    return NULL;
}

const char **ff_why_advice(ff_arena_t *arena, const ff_why_t *why) {
    advice_t advice = {.arena = arena, .why = why};
    if (why->basis != FF_FROM_BUILT_FILE) {
        for (uint32_t i = 0; i < why->chain_length; i++)
            on_frame(&advice, why->chain[i]);
    } else if (ff_why_figure(why->entry, FF_MEASURE_VGPR_SPILLS)) {
        ff_limit_terms_t terms = why->chain[0]->terms;
        ff_why_frame_t frame = {.name = why->chain[0]->name};
        bool is_at_limit = ff_why_figure(why->entry, FF_MEASURE_VGPRS) >= ff_limit_find(&terms).registers;
        if (is_at_limit)
            frame.terms = terms;
        on_spills(&advice, &frame, ff_why_most_spilled(why->entry));
    }
    on_dynamic_stack(&advice);
    const char **items = FF_NEW(arena, const char *, MOST_ITEMS + 3);
    bool can_try = advice.texts[TOPIC_LIMIT] && !why->trials;
    uint32_t count = 0;
    for (; count < MOST_ITEMS; count++) {
        uint32_t best = 0;
        for (uint32_t topic = 1; topic < TOPIC_COUNT; topic++)
            best = advice.bytes[topic] > advice.bytes[best] ? topic : best;
        if (!advice.bytes[best])
            break;
        items[count] = advice.texts[best];
        advice.bytes[best] = 0;
    }
    if (can_try)
        items[count++] = ff_why_format(
            arena, "Add --try%s to measure its scratch at each lower occupancy and launch bound.",
            why->basis == FF_FROM_IR ? "" : ", with the IR as input,");
    items[count] = how_to_learn_more(why);
    return items;
}
