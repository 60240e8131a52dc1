#include "tools/cli/hazards.h"

#include "tools/cli/text.h"

/* A base register into one local may reach another. The text does not show whether one does. */
static bool has_local_block(const ff_function_t *function) {
    size_t count = 0;
    FF_EACH (object, function->objects)
        count += (object->flags & (FF_OBJECT_LOCAL_OFFSET | FF_OBJECT_REMOVED)) == FF_OBJECT_LOCAL_OFFSET;
    return count > 1;
}

/* The opcode shows them, also in a file that was lowered before we read it and so has no flags. */
static bool has_virtual_lanes(const ff_function_t *function) {
    FF_EACH (instruction, function->instructions)
        if (instruction->operands.count && ff_operand_at(function, instruction, 0)->kind == FF_OPERAND_VREG &&
            g_str_equal(function->names[instruction->opcode], "SI_SPILL_S32_TO_VGPR"))
            return true;
    return false;
}

uint32_t ff_hazards_of(const ff_function_t *function) {
    bool loses_whole_wave = function->properties.llvm_version == 19 && has_virtual_lanes(function);
    return (uint32_t)has_local_block(function) << FF_HAZARD_LOCAL_BLOCK | (uint32_t)loses_whole_wave
                                                                              << FF_HAZARD_WHOLE_WAVE_VREG;
}

void ff_hazards_add_file(ff_hazards_t *hazards, const char *path, uint32_t bits) {
    hazards->file_count += bits != 0;
    for (ff_hazard_t hazard = 0; hazard < FF_HAZARD_COUNT; hazard++)
        if (bits >> hazard & 1 && !hazards->first_files[hazard])
            hazards->first_files[hazard] = path;
}

void ff_hazards_warn(const ff_hazards_t *hazards, FILE *out) {
    static const char *const losses[FF_HAZARD_COUNT] = {
        [FF_HAZARD_LOCAL_BLOCK] = "the layout of the local block, on which base registers may depend",
        [FF_HAZARD_WHOLE_WAVE_VREG] = "which of LLVM 19's virtual VGPRs are whole-wave",
    };
    if (hazards->file_count == 0)
        return;
    g_autoptr(GString) causes = g_string_new(NULL);
    for (ff_hazard_t hazard = 0; hazard < FF_HAZARD_COUNT; hazard++)
        if (hazards->first_files[hazard])
            g_string_append_printf(causes, "%s%s (first in %s)", causes->len ? ", and " : "", losses[hazard],
                                   hazards->first_files[hazard]);
    ff_print_line(
        out,
        "framefold: warning: resuming llc from %zu written file%s may give wrong code, since MIR loses %s. "
        "Use rewritten MIR to measure, compare and test, not to ship.",
        hazards->file_count, ff_plural(hazards->file_count), causes->str);
}
