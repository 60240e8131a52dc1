// How the flat function numbers a MachineFunction's names, symbols and frame objects. It outlives a change of
// the function, so that the checker can compare two readings.
#pragma once

#include "compiler/plugin/flat.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineOperand.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace framefold {

class Numbering {
  public:
    struct Object {
        int frameIndex;
        bool isPinned;
    };

    // With `slots`, a spill slot that the register allocator did not make is pinned: the target may hold its
    // index where we cannot see it.
    Numbering(const llvm::MachineFrameInfo &frame, const llvm::BitVector *slots)
        : nextIndex(frame.getObjectIndexBegin()) {
        addNewObjects(frame, slots);
    }

    void addNewObjects(const llvm::MachineFrameInfo &frame, const llvm::BitVector *slots = nullptr) {
        for (; nextIndex < frame.getObjectIndexEnd(); nextIndex++) {
            if (frame.isDeadObjectIndex(nextIndex))
                continue;
            bool isForeign = slots && frame.isSpillSlotObjectIndex(nextIndex) &&
                             (nextIndex < 0 || !slots->test(nextIndex));
            objectIndices[nextIndex] = objectList.size();
            objectList.push_back({nextIndex, isForeign});
        }
    }

    llvm::ArrayRef<Object> objects() const {
        return objectList;
    }

    // FF_NONE for a dead one.
    uint32_t object(int frameIndex) const {
        return objectIndices.lookup_or(frameIndex, FF_NONE);
    }

    uint32_t name(llvm::StringRef text) {
        auto [entry, isNew] = nameIndices.try_emplace(text, nameList.size());
        if (isNew)
            nameList.push_back(entry->getKey());
        return entry->second;
    }

    llvm::ArrayRef<llvm::StringRef> names() const {
        return nameList;
    }

    uint32_t symbol(const void *identity, int64_t offset = 0, unsigned targetFlags = 0) {
        return symbols.try_emplace({identity, offset, targetFlags}, symbols.size()).first->second;
    }

    uint32_t symbol(const llvm::MachineOperand &operand) {
        if (operand.isGlobal())
            return symbol(operand.getGlobal(), operand.getOffset(), operand.getTargetFlags());
        if (operand.isMetadata())
            return symbol(operand.getMetadata());
        std::string text;
        llvm::raw_string_ostream(text) << operand;
        return symbol(&*spellings.try_emplace(text).first);
    }

    uint32_t symbolCount() const {
        return symbols.size();
    }

    // As ff_access_t's ir_root.
    uint32_t root(const llvm::Value *pointer) {
        llvm::SmallVector<const llvm::Value *> sources;
        llvm::getUnderlyingObjects(pointer, sources, nullptr, 0);
        llvm::erase_if(sources, llvm::IsaPred<llvm::UndefValue>);
        if (sources.size() == 1 && llvm::isa<llvm::AllocaInst>(sources[0]))
            return roots.try_emplace(sources[0], roots.size() + 1).first->second;
        return llvm::all_of(sources, llvm::IsaPred<llvm::Argument, llvm::GlobalValue>) ? FF_NONE : 0;
    }

  private:
    int nextIndex; // the first frame index that has not been looked at
    std::vector<Object> objectList;
    llvm::DenseMap<int, uint32_t> objectIndices;
    std::vector<llvm::StringRef> nameList;
    llvm::StringMap<uint32_t> nameIndices;
    llvm::DenseMap<std::tuple<const void *, int64_t, unsigned>, uint32_t> symbols;
    llvm::StringMap<bool> spellings;
    llvm::DenseMap<const llvm::Value *, uint32_t> roots;
};

} // namespace framefold
