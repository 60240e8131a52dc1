// The plugin's passes, and their places in LLVM's pipeline. This is all that the compiler loads at first.
#include "tools/plugin/folder.hpp"

#include <llvm-c/Core.h>
#include <llvm/CodeGen/LiveDebugVariables.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/LiveStacks.h>
#include <llvm/CodeGen/LocalStackSlotAllocation.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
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
NewFolder *loadCore() {
    void *core = dlopen(corePath().c_str(), RTLD_LAZY | RTLD_LOCAL);
    void *entry = core ? dlsym(core, "framefold_new_folder") : nullptr;
    if (!entry)
        ff_plugin_say("warning: %s; no spill slots are shared", dlerror());
    return reinterpret_cast<NewFolder *>(entry);
}

// It takes two objects to share. LLVM wants a stack protector among the locals, at a place of its choosing.
bool hasWork(const llvm::MachineFrameInfo &frame, bool onLocals) {
    auto objects = llvm::count_if(llvm::seq(frame.getObjectIndexEnd()), [&](int index) {
        return !frame.isDeadObjectIndex(index) && frame.isSpillSlotObjectIndex(index) != onLocals;
    });
    return objects > 1 && !(onLocals && frame.hasStackProtectorIndex());
}

// What the passes below share, for one module.
class Compilation : public llvm::ImmutablePass {
  public:
    static inline char ID;

    explicit Compilation(ff_plugin_settings_t settings = {}) : ImmutablePass(ID), settings(settings) {
    }

    // Whether it changed the function.
    bool fold(llvm::MachineFunction &function, const Allocation *allocation) {
        bool isWork = hasWork(function.getFrameInfo(), allocation == nullptr);
        bool isWatched = settings.label || settings.capture ||
                         (settings.mode == FF_PLUGIN_AUDIT && function.getFrameInfo().hasStackObjects());
        if (function.getFunction().hasOptNone() || !(isWork || isWatched))
            return false;
        static NewFolder *const newFolder = loadCore();
        if (!folder && newFolder)
            folder.reset(newFolder(*function.getFunction().getParent(), settings));
        return folder && folder->fold(function, allocation, isWork);
    }

    void audit(const llvm::MachineFunction &function) {
        if (folder)
            folder->audit(function);
    }

    void recordScratchSizes() {
        if (folder)
            folder->recordScratchSizes();
    }

    bool doFinalization(llvm::Module & /*module*/) override {
        folder.reset();
        return false;
    }

  private:
    ff_plugin_settings_t settings;
    std::unique_ptr<Folder> folder; // null until a function needs it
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

// It removes the lifetime markers, which leaves LLVM's stack colouring nothing to do.
class FoldLocals : public PluginPass<FoldLocals> {
  public:
    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().fold(function, nullptr);
    }
};

// LLVM's local stack allocation, for a function that FoldLocals has left alone.
class AllocateOtherLocals : public PluginPass<AllocateOtherLocals> {
  public:
    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        llvm::MachineFunctionAnalysisManager noAnalyses;
        return !function.getFrameInfo().getUseLocalStackAllocationBlock() &&
               !llvm::LocalStackSlotAllocationPass().run(function, noAnalyses).areAllPreserved();
    }
};

// It runs twice: when the SGPRs have been assigned, and when all registers have.
template <bool onlyWatches> class SlotsPass : public PluginPass<SlotsPass<onlyWatches>> {
  public:
    // The allocation of VGPRs goes on with what is preserved. LiveStacks would be stale, so it starts afresh,
    // unless LLVM's slot colouring comes next and needs it.
    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
        usage.addRequired<llvm::SlotIndexesWrapperPass>();
        usage.addRequired<llvm::LiveStacksWrapperLegacy>();
        usage.addPreserved<llvm::SlotIndexesWrapperPass>();
        usage.addPreserved<llvm::LiveIntervalsWrapperPass>();
        usage.addPreserved<llvm::LiveDebugVariablesWrapperLegacy>();
        if (onlyWatches)
            usage.setPreservesAll();
        PluginPass<SlotsPass>::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        const llvm::Pass &pass = *this;
        Allocation allocation{pass.getAnalysis<llvm::LiveStacksWrapperLegacy>().getLS(),
                              pass.getAnalysis<llvm::SlotIndexesWrapperPass>().getSI()};
        return this->compilation().fold(function, &allocation);
    }

    // The symbols are gone by the time that Compilation is finalized.
    bool doFinalization(llvm::Module & /*module*/) override {
        this->compilation().recordScratchSizes();
        return false;
    }
};
using FoldSlots = SlotsPass<false>;
using WatchSlots = SlotsPass<true>;

class Audit : public PluginPass<Audit> {
  public:
    void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
        usage.setPreservesAll();
        PluginPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        compilation().audit(function);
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
    pipeline->insertPass(&llvm::OptimizePHIsLegacyID, &FoldLocals::ID);
    if (settings.mode == FF_PLUGIN_APPLY) {
        pipeline->substitutePass(&llvm::LocalStackSlotAllocationID, &AllocateOtherLocals::ID);
        pipeline->substitutePass(&llvm::StackSlotColoringID, &FoldSlots::ID);
        return;
    }
    // A pass can be inserted only after another. So ours takes the place of LLVM's, which is put back after
    // it.
    pipeline->substitutePass(&llvm::StackSlotColoringID, &WatchSlots::ID);
    pipeline->insertPass(&WatchSlots::ID, &llvm::StackSlotColoringID);
    if (settings.mode == FF_PLUGIN_AUDIT) {
        pipeline->insertPass(&llvm::LocalStackSlotAllocationID, &Audit::ID);
        pipeline->insertPass(&llvm::StackSlotColoringID, &Audit::ID);
    }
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
    static llvm::RegisterPass<FoldLocals> foldLocals("framefold-locals", "framefold: locals");
    static llvm::RegisterPass<AllocateOtherLocals> others("framefold-other-locals",
                                                          "framefold: other locals");
    static llvm::RegisterPass<FoldSlots> foldSlots("framefold-slots", "framefold: spill slots");
    static llvm::RegisterPass<WatchSlots> watchSlots("framefold-watch-slots", "framefold: watch spill slots");
    static llvm::RegisterPass<Audit> audit("framefold-audit", "framefold: audit");
    static llvm::RegisterTargetPassConfigCallback callback(configure);
}

} // namespace
} // namespace framefold
