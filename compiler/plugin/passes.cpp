// The plugin's passes, and their places in LLVM's pipeline. This is all that the compiler loads at first.
#include "compiler/plugin/core.hpp"
#include "compiler/plugin/workarounds.hpp"

#include <llvm-c/Core.h>
#include <llvm/CodeGen/LiveStacks.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/SlotIndexes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include <dlfcn.h>

namespace framefold {
namespace {

// The core lies beside this library.
std::string corePath() {
    Dl_info self{};
    dladdr(reinterpret_cast<void *>(corePath), &self);
    llvm::SmallString<256> path;
    if (llvm::sys::fs::real_path(self.dli_fname, path))
        path = self.dli_fname;
    llvm::sys::path::remove_filename(path);
    llvm::sys::path::append(path, FF_CORE_FILE);
    return std::string(path);
}

// Null, with a warning, if the core cannot be loaded.
NewCore *loadCore() {
    void *library = dlopen(corePath().c_str(), RTLD_LAZY | RTLD_LOCAL);
    void *entry = library ? dlsym(library, "framefold_new_core") : nullptr;
    if (!entry)
        ff_plugin_say("warning: %s; LLVM's own layouts are kept", dlerror());
    return reinterpret_cast<NewCore *>(entry);
}

bool isSet(llvm::StringRef name) {
    return static_cast<llvm::cl::opt<bool> *>(llvm::cl::getRegisteredOptions().lookup(name))->getValue();
}

Switches readSwitches() {
    bool protectsStrays = isSet("protect-from-escaped-allocas");
    return {protectsStrays || !isSet("stackcoloring-lifetime-start-on-first-use"), protectsStrays};
}

size_t countLocals(const llvm::MachineFrameInfo &frame) {
    return llvm::count_if(llvm::seq(frame.getObjectIndexEnd()), [&](int index) {
        return !frame.isDeadObjectIndex(index) && !frame.isSpillSlotObjectIndex(index);
    });
}

bool namesFrame(const llvm::MachineBasicBlock &block) {
    return llvm::any_of(block, [](const llvm::MachineInstr &instruction) {
        return !instruction.isMetaInstruction() &&
               llvm::any_of(instruction.operands(), std::mem_fn(&llvm::MachineOperand::isFI));
    });
}

// It takes two objects to share, but a lone one may be unused. LLVM places a stack protector among the
// locals.
bool hasWork(Stage stage) {
    if (stage.slots)
        return stage.slots->any() && !isSet("no-stack-slot-sharing");
    size_t locals = countLocals(stage.function.getFrameInfo());
    return (locals > 1 || (locals == 1 && llvm::none_of(stage.function, namesFrame))) &&
           !stage.function.getFrameInfo().hasStackProtectorIndex() && !isSet("no-stack-coloring");
}

// What the passes below share, for one module. Each stage of a function is begun before LLVM's own pass, and
// ended after it.
class Compilation : public llvm::ImmutablePass {
  public:
    static inline char ID;

    explicit Compilation(ff_plugin_settings_t settings = {}) : ImmutablePass(ID), settings(settings) {
    }

    // A rewrite leaves no lifetime marker, and so nothing for LLVM's stack colouring to do.
    bool beginLocals(llvm::MachineFunction &function) {
        Stage stage{function, nullptr};
        if (!begin(stage))
            return false;
        if (returnsTwice(function))
            return removeLifetimeMarkers(function);
        return fold(stage, nullptr);
    }

    bool endLocals(llvm::MachineFunction &function) {
        bool changed = settings.mode == FF_PLUGIN_APPLY && putSetUpFirst(function);
        end(function);
        return changed;
    }

    // Ours begins with LLVM's answer, so it is never larger, and has nothing to undo if it fails.
    bool beginSlots(llvm::MachineFunction &function, const llvm::LiveStacks &stacks) {
        const llvm::MachineFrameInfo &frame = function.getFrameInfo();
        slots = llvm::BitVector(frame.getObjectIndexEnd());
        for (const auto &[index, interval] : stacks)
            slots.set(index);
        bool mayChange = begin({function, &slots});
        if (mayChange && returnsTwice(function))
            function.setExposesReturnsTwice(true);
        // Slots that become lanes of VGPRs take no scratch.
        for (const auto &[index, interval] : stacks)
            slots[index] = frame.getStackID(index) == llvm::TargetStackID::Default;
        mayFoldSlots = mayChange && slots.any();
        if (mayFoldSlots)
            hiddenSlots = hideWholeWaveSlots(function);
        return !hiddenSlots.empty();
    }

    bool endSlots(llvm::MachineFunction &function, llvm::SlotIndexes &indexes) {
        bool changed = !hiddenSlots.empty();
        revealSlots(function, std::exchange(hiddenSlots, {}));
        changed |= mayFoldSlots && fold({function, &slots}, &indexes);
        end(function);
        return changed;
    }

    void recordScratchSizes() {
        if (core)
            core->recordScratchSizes();
    }

    bool doFinalization(llvm::Module & /*module*/) override {
        core.reset();
        return false;
    }

  private:
    ff_plugin_settings_t settings;
    std::unique_ptr<Core> core; // null until a function needs it
    llvm::BitVector slots;
    llvm::SmallVector<int> hiddenSlots;
    bool mayFoldSlots = false;

    bool hasCore(const llvm::MachineFunction &function) {
        static NewCore *const newCore = loadCore();
        if (!core && newCore)
            core.reset(newCore(*function.getFunction().getParent(), settings));
        return core != nullptr;
    }

    // Whether we may change the function.
    bool begin(Stage stage) {
        if (stage.function.getFunction().hasOptNone())
            return false;
        bool isAsked = settings.verbose || settings.mode == FF_PLUGIN_AUDIT;
        bool isWatched = settings.label || settings.capture ||
                         (isAsked && stage.function.getFrameInfo().hasStackObjects());
        if (isWatched && hasCore(stage.function))
            core->beginWatch(stage);
        return settings.mode == FF_PLUGIN_APPLY && hasWork(stage);
    }

    bool fold(Stage stage, llvm::SlotIndexes *indexes) {
        return hasCore(stage.function) && core->fold(stage, readSwitches(), indexes);
    }

    void end(const llvm::MachineFunction &function) {
        if (core)
            core->endWatch(function);
    }
};

template <typename Derived> class PluginPass : public llvm::MachineFunctionPass {
  public:
    static inline char ID;

    PluginPass() : MachineFunctionPass(ID) {
    }

    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
        usage.setPreservesCFG();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

  protected:
    Compilation &compilation() const {
        return *getAnalysisIfAvailable<Compilation>();
    }
};

class BeginLocals : public PluginPass<BeginLocals> {
  public:
    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().beginLocals(function);
    }
};

class EndLocals : public PluginPass<EndLocals> {
  public:
    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().endLocals(function);
    }
};

// These two run twice: when the SGPRs have been assigned, and when all registers have. The allocation of
// VGPRs goes on with the analyses that LLVM's colouring preserves, and the adapter keeps those true.
class BeginSlots : public PluginPass<BeginSlots> {
  public:
    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
        usage.addRequired<llvm::LiveStacksWrapperLegacy>();
        usage.setPreservesAll();
        PluginPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().beginSlots(function, getAnalysis<llvm::LiveStacksWrapperLegacy>().getLS());
    }
};

class EndSlots : public PluginPass<EndSlots> {
  public:
    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
        usage.addRequired<llvm::SlotIndexesWrapperPass>();
        usage.setPreservesAll();
        PluginPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().endSlots(function, getAnalysis<llvm::SlotIndexesWrapperPass>().getSI());
    }

    // The symbols are gone by the time that Compilation is finalized.
    bool doFinalization(llvm::Module & /*module*/) override {
        compilation().recordScratchSizes();
        return false;
    }
};

void configure(llvm::TargetMachine &machine, llvm::legacy::PassManagerBase &manager,
               llvm::TargetPassConfig *pipeline) {
    ff_plugin_settings_t settings;
    if (!machine.getTargetTriple().isAMDGCN() || machine.getOptLevel() == llvm::CodeGenOptLevel::None ||
        !ff_plugin_settings_read(&settings))
        return;
    if (std::string core = corePath(); !llvm::sys::fs::exists(core)) {
        ff_plugin_say("warning: %s is missing; the plugin does nothing", core.c_str());
        return;
    }
    manager.add(new Compilation(settings));
    pipeline->insertPass(&llvm::OptimizePHIsLegacyID, &BeginLocals::ID);
    pipeline->insertPass(&llvm::LocalStackSlotAllocationID, &EndLocals::ID);
    // A pass can be inserted only after another. So ours takes the place of LLVM's, which is put back after
    // it.
    pipeline->substitutePass(&llvm::StackSlotColoringID, &BeginSlots::ID);
    pipeline->insertPass(&BeginSlots::ID, &llvm::StackSlotColoringID);
    pipeline->insertPass(&llvm::StackSlotColoringID, &EndSlots::ID);
}

// Every reference to LLVM is weak, so in another version this is all that may be called.
#pragma weak LLVMGetVersion
bool hostIsOurLLVM() {
    unsigned major = 0;
    unsigned minor = 0;
    if (LLVMGetVersion)
        LLVMGetVersion(&major, &minor, nullptr);
    if (major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR)
        return true;
    ff_plugin_say("warning: the plugin was built for LLVM %d.%d, and does nothing in LLVM %u.%u",
                  LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, major, minor);
    return false;
}

[[gnu::constructor]] void load() {
    if (!hostIsOurLLVM())
        return;
    static llvm::RegisterPass<Compilation> compilation("framefold", "framefold: the module", false, true);
    static llvm::RegisterPass<BeginLocals> locals("framefold-locals", "framefold: locals");
    static llvm::RegisterPass<EndLocals> others("framefold-other-locals",
                                                "framefold: after LLVM's local stack allocation");
    static llvm::RegisterPass<BeginSlots> watch("framefold-watch-slots",
                                                "framefold: before LLVM's slot colouring");
    static llvm::RegisterPass<EndSlots> slots("framefold-slots", "framefold: spill slots");
    static llvm::RegisterTargetPassConfigCallback callback(configure);
}

} // namespace
} // namespace framefold
