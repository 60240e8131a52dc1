#include "mir/reader.h"

#include "proto/limits.h"

void ff_reader_init(ff_reader_t *reader, ff_source_t *source) {
    reader->source = source;
    reader->function = source->function = ff_function_new();
    reader->names = ff_text_map_new();
    reader->symbols = ff_text_map_new();
    reader->objects = ff_text_map_new();
    reader->sparse_vregs = ff_text_map_new();
    reader->scratch = g_string_new(NULL);
}

void ff_reader_clear(ff_reader_t *reader) {
    g_hash_table_unref(reader->names);
    g_hash_table_unref(reader->symbols);
    g_hash_table_unref(reader->objects);
    g_hash_table_unref(reader->sparse_vregs);
    g_string_free(reader->scratch, true);
    arrfree(reader->register_entries);
    arrfree(reader->dense_vregs);
    arrfree(reader->unlisted_at);
    arrfree(reader->header_numbers);
}

void ff_reader_report(ff_reader_t *reader, const char *at, const char *format, ...) {
    const ff_document_t *document = &reader->source->document;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* What is missing at the very end is missing on the last line, not after it. */
    uint32_t line = ff_document_line(document, MIN(at, ff_span_trim_end(document->text).end));
    g_set_error(&reader->source->error, FF_ERROR, FF_ERROR_INPUT, "%s:%u: %s%s", reader->path, line, cause,
                document->may_be_cut ? " (the file lacks its last `...` and may be truncated)" : "");
}

bool ff_reader_fail_syntax(ff_reader_t *reader, const ff_cursor_t *cursor) {
    ff_span_t found = ff_span_trim_start(ff_cursor_rest(cursor));
    if (ff_span_is_empty(found))
        return FF_READER_FAIL(reader, cursor->at, "expected %s, but the line ends", cursor->expected);
    return FF_READER_FAIL(reader, cursor->at, "expected %s at `%s`", cursor->expected,
                          ff_span_show(found).text);
}

bool ff_reader_name(ff_reader_t *reader, const char *at, ff_span_t name, uint32_t *index) {
    *index = ff_text_map_find(reader->names, name);
    if (*index != FF_NONE)
        return true;
    *index = FF_COUNT(reader->function->names);
    if (*index == FF_MAX_NAMES)
        return FF_READER_FAIL(reader, at, "more than %d distinct opcodes and classes", FF_MAX_NAMES);
    if (ff_span_is_empty(name) || !ff_is_word(name))
        return FF_READER_FAIL(reader, at, "`%s` is not a name", ff_span_show(name).text);
    ff_text_map_add(reader->names, name, *index);
    arrput(reader->function->names, g_strndup(name.begin, ff_span_length(name)));
    return true;
}

/* In a file with no triple, classes and registers are all that tells another target from ours. */
bool ff_reader_class(ff_reader_t *reader, const char *at, ff_span_t name, uint32_t *index) {
    static const char *const ours[] = {"vgpr",      "sreg_",   "vreg_", "sgpr", "agpr", "areg_",    "av_",
                                       "vs_",       "vcc",     "scc",   "ttmp", "m0_",  "ccr_sgpr", "gfx_ccr",
                                       "vregorlds", "pseudo_", "lds_",  "_",    NULL};
    if (!reader->trusts_classes && !ff_span_starts_any(name, ours))
        return FF_READER_FAIL(reader, at, "`%s` is not an AMDGPU register class", ff_span_show(name).text);
    return ff_reader_name(reader, at, name, index);
}

bool ff_reader_physreg(ff_reader_t *reader, const char *at, ff_span_t name, ff_physreg_t *reg) {
    static const char *const named[] = {
        "src_",   "flat_scr", "xnack_mask", "sgpr_null",  "private_rsrc_reg", "fp_reg",    "sp_reg",
        "pc_reg", "tba",      "tma",        "lds_direct", "asynccnt",         "tensorcnt", NULL};
    if (ff_physreg_parse(name.begin, ff_span_length(name), reg))
        return true;
    if (!ff_span_starts_any(name, named))
        return FF_READER_FAIL(reader, at, "`$%s` is not an AMDGPU register", ff_span_show(name).text);
    uint32_t index = 0;
    if (!ff_reader_name(reader, at, name, &index))
        return false;
    *reg = ff_physreg_named(index);
    return true;
}

bool ff_reader_subreg(ff_reader_t *reader, ff_span_t name, ff_subreg_t *subreg) {
    uint32_t index = 0;
    if (ff_subreg_parse(name.begin, ff_span_length(name), subreg))
        return true;
    if (!ff_reader_name(reader, name.begin, name, &index))
        return false;
    *subreg = (ff_subreg_t)(FF_SUBREG_NAMED | index);
    return true;
}

/* One space between tokens, whatever the text has, so that `@g+4` and `@g + 4` are one symbol. */
static ff_span_t respace(ff_span_t text, GString *out) {
    ff_cursor_t cursor = {text.begin, text.end, NULL};
    g_string_truncate(out, 0);
    while (ff_cursor_peek(&cursor)) {
        const char *begin = cursor.at;
        if (!ff_cursor_take_name(&cursor))
            cursor.at = MAX(cursor.at, begin + 1);
        ff_span_append(out, (ff_span_t){begin, cursor.at});
        g_string_append_c(out, ' ');
    }
    return (ff_span_t){out->str, out->str + out->len};
}

uint32_t ff_reader_symbol(ff_reader_t *reader, ff_span_t text) {
    ff_span_t key = respace(text, reader->scratch);
    uint32_t symbol = ff_text_map_find(reader->symbols, key);
    if (symbol == FF_NONE) {
        symbol = reader->function->symbol_count++;
        ff_text_map_add(reader->symbols, key, symbol);
        arrput(reader->source->symbols, text);
    }
    return symbol;
}

/* A number as a key of a table. Its NUL bytes keep it apart from any name. */
static ff_span_t number_key(const uint64_t *number) {
    return (ff_span_t){(const char *)number, (const char *)(number + 1)};
}

uint32_t ff_reader_find_vreg(const ff_reader_t *reader, ff_span_t name, uint32_t number) {
    if (!ff_span_is_empty(name))
        return ff_text_map_find(reader->sparse_vregs, name);
    if (number < FF_COUNT(reader->dense_vregs))
        return reader->dense_vregs[number];
    return ff_text_map_find(reader->sparse_vregs, number_key(&(uint64_t){number}));
}

static void index_vreg_number(ff_reader_t *reader, uint32_t number, uint32_t index) {
    /* The dense table grows no larger than the text, whatever the numbers. */
    if (number >= ff_span_length(reader->source->document.text)) {
        ff_text_map_add(reader->sparse_vregs, number_key(&(uint64_t){number}), index);
        return;
    }
    while (FF_COUNT(reader->dense_vregs) <= number)
        arrput(reader->dense_vregs, FF_NONE);
    reader->dense_vregs[number] = index;
}

bool ff_reader_add_vreg(ff_reader_t *reader, const char *at, ff_vreg_source_t source, ff_vreg_t vreg) {
    uint32_t index = FF_COUNT(reader->function->vregs);
    if (index == FF_MAX_VREGS)
        return FF_READER_FAIL(reader, at, "more than %d virtual registers", FF_MAX_VREGS);
    /* This leaves numbers for the registers that passes add. */
    if (source.number > INT32_MAX)
        return FF_READER_FAIL(reader, at, "the number of %%%u is above %d", source.number, INT32_MAX);
    if (ff_span_is_empty(source.name)) {
        index_vreg_number(reader, source.number, index);
        reader->source->next_vreg_number = MAX(reader->source->next_vreg_number, source.number + 1);
    } else {
        ff_text_map_add(reader->sparse_vregs, source.name, index);
    }
    arrput(reader->function->vregs, vreg);
    arrput(reader->source->vregs, source);
    return true;
}

static const char *object_prefix(bool is_fixed) {
    return is_fixed ? "%fixed-stack." : "%stack.";
}

bool ff_reader_object(ff_reader_t *reader, const char *at, bool is_fixed, uint32_t id, uint32_t *index) {
    *index = ff_text_map_find(reader->objects, number_key(&(uint64_t){(uint64_t)id << 1 | is_fixed}));
    return *index != FF_NONE ||
           FF_READER_FAIL(reader, at, "%s%u is not listed under `%s:`", object_prefix(is_fixed), id,
                          is_fixed ? "fixedStack" : "stack");
}

bool ff_reader_add_object(ff_reader_t *reader, const ff_node_t *node, ff_object_t object) {
    bool is_fixed = object.flags & FF_OBJECT_FIXED;
    uint64_t key = (uint64_t)object.id << 1 | is_fixed;
    uint32_t index = FF_COUNT(reader->function->objects);
    if (index == FF_MAX_OBJECTS)
        return FF_READER_FAIL(reader, node->text.begin, "more than %d frame objects", FF_MAX_OBJECTS);
    if (ff_text_map_find(reader->objects, number_key(&key)) != FF_NONE)
        return FF_READER_FAIL(reader, node->text.begin, "%s%u is listed twice", object_prefix(is_fixed),
                              object.id);
    ff_text_map_add(reader->objects, number_key(&key), index);
    arrput(reader->function->objects, object);
    arrput(reader->source->objects, node);
    return true;
}
