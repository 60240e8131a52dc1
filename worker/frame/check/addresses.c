/* A reference to an object that was rewritten: it is legal, and shows where the object now lies. */
#include "worker/frame/check/checker.h"

#include <inttypes.h>

enum {
    SOFFSET_OPERAND = 3,
};

/* The base must have a class that is as good as `class`, unless that is NULL. */
static bool note_base(ff_checker_t *checker, ff_pair_t pair, uint32_t position, const char *class,
                      int64_t shift) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    const ff_operand_t *old = ff_operand_at(before, &before->instructions[pair.before], position);
    const ff_operand_t *new = ff_operand_at(after, &after->instructions[pair.after], position);
    if (!ff_check_is_base(checker, new) || (new->flags & ~FF_OPERAND_KILLED) || new->subreg || new->tied)
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "an address became something other than a plain use of a base register");
    const ff_base_t *base = &checker->bases[new->value];
    ff_place_t use = FF_AFTER(pair.after);
    ff_place_t definition = FF_AFTER(base->definition);
    if (base->object == FF_NONE || !ff_check_base_reaches(base, pair.after))
        return ff_check_unsound(checker, use, definition,
                                "a base register holds no address where it is used, on some path or lane");
    if (class && ff_check_class_loss(ff_check_class(class),
                                     ff_check_class(after->names[after->vregs[new->value].class_name])))
        return ff_check_unsound(checker, use, definition, "a base register's class does not suit its use");
    if (ff_check_offset_in_space(&after->objects[base->object]) + base->constant < 0)
        return ff_check_unsound(checker, use, definition,
                                "a base register points below the start of its memory");
    return ff_check_note_position(checker, (uint32_t)old->value,
                                  ff_check_position(after, base->object) + base->constant + shift, pair);
}

/* The class that an instruction asks of a register in place of an object; NULL if either bank may do. */
static const char *class_of_value(const ff_function_t *function, const ff_instruction_t *instruction) {
    const char *name = function->names[instruction->opcode];
    static const char *const vector[] = {"BUFFER_", "SCRATCH_", "FLAT_", "GLOBAL_", "DS_"};
    for (size_t i = 0; i < G_N_ELEMENTS(vector); i++)
        if (g_str_has_prefix(name, vector[i]))
            return "vgpr_32";
    const ff_operand_t *result = ff_operand_at(function, instruction, 0);
    bool copies_to_scalar = false;
    if (g_str_equal(name, "COPY") || g_str_equal(name, "REG_SEQUENCE") ||
        g_str_equal(name, "INSERT_SUBREG")) {
        copies_to_scalar =
            result->kind == FF_OPERAND_VREG
                ? ff_check_class(function->names[function->vregs[result->value].class_name]).files ==
                      FF_IN_SGPRS
                : ff_physreg_file((ff_physreg_t)result->value) == FF_FILE_SGPR;
    }
    return copies_to_scalar || g_str_has_prefix(name, "S_") ? "sreg_32" : NULL;
}

bool ff_check_address_value(ff_checker_t *checker, ff_pair_t pair, uint32_t position) {
    const ff_function_t *after = checker->after.function;
    return note_base(checker, pair, position, class_of_value(after, &after->instructions[pair.after]), 0);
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
    /* LLVM takes accesses through two frame indices for disjoint, so this one must name the storage itself.
     */
    if (new[form.address].kind == FF_OPERAND_OBJECT)
        return ff_check_note_home(checker, (uint32_t)old[form.address].value,
                                  (uint32_t) new[form.address].value, is - was, pair);
    bool is_scalar = form.mode == FF_SCRATCH_SCALAR || form.mode == FF_SCRATCH_BOTH;
    return note_base(checker, pair, form.address, is_scalar ? "sreg_32_xexec_hi" : "vgpr_32", is - was);
}
