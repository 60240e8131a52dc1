/* What the instructions of `before` do to exec, and so which lanes each spill reaches. */
#pragma once

#include "worker/frame/check/checker.h"

enum {
    FF_LANES_ACTIVE = 1 << 0,
    FF_LANES_ALL = 1 << 1,
    FF_LANES_MIXED = FF_LANES_ACTIVE | FF_LANES_ALL,
};

typedef enum {
    FF_EXEC_KEEPS,   /* no write, or one end of a whole-wave bracket */
    FF_EXEC_BRANCH,  /* an exec branch follows, whose other edge the lanes that it switches off take */
    FF_EXEC_TOGGLE,  /* the same for an XOR: that of an `else`, or the one that ends a waterfall's turn */
    FF_EXEC_REJOIN,  /* an OR with a mask */
    FF_EXEC_NARROW,  /* can only switch lanes off */
    FF_EXEC_WIDEN,   /* S_WQM, or all lanes */
    FF_EXEC_MOVE,    /* from SGPRs */
    FF_EXEC_UNKNOWN, /* can do anything */
} ff_exec_write_t;

/* Fills checker->lanes and checker->exec_writes. An SGPR spill counts as whole-wave: in memory, it sets exec
 * itself. */
void ff_check_read_exec(ff_checker_t *checker);

/* The SGPRs that an instruction combines with exec or moves to it, or those to which it copies exec. NULL if
 * there are none. */
const ff_operand_t *ff_check_exec_source(const ff_function_t *function, const ff_instruction_t *instruction);
const ff_operand_t *ff_check_exec_copy(const ff_checker_t *checker, const ff_instruction_t *instruction);
