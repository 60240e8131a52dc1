/* The form of instructions at stage `copies`: which are transparent, and when two anchors are alike. */
#pragma once

#include "worker/frame/check/checker.h"

/* The halves of a virtual register that an operand names. */
typedef struct {
    uint32_t vreg;
    uint8_t first;
    uint8_t total;          /* halves of the register */
    bool has_unknown_index; /* we do not know the index, and take the whole register */
    ff_check_class_t class; /* of just these halves; unknown if the index is */
} ff_part_t;

static inline ff_part_t ff_check_part(const ff_checker_t *checker, const ff_function_t *function,
                                      const ff_operand_t *operand) {
    ff_check_class_t class = checker->classes[function->vregs[operand->value].class_name];
    ff_part_t part = {.vreg = (uint32_t)operand->value, .total = class.halves, .class = class};
    if (!operand->subreg)
        return part;
    uint32_t first = ff_subreg_first(operand->subreg);
    uint32_t halves = ff_subreg_halves(operand->subreg);
    if ((operand->subreg & FF_SUBREG_NAMED) || first + halves > class.halves) {
        part.has_unknown_index = true;
        part.class.files = 0;
    } else {
        part.first = first;
        part.class = ff_check_class_part(class, first, halves);
    }
    return part;
}

typedef enum {
    FF_FORM_OTHER,
    FF_FORM_COPY,      /* of a virtual register, with no other operands */
    FF_FORM_BROADCAST, /* the same, from a scalar register to a virtual vector register */
    FF_FORM_CAST,      /* the same, to a physical register of another width or an unknown class */
    FF_FORM_CONSTANT,
    FF_FORM_UNDEFINED,
} ff_form_t;

/* The destination is operand 0, and may be physical. Its width and bank suit the instruction. */
ff_form_t ff_check_form(const ff_checker_t *checker, const ff_function_t *function, uint32_t index);

/* Whether the instruction after this one is in its bundle. */
static inline bool ff_check_bundle_goes_on(const ff_function_t *function, uint32_t instruction) {
    return instruction + 1 < FF_COUNT(function->instructions) &&
           (function->instructions[instruction + 1].flags & FF_INSTRUCTION_BUNDLED);
}

/* Whether an operand other than a virtual register is as it was. It may lose `killed` or `dead`. */
bool ff_check_operand_is_kept(const ff_checker_t *checker, const ff_operand_t *old, const ff_operand_t *new);

/* All that must hold of two anchors but for the values that they read. */
bool ff_check_anchors_alike(ff_checker_t *checker, ff_pair_t pair);
