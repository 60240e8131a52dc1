/* The state of writing one function. We never print a function whole: we gather patches to its text. */
#pragma once

#include "mir/source.h"
#include "mir/syntax.h"

typedef struct {
    ff_span_t replaced;
    size_t text_begin; /* in the writer's patch_text */
    size_t text_end;
} ff_patch_t;

typedef struct {
    uint32_t number;  /* FF_NONE if it goes by its name */
    bool has_entry;   /* `registers:` will list it */
    bool is_respelt;  /* its number or its class is new, so old text does not serve */
    bool needs_class; /* nothing that is written so far states its class */
} ff_vreg_plan_t;

typedef struct {
    const ff_source_t *source;
    const ff_function_t *before;
    const ff_function_t *after;
    ff_span_t text;
    const char *line_end; /* "\n" or "\r\n" */
    ff_patch_t *patches;
    GString *patch_text;
    ff_vreg_plan_t *vregs;
    ff_syntax_t origin; /* of the instruction that is being printed */
} ff_mir_writer_t;

/* Replaces [begin, end) with all that is appended to the result until the next call. Patches may come in any
 * order, and must not overlap. Insertions at one place keep their order. */
static inline GString *ff_patch(ff_mir_writer_t *writer, const char *begin, const char *end) {
    arrput(writer->patches, ((ff_patch_t){.replaced = {begin, end}, .text_begin = writer->patch_text->len}));
    return writer->patch_text;
}

static inline void ff_start_line(const ff_mir_writer_t *writer, ff_span_t indentation, GString *out) {
    g_string_append(out, writer->line_end);
    ff_span_append(out, indentation);
}

/* The body comes first, since it finds out which registers lose the operand that stated their class. */
void ff_write_body(ff_mir_writer_t *writer);
void ff_write_header(ff_mir_writer_t *writer);

/* Whether the instruction names a register or an object that must be spelt anew. */
bool ff_needs_respelling(const ff_mir_writer_t *writer, const ff_instruction_t *instruction);

/* `replaces_origin`: it stands where its origin stood, and so may keep what only one instruction can have. */
void ff_print_instruction(ff_mir_writer_t *writer, const ff_instruction_t *instruction, bool replaces_origin,
                          GString *out);
void ff_print_physreg(const ff_mir_writer_t *writer, ff_physreg_t reg, GString *out);
void ff_print_object(const ff_mir_writer_t *writer, uint32_t index, GString *out);

/* Prints the operand and is true if it belongs to a debug value whose object has moved into a host. */
bool ff_print_shifted_expression(const ff_mir_writer_t *writer, const ff_instruction_t *instruction,
                                 uint32_t position, GString *out);

/* An entry of the frame can describe only one variable. So that of an object in a host becomes a debug value,
 * whose operands after the host this prints. False if the object has no host or no variable. */
bool ff_print_hosted_variable(const ff_mir_writer_t *writer, uint32_t index, GString *out);
