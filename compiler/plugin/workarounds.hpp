// Keeps LLVM's own frame passes from their known faults. None of this needs the core.
#pragma once

#include "compiler/plugin/target.hpp"

#include <llvm/CodeGen/MachineFrameInfo.h>

namespace framefold {

// Without markers, LLVM shares no locals.
inline bool removeLifetimeMarkers(llvm::MachineFunction &function) {
    for (llvm::MachineBasicBlock &block : function) {
        for (llvm::MachineInstr &instruction : llvm::make_early_inc_range(block))
            if (instruction.isLifetimeMarker())
                instruction.eraseFromParent();
    }
    return true;
}

// LLVM sets its base registers at the very top. But the prologue saves a whole-wave function's exec in the
// result of this instruction, so a register that is set before it may overwrite that.
inline bool putSetUpFirst(llvm::MachineFunction &function) {
    if (function.getFunction().getCallingConv() != llvm::CallingConv::AMDGPU_Gfx_WholeWave ||
        !function.getFrameInfo().getUseLocalStackAllocationBlock())
        return false;
    llvm::MachineBasicBlock &entry = function.front();
    auto setUp = llvm::find_if(entry, [](const llvm::MachineInstr &instruction) {
        return opcodeName(instruction) == "SI_WHOLE_WAVE_FUNC_SETUP";
    });
    if (setUp == entry.begin() || setUp == entry.end())
        return false;
    entry.splice(entry.begin(), &entry, setUp);
    return true;
}

// LLVM lets a whole-wave spill overwrite what waiting lanes have saved. It never shares across stack IDs, so
// these slots get one of their own while it runs.
inline llvm::SmallVector<int> hideWholeWaveSlots(llvm::MachineFunction &function) {
    llvm::SmallVector<int> hidden;
    for (const llvm::MachineBasicBlock &block : function) {
        for (const llvm::MachineInstr &instruction : block) {
            if (instruction.getNumOperands() > 1 && instruction.getOperand(1).isFI() &&
                opcodeName(instruction).starts_with("SI_SPILL_WWM_"))
                hidden.push_back(instruction.getOperand(1).getIndex());
        }
    }
    for (int index : hidden)
        function.getFrameInfo().setStackID(index, llvm::TargetStackID::NoAlloc);
    return hidden;
}

inline void revealSlots(llvm::MachineFunction &function, llvm::ArrayRef<int> hidden) {
    for (int index : hidden)
        function.getFrameInfo().setStackID(index, llvm::TargetStackID::Default);
}

} // namespace framefold
