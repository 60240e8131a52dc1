/* The parts of one instruction's text. Scanning looks nothing up and changes nothing, so the reader and, for
 * the few instructions that it reprints, the writer both use it. */
#pragma once

#include "mir/cursor.h"
#include "proto/function.h"

enum {
    FF_MIR_MAX_OPERANDS = 65535, /* of one instruction; also of its memory operands */
};

typedef struct {
    ff_span_t text;
    /* Its kind, flags and tie are final. The value is an immediate or the N of %N, %bb.N and %stack.N. */
    ff_operand_t operand;
    bool is_fixed;  /* %fixed-stack.N */
    ff_span_t name; /* of a register that has one, a subregister index or a mask; a custom mask's list */
    ff_span_t subreg;
    ff_span_t class_name;
    ff_span_t type; /* with its parentheses */
} ff_operand_syntax_t;

typedef enum {
    FF_METADATA_TBAA,
    FF_METADATA_ALIAS_SCOPE,
    FF_METADATA_NOALIAS,
    FF_METADATA_NOALIAS_ADDRSPACE,
    FF_METADATA_RANGE,
    FF_METADATA_COUNT,
} ff_metadata_t;

typedef struct {
    const char *name;
    uint16_t flag; /* FF_ACCESS_*, or 0 if the function does not record it */
} ff_metadata_kind_t;

#define FF_LAST_USE_WORD "\"amdgpu-last-use\""

extern const ff_metadata_kind_t ff_metadata_kinds[FF_METADATA_COUNT];

typedef struct {
    ff_span_t text;
    ff_access_t access;  /* final but for `pointer`, which is the N of %stack.N */
    bool is_fixed;       /* %fixed-stack.N */
    ff_span_t flags;     /* all before `load` or `store` */
    ff_span_t invariant; /* within flags, with the space after it */
    ff_span_t last_use;  /* likewise */
    ff_span_t action;    /* from `load` or `store` to the size */
    ff_span_t pointer;
    ff_span_t metadata[FF_METADATA_COUNT]; /* such as `!tbaa !4` */
} ff_access_syntax_t;

/* Start with {0}. Scanning into it again reuses its arrays. */
typedef struct {
    ff_span_t text;
    ff_operand_syntax_t *operands;
    uint32_t definition_count; /* operands left of `=` */
    uint32_t flags;            /* FF_INSTRUCTION_FRAME_* */
    ff_span_t *other_flags;
    ff_span_t opcode;
    ff_span_t trailer;        /* what follows the operands: symbols, markers, the debug location */
    ff_span_t debug_location; /* within the trailer */
    ff_access_syntax_t *accesses;
} ff_syntax_t;

/* Stops at the end of the line, or before a bundle's brace. */
bool ff_scan_instruction(ff_cursor_t *cursor, ff_syntax_t *syntax);
bool ff_scan_access(ff_cursor_t *cursor, ff_access_syntax_t *syntax);

void ff_syntax_clear(ff_syntax_t *syntax);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_syntax_t, ff_syntax_clear)

/* The address space of a memory operand that states none. */
uint32_t ff_implied_address_space(ff_pointer_kind_t kind);
