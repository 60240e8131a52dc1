// Keeps the places of source variables true when their objects move into hosts.
#pragma once

#include "compiler/plugin/numbering.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace framefold {

// A direct DBG_VALUE that now names the host of the object that it named.
struct ShiftedDebugValue {
    llvm::MachineInstr *instruction;
    int64_t offset;
};

inline void moveDebugLocations(llvm::MachineFunction &function, const ff_function_t &after,
                               const Numbering &numbering, llvm::ArrayRef<ShiftedDebugValue> debugValues) {
    for (llvm::MachineFunction::VariableDbgInfo &variable : function.getInStackSlotVariableDbgInfo()) {
        uint32_t index = numbering.object(variable.getStackSlot());
        if (index == FF_NONE || !variable.Var || !(after.objects[index].flags & FF_OBJECT_REMOVED))
            continue;
        const ff_object_t &object = after.objects[index];
        if (!object.host) {
            variable.Var = nullptr;
            continue;
        }
        variable.updateStackSlot(numbering.objects()[object.host - 1].frameIndex);
        variable.Expr =
            llvm::DIExpression::prepend(variable.Expr, llvm::DIExpression::ApplyOffset, object.offset);
    }
    // A bare frame index stands for the address as a value. With an operation it would be a place in memory.
    for (auto [instruction, offset] : debugValues) {
        const llvm::DIExpression *expression = instruction->getDebugExpression();
        uint8_t flags =
            expression->isComplex() ? llvm::DIExpression::ApplyOffset : llvm::DIExpression::StackValue;
        instruction->getDebugExpressionOp().setMetadata(
            llvm::DIExpression::prepend(expression, flags, offset));
    }
}

} // namespace framefold
