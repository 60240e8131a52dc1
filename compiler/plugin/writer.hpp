// Makes a MachineFunction into a rewrite that ff_rewrite_find() has returned.
#pragma once

#include "compiler/plugin/debug_locations.hpp"
#include "compiler/plugin/numbering.hpp"
#include "compiler/plugin/target.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/SlotIndexes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>

namespace framefold {

class Writer {
  public:
    // `indexes` is null where the pipeline keeps none. Nothing is changed yet.
    Writer(llvm::MachineFunction &target, const ff_function_t &before, const ff_function_t &after,
           Numbering &numbering, llvm::SlotIndexes *indexes)
        : target(target), before(before), after(after), numbering(numbering), indexes(indexes) {
    }

    // False if the rewrite names an opcode or a register class that this LLVM lacks.
    bool findNames() {
        for (const ff_instruction_t &instruction : all(after.instructions))
            if (instruction.origin == FF_NONE && !findOpcode(instruction.opcode))
                return false;
        return llvm::all_of(all(after.vregs).drop_front(FF_COUNT(before.vregs)),
                            [&](const ff_vreg_t &vreg) { return findClass(vreg.class_name); });
    }

    void write() {
        for (const char *name : all(after.names))
            numbering.name(name);
        for (const llvm::TargetRegisterClass *regClass : newClasses)
            target.getRegInfo().createVirtualRegister(regClass);
        for (uint32_t index = 0; index < FF_COUNT(after.objects); index++)
            writeObject(index);
        for (auto [index, block] : llvm::enumerate(target))
            writeBlock(block, before.blocks[index].instructions.first, after.blocks[index].instructions);
    }

    llvm::ArrayRef<ShiftedDebugValue> debugValuesToShift() const {
        return debugValues;
    }

  private:
    llvm::MachineFunction &target;
    llvm::MachineFrameInfo &frame = target.getFrameInfo();
    const llvm::TargetInstrInfo &opcodes = *target.getSubtarget().getInstrInfo();
    const ff_function_t &before;
    const ff_function_t &after;
    Numbering &numbering;
    llvm::SlotIndexes *indexes;
    llvm::DenseMap<uint32_t, unsigned> newOpcodes;             // by name
    std::vector<const llvm::TargetRegisterClass *> newClasses; // of each new virtual register
    std::vector<ShiftedDebugValue> debugValues;

    bool findOpcode(uint32_t name) {
        llvm::StringRef wanted = after.names[name];
        for (unsigned opcode = 0; !newOpcodes.contains(name); opcode++) {
            if (opcode == opcodes.getNumOpcodes())
                return false;
            if (opcodes.getName(opcode) == wanted)
                newOpcodes[name] = opcode;
        }
        return true;
    }

    bool findClass(uint32_t name) {
        const llvm::TargetRegisterInfo &registers = *target.getSubtarget().getRegisterInfo();
        const auto *found =
            llvm::find_if(registers.regclasses(), [&](const llvm::TargetRegisterClass *regClass) {
                return llvm::StringRef(after.names[name])
                    .equals_insensitive(registers.getRegClassName(regClass));
            });
        if (found == registers.regclass_end())
            return false;
        newClasses.push_back(*found);
        return true;
    }

    int frameIndex(int64_t object) const {
        return numbering.objects()[object].frameIndex;
    }

    void writeObject(uint32_t index) {
        const ff_object_t &object = after.objects[index];
        if (index >= FF_COUNT(before.objects)) {
            frame.CreateSpillStackObject(object.size, llvm::Align(object.alignment));
            numbering.addNewObjects(frame);
        } else if (object.flags & FF_OBJECT_REMOVED) {
            frame.RemoveStackObject(frameIndex(index));
        } else if (ff_object_is_loose(&object) && object.size > 0) {
            frame.setObjectSize(frameIndex(index), object.size);
            frame.setObjectAlignment(frameIndex(index), llvm::Align(object.alignment));
        }
    }

    // The only physical register that an operand can become is $noreg.
    void writeOperand(llvm::MachineOperand &to, const ff_operand_t &operand) const {
        if (operand.kind == FF_OPERAND_IMMEDIATE)
            to.ChangeToImmediate(operand.value);
        else if (operand.kind == FF_OPERAND_OBJECT)
            to.ChangeToFrameIndex(frameIndex(operand.value));
        else if (operand.kind == FF_OPERAND_VREG)
            to.ChangeToRegister(llvm::Register::index2VirtReg(operand.value), operand.flags & FF_OPERAND_DEF);
        else
            to.ChangeToRegister(llvm::Register(), false);
    }

    // Instructions share memory operands, so none is changed in place.
    llvm::MachineMemOperand *rewritten(const llvm::MachineMemOperand &old, const ff_access_t &access) const {
        llvm::MachinePointerInfo pointer = old.getPointerInfo();
        if (access.pointer_kind == FF_POINTER_NONE)
            pointer = llvm::MachinePointerInfo();
        else if (access.pointer_kind == FF_POINTER_OBJECT)
            pointer = llvm::MachinePointerInfo::getFixedStack(target, frameIndex(access.pointer));
        pointer.Offset = access.offset;
        pointer.AddrSpace = access.address_space;

        llvm::AAMDNodes claims = old.getAAInfo();
        if (!(access.flags & FF_ACCESS_TBAA))
            claims.TBAA = claims.TBAAStruct = nullptr;
        if (!(access.flags & FF_ACCESS_ALIAS_SCOPE))
            claims.Scope = nullptr;
        if (!(access.flags & FF_ACCESS_NOALIAS))
            claims.NoAlias = nullptr;
        llvm::MachineMemOperand::Flags flags = old.getFlags();
        if (!(access.flags & FF_ACCESS_INVARIANT))
            flags &= ~llvm::MachineMemOperand::MOInvariant;
        if (!(access.flags & FF_ACCESS_LAST_USE))
            flags &= ~lastUseFlag(opcodes);
        return target.getMachineMemOperand(
            pointer, flags, old.getMemoryType(), llvm::Align(access.base_alignment), claims, old.getRanges(),
            old.getSyncScopeID(), old.getSuccessOrdering(), old.getFailureOrdering());
    }

    void change(llvm::MachineInstr &to, const ff_instruction_t &instruction) {
        const ff_instruction_t &old = before.instructions[instruction.origin];
        for (auto [position, operand] : llvm::enumerate(part(after.operands, instruction.operands)))
            if (!ff_operands_equal(ff_operand_at(&before, &old, position), &operand))
                writeOperand(to.getOperand(position), operand);
        if (to.isNonListDebugValue() && to.getOperand(0).isFI())
            if (const ff_object_t &named = after.objects[ff_operand_at(&before, &old, 0)->value];
                named.host && named.offset)
                debugValues.push_back({&to, named.offset});
        llvm::SmallVector<llvm::MachineMemOperand *, 2> accesses(to.memoperands());
        for (auto [position, access] : llvm::enumerate(part(after.accesses, instruction.accesses)))
            if (!ff_accesses_equal(&before.accesses[old.accesses.first + position], &access))
                accesses[position] = rewritten(*accesses[position], access);
        if (!llvm::equal(accesses, to.memoperands()))
            to.setMemRefs(target, accesses);
    }

    void insert(llvm::MachineBasicBlock &block, llvm::MachineBasicBlock::instr_iterator place,
                const ff_instruction_t &instruction) {
        llvm::MachineInstrBuilder added =
            llvm::BuildMI(block, place, llvm::DebugLoc(), opcodes.get(newOpcodes[instruction.opcode]));
        for (auto [position, operand] : llvm::enumerate(part(after.operands, instruction.operands))) {
            if (!(operand.flags & FF_OPERAND_IMPLICIT))
                writeOperand(added.addImm(0)->getOperand(position), operand);
            if ((operand.flags & FF_OPERAND_DEAD) && position < added->getNumOperands())
                added->getOperand(position).setIsDead();
        }
    }

    void remove(llvm::MachineInstr &instruction) {
        if (indexes)
            indexes->removeSingleMachineInstrFromMaps(instruction);
        instruction.eraseFromBundle();
    }

    // `origin` is the index that the block's first instruction had.
    void writeBlock(llvm::MachineBasicBlock &block, uint32_t origin, ff_range_t instructions) {
        llvm::MachineBasicBlock::instr_iterator next = block.instr_begin();
        for (const ff_instruction_t &instruction : part(after.instructions, instructions)) {
            if (instruction.origin == FF_NONE) {
                insert(block, next, instruction);
                continue;
            }
            for (; origin < instruction.origin; origin++)
                remove(*next++);
            change(*next++, instruction);
            origin++;
        }
        while (next != block.instr_end())
            remove(*next++);
    }
};

} // namespace framefold
