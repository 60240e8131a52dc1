// From a MachineFunction to the flat function that mir would read from its text.
#pragma once

#include "compiler/plugin/numbering.hpp"
#include "compiler/plugin/target.hpp"

#include <llvm/CodeGen/MIRYamlMapping.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace framefold {

class Reader {
  public:
    // Only LLVM's stack colouring needs `withRoots`, to be proved.
    static FlatFunction read(const llvm::MachineFunction &source, ff_stage_t stage, Numbering &numbering,
                             bool withRoots = false) {
        Reader reader(source, numbering, withRoots);
        ff_function_t &function = *reader.function;
        reader.readProperties(stage);
        reader.readVirtualRegisters();
        reader.readObjects();
        reader.readTargetInfo();
        for (const llvm::MachineBasicBlock &block : source)
            reader.blockIndices.try_emplace(&block, reader.blockIndices.size());
        for (const llvm::MachineBasicBlock &block : source)
            reader.readBlock(block);
        for (llvm::StringRef name : numbering.names())
            append(function.names, g_strndup(name.data(), name.size()));
        function.symbol_count = numbering.symbolCount();
        return std::move(reader.function);
    }

  private:
    const llvm::MachineFunction &source;
    const llvm::MachineFrameInfo &frame = source.getFrameInfo();
    const llvm::TargetRegisterInfo &registers = *source.getSubtarget().getRegisterInfo();
    const llvm::TargetInstrInfo &opcodes = *source.getSubtarget().getInstrInfo();
    llvm::MachineMemOperand::Flags lastUse = lastUseFlag(opcodes);
    Numbering &numbering;
    bool withRoots;
    FlatFunction function{ff_function_new()};
    llvm::DenseMap<const llvm::MachineBasicBlock *, uint32_t> blockIndices;
    llvm::DenseMap<const uint32_t *, uint32_t> maskIndices;
    llvm::DenseMap<const char *, uint32_t> nameCache; // by the address of a string in LLVM's tables
    std::vector<ff_physreg_t> physregCache = std::vector<ff_physreg_t>(registers.getNumRegs());

    Reader(const llvm::MachineFunction &source, Numbering &numbering, bool withRoots)
        : source(source), numbering(numbering), withRoots(withRoots) {
    }

    uint32_t name(const char *text, bool inLowerCase) {
        auto [entry, isNew] = nameCache.try_emplace(text);
        if (isNew)
            entry->second =
                inLowerCase ? numbering.name(llvm::StringRef(text).lower()) : numbering.name(text);
        return entry->second;
    }

    ff_physreg_t physreg(llvm::StringRef text) {
        ff_physreg_t reg = FF_NOREG;
        if (text.empty() || ff_physreg_parse(text.data(), text.size(), &reg))
            return reg;
        return ff_physreg_named(numbering.name(text));
    }

    ff_physreg_t physreg(llvm::MCRegister reg) {
        ff_physreg_t &known = physregCache[reg.id()];
        if (reg.isValid() && known == FF_NOREG)
            known = physreg(llvm::StringRef(registers.getName(reg)).lower());
        return known;
    }

    ff_subreg_t subreg(unsigned index) {
        ff_subreg_t parsed = 0;
        const char *text = index ? registers.getSubRegIndexName(index) : nullptr;
        if (!text || ff_subreg_parse(text, strlen(text), &parsed))
            return parsed;
        return FF_SUBREG_NAMED | name(text, false);
    }

    static ff_convention_t convention(llvm::CallingConv::ID id) {
        using namespace llvm::CallingConv;
        if (llvm::is_contained({C, Fast, Cold}, id))
            return FF_CONVENTION_C;
        if (llvm::is_contained({AMDGPU_KERNEL, SPIR_KERNEL}, id))
            return FF_CONVENTION_KERNEL;
        if (llvm::is_contained({AMDGPU_VS, AMDGPU_LS, AMDGPU_HS, AMDGPU_ES, AMDGPU_GS, AMDGPU_PS, AMDGPU_CS},
                               id))
            return FF_CONVENTION_SHADER;
        if (llvm::is_contained({AMDGPU_CS_Chain, AMDGPU_CS_ChainPreserve}, id))
            return FF_CONVENTION_CHAIN;
        return llvm::is_contained({AMDGPU_Gfx, AMDGPU_Gfx_WholeWave}, id) ? FF_CONVENTION_GFX
                                                                          : FF_CONVENTION_OTHER;
    }

    uint32_t leadingNumber(llvm::StringRef attribute) const {
        uint32_t number = 0;
        source.getFunction().getFnAttribute(attribute).getValueAsString().consumeInteger(10, number);
        return number;
    }

    void readProperties(ff_stage_t stage) {
        ff_properties_t &properties = function->properties;
        llvm::StringRef gpu = source.getSubtarget().getCPU();
        properties.stage = stage;
        properties.llvm_version = LLVM_VERSION_MAJOR;
        if (!gpu.starts_with("generic"))
            g_strlcpy(properties.gpu, gpu.str().c_str(), sizeof properties.gpu);
        properties.wave_size = source.getSubtarget().checkFeatures("+wavefrontsize32") ? 32 : 64;
        properties.convention = convention(source.getFunction().getCallingConv());
        properties.flags =
            flagIf(source.getFunction().hasFnAttribute(llvm::Attribute::Naked), FF_FUNCTION_NAKED) |
            flagIf(returnsTwice(source), FF_FUNCTION_RETURNS_TWICE) |
            flagIf(source.getRegInfo().tracksLiveness(), FF_FUNCTION_TRACKS_LIVENESS) |
            flagIf(frame.hasCalls(), FF_FUNCTION_HAS_CALLS) |
            flagIf(frame.isCalleeSavedInfoValid(), FF_FUNCTION_CALLEE_SAVES_DONE);
        properties.max_alignment = frame.getMaxAlign().value();
        properties.vgpr_limit =
            ff_vgpr_limit(leadingNumber("amdgpu-num-vgpr"), leadingNumber("amdgpu-waves-per-eu"));
    }

    // AMDGPU's own headers are not installed. What it knows of a function is to be had only as YAML.
    llvm::StringMap<llvm::SmallVector<std::string, 1>> targetInfo() const {
        std::unique_ptr<llvm::yaml::MachineFunctionInfo> info(
            source.getTarget().convertFuncInfoToYAML(source));
        std::string text;
        llvm::raw_string_ostream stream(text);
        llvm::yaml::Output output(stream);
        output.setWriteDefaultValues(true);
        output << info;

        llvm::StringMap<llvm::SmallVector<std::string, 1>> fields;
        llvm::SourceMgr sources;
        llvm::yaml::Stream input(text, sources);
        auto textOf = [](llvm::yaml::Node *node) {
            llvm::SmallString<32> storage;
            auto *scalar = llvm::dyn_cast<llvm::yaml::ScalarNode>(node);
            return scalar ? scalar->getValue(storage).ltrim('$').str() : std::string();
        };
        for (llvm::yaml::KeyValueNode &field :
             *llvm::cast<llvm::yaml::MappingNode>(input.begin()->getRoot())) {
            auto &values = fields[textOf(field.getKey())];
            if (auto *list = llvm::dyn_cast<llvm::yaml::SequenceNode>(field.getValue())) {
                for (llvm::yaml::Node &item : *list)
                    values.push_back(textOf(&item));
            } else {
                values.push_back(textOf(field.getValue()));
            }
        }
        return fields;
    }

    void readTargetInfo() {
        auto fields = targetInfo();
        auto value = [&](llvm::StringRef key) {
            return fields[key].empty() ? std::string() : fields[key][0];
        };
        ff_properties_t &properties = function->properties;
        properties.flags |= flagIf(value("isEntryFunction") == "true", FF_FUNCTION_ENTRY) |
                            flagIf(value("hasSpilledSGPRs") == "true", FF_FUNCTION_SPILLS_SGPRS);
        properties.long_branch = physreg(value("longBranchReservedReg"));
        properties.scratch_resource = physreg(value("scratchRSrcReg"));
        properties.stack_pointer = physreg(value("stackPtrOffsetReg"));
        properties.frame_pointer = physreg(value("frameOffsetReg"));
        properties.exec_copy = physreg(value("sgprForEXECCopy"));
        for (const std::string &reg : fields["spillPhysVGPRs"])
            append(function->spill_vgprs, physreg(reg));
        for (const std::string &reg : fields["wwmReservedRegs"])
            append(function->wwm_registers, physreg(reg));
    }

    void readVirtualRegisters() {
        const llvm::MachineRegisterInfo &info = source.getRegInfo();
        for (unsigned index = 0; index < info.getNumVirtRegs(); index++) {
            llvm::Register reg = llvm::Register::index2VirtReg(index);
            const llvm::TargetRegisterClass *regClass = info.getRegClassOrNull(reg);
            llvm::Register hint = info.getSimpleHint(reg);
            ff_vreg_t vreg{};
            vreg.class_name = name(regClass ? registers.getRegClassName(regClass) : "_", true);
            vreg.flags = flagIf(llvm::is_contained(registers.getVRegFlagsOfReg(reg, source), "WWM_REG"),
                                FF_VREG_WHOLE_WAVE);
            vreg.preferred = hint.isPhysical() ? physreg(hint.asMCReg()) : ff_physreg_t{FF_NOREG};
            append(function->vregs, vreg);
        }
    }

    static ff_stack_id_t stackId(uint8_t id) {
        if (id == llvm::TargetStackID::Default)
            return FF_STACK_DEFAULT;
        return id == llvm::TargetStackID::SGPRSpill ? FF_STACK_SGPR_SPILL : FF_STACK_NOALLOC;
    }

    ff_object_t readObject(int index) const {
        ff_object_t object{};
        object.id = index < 0 ? index - frame.getObjectIndexBegin() : index;
        object.alignment = frame.getObjectAlign(index).value();
        object.stack_id = stackId(frame.getStackID(index));
        if (frame.isDeadObjectIndex(index)) {
            object.flags = FF_OBJECT_REMOVED;
            return object;
        }
        object.size = frame.getObjectSize(index);
        if (frame.isSpillSlotObjectIndex(index))
            object.type = FF_OBJECT_SPILL_SLOT;
        else if (index >= 0 && frame.isVariableSizedObjectIndex(index))
            object.type = FF_OBJECT_VARIABLE_SIZED;
        if (index < 0) {
            object.offset = frame.getObjectOffset(index);
            object.flags = FF_OBJECT_FIXED |
                           flagIf(frame.isImmutableObjectIndex(index), FF_OBJECT_IMMUTABLE) |
                           flagIf(frame.isAliasedObjectIndex(index), FF_OBJECT_ALIASED);
        }
        return object;
    }

    void markObject(int frameIndex, uint32_t flag) {
        if (uint32_t index = numbering.object(frameIndex); index != FF_NONE)
            function->objects[index].flags |= flag;
    }

    void readObjects() {
        for (const Numbering::Object &known : numbering.objects()) {
            append(function->objects, readObject(known.frameIndex));
            markObject(known.frameIndex, flagIf(known.isPinned, FF_OBJECT_PINNED));
        }
        for (int i = 0; i < frame.getLocalFrameObjectCount(); i++) {
            auto [frameIndex, offset] = frame.getLocalFrameObjectMap(i);
            markObject(frameIndex, FF_OBJECT_LOCAL_OFFSET);
            if (uint32_t index = numbering.object(frameIndex); index != FF_NONE)
                function->objects[index].offset = offset;
        }
        if (frame.hasStackProtectorIndex())
            markObject(frame.getStackProtectorIndex(), FF_OBJECT_PINNED);
        if (frame.hasFunctionContextIndex())
            markObject(frame.getFunctionContextIndex(), FF_OBJECT_PINNED);
    }

    static ff_operand_t operandOf(ff_operand_kind_t kind, int64_t value) {
        ff_operand_t operand{};
        operand.kind = kind;
        operand.value = value;
        return operand;
    }

    ff_operand_t readRegister(const llvm::MachineOperand &from) {
        llvm::Register reg = from.getReg();
        ff_operand_t operand = reg.isVirtual() ? operandOf(FF_OPERAND_VREG, reg.virtRegIndex())
                                               : operandOf(FF_OPERAND_PHYSREG, physreg(reg.asMCReg()));
        operand.subreg = subreg(from.getSubReg());
        operand.flags = flagIf(from.isDef(), FF_OPERAND_DEF) |
                        flagIf(from.isImplicit(), FF_OPERAND_IMPLICIT) |
                        flagIf(from.isKill(), FF_OPERAND_KILLED) | flagIf(from.isDead(), FF_OPERAND_DEAD) |
                        flagIf(from.isUndef(), FF_OPERAND_UNDEF) |
                        flagIf(reg.isPhysical() && from.isRenamable(), FF_OPERAND_RENAMABLE) |
                        flagIf(from.isEarlyClobber(), FF_OPERAND_EARLY_CLOBBER) |
                        flagIf(from.isInternalRead(), FF_OPERAND_INTERNAL);
        const llvm::MachineInstr &instruction = *from.getParent();
        if (from.isUse() && from.isTied() && instruction.hasComplexRegisterTies())
            operand.tied = instruction.findTiedOperandIdx(from.getOperandNo()) + 1;
        return operand;
    }

    ff_range_t readPreserved(const uint32_t *mask) {
        uint32_t first = FF_COUNT(function->mask_registers);
        for (unsigned reg = 0; reg < registers.getNumRegs(); reg++)
            if (mask[reg / 32] >> reg % 32 & 1)
                append(function->mask_registers, physreg(llvm::MCRegister(reg)));
        return {first, FF_COUNT(function->mask_registers) - first};
    }

    ff_operand_t readMask(const uint32_t *mask) {
        llvm::ArrayRef<const uint32_t *> named = registers.getRegMasks();
        if (const auto *found = llvm::find(named, mask); found != named.end())
            return operandOf(FF_OPERAND_NAMED_MASK,
                             name(registers.getRegMaskNames()[found - named.begin()], true));
        auto [entry, isNew] = maskIndices.try_emplace(mask, FF_COUNT(function->masks));
        if (isNew)
            append(function->masks, readPreserved(mask));
        return operandOf(FF_OPERAND_CUSTOM_MASK, entry->second);
    }

    ff_operand_t readOperand(const llvm::MachineOperand &from) {
        if (from.isReg())
            return readRegister(from);
        if (from.isFI()) {
            uint32_t object = numbering.object(from.getIndex());
            bool isStale = object == FF_NONE && from.getParent()->isDebugInstr();
            return isStale ? operandOf(FF_OPERAND_PHYSREG, FF_NOREG) : operandOf(FF_OPERAND_OBJECT, object);
        }
        if (from.isMBB())
            return operandOf(FF_OPERAND_BLOCK, blockIndices.lookup_or(from.getMBB(), FF_NONE));
        if (from.isRegMask())
            return readMask(from.getRegMask());
        if (!from.isImm())
            return operandOf(FF_OPERAND_SYMBOL, numbering.symbol(from));
        return from.getParent()->isOperandSubregIdx(from.getOperandNo())
                   ? operandOf(FF_OPERAND_SUBREG, subreg(from.getImm()))
                   : operandOf(FF_OPERAND_IMMEDIATE, from.getImm());
    }

    void readPointer(const llvm::MachineMemOperand &from, ff_access_t &access) {
        const llvm::PseudoSourceValue *pseudo = from.getPseudoValue();
        if (const llvm::Value *value = from.getValue()) {
            access.pointer_kind = FF_POINTER_VALUE;
            access.pointer = numbering.symbol(value);
            access.ir_root = withRoots ? numbering.root(value) : 0;
        } else if (const auto *slot = llvm::dyn_cast_or_null<llvm::FixedStackPseudoSourceValue>(pseudo)) {
            access.pointer_kind = FF_POINTER_OBJECT;
            access.pointer = numbering.object(slot->getFrameIndex());
        } else if (pseudo) {
            access.pointer_kind = pseudo->isStack() ? FF_POINTER_STACK : FF_POINTER_PSEUDO;
            access.pointer = pseudo->isStack() ? 0 : numbering.symbol(pseudo);
        }
    }

    ff_access_t readAccess(const llvm::MachineMemOperand &from) {
        llvm::AAMDNodes claims = from.getAAInfo();
        ff_access_t access{};
        access.offset = from.getOffset();
        access.size = from.getSize().hasValue() ? from.getSize().getValue().getKnownMinValue() : 0;
        access.base_alignment = std::min<uint64_t>(from.getBaseAlign().value(), FF_MAX_ALIGNMENT);
        access.address_space = from.getAddrSpace();
        access.flags =
            flagIf(from.isLoad(), FF_ACCESS_LOAD) | flagIf(from.isStore(), FF_ACCESS_STORE) |
            flagIf(from.isVolatile(), FF_ACCESS_VOLATILE) | flagIf(from.isInvariant(), FF_ACCESS_INVARIANT) |
            flagIf(claims.TBAA, FF_ACCESS_TBAA) | flagIf(claims.Scope, FF_ACCESS_ALIAS_SCOPE) |
            flagIf(claims.NoAlias, FF_ACCESS_NOALIAS) | flagIf(from.getFlags() & lastUse, FF_ACCESS_LAST_USE);
        readPointer(from, access);
        return access;
    }

    void readInstruction(const llvm::MachineInstr &from) {
        ff_instruction_t instruction{};
        instruction.opcode = name(opcodes.getName(from.getOpcode()).data(), false);
        instruction.flags =
            flagIf(from.isBundledWithPred(), FF_INSTRUCTION_BUNDLED) |
            flagIf(from.getFlag(llvm::MachineInstr::FrameSetup), FF_INSTRUCTION_FRAME_SETUP) |
            flagIf(from.getFlag(llvm::MachineInstr::FrameDestroy), FF_INSTRUCTION_FRAME_DESTROY);
        instruction.operands = {FF_COUNT(function->operands), from.getNumOperands()};
        instruction.accesses = {FF_COUNT(function->accesses), from.getNumMemOperands()};
        instruction.origin = FF_COUNT(function->instructions);
        for (const llvm::MachineOperand &operand : from.operands())
            append(function->operands, readOperand(operand));
        for (const llvm::MachineMemOperand *access : from.memoperands())
            append(function->accesses, readAccess(*access));
        append(function->instructions, instruction);
    }

    void readBlock(const llvm::MachineBasicBlock &from) {
        ff_block_t block{};
        block.number = from.getNumber();
        block.successors = {FF_COUNT(function->successors), from.succ_size()};
        for (const llvm::MachineBasicBlock *successor : from.successors())
            append(function->successors, blockIndices.lookup(successor));
        block.live_ins.first = FF_COUNT(function->live_ins);
        for (const auto &liveIn : from.liveins_dbg())
            append(function->live_ins, {physreg(liveIn.PhysReg), liveIn.LaneMask.getAsInteger()});
        block.live_ins.count = FF_COUNT(function->live_ins) - block.live_ins.first;
        block.instructions.first = FF_COUNT(function->instructions);
        for (const llvm::MachineInstr &instruction : from.instrs())
            readInstruction(instruction);
        block.instructions.count = FF_COUNT(function->instructions) - block.instructions.first;
        append(function->blocks, block);
    }
};

} // namespace framefold
