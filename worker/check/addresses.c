/* A scratch access whose address was rewritten: it is legal, and shows where the object now lies. */
#include "worker/check/checker.h"

#include <inttypes.h>

enum {
    SOFFSET_OPERAND = 3,
};

static bool suits(const ff_function_t *function, const ff_operand_t *base, ff_scratch_mode_t mode) {
    bool is_scalar = mode == FF_SCRATCH_SCALAR || mode == FF_SCRATCH_BOTH;
    return !ff_check_class_loss(ff_check_class(is_scalar ? "sreg_32_xexec_hi" : "vgpr_32"),
                                ff_check_class(function->names[function->vregs[base->value].class_name]));
}

static bool find_position(ff_checker_t *checker, ff_pair_t pair, const ff_operand_t *address,
                          ff_scratch_mode_t mode, int64_t *position) {
    const ff_function_t *after = checker->after.function;
    if (address->kind == FF_OPERAND_OBJECT) {
        *position = ff_check_position(after, (uint32_t)address->value);
        return true;
    }
    if (!ff_check_is_base(checker, address) || address->flags || address->subreg || address->tied)
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "an address became something other than a plain use of a base register");
    const ff_base_t *base = &checker->bases[address->value];
    ff_place_t use = FF_AFTER(pair.after);
    ff_place_t definition = FF_AFTER(base->definition);
    if (!base->has_value || base->object == FF_NONE || pair.after < base->definition)
        return ff_check_unsound(checker, use, definition,
                                "a base register holds no address where it is used");
    if (!suits(after, address, mode))
        return ff_check_unsound(checker, use, definition, "a base register's class does not suit its access");
    if (ff_check_offset_in_space(&after->objects[base->object]) + base->constant < 0)
        return ff_check_unsound(checker, use, definition,
                                "a base register points below the start of its memory");
    *position = ff_check_position(after, base->object) + base->constant;
    return true;
}

bool ff_check_address(ff_checker_t *checker, ff_pair_t pair, ff_check_scratch_form_t form) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_operand_t *old = ff_operand_at(before, &before->instructions[pair.before], 0);
    const ff_operand_t *new = ff_operand_at(after, &after->instructions[pair.after], 0);
    /* With an object for the address, llc overwrites this operand. With a register it adds it. */
    if (form.mode == FF_SCRATCH_BUFFER &&
        (old[SOFFSET_OPERAND].kind != FF_OPERAND_IMMEDIATE || old[SOFFSET_OPERAND].value))
        return ff_check_cannot_tell(checker, FF_BOTH(pair), "an address changed whose soffset is not 0");
    int64_t base = 0;
    if (!find_position(checker, pair, &new[form.address], form.mode, &base))
        return false;
    const char *gpu = before->properties.gpu;
    int64_t was = old[form.immediate].value;
    int64_t is = new[form.immediate].value;
    if (ff_check_immediate_fault(gpu, form.mode, was, was))
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "an address changed whose immediate may not have been legal");
    const char *fault = ff_check_immediate_fault(gpu, form.mode, was, is);
    if (fault && !ff_check_generation(gpu))
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "the GPU is unknown, and on some the immediate %" PRId64 " %s", is,
                                    fault);
    if (fault)
        return ff_check_unsound(checker, FF_BOTH(pair), "on %s, the immediate %" PRId64 " %s", gpu, is,
                                fault);
    return ff_check_note_position(checker, (uint32_t)old[form.address].value, base + is - was, pair);
}
