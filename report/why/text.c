#include "report/explain/names.h"
#include "report/why/trials.h"
#include "report/why/words.h"

#include <inttypes.h>

enum {
    WIDTH = 100,
    MARGIN = 2,
    DETAIL = 12, /* the indentation under a part */
    VARIABLES_SHOWN = 5,
    CALLEES_SHOWN = 3,
    VARIABLES_OF_CALLEE = 2,
};

typedef struct {
    ff_arena_t arena;
    GStrvBuilder *lines;
    const ff_why_t *why;
} screen_t;

#define TEXT(...) ff_why_format(&screen->arena, __VA_ARGS__)
#define FIGURE(name) ff_why_figure(screen->why->entry, FF_MEASURE_##name)

/* Wrapped at spaces. Later lines are indented by `hang` more. */
static void say(screen_t *screen, int indent, int hang, const char *text) {
    do {
        size_t length = strlen(text);
        size_t room = (size_t)(WIDTH - indent);
        if (length > room) {
            const char *space = memrchr(text, ' ', room + 1);
            length = space && space > text ? (size_t)(space - text) : room + strcspn(text + room, " ");
        }
        g_strv_builder_add(screen->lines, TEXT("%*s%.*s", indent, "", (int)length, text));
        text += length + (text[length] == ' ');
        indent += hang;
        hang = 0;
    } while (*text);
}

static void say_part(screen_t *screen, uint64_t bytes, const char *title) {
    g_strv_builder_add(screen->lines, TEXT("%*" PRIu64 "  %s", DETAIL - 4, bytes, title));
}

static const char *joined(screen_t *screen, const char *list, const char *separator, const char *item) {
    return !item ? list : *list ? TEXT("%s%s%s", list, separator, item) : item;
}

static const char *name_of(screen_t *screen, const char *symbol) {
    return ff_why_function_name(&screen->arena, symbol);
}

static const char *reason_text(screen_t *screen, const ff_why_variable_t *variable, uint32_t reason) {
    static const char *const texts[FF_REASON_COUNT] = {
        [FF_USE_INDEXED] = "it is indexed at run time",
        [FF_USE_CHOSEN] = "a loop or a branch picks the address at run time",
        [FF_USE_PASSED] = "its address is passed to ",
        [FF_USE_COPIED] = "it is passed or returned in memory, in a call of ",
        [FF_USE_STORED] = "its address is stored or converted",
        [FF_USE_VOLATILE] = "it is volatile",
        [FF_REASON_SIZE] = "it is too large for registers",
        [FF_REASON_DYNAMIC_SIZE] = "its size is known only at run time",
        [FF_REASON_TEMPORARY] = "the compiler made it, as it does to index a long vector at run time",
        [FF_REASON_UNOPTIMISED] = "its function is not optimised",
    };
    if (reason >= FF_USE_COUNT)
        return texts[reason];
    ff_variable_t place = variable->alloca.uses[reason].place;
    const char *callee = "";
    if (reason == FF_USE_PASSED || reason == FF_USE_COPIED)
        callee = place.name ? name_of(screen, place.name) : "a function pointer or assembly";
    bool is_large = reason == FF_USE_INDEXED && ff_why_has_reason(variable, FF_REASON_SIZE);
    return TEXT("%s%s%s%s", texts[reason], callee, ff_why_place(&screen->arena, place),
                is_large ? TEXT(", which registers allow only up to %d bytes", FF_MOST_INDEXED_BYTES) : "");
}

static void say_variable(screen_t *screen, int indent, const ff_why_variable_t *variable) {
    const char *reasons = "";
    for (uint32_t reason = 0; reason < FF_REASON_COUNT; reason++)
        if (ff_why_has_reason(variable, reason) && ((reason != FF_USE_CHOSEN && reason != FF_REASON_SIZE) ||
                                                    !ff_why_has_reason(variable, FF_USE_INDEXED)))
            reasons = joined(screen, reasons, "; ", reason_text(screen, variable, reason));
    if (!*reasons && variable->alloca.type)
        reasons = "its indices are constants now, but LLVM did not split it into registers";
    const char *size = variable->is_dynamic ? "" : TEXT(", %" PRIu64 " bytes", variable->size);
    say(screen, indent, 2,
        TEXT("%s%s%s%s%s%s", ff_why_variable_name(&screen->arena, variable),
             ff_why_place(&screen->arena, variable->source), size,
             variable->is_merged ? " shared with another" : "", *reasons ? ": " : "", reasons));
}

/* Those that add bytes come first, since inlining can leave dozens of copies that share one place. */
static void say_variables(screen_t *screen, int indent, const ff_why_frame_t *frame, uint32_t most) {
    uint32_t shown = 0;
    uint64_t rest = 0;
    for (int is_merged = 0; is_merged <= 1; is_merged++) {
        most = is_merged ? MIN(most, shown + 1) : most;
        for (uint32_t i = 0; i < frame->variable_count; i++) {
            const ff_why_variable_t *variable = &frame->variables[i];
            if (variable->is_merged == is_merged && shown < most) {
                say_variable(screen, indent, variable);
                shown++;
            } else if (!is_merged && !variable->is_merged) {
                rest += variable->size;
            }
        }
    }
    if (frame->variable_count > shown) {
        say(screen, indent, 0,
            TEXT("and %u more, which add %" PRIu64 " bytes; --json lists them", frame->variable_count - shown,
                 rest));
    }
    if (frame->assumed_bytes)
        say(screen, indent, 2,
            TEXT("%" PRIu64 " bytes are LLVM's guess for sizes known only at run time",
                 frame->assumed_bytes));
}

static const char *cause_text(screen_t *screen, const ff_limit_terms_t *terms, ff_limit_t limit) {
    switch (limit.cause) {
    case FF_LIMIT_LAUNCH_BOUND:
        return TEXT("the launch bound of %u threads%s: a block that large needs %u waves on each SIMD, which "
                    "share its %u registers",
                    terms->launch_bound,
                    terms->launch_bound == FF_MAX_WORKGROUP_SIZE && terms->language != FF_LANGUAGE_OPENCL
                        ? ", HIP's default"
                        : "",
                    ff_waves_for_workgroup(&terms->capacity, terms->launch_bound), terms->capacity.vgprs);
    case FF_LIMIT_WAVES_PER_EU:
        return TEXT("the request for %u waves on each SIMD (amdgpu_waves_per_eu, or the second argument of "
                    "__launch_bounds__), which share its %u registers",
                    terms->least_waves, terms->capacity.vgprs);
    case FF_LIMIT_NUM_VGPR:
        return TEXT("the attribute amdgpu_num_vgpr(%u)", terms->num_vgpr);
    case FF_LIMIT_LDS:
        return TEXT("its %u bytes of __shared__ memory (LDS): only %u waves fit on each SIMD in any case, so "
                    "LLVM gives more than amdgpu_num_vgpr(%u) asks for",
                    terms->lds, limit.waves, terms->num_vgpr);
    default:
        return "the GPU: no thread can have more";
    }
}

static void say_limit(screen_t *screen, int indent, const ff_why_frame_t *frame) {
    const ff_why_t *why = screen->why;
    ff_limit_t limit = ff_limit_find(&frame->terms);
    bool is_own = frame == why->chain[0];
    const char *text =
        is_own && why->entry ? TEXT("It uses %" PRIu64 " vector registers.", FIGURE(VGPRS)) : "";
    if (limit.cause != FF_LIMIT_UNKNOWN) {
        bool shows_agprs = limit.vgprs < limit.registers && why->basis != FF_FROM_BUILT_FILE;
        text = joined(screen, text, " ",
                      TEXT("%s limit is %u%s%s, set by %s.", is_own ? "The" : "Its", limit.registers,
                           *text ? "" : " vector registers",
                           shows_agprs
                               ? TEXT(" (%u VGPRs and %u AGPRs)", limit.vgprs, limit.registers - limit.vgprs)
                               : "",
                           cause_text(screen, &frame->terms, limit)));
    }
    if (limit.ignores_waves)
        text = TEXT("%s Its request for %u waves is ignored, since its LDS or block size allows fewer.", text,
                    frame->terms.least_waves);
    if (frame->makes_calls) {
        text = joined(screen, text, " ",
                      "Across a call the limit is lower: the calling convention lets a callee overwrite over "
                      "half of them.");
    } else if (why->basis == FF_FROM_BUILT_FILE && FIGURE(VGPRS) < limit.registers) {
        text =
            joined(screen, text, " ",
                   "It spills below that limit, so the cause is one that the file does not record: a call, "
                   "amdgpu_waves_per_eu, amdgpu_num_vgpr, or registers set aside as AGPRs.");
    }
    if (*text)
        say(screen, indent, 0, text);
}

static const char *counted(screen_t *screen, const char *list, uint64_t bytes, const char *what) {
    return joined(screen, list, ", ", bytes ? TEXT("%" PRIu64 " %s", bytes, what) : NULL);
}

static void say_callee(screen_t *screen, const ff_why_frame_t *frame) {
    const char *parts =
        counted(screen, "", frame->bytes[FF_HOLDS_LOCAL] + frame->assumed_bytes, "of variables");
    parts = counted(screen, parts, frame->bytes[FF_HOLDS_SPILL], "of spills");
    parts = counted(screen, parts, frame->bytes[FF_HOLDS_SAVE], "of registers saved for its caller");
    parts = counted(screen, parts, frame->bytes[FF_HOLDS_ARGUMENT], "of arguments");
    parts = counted(screen, parts, ff_why_padding(frame), "of padding");
    say(screen, DETAIL, 4,
        TEXT("%s, %" PRIu64 " bytes: %s", name_of(screen, frame->name), ff_why_frame_bytes(frame), parts));
    say_variables(screen, DETAIL + 2, frame, VARIABLES_OF_CALLEE);
    if (frame->bytes[FF_HOLDS_SPILL])
        say_limit(screen, DETAIL + 2, frame);
}

static bool is_among_largest(const ff_why_t *why, uint32_t index) {
    uint64_t bytes = ff_why_frame_bytes(why->chain[index]);
    uint32_t larger = 0;
    for (uint32_t i = 1; i < why->chain_length; i++)
        larger += ff_why_frame_bytes(why->chain[i]) + (i < index) > bytes;
    return bytes && larger < CALLEES_SHOWN;
}

static void say_callees(screen_t *screen) {
    const ff_why_t *why = screen->why;
    const char *chain = "";
    for (uint32_t i = 1; i < why->chain_length; i++)
        chain = joined(screen, chain, " -> ", name_of(screen, why->chain[i]->name));
    if (why->chain_length > 2)
        say(screen, DETAIL, 2, TEXT("The deepest chain is %s", chain));
    uint64_t rest = 0;
    for (uint32_t i = 1; i < why->chain_length; i++) {
        if (is_among_largest(why, i))
            say_callee(screen, why->chain[i]);
        else
            rest += ff_why_frame_bytes(why->chain[i]);
    }
    if (rest)
        say(screen, DETAIL, 0, TEXT("The others add %" PRIu64 " bytes; --json lists them", rest));
    if (why->assumed_bytes)
        say(screen, DETAIL, 2,
            TEXT("%" PRIu64 " bytes are LLVM's guess for calls that it cannot follow", why->assumed_bytes));
}

static void say_parts(screen_t *screen) {
    const ff_why_t *why = screen->why;
    const ff_why_frame_t *own = why->chain[0];
    ff_why_parts_t parts = ff_why_parts(why);
    say_part(screen, parts.locals, "local variables");
    say_variables(screen, DETAIL, own, VARIABLES_SHOWN);
    if (why->basis == FF_FROM_IR || why->stages >> FF_STAGE_VGPR_SPILLS)
        say_part(screen, parts.spills, "spills: values that did not fit in registers");
    if (own->bytes[FF_HOLDS_SPILL])
        say_limit(screen, DETAIL, own);
    if (why->basis == FF_FROM_IR || parts.callees)
        say_part(screen, parts.callees,
                 why->is_kernel ? "callees: functions that are not inlined" : "arguments and callees");
    say_callees(screen);
    if (why->basis != FF_FROM_IR)
        return;
    const char *padding = counted(screen, "", own->alignment_bytes, "for alignment");
    padding = counted(screen, padding, own->bytes[FF_HOLDS_RESERVE], "that LLVM reserves in any frame");
    padding = counted(screen, padding, own->unused_bytes, "unused");
    say_part(screen, parts.padding, joined(screen, "padding", ": ", *padding ? padding : NULL));
}

static void say_dynamic_stack(screen_t *screen) {
    static const char *const endings[FF_DYNAMIC_COUNT] = {
        [FF_DYNAMIC_RECURSION] = "is recursive, and at most one round is counted",
        [FF_DYNAMIC_POINTER_CALL] = "calls through a pointer, and that callee is not counted",
        [FF_DYNAMIC_EXTERNAL_CALL] = "is defined elsewhere, and is not counted",
        [FF_DYNAMIC_ALLOCA] = "has a variable whose size is known only at run time",
        [FF_DYNAMIC_MAY_RECURSE] = "may be recursive, for all that LLVM knows",
    };
    const ff_why_t *why = screen->why;
    const char *causes = "";
    for (int cause = 0; cause < FF_DYNAMIC_COUNT; cause++)
        if (why->dynamic[cause])
            causes = joined(screen, causes, "; ",
                            TEXT("%s %s", name_of(screen, why->dynamic[cause]), endings[cause]));
    if (!*causes && why->entry && FIGURE(DYNAMIC_STACK))
        causes = "it has recursion, a call through a pointer or to another file, or an alloca";
    if (*causes)
        say(screen, MARGIN, 0, TEXT("The stack is dynamic, so it may need more: %s.", causes));
}

static void say_built(screen_t *screen) {
    const ff_entry_t *entry = screen->why->entry;
    uint64_t scratch = FIGURE(SCRATCH);
    uint64_t most = ff_why_most_spilled(entry);
    const char *text = "A built file does not say what its scratch holds.";
    if (ff_entry_get(entry, FF_MEASURE_VGPR_SPILLS) != FF_UNKNOWN && !FIGURE(VGPR_SPILLS))
        text = "It spills no vector register itself, so this is local variables or callees.";
    else if (ff_entry_get(entry, FF_MEASURE_VGPR_SPILLS) != FF_UNKNOWN) {
        text = TEXT("It has %" PRIu64 " spills of vector registers, which take at most %" PRIu64 " bytes.%s",
                    FIGURE(VGPR_SPILLS), most,
                    most < scratch ? TEXT(" The other %" PRIu64 " are local variables, callees or padding.",
                                          scratch - most)
                                   : "");
    }
    say(screen, MARGIN, 0, text);
    if (FIGURE(VGPR_SPILLS))
        say_limit(screen, MARGIN, screen->why->chain[0]);
}

static void say_what_a_capture_lacks(screen_t *screen) {
    const ff_why_t *why = screen->why;
    const char *text = why->stages >> FF_STAGE_VGPR_SPILLS
                           ? "LLVM will still merge spill slots, and add padding and saved registers."
                           : "It was taken before registers were allocated, so spills are not known.";
    if (why->stages == 1U << FF_STAGE_LOCALS)
        text = joined(screen, text, " ", "Variables may yet share bytes.");
    if (why->hides_callees)
        text = joined(screen, text, " ",
                      "This kernel makes calls, and the capture does not say to what: add the frames of its "
                      "callees, which are listed by themselves.");
    if (why->chain[0]->variable_count && !why->chain[0]->variables[0].alloca.type)
        text = joined(screen, text, " ", "It does not show why a variable is in memory.");
    say(screen, MARGIN, 0, TEXT("A capture does not give the final scratch. %s", text));
}

static void say_heading(screen_t *screen) {
    const ff_why_t *why = screen->why;
    g_autofree char *whole = ff_demangle(why->chain[0]->name);
    const char *name = strlen(whole) <= WIDTH ? whole : name_of(screen, why->chain[0]->name);
    g_strv_builder_add(screen->lines, name);
    const char *figures = why->entry
                              ? TEXT("%" PRIu64 " bytes of scratch per lane", FIGURE(SCRATCH))
                              : TEXT("%s%" PRIu64 " bytes per lane so far",
                                     why->is_kernel ? "" : "a callable function, ", ff_why_scratch(why));
    if (*why->gpu)
        figures = TEXT("%s on %s", figures, why->gpu);
    if (why->entry && FIGURE(OCCUPANCY))
        figures = TEXT("%s, occupancy %" PRIu64, figures, FIGURE(OCCUPANCY));
    say(screen, MARGIN, 0, TEXT("%s, in %s", figures, why->file));
}

static void say_trials(screen_t *screen) {
    g_strv_builder_add_many(screen->lines, "", "  Compiled with other limits", NULL);
    for (const char **line = ff_limit_trials_table(&screen->arena, screen->why); *line; line++)
        g_strv_builder_add(screen->lines, TEXT("%*s%s", MARGIN, "", *line));
    for (const char **note = ff_limit_trials_notes(&screen->arena, screen->why); *note; note++)
        say(screen, MARGIN, 2, TEXT("- %s", *note));
}

GStrv ff_why_lines(const ff_why_t *why) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    screen_t *screen = &(screen_t){.lines = lines, .why = why};
    say_heading(screen);
    g_strv_builder_add(lines, "");
    if (why->basis == FF_FROM_BUILT_FILE)
        say_built(screen);
    else
        say_parts(screen);
    if (!ff_why_adds_up(why))
        say(screen, MARGIN, 0,
            TEXT("These parts add up to %" PRIu64 ", so they are wrong.", ff_why_parts(why).sum));
    say_dynamic_stack(screen);
    if (why->basis == FF_FROM_CAPTURE)
        say_what_a_capture_lacks(screen);
    const char **advice = ff_why_advice(&screen->arena, why);
    if (*advice)
        g_strv_builder_add_many(lines, "", "  What to try", NULL);
    for (; *advice; advice++)
        say(screen, MARGIN, 2, TEXT("- %s", *advice));
    if (why->trials)
        say_trials(screen);
    ff_arena_clear(&screen->arena);
    return g_strv_builder_end(lines);
}
