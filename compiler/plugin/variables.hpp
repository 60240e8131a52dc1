// What the source program calls a MachineFunction's frame objects.
#pragma once

#include "compiler/plugin/numbering.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/StringSaver.h>

#include <memory>

namespace framefold {

using Bytes = std::unique_ptr<GBytes, decltype(&g_bytes_unref)>;

// As ff_variables_encode() gives them, and as the MIR reader would find them.
inline Bytes readVariables(const llvm::MachineFunction &function, const Numbering &numbering) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver strings(memory);
    auto text = [&](llvm::StringRef name) { return name.empty() ? nullptr : strings.save(name).data(); };
    std::vector<ff_variable_t> variables(numbering.objects().size());
    for (const llvm::MachineFunction::VariableDbgInfo &info : function.getInStackSlotVariableDbgInfo()) {
        uint32_t index = numbering.object(info.getStackSlot());
        if (index != FF_NONE && info.Var && !variables[index].name)
            variables[index] = {text(info.Var->getName()), text(info.Var->getFilename()),
                                info.Var->getLine()};
    }
    for (auto [variable, object] : llvm::zip(variables, numbering.objects())) {
        const llvm::AllocaInst *alloca = function.getFrameInfo().getObjectAllocation(object.frameIndex);
        if (!variable.name && alloca)
            variable.name = text(alloca->getName());
    }
    return {ff_variables_encode(variables.data(), variables.size()), g_bytes_unref};
}

} // namespace framefold
