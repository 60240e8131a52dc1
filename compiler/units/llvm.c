#include "compiler/units/llvm.h"

#include <dlfcn.h>

bool ff_llvm_load(const GPtrArray *files, ff_llvm_t *llvm) {
#define ROW(name) {"LLVM" #name, (void **)&llvm->name},
    const struct {
        const char *name;
        void **pointer;
    } rows[] = {FF_LLVM_FUNCTIONS(ROW)};
    void *handle = NULL;
    for (guint i = 0; i < files->len && !handle; i++)
        if (strstr(files->pdata[i], "/libLLVM"))
            handle = dlopen(files->pdata[i], RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; handle && i < sizeof rows / sizeof *rows; i++) {
        *rows[i].pointer = dlsym(handle, rows[i].name);
        if (!*rows[i].pointer)
            return false;
    }
    return handle != NULL;
}

static void ignore(G_GNUC_UNUSED LLVMDiagnosticInfoRef diagnostic, G_GNUC_UNUSED void *context) {
}

LLVMContextRef ff_llvm_context(const ff_llvm_t *llvm) {
    LLVMContextRef context = llvm->ContextCreate();
    llvm->ContextSetDiagnosticHandler(context, ignore, NULL);
    return context;
}

bool ff_llvm_run_passes(const ff_llvm_t *llvm, LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = llvm->CreatePassBuilderOptions();
    bool succeeded = llvm->RunPasses(module, passes, NULL, options) == NULL;
    llvm->DisposePassBuilderOptions(options);
    return succeeded;
}
