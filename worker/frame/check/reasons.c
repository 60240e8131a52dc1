#include "worker/frame/check/checker.h"

static void append_place(const ff_checker_t *checker, ff_place_t place, GString *out) {
    const ff_function_t *function = place.is_after ? checker->after.function : checker->before.function;
    const ff_block_t *block = function->blocks;
    while (ff_range_end(block->instructions) <= place.instruction)
        block++;
    g_string_append_printf(out, "%s: %s, instruction %u of bb.%u", place.is_after ? "after" : "before",
                           function->names[function->instructions[place.instruction].opcode],
                           place.instruction - block->instructions.first + 1, block->number);
}

bool ff_check_refuse(ff_checker_t *checker, ff_verdict_kind_t kind, ff_place_t first, ff_place_t second,
                     const char *format, ...) {
    ff_verdict_t verdict = {.kind = kind, .places = {first, second}};
    GString *reason = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(reason, format, arguments);
    va_end(arguments);
    uint32_t named = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(verdict.places); i++) {
        if (verdict.places[i].instruction == FF_NONE)
            continue;
        g_string_append(reason, named++ ? "; " : " (");
        append_place(checker, verdict.places[i], reason);
    }
    if (named)
        g_string_append_c(reason, ')');
    verdict.reason = g_string_free(reason, FALSE);
    checker->verdict = verdict;
    return false;
}
