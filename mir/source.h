/* A function as read, with the place of each of its parts in the text: what the reader leaves for the writer.
 */
#pragma once

#include "mir/documents.h"
#include "mir/mir.h"
#include "mir/module.h"
#include "mir/text_map.h"
#include "mir/tree.h"

typedef struct {
    ff_span_t text;
    uint32_t line;
} ff_instruction_source_t;

typedef struct {
    const char *label;
    const char *head_end;     /* of the last line before the instructions: label, successors or live-ins */
    const char *end;          /* of the last instruction or brace */
    ff_range_t live_in_lines; /* in the source's live_in_lines */
    bool has_braces;
} ff_block_source_t;

typedef struct {
    ff_span_t entry;      /* in `registers:` */
    ff_span_t name;       /* of %name */
    ff_span_t type;       /* such as (s32) */
    uint32_t number;      /* of %N */
    uint32_t hint;        /* the N of `preferred-register: '%N'`, or FF_NONE */
    uint32_t declared_at; /* if it has no entry: the first instruction that states its class */
} ff_vreg_source_t;

/* Arrays that share a name with one of the function's run parallel to it. */
typedef struct {
    ff_mir_entry_t entry;
    char *name;
    GError *error;
    ff_function_t *function; /* NULL after an error */
    ff_document_t document;
    ff_tree_t header;
    ff_instruction_source_t *instructions;
    ff_block_source_t *blocks;
    ff_vreg_source_t *vregs;
    const ff_node_t **objects;
    ff_span_t *symbols;
    ff_span_t *live_in_lines;
    uint32_t *header_vregs; /* those that live-ins and hints name, which need a class even if unused */
    uint32_t next_vreg_number;
    const char **repairs; /* the `_lo` of each implicit $vcc_lo, in order */
} ff_source_t;

struct ff_mir_file {
    GBytes *bytes;
    ff_span_t text;
    ff_module_t *module;    /* NULL if the file has none */
    ff_text_map_t *indices; /* of the sources, by name */
    ff_source_t *sources;
};

/* The spellings of ff_object_type_t and ff_stack_id_t. Both end with NULL. */
extern const char *const ff_object_type_names[FF_OBJECT_TYPE_COUNT + 1];
extern const char *const ff_stack_id_names[FF_STACK_ID_COUNT + 1];

/* In wave32, llc reads an implicit $vcc as $vcc_lo, except on inline assembly. */
static inline bool ff_is_respelt_vcc(const ff_function_t *function, uint32_t opcode,
                                     const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_PHYSREG && (operand->value == FF_VCC || operand->value == FF_VCC_LO) &&
           operand->flags & FF_OPERAND_IMPLICIT && function->properties.wave_size != 64 &&
           !g_str_has_prefix(function->names[opcode], "INLINEASM");
}
