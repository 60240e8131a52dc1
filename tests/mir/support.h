/* What the tests of the MIR reader and writer share. Each helper fails the test if it cannot do its job. */
#pragma once

#include "mir/mir.h"

#include <criterion/criterion.h>

/* A file that holds one function, with this header and these lines in its first block. */
#define FUNCTION(header, lines) "---\nname: f\n" header "body: |\n  bb.0:\n" lines "...\n"

char *load_fixture(const char *name);
char *replace_all(const char *text, const char *old, const char *replacement);

/* The path in messages is "t.mir". */
ff_mir_file_t *try_read(const char *text, size_t length, GError **error);
ff_mir_file_t *read_text(const char *text);
const ff_function_t *function_of(const ff_mir_file_t *file, uint32_t index);
GBytes *encode_text(const char *text, uint32_t index);

/* The file with function `index` replaced by `rewritten`, which may be NULL. */
char *write_one(const ff_mir_file_t *file, uint32_t index, ff_function_t *rewritten);

/* What llc prints for `input`. `arguments` are separated by spaces. */
char *run_llc(unsigned version, const char *arguments, const char *input);

/* program.ll as that version of llc prints it at that stage. */
char *capture(unsigned version, ff_stage_t stage, bool simplify);

/* All that the text can carry of a function, in a form that does not depend on how its parts are numbered. */
char *describe(const ff_function_t *function);

/* Makes a few changes of any kind. The result is valid, but means nothing. */
void rewrite_at_random(ff_function_t *function, GRand *random);

/* Moves every use of a register to a new one. */
uint32_t rename_vreg(ff_function_t *function, uint32_t vreg);

void make_fixed(ff_function_t *function, uint32_t object, int64_t offset);
ff_instruction_t new_instruction(ff_function_t *function, const char *opcode, const ff_operand_t *operands,
                                 uint32_t count);
void insert_instruction(ff_function_t *function, uint32_t block, uint32_t position,
                        ff_instruction_t instruction);
void remove_instruction(ff_function_t *function, uint32_t block, uint32_t position);
void add_live_in(ff_function_t *function, uint32_t block, ff_live_in_t live_in);

static inline ff_physreg_t sgpr(uint32_t number) {
    return FF_PHYSREG(FF_FILE_SGPR, 2 * number, 2);
}

static inline ff_physreg_t vgpr(uint32_t number) {
    return FF_PHYSREG(FF_FILE_VGPR, 2 * number, 2);
}
