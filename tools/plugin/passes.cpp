// The plugin's passes, and their places in LLVM's pipeline. docs/plugin.md has the picture.
//
// This is the only C++ translation unit, since each one pays for LLVM's headers.
#include "tools/plugin/reader.hpp"
#include "tools/plugin/writer.hpp"

#include <llvm-c/Core.h>
#include <llvm/CodeGen/LiveDebugVariables.h>
#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/LocalStackSlotAllocation.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

namespace framefold {
namespace {

// One module's compilation, which the passes below share.
class Compilation : public llvm::ImmutablePass {
  public:
    static inline char ID;

    explicit Compilation(ff_plugin_settings_t settings = {}) : ImmutablePass(ID), settings(settings) {
    }

    bool doInitialization(llvm::Module &module) override {
        const std::string &path = module.getModuleIdentifier();
        core = ff_compilation_new((path == "<stdin>" ? module.getSourceFileName() : path).c_str(), &settings);
        return false;
    }

    bool doFinalization(llvm::Module & /*module*/) override {
        ff_compilation_finish(std::exchange(core, nullptr));
        return false;
    }

    // Whether it changed the function.
    bool fold(llvm::MachineFunction &function, ff_stage_t stage, const llvm::LiveStacks *stacks,
              llvm::SlotIndexes *indexes) {
        bool isRecorded = ff_compilation_keeps_records(core);
        if (function.getFunction().hasOptNone() || !(isRecorded || hasWork(function.getFrameInfo(), stage)))
            return false;
        std::string name = function.getName().str();
        bool isAudit = settings.mode == FF_PLUGIN_AUDIT;
        Numbering numbering(function.getFrameInfo(), stacks);
        FlatFunction before = Reader::read(function, stage, numbering, isAudit && stage == FF_STAGE_LOCALS);
        FlatFunction after(ff_compilation_offer(core, name.c_str(), before.get()));
        if (isRecorded && stage == FF_STAGE_VGPR_SPILLS && (before->properties.flags & FF_FUNCTION_ENTRY))
            kernels.push_back({name, scratchSymbol(function), &function.getContext()});
        if (isAudit)
            awaitingAudit = Reading{std::move(numbering), std::move(before)};
        return after && apply(function, *before, *after, numbering, indexes);
    }

    void audit(const llvm::MachineFunction &function) {
        if (!awaitingAudit)
            return;
        ff_stage_t stage = awaitingAudit->function->properties.stage;
        FlatFunction after =
            Reader::read(function, stage, awaitingAudit->numbering, stage == FF_STAGE_LOCALS);
        ff_compilation_audit(core, function.getName().str().c_str(), awaitingAudit->function.get(),
                             after.get());
        awaitingAudit.reset();
    }

    // Each size is an expression over those of the callees, so all functions must have been emitted.
    void recordScratchSizes() {
        for (const Kernel &kernel : std::exchange(kernels, {})) {
            const llvm::MCSymbol *symbol = kernel.context->lookupSymbol(kernel.scratchSymbol);
            int64_t bytes = 0;
            if (symbol && symbol->isVariable() && symbol->getVariableValue()->evaluateAsAbsolute(bytes))
                ff_compilation_set_scratch(core, kernel.name.c_str(), bytes);
        }
    }

  private:
    struct Reading {
        Numbering numbering;
        FlatFunction function;
    };
    struct Kernel {
        std::string name;
        std::string scratchSymbol;
        const llvm::MCContext *context;
    };

    ff_plugin_settings_t settings;
    ff_compilation_t *core = nullptr;
    std::optional<Reading> awaitingAudit;
    std::vector<Kernel> kernels;

    static bool hasWork(const llvm::MachineFrameInfo &frame, ff_stage_t stage) {
        return llvm::any_of(llvm::seq(frame.getObjectIndexEnd()), [&](int index) {
            return !frame.isDeadObjectIndex(index) &&
                   frame.isSpillSlotObjectIndex(index) == (stage != FF_STAGE_LOCALS);
        });
    }

    static std::string scratchSymbol(const llvm::MachineFunction &function) {
        const llvm::Function &kernel = function.getFunction();
        return (llvm::Twine(kernel.hasLocalLinkage() ? ".L" : "") +
                function.getTarget().getSymbol(&kernel)->getName() + ".private_seg_size")
            .str();
    }

    bool apply(llvm::MachineFunction &function, const ff_function_t &before, const ff_function_t &after,
               Numbering &numbering, llvm::SlotIndexes *indexes) {
        // LLVM wants a stack protector inside the local block, at a place of its choosing.
        if (before.properties.stage == FF_STAGE_LOCALS && function.getFrameInfo().hasStackProtectorIndex())
            return false;
        Writer writer(function, before, after, numbering, indexes);
        if (!writer.findNames()) {
            ff_compilation_leave_alone(core, function.getName().str().c_str(),
                                       "its result names an opcode or a class that LLVM lacks");
            return false;
        }
        writer.write();
        // There is no way back from here, and no object is better than one that was not proved.
        if (!ff_rewrite_was_applied(&after, Reader::read(function, after.properties.stage, numbering).get()))
            function.getFunction().getContext().emitError("framefold: internal error: `" +
                                                          function.getName() +
                                                          "` did not become the rewrite that was proved");
        return true;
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

// It removes the lifetime markers, which leaves LLVM's stack colouring nothing to do.
class FoldLocals : public PluginPass<FoldLocals> {
  public:
    bool runOnMachineFunction(llvm::MachineFunction &function) override {
        return compilation().fold(function, FF_STAGE_LOCALS, nullptr, nullptr);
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
        ff_stage_t stage =
            function.getProperties().hasNoVRegs() ? FF_STAGE_VGPR_SPILLS : FF_STAGE_SGPR_SPILLS;
        const llvm::Pass &pass = *this;
        return this->compilation().fold(function, stage,
                                        &pass.getAnalysis<llvm::LiveStacksWrapperLegacy>().getLS(),
                                        &pass.getAnalysis<llvm::SlotIndexesWrapperPass>().getSI());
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
