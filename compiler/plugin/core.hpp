// The interface between the plugin's two libraries. The *core* holds the passes and the checker, and is
// loaded only when a function has work for it, since most small shaders have none.
#pragma once

extern "C" {
#include "compiler/plugin/settings.h"
}

namespace llvm {
class BitVector;
class MachineFunction;
class Module;
class SlotIndexes;
} // namespace llvm

namespace framefold {

// A function at one of the places where LLVM lays out its frame.
struct Stage {
    llvm::MachineFunction &function;
    const llvm::BitVector *slots; // the frame indices that may change; null for the locals
};

// LLVM's own switches, as far as they lengthen the lives of locals.
struct Switches {
    bool livesFromMarkers;
    bool protectsStrays;
};

// The work on one module. Its end writes the label and the capture.
class Core {
  public:
    virtual ~Core() = default;

    // Applies our layout where it is better than LLVM's. `indexes` is null where the pipeline keeps none.
    // Returns whether it changed the function.
    virtual bool fold(Stage stage, Switches switches, llvm::SlotIndexes *indexes) = 0;

    // What happens to the function between these two is recorded, reported or audited.
    virtual void beginWatch(Stage stage) = 0;
    virtual void endWatch(const llvm::MachineFunction &function) = 0;

    // A kernel's size is an expression over those of its callees, so all functions must have been emitted.
    virtual void recordScratchSizes() = 0;
};

using NewCore = Core *(const llvm::Module &module, const ff_plugin_settings_t &settings);

} // namespace framefold

extern "C" [[gnu::visibility("default")]] framefold::NewCore framefold_new_core;
