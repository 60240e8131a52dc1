/* The values of one IR function, as far as a comparison of two dumps needs them: what stays the same of a
 * value's name, and the alloca from which a pointer derives. Malformed IR gives fewer facts, never an error.
 */
#pragma once

#include "mir/text.h"

typedef struct ff_ir_values ff_ir_values_t;

/* `definition` begins after `define`, and may run past the function's end. It may be empty. */
ff_ir_values_t *ff_ir_values_scan(ff_span_t definition);
void ff_ir_values_destroy(ff_ir_values_t *values);

/* The name of `%ir.NAME` in a form that does not depend on the order of the allocas, which llc's stack
 * colouring changes, or on where the numbering of unnamed values starts. An unnamed alloca goes by its first
 * use, and another unnamed value by its place among those that are no allocas. */
void ff_ir_append_stable_name(const ff_ir_values_t *values, ff_span_t name, GString *out);

/* The `ir_root` of a memory operand whose pointer is this text: `%ir.NAME`, a global or a constant. It is
 * followed through getelementptr, casts, and any phi or select whose operands agree or are undefined. */
uint32_t ff_ir_root(const ff_ir_values_t *values, ff_span_t pointer);
