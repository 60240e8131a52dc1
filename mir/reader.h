/* The state of reading one function, and the look-ups that turn its text into indices.
 *
 * Whatever returns bool here has set the source's error when it is false. */
#pragma once

#include "mir/source.h"
#include "mir/syntax.h"

enum {
    FF_MIR_MAX_DOCUMENT_BYTES = 1 << 30,
};

/* An entry of `registers:` but for its id. Entries repeat, so libyaml sees each form once in a file. */
typedef struct {
    char *class_name;
    char *preferred;
    uint32_t flags;          /* FF_VREG_* */
    bool has_flags;          /* has the key, which LLVM 19 lacks */
    ff_vreg_t vreg;          /* what it means in one function, whose names it uses */
    const char *resolved_in; /* where that function's text begins */
} ff_register_form_t;

typedef struct {
    ff_text_map_t *indices;
    ff_register_form_t *forms;
} ff_register_forms_t;

typedef struct {
    ff_span_t text;
    uint32_t number;
    uint32_t form;
} ff_register_entry_t;

typedef struct {
    const char *path;
    bool trusts_classes; /* a triple says that this is AMDGPU */
    bool is_from_llc;    /* by the look of its IR module */
    ff_register_forms_t *register_forms;
    ff_source_t *source;
    ff_function_t *function;
    ff_register_entry_t *register_entries;
    ff_text_map_t *names;
    ff_text_map_t *symbols;
    ff_text_map_t *objects;
    ff_text_map_t *sparse_vregs; /* named, or numbered too high for dense_vregs */
    uint32_t *dense_vregs;       /* by number */
    const char **unlisted_at;    /* for each register without an entry, its first mention */
    uint32_t *header_numbers;    /* of the virtual registers that the header names */
    GString *scratch;
} ff_reader_t;

void ff_reader_init(ff_reader_t *reader, ff_source_t *source);
void ff_reader_clear(ff_reader_t *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_reader_t, ff_reader_clear)

/* `at` lies in the function's document. */
G_GNUC_PRINTF(3, 4) void ff_reader_report(ff_reader_t *reader, const char *at, const char *format, ...);
#define FF_READER_FAIL(reader, at, ...) (ff_reader_report(reader, at, __VA_ARGS__), false)

/* Reports what the cursor expected and found. */
bool ff_reader_fail_syntax(ff_reader_t *reader, const ff_cursor_t *cursor);

/* Text that is looked up may lie anywhere; `at` is its place in the document. */
bool ff_reader_name(ff_reader_t *reader, const char *at, ff_span_t name, uint32_t *index);
bool ff_reader_class(ff_reader_t *reader, const char *at, ff_span_t name, uint32_t *index);
bool ff_reader_physreg(ff_reader_t *reader, const char *at, ff_span_t name, ff_physreg_t *reg);
bool ff_reader_subreg(ff_reader_t *reader, ff_span_t name, ff_subreg_t *subreg);
uint32_t ff_reader_symbol(ff_reader_t *reader, ff_span_t text);

/* %name if the name is not empty, else %number. Finding gives FF_NONE for a register not yet seen. */
uint32_t ff_reader_find_vreg(const ff_reader_t *reader, ff_span_t name, uint32_t number);
bool ff_reader_add_vreg(ff_reader_t *reader, const char *at, ff_vreg_source_t source, ff_vreg_t vreg);

bool ff_reader_object(ff_reader_t *reader, const char *at, bool is_fixed, uint32_t id, uint32_t *index);
bool ff_reader_add_object(ff_reader_t *reader, const ff_node_t *node, ff_object_t object);

/* The steps, in order. Parsing the header gives the source its tree and its name. */
bool ff_parse_header(ff_reader_t *reader);
bool ff_read_header(ff_reader_t *reader);
bool ff_read_body(ff_reader_t *reader);
bool ff_read_save_points(ff_reader_t *reader);

/* Parts of those steps. Splitting is false, with no error, if the list is not laid out as llc does it. */
bool ff_split_registers(ff_reader_t *reader);
bool ff_read_registers(ff_reader_t *reader);
bool ff_read_objects(ff_reader_t *reader);
bool ff_read_instruction(ff_reader_t *reader, const ff_syntax_t *syntax, uint32_t flags);
void ff_register_forms_clear(ff_register_forms_t *forms);
