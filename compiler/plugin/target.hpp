// What LLVM's general interfaces do not say plainly of a function.
#pragma once

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Function.h>

namespace framefold {

// GlobalISel does not set the function's own flag.
inline bool returnsTwice(const llvm::MachineFunction &function) {
    return function.exposesReturnsTwice() || function.getFunction().callsFunctionThatReturnsTwice();
}

inline llvm::MachineMemOperand::Flags lastUseFlag(const llvm::TargetInstrInfo &opcodes) {
    for (auto [flag, name] : opcodes.getSerializableMachineMemOperandTargetFlags())
        if (llvm::StringRef(name) == "amdgpu-last-use")
            return flag;
    return llvm::MachineMemOperand::MONone;
}

inline llvm::StringRef opcodeName(const llvm::MachineInstr &instruction) {
    return instruction.getMF()->getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
}

} // namespace framefold
