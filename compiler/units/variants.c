/* Unlike a unit of split.h, the copy keeps the linkage of all that the kernel reaches, since the back end
 * treats an internal callee differently. */
#include "compiler/units/variants.h"

#include "compiler/units/symbols.h"

#define SIZE "amdgpu-flat-work-group-size"
#define WAVES "amdgpu-waves-per-eu"
#define TRIPLE "amdgcn-amd-amdhsa"

struct ff_variants {
    ff_llvm_t llvm;
    LLVMContextRef context;
    LLVMTargetMachineRef machine;
    LLVMModuleRef whole;
    ff_symbol_t *symbols;
    const char *kernel;
    LLVMModuleRef chosen;
};

ff_variants_t *ff_variants_new(const ff_compiler_t *compiler, const char *ir, size_t size, GError **error) {
    g_autofree ff_variants_t *variants = g_new0(ff_variants_t, 1);
    const ff_llvm_t *llvm = &variants->llvm;
    if (!ff_llvm_load(compiler->files, &variants->llvm)) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s has no shared LLVM library to edit IR with",
                    compiler->path);
        return NULL;
    }
    llvm->InitializeAMDGPUTargetInfo();
    llvm->InitializeAMDGPUTarget();
    llvm->InitializeAMDGPUTargetMC();
    variants->context = ff_llvm_context(llvm);
    char *message = NULL;
    LLVMTargetRef target = NULL;
    if (llvm->GetTargetFromTriple(TRIPLE, &target, &message) ||
        llvm->ParseIRInContext(variants->context, llvm->CreateMemoryBufferWithMemoryRangeCopy(ir, size, ""),
                               &variants->whole, &message)) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "LLVM cannot read it: %.*s", (int)strcspn(message, "\n"),
                    message);
        llvm->DisposeMessage(message);
        llvm->ContextDispose(variants->context);
        return NULL;
    }
    variants->machine = llvm->CreateTargetMachine(target, TRIPLE, "", "", LLVMCodeGenLevelDefault,
                                                  LLVMRelocDefault, LLVMCodeModelDefault);
    LLVMModuleRef simplified = llvm->CloneModule(variants->whole);
    variants->symbols = ff_symbols_read(llvm, simplified, true);
    llvm->DisposeModule(simplified);
    return g_steal_pointer(&variants);
}

void ff_variants_destroy(ff_variants_t *variants) {
    if (!variants)
        return;
    ff_symbols_free(variants->symbols);
    variants->llvm.ContextDispose(variants->context);
    variants->llvm.DisposeTargetMachine(variants->machine);
    g_free(variants);
}

static bool *find_reached(const ff_symbol_t *symbols, uint32_t kernel) {
    bool *is_reached = g_new0(bool, FF_COUNT(symbols));
    uint32_t *waiting = NULL;
    arrput(waiting, kernel);
    is_reached[kernel] = true;
    while (arrlen(waiting)) {
        const ff_symbol_t *symbol = &symbols[arrpop(waiting)];
        FF_EACH (index, symbol->refers_to) {
            if (!is_reached[*index])
                arrput(waiting, *index);
            is_reached[*index] = true;
        }
    }
    arrfree(waiting);
    return is_reached;
}

static void drop_unreached(const ff_variants_t *variants, uint32_t kernel) {
    const ff_llvm_t *llvm = &variants->llvm;
    g_autofree bool *is_reached = find_reached(variants->symbols, kernel);
    LLVMValueRef *values = ff_global_values(llvm, variants->chosen);
    for (uint32_t i = 0; i < FF_COUNT(variants->symbols); i++) {
        if (is_reached[i] || variants->symbols[i].role == FF_SYMBOL_DECLARED)
            continue;
        if (variants->symbols[i].role == FF_SYMBOL_LIST) {
            llvm->DeleteGlobal(values[i]);
            continue;
        }
        if (llvm->GetValueKind(values[i]) != LLVMGlobalAliasValueKind)
            llvm->SetComdat(values[i], NULL);
        llvm->SetLinkage(values[i], LLVMInternalLinkage);
    }
    llvm->SetLinkage(values[kernel], LLVMExternalLinkage);
    arrfree(values);
    ff_llvm_run_passes(llvm, variants->chosen, "globaldce");
}

bool ff_variants_choose(ff_variants_t *variants, const char *kernel, bool alone) {
    FF_EACH (symbol, variants->symbols) {
        if (!g_str_equal(symbol->name, kernel) || symbol->role == FF_SYMBOL_DECLARED)
            continue;
        if (variants->chosen)
            variants->llvm.DisposeModule(variants->chosen);
        variants->kernel = symbol->name;
        variants->chosen = variants->llvm.CloneModule(variants->whole);
        if (alone)
            drop_unreached(variants, symbol - variants->symbols);
        return true;
    }
    return false;
}

static GBytes *text_of(const ff_llvm_t *llvm, LLVMModuleRef module) {
    char *text = llvm->PrintModuleToString(module);
    return g_bytes_new_with_free_func(text, strlen(text), (GDestroyNotify)llvm->DisposeMessage, text);
}

GBytes *ff_variants_present(const ff_variants_t *variants) {
    return text_of(&variants->llvm, variants->chosen);
}

static LLVMAttributeRef attribute_of(const ff_llvm_t *llvm, LLVMValueRef function, const char *name) {
    return llvm->GetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
}

static void replace(const ff_llvm_t *llvm, LLVMValueRef function, const char *name, LLVMAttributeRef with) {
    llvm->RemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
    if (with)
        llvm->AddAttributeAtIndex(function, LLVMAttributeFunctionIndex, with);
}

static LLVMModuleRef copy_with_limits(const ff_variants_t *variants, LLVMModuleRef module, const char *size,
                                      const char *waves) {
    const ff_llvm_t *llvm = &variants->llvm;
    const char *const attributes[][2] = {{SIZE, size}, {WAVES, waves}, {"amdgpu-num-vgpr", NULL}};
    LLVMModuleRef copy = llvm->CloneModule(module);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        const char *name = attributes[i][0];
        const char *value = attributes[i][1];
        replace(llvm, llvm->GetNamedFunction(copy, variants->kernel), name,
                value
                    ? llvm->CreateStringAttribute(variants->context, name, strlen(name), value, strlen(value))
                    : NULL);
    }
    return copy;
}

/* Only an internal function inherits, and only where the optimiser ran LLVM's attributor, which gives each
 * function this attribute. */
static bool inherits(const ff_llvm_t *llvm, LLVMValueRef function) {
    return ff_linkage_is_local(llvm->GetLinkage(function)) && !ff_is_kernel(llvm, function) &&
           attribute_of(llvm, function, "uniform-work-group-size");
}

/* A callee's limits come from all kernels that call it, by rules that differ between versions of LLVM. So
 * the attributor works them out again, in the whole module. */
static LLVMModuleRef infer_limits(const ff_variants_t *variants, const char *size, const char *waves) {
    const ff_llvm_t *llvm = &variants->llvm;
    LLVMModuleRef module = copy_with_limits(variants, variants->whole, size, waves);
    for (LLVMValueRef next = llvm->GetFirstFunction(module); next; next = llvm->GetNextFunction(next)) {
        if (inherits(llvm, next)) {
            replace(llvm, next, SIZE, NULL);
            replace(llvm, next, WAVES, NULL);
        }
    }
    LLVMPassBuilderOptionsRef options = llvm->CreatePassBuilderOptions();
    llvm->RunPasses(module, "amdgpu-attributor", variants->machine, options);
    llvm->DisposePassBuilderOptions(options);
    return module;
}

GBytes *ff_variants_limited(const ff_variants_t *variants, const char *size, const char *waves) {
    const ff_llvm_t *llvm = &variants->llvm;
    LLVMModuleRef module = copy_with_limits(variants, variants->chosen, size, waves);
    LLVMModuleRef inferred = NULL;
    for (LLVMValueRef next = llvm->GetFirstFunction(module); next; next = llvm->GetNextFunction(next)) {
        if (!inherits(llvm, next))
            continue;
        if (!inferred)
            inferred = infer_limits(variants, size, waves);
        size_t length = 0;
        LLVMValueRef model = llvm->GetNamedFunction(inferred, llvm->GetValueName2(next, &length));
        if (model) {
            replace(llvm, next, SIZE, attribute_of(llvm, model, SIZE));
            replace(llvm, next, WAVES, attribute_of(llvm, model, WAVES));
        }
    }
    GBytes *text = text_of(llvm, module);
    llvm->DisposeModule(module);
    if (inferred)
        llvm->DisposeModule(inferred);
    return text;
}
