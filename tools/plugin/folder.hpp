// The door between the plugin's two libraries. Loading ZeroMQ and the rest takes a twentieth of a small
// shader's compilation, so the *core*, which needs them, is loaded only when a function has work for it.
#pragma once

extern "C" {
#include "tools/plugin/settings.h"
}

namespace llvm {
class LiveStacks;
class MachineFunction;
class Module;
class SlotIndexes;
} // namespace llvm

namespace framefold {

// What LLVM knows once it has assigned registers.
struct Allocation {
    const llvm::LiveStacks &stacks;
    llvm::SlotIndexes &indexes;
};

// The work on one module. Its end writes the label and the capture.
class Folder {
  public:
    virtual ~Folder() = default;

    // Works on the spill slots or, with no `allocation`, on the locals. Unless `mayChange`, it only records.
    // Returns whether it changed the function.
    virtual bool fold(llvm::MachineFunction &function, const Allocation *allocation, bool mayChange) = 0;

    // Judges what LLVM has made of the function since fold() saw it.
    virtual void audit(const llvm::MachineFunction &function) = 0;

    // A kernel's size is an expression over those of its callees, so all functions must have been emitted.
    virtual void recordScratchSizes() = 0;
};

using NewFolder = Folder *(const llvm::Module &module, const ff_plugin_settings_t &settings);

} // namespace framefold

extern "C" [[gnu::visibility("default")]] framefold::NewFolder framefold_new_folder;
