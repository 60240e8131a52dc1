// The core's adapter: it reads a MachineFunction, offers it to the C side, and applies the answer.
//
// The reader and the writer are headers, since each translation unit pays for those of LLVM.
#include "compiler/plugin/core.hpp"
#include "compiler/plugin/debug_locations.hpp"
#include "compiler/plugin/reader.hpp"
#include "compiler/plugin/variables.hpp"
#include "compiler/plugin/writer.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>

namespace framefold {
namespace {

ff_stage_t kindOf(Stage stage) {
    if (!stage.slots)
        return FF_STAGE_LOCALS;
    return stage.function.getProperties().hasNoVRegs() ? FF_STAGE_VGPR_SPILLS : FF_STAGE_SGPR_SPILLS;
}

std::string symbolPrefixOf(const llvm::MachineFunction &function) {
    const llvm::Function &kernel = function.getFunction();
    return (llvm::Twine(kernel.hasLocalLinkage() ? ".L" : "") +
            function.getTarget().getSymbol(&kernel)->getName())
        .str();
}

// A feature is part of a target ID only if it is asked for, on or off, and the GPU has it.
std::string targetFeaturesOf(const llvm::MachineFunction &function) {
    llvm::Attribute own = function.getFunction().getFnAttribute("target-features");
    llvm::StringRef all =
        own.isValid() ? own.getValueAsString() : function.getTarget().getTargetFeatureString();
    std::string features;
    for (std::string name : {"sramecc", "xnack"}) {
        char sign = 0;
        for (llvm::StringRef feature : llvm::split(all, ','))
            if (feature.substr(1) == name)
                sign = feature.front();
        if (sign && function.getSubtarget().checkFeatures("+" + name + "-support"))
            features += ":" + name + sign;
    }
    return features;
}

class ModuleCore final : public Core {
  public:
    ModuleCore(const std::string &path, const ff_plugin_settings_t &settings)
        : compilation(ff_compilation_new(path.c_str(), &settings), ff_compilation_finish),
          audits(settings.mode == FF_PLUGIN_AUDIT), effort(settings.effort) {
    }

    bool fold(Stage stage, Switches switches, llvm::SlotIndexes *indexes) override {
        Numbering numbering(stage.function.getFrameInfo(), stage.slots);
        FlatFunction before = Reader::read(stage.function, kindOf(stage), numbering);
        uint32_t options = flagIf(switches.livesFromMarkers, FF_OPTION_LIVES_FROM_MARKERS) |
                           flagIf(switches.protectsStrays, FF_OPTION_PROTECT_STRAYS);
        g_autoptr(GError) error = nullptr;
        FlatFunction after(ff_rewrite_find(before.get(), options, effort, &error));
        if (error)
            ff_compilation_leave_alone(compilation.get(), stage.function.getName().str().c_str(),
                                       error->message);
        return after && apply(stage.function, *before, *after, numbering, indexes);
    }

    void beginWatch(Stage stage) override {
        ff_stage_t kind = kindOf(stage);
        Numbering numbering(stage.function.getFrameInfo(), stage.slots);
        FlatFunction before =
            Reader::read(stage.function, kind, numbering, audits && kind == FF_STAGE_LOCALS);
        if (kind == FF_STAGE_VGPR_SPILLS && (before->properties.flags & FF_FUNCTION_ENTRY))
            kernels.push_back({stage.function.getName().str(), symbolPrefixOf(stage.function),
                               &stage.function.getContext()});
        Bytes variables = readVariables(stage.function, numbering);
        watched = Reading{std::move(numbering), std::move(before), std::move(variables)};
    }

    void endWatch(const llvm::MachineFunction &function) override {
        if (!watched)
            return;
        ff_stage_t kind = watched->function->properties.stage;
        watched->numbering.addNewObjects(function.getFrameInfo());
        FlatFunction after =
            Reader::read(function, kind, watched->numbering, audits && kind == FF_STAGE_LOCALS);
        ff_compilation_watch(compilation.get(), function.getName().str().c_str(), watched->function.get(),
                             after.get(), watched->variables.get());
        ff_compilation_set_target_features(compilation.get(), function.getName().str().c_str(),
                                           targetFeaturesOf(function).c_str());
        watched.reset();
    }

    void recordScratchSizes() override {
        for (const Kernel &kernel : std::exchange(kernels, {})) {
            if (std::optional<int64_t> bytes = valueOf(kernel, ".private_seg_size"))
                ff_compilation_set_scratch(compilation.get(), kernel.name.c_str(), *bytes,
                                           valueOf(kernel, ".has_dyn_sized_stack").value_or(0) != 0 ||
                                               valueOf(kernel, ".has_recursion").value_or(0) != 0);
        }
    }

  private:
    struct Reading {
        Numbering numbering;
        FlatFunction function;
        Bytes variables;
    };
    struct Kernel {
        std::string name;
        std::string symbolPrefix; // of the symbols in which LLVM states its resources
        const llvm::MCContext *context;
    };

    std::unique_ptr<ff_compilation_t, decltype(&ff_compilation_finish)> compilation;
    bool audits;
    uint32_t effort;
    std::optional<Reading> watched;
    std::vector<Kernel> kernels;

    static std::optional<int64_t> valueOf(const Kernel &kernel, const char *resource) {
        const llvm::MCSymbol *symbol = kernel.context->lookupSymbol(kernel.symbolPrefix + resource);
        int64_t value = 0;
        if (symbol && symbol->isVariable() && symbol->getVariableValue()->evaluateAsAbsolute(value))
            return value;
        return std::nullopt;
    }

    bool apply(llvm::MachineFunction &function, const ff_function_t &before, const ff_function_t &after,
               Numbering &numbering, llvm::SlotIndexes *indexes) {
        Writer writer(function, before, after, numbering, indexes);
        if (!writer.findNames()) {
            ff_compilation_leave_alone(compilation.get(), function.getName().str().c_str(),
                                       "its result names an opcode or a class that LLVM lacks");
            return false;
        }
        writer.write();
        // There is no way back from here, and no object at all is better than one that was not proved.
        if (!ff_rewrite_was_applied(&after, Reader::read(function, after.properties.stage, numbering).get()))
            function.getFunction().getContext().emitError("framefold: internal error: `" +
                                                          function.getName() +
                                                          "` did not become the rewrite that was proved");
        moveDebugLocations(function, after, numbering, writer.debugValuesToShift());
        return true;
    }
};

} // namespace
} // namespace framefold

framefold::Core *framefold_new_core(const llvm::Module &module, const ff_plugin_settings_t &settings) {
    const std::string &path = module.getModuleIdentifier();
    return new framefold::ModuleCore(path == "<stdin>" ? module.getSourceFileName() : path, settings);
}
