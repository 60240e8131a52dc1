#include "report/why/words.h"

#include "report/explain/names.h"

enum {
    LONGEST_TYPE = 40,
    REGISTER_BYTES = 4,
};

const char *ff_why_format(ff_arena_t *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return memcpy(FF_NEW(arena, char, strlen(text) + 1), text, strlen(text) + 1);
}

const char *ff_why_function_name(ff_arena_t *arena, const char *symbol) {
    g_autofree char *name = ff_demangle_bare(symbol);
    return ff_why_format(arena, "%s", name);
}

const char *ff_why_place(ff_arena_t *arena, ff_variable_t place) {
    if (!place.file || !place.line)
        return "";
    g_autofree char *file = g_path_get_basename(place.file);
    return ff_why_format(arena, " (%s:%u)", file, place.line);
}

/* "[4 x [2 x i32]]" becomes "int[4][2]". NULL for a type that has no short name. */
static const char *type_in_c(ff_arena_t *arena, const char *type) {
    static const char *const names[][2] = {{"i8", "char"},       {"i16", "short"},  {"i32", "int"},
                                           {"i64", "long"},      {"half", "half"},  {"float", "float"},
                                           {"double", "double"}, {"ptr", "pointer"}};
    ff_span_t rest = ff_span_of(type);
    const char *sizes = "";
    ff_span_t token;
    while (token = ff_ir_take_token(&rest), ff_span_is(token, "[") || ff_span_is(token, "<")) {
        sizes = ff_why_format(arena, "%s[%s]", sizes, ff_span_show(ff_ir_take_token(&rest)).text);
        ff_ir_take_token(&rest);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (ff_span_is(token, names[i][0]))
            return ff_why_format(arena, "%s%s", names[i][1], sizes);
    if (!ff_span_is(token, "%"))
        return NULL;
    g_autoptr(GString) name = ff_ir_take_name(&rest);
    g_auto(GStrv) parts = g_strsplit(name->str, ".", 3); /* as in struct.ray.12 */
    if (g_strv_length(parts) > 1 && g_str_equal(parts[1], "anon"))
        return ff_why_format(arena, "lambda or struct%s", sizes);
    return g_strv_length(parts) > 1 && strlen(parts[1]) <= LONGEST_TYPE
               ? ff_why_format(arena, "%s%s", parts[1], sizes)
               : NULL;
}

const char *ff_why_variable_name(ff_arena_t *arena, const ff_why_variable_t *variable) {
    const char *type = variable->alloca.type ? type_in_c(arena, variable->alloca.type) : NULL;
    if (variable->source.name)
        return ff_why_format(arena, "`%s`", variable->source.name);
    if (variable->is_temporary)
        return "a temporary";
    if (!type || variable->is_dynamic)
        return "an unnamed variable";
    return ff_why_format(arena, "an unnamed %s", type);
}

uint64_t ff_why_most_spilled(const ff_entry_t *entry) {
    uint64_t scratch = ff_why_figure(entry, FF_MEASURE_SCRATCH);
    if (ff_entry_get(entry, FF_MEASURE_VGPR_SPILLS) == FF_UNKNOWN)
        return scratch;
    return MIN(scratch, REGISTER_BYTES * ff_why_figure(entry, FF_MEASURE_VGPR_SPILLS));
}
