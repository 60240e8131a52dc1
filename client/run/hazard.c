#include "client/run/hazard.h"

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
    bool loses_whole_wave = ff_has_llvm19_forms(&function->properties) && has_virtual_lanes(function);
    return (uint32_t)has_local_block(function) << FF_HAZARD_LOCAL_BLOCK | (uint32_t)loses_whole_wave
                                                                              << FF_HAZARD_WHOLE_WAVE_VREG;
}
