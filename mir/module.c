#include "mir/module.h"

#include "mir/cursor.h"
#include "mir/text_map.h"

#define RETURNS_TWICE "returns_twice"

typedef struct {
    ff_ir_facts_t facts;
    ff_range_t groups;    /* in group_references */
    ff_span_t attributes; /* those that it spells out */
} ir_function_t;

struct ff_module {
    ff_span_t triple;
    ff_span_t data_layout;
    bool defines_functions;
    bool names_source;
    bool mentions_returns_twice;
    ff_text_map_t *function_indices;
    ir_function_t *functions;
    ff_span_t *unnamed[2]; /* the N of each definition of an @N: of other functions, and of entry points */
    ff_text_map_t *group_indices; /* by `#N` */
    ff_ir_facts_t *groups;
    ff_span_t *group_texts;
    ff_span_t *group_references;
    ff_text_map_t *node_indices; /* by the N of !N */
    ff_span_t *nodes;
};

static bool is_word_character(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '.' || c == '$' || c == '-' || c == '#';
}

static void skip_space_and_comments(ff_span_t *rest) {
    while (!ff_span_is_empty(*rest) && (g_ascii_isspace(*rest->begin) || *rest->begin == ';')) {
        if (*rest->begin == ';')
            ff_span_take_line(rest);
        else
            rest->begin++;
    }
}

ff_span_t ff_ir_take_token(ff_span_t *rest) {
    skip_space_and_comments(rest);
    const char *begin = rest->begin;
    if (ff_span_is_empty(*rest))
        return *rest;
    rest->begin++;
    if (*begin == '"') {
        const char *quote = memchr(rest->begin, '"', ff_span_length(*rest));
        rest->begin = quote ? quote + 1 : rest->end;
    } else if (is_word_character(*begin)) {
        while (!ff_span_is_empty(*rest) && is_word_character(*rest->begin))
            rest->begin++;
    }
    return (ff_span_t){begin, rest->begin};
}

static ff_span_t unquote(ff_span_t token) {
    bool is_string = ff_span_length(token) >= 2 && *token.begin == '"';
    return is_string ? (ff_span_t){token.begin + 1, token.end - 1} : token;
}

/* Takes `= "value"`. */
static ff_span_t take_value(ff_span_t *rest) {
    skip_space_and_comments(rest);
    if (!ff_span_starts(*rest, "="))
        return (ff_span_t){0};
    rest->begin++;
    return unquote(ff_ir_take_token(rest));
}

static uint32_t wave_size_of(ff_span_t features) {
    uint32_t size = 0;
    for (; !ff_span_is_empty(features); features.begin++) {
        if (ff_span_starts(features, "+wavefrontsize32"))
            size = 32;
        else if (ff_span_starts(features, "+wavefrontsize64"))
            size = 64;
    }
    return size;
}

/* 0 if the text does not start with one. */
static uint32_t leading_number(ff_span_t text) {
    ff_cursor_t cursor = {text.begin, text.end, NULL};
    uint64_t number = 0;
    return ff_cursor_peek(&cursor) && ff_cursor_take_number(&cursor, &number)
               ? (uint32_t)MIN(number, UINT32_MAX)
               : 0;
}

static void note_attribute(ff_span_t token, ff_span_t *rest, ff_ir_facts_t *facts) {
    if (ff_span_is(token, "\"target-cpu\""))
        facts->gpu = take_value(rest);
    else if (ff_span_is(token, "\"target-features\""))
        facts->wave_size = wave_size_of(take_value(rest));
    else if (ff_span_is(token, "\"amdgpu-num-vgpr\""))
        facts->vgpr_count = leading_number(take_value(rest));
    else if (ff_span_is(token, "\"amdgpu-waves-per-eu\""))
        facts->least_waves = leading_number(take_value(rest));
    else if (ff_span_is(token, "naked"))
        facts->is_naked = true;
    else if (ff_span_is(token, RETURNS_TWICE))
        facts->returns_twice = true;
}

static void note_convention(ff_span_t word, ff_convention_t *convention) {
    static const char *const plain[] = {"ccc", "fastcc", "coldcc", NULL};
    static const char *const kernels[] = {"amdgpu_kernel", "spir_kernel", NULL};
    static const char *const shaders[] = {"amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es",
                                          "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", NULL};
    static const char *const other_prefixes[] = {"amdgpu_", "spir_", "cc", NULL};
    if (ff_span_is_any(word, plain))
        *convention = FF_CONVENTION_C;
    else if (ff_span_is(word, "amdgpu_gfx") || ff_span_is(word, "amdgpu_gfx_whole_wave"))
        *convention = FF_CONVENTION_GFX;
    else if (ff_span_is(word, "amdgpu_cs_chain") || ff_span_is(word, "amdgpu_cs_chain_preserve"))
        *convention = FF_CONVENTION_CHAIN;
    else if (ff_span_is_any(word, kernels))
        *convention = FF_CONVENTION_KERNEL;
    else if (ff_span_is_any(word, shaders))
        *convention = FF_CONVENTION_SHADER;
    else if (ff_span_starts_any(word, other_prefixes) ||
             (ff_span_length(word) > 2 && ff_span_is((ff_span_t){word.end - 2, word.end}, "cc")))
        *convention = FF_CONVENTION_OTHER;
}

GString *ff_ir_unescape(ff_span_t name) {
    GString *plain = g_string_new(NULL);
    for (const char *c = name.begin; c < name.end; c++) {
        if (*c == '\\' && name.end - c > 2 && g_ascii_isxdigit(c[1]) && g_ascii_isxdigit(c[2])) {
            g_string_append_c(plain, (char)(g_ascii_xdigit_value(c[1]) << 4 | g_ascii_xdigit_value(c[2])));
            c += 2;
        } else {
            g_string_append_c(plain, *c);
            c += ff_span_starts((ff_span_t){c, name.end}, "\\\\");
        }
    }
    return plain;
}

GString *ff_ir_take_name(ff_span_t *rest) {
    return ff_ir_unescape(unquote(ff_ir_take_token(rest)));
}

static void skip_parameters(ff_span_t *rest) {
    size_t depth = 0;
    do {
        ff_span_t token = ff_ir_take_token(rest);
        depth += ff_span_is(token, "(");
        depth -= depth && ff_span_is(token, ")");
    } while (depth && !ff_span_is_empty(*rest));
}

/* Reads from after `define` or `declare` to the `{`, or to the end of `rest`. */
static void scan_function(ff_module_t *module, ff_span_t *rest, bool is_definition) {
    ir_function_t function = {.groups.first = FF_COUNT(module->group_references)};
    ff_span_t token;
    while (token = ff_ir_take_token(rest), !ff_span_is_empty(token) && !ff_span_is(token, "@"))
        note_convention(token, &function.facts.convention);
    ff_span_t spelling = ff_ir_take_token(rest);
    g_autoptr(GString) name = ff_ir_unescape(unquote(spelling));
    ff_convention_t convention = function.facts.convention;
    if (is_definition && !ff_span_is_empty(spelling) && g_ascii_isdigit(*spelling.begin))
        arrput(module->unnamed[convention == FF_CONVENTION_KERNEL || convention == FF_CONVENTION_SHADER],
               spelling);
    skip_parameters(rest);
    function.attributes.begin = rest->begin;
    while (token = ff_ir_take_token(rest), !ff_span_is_empty(token) && !ff_span_is(token, "{")) {
        if (*token.begin == '#')
            arrput(module->group_references, token);
        else
            note_attribute(token, rest, &function.facts);
    }
    function.attributes.end = rest->begin;
    function.groups.count = FF_COUNT(module->group_references) - function.groups.first;
    ff_text_map_add(module->function_indices, ff_span_of(name->str), FF_COUNT(module->functions));
    arrput(module->functions, function);
}

static void scan_group(ff_module_t *module, ff_span_t *rest) {
    ff_ir_facts_t facts = {0};
    ff_text_map_add(module->group_indices, ff_ir_take_token(rest), FF_COUNT(module->groups));
    const char *begin = rest->begin;
    ff_span_t token;
    while (token = ff_ir_take_token(rest), !ff_span_is_empty(token) && !ff_span_is(token, "}"))
        note_attribute(token, rest, &facts);
    arrput(module->groups, facts);
    arrput(module->group_texts, ((ff_span_t){begin, rest->begin}));
}

static inline bool take_keyword(ff_span_t *line, const char *keyword) {
    size_t length = strlen(keyword);
    if (!ff_span_starts(*line, keyword) || ff_span_length(*line) == length ||
        !ff_is_blank(line->begin[length]))
        return false;
    line->begin += length;
    return true;
}

ff_span_t ff_ir_take_node_number(ff_span_t *rest) {
    ff_ir_take_token(rest);
    ff_span_t number = ff_ir_take_token(rest);
    ff_ir_take_token(rest);
    return number;
}

ff_module_t *ff_module_scan(ff_span_t text) {
    ff_module_t *module = g_new0(ff_module_t, 1);
    module->function_indices = ff_text_map_new();
    module->group_indices = ff_text_map_new();
    module->node_indices = ff_text_map_new();
    module->mentions_returns_twice = !ff_span_is_empty(text) && memmem(text.begin, ff_span_length(text),
                                                                       RETURNS_TWICE, strlen(RETURNS_TWICE));
    while (!ff_span_is_empty(text)) {
        ff_span_t line = ff_span_trim_start(ff_span_take_line(&text));
        if (take_keyword(&line, "define")) {
            module->defines_functions = true;
            text.begin = line.begin;
            scan_function(module, &text, true);
            arrlast(module->functions).facts.definition = (ff_span_t){line.begin, text.end};
        } else if (ff_span_starts(line, "!")) {
            ff_text_map_add(module->node_indices, ff_ir_take_node_number(&line), FF_COUNT(module->nodes));
            arrput(module->nodes, line);
        } else if (take_keyword(&line, "declare")) {
            scan_function(module, &line, false);
        } else if (take_keyword(&line, "attributes")) {
            text.begin = line.begin;
            scan_group(module, &text);
        } else if (take_keyword(&line, "source_filename")) {
            module->names_source = true;
        } else if (take_keyword(&line, "target")) {
            ff_span_t what = ff_ir_take_token(&line);
            if (ff_span_is(what, "triple"))
                module->triple = take_value(&line);
            else if (ff_span_is(what, "datalayout"))
                module->data_layout = take_value(&line);
        }
    }
    return module;
}

void ff_module_destroy(ff_module_t *module) {
    g_hash_table_unref(module->function_indices);
    g_hash_table_unref(module->group_indices);
    g_hash_table_unref(module->node_indices);
    arrfree(module->nodes);
    arrfree(module->functions);
    arrfree(module->unnamed[false]);
    arrfree(module->unnamed[true]);
    arrfree(module->groups);
    arrfree(module->group_texts);
    arrfree(module->group_references);
    g_free(module);
}

ff_span_t ff_module_triple(const ff_module_t *module) {
    return module->triple;
}

uint32_t ff_module_llvm_version(const ff_module_t *module) {
    /* Buffer resources have had a 48-bit index since LLVM 21. */
    for (ff_span_t rest = module->data_layout; !ff_span_is_empty(rest); rest.begin++) {
        if (ff_span_starts(rest, "-p8:128:128:128:48-"))
            return 22;
        if (ff_span_starts(rest, "-p8:128:128-"))
            return 19;
    }
    return 0;
}

ff_span_t ff_module_gpu(const ff_module_t *module) {
    FF_EACH (group, module->groups)
        if (!ff_span_is_empty(group->gpu))
            return group->gpu;
    return (ff_span_t){0};
}

bool ff_module_defines_functions(const ff_module_t *module) {
    return module->defines_functions;
}

bool ff_module_names_source(const ff_module_t *module) {
    return module->names_source;
}

ff_span_t ff_module_node(const ff_module_t *module, ff_span_t number) {
    uint32_t index = ff_text_map_find(module->node_indices, number);
    return index == FF_NONE ? (ff_span_t){0} : module->nodes[index];
}

bool ff_module_facts(const ff_module_t *module, const char *name, ff_ir_facts_t *facts) {
    uint32_t index = ff_text_map_find(module->function_indices, ff_span_of(name));
    if (index == FF_NONE)
        return false;
    *facts = module->functions[index].facts;
    FF_EACH_IN (reference, module->group_references, module->functions[index].groups) {
        uint32_t group_index = ff_text_map_find(module->group_indices, *reference);
        if (group_index == FF_NONE)
            continue;
        const ff_ir_facts_t *group = &module->groups[group_index];
        facts->gpu = group->gpu.begin ? group->gpu : facts->gpu;
        facts->wave_size = group->wave_size ? group->wave_size : facts->wave_size;
        facts->vgpr_count = group->vgpr_count ? group->vgpr_count : facts->vgpr_count;
        facts->least_waves = group->least_waves ? group->least_waves : facts->least_waves;
        facts->is_naked |= group->is_naked;
        facts->returns_twice |= group->returns_twice;
    }
    return true;
}

/* Hand-written MIR may not say that a kernel is an entry point. */
static const ff_span_t *unnamed_candidates(const ff_module_t *module, bool is_entry) {
    return module->unnamed[is_entry] ? module->unnamed[is_entry] : module->unnamed[!is_entry];
}

char *ff_module_name_unnamed(const ff_module_t *module, bool is_entry, uint32_t ordinal) {
    const ff_span_t *numbers = module ? unnamed_candidates(module, is_entry) : NULL;
    return FF_COUNT(numbers) == 1 ? g_strndup(numbers->begin, ff_span_length(*numbers))
                                  : g_strdup_printf("__unnamed_%u", ordinal);
}

bool ff_module_unnamed_facts(const ff_module_t *module, bool is_entry, ff_ir_facts_t *facts) {
    const ff_span_t *numbers = unnamed_candidates(module, is_entry);
    FF_EACH (number, numbers) {
        g_autofree char *name = g_strndup(number->begin, ff_span_length(*number));
        ff_ir_facts_t one = {0};
        ff_module_facts(module, name, &one);
        one.gpu = one.gpu.begin ? one.gpu : ff_span_of("");
        if (number == numbers)
            *facts = one;
        if (one.wave_size != facts->wave_size || !ff_spans_equal(one.gpu, facts->gpu))
            return false;
        if (one.convention != facts->convention || one.is_naked != facts->is_naked) {
            facts->convention = FF_CONVENTION_OTHER;
            facts->is_naked = false;
        }
        /* The tightest limits on registers suit them all. */
        if (one.vgpr_count && (!facts->vgpr_count || one.vgpr_count < facts->vgpr_count))
            facts->vgpr_count = one.vgpr_count;
        facts->least_waves = MAX(facts->least_waves, one.least_waves);
        facts->calls_returns_twice |= ff_module_calls_returns_twice(module, one.definition);
    }
    return numbers != NULL;
}

static ff_span_t find_attribute(ff_span_t text, const char *name) {
    while (!ff_span_is_empty(text)) {
        ff_span_t token = ff_ir_take_token(&text);
        ff_span_t value = take_value(&text);
        if (ff_span_is(unquote(token), name))
            return value.begin ? value : (ff_span_t){token.end, token.end};
    }
    return (ff_span_t){0};
}

ff_span_t ff_module_attribute(const ff_module_t *module, const char *function, const char *name) {
    uint32_t index = ff_text_map_find(module->function_indices, ff_span_of(function));
    if (index == FF_NONE)
        return (ff_span_t){0};
    ff_span_t value = find_attribute(module->functions[index].attributes, name);
    FF_EACH_IN (reference, module->group_references, module->functions[index].groups) {
        uint32_t group = ff_text_map_find(module->group_indices, *reference);
        if (!value.begin && group != FF_NONE)
            value = find_attribute(module->group_texts[group], name);
    }
    return value;
}

static bool marks_returns_twice(const ff_module_t *module, ff_span_t token, ff_span_t *rest) {
    if (ff_span_is(token, "@")) {
        g_autoptr(GString) name = ff_ir_take_name(rest);
        ff_ir_facts_t callee;
        return ff_module_facts(module, name->str, &callee) && callee.returns_twice;
    }
    uint32_t group = ff_text_map_find(module->group_indices, token);
    return group == FF_NONE ? ff_span_is(token, RETURNS_TWICE) : module->groups[group].returns_twice;
}

bool ff_module_calls_returns_twice(const ff_module_t *module, ff_span_t definition) {
    if (!module->mentions_returns_twice)
        return false;
    ff_span_t token;
    while (token = ff_ir_take_token(&definition), !ff_span_is_empty(token) && !ff_span_is(token, "define") &&
                                                      !ff_span_is(token, "declare") &&
                                                      !ff_span_is(token, "attributes"))
        if (marks_returns_twice(module, token, &definition))
            return true;
    return false;
}
