#include "compiler/units/target.h"

#include "compiler/units/llvm.h"

#define FEATURES "([^\"]*(?:xnack|sramecc)[^\"]*)"

static char *find(const char *text, size_t size, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL) ? g_match_info_fetch(match, 1)
                                                                             : NULL;
}

/* The first function's value of the attribute that matches `pattern`. */
static char *find_attribute(const ff_llvm_t *llvm, LLVMModuleRef module, const char *name,
                            const char *pattern) {
    char *found = NULL;
    for (LLVMValueRef next = llvm->GetFirstFunction(module); next && !found;
         next = llvm->GetNextFunction(next)) {
        LLVMAttributeRef attribute =
            llvm->GetStringAttributeAtIndex(next, LLVMAttributeFunctionIndex, name, strlen(name));
        unsigned length = 0;
        const char *value = attribute ? llvm->GetStringAttributeValue(attribute, &length) : NULL;
        found = value ? find(value, length, pattern) : NULL;
    }
    return found;
}

static void read_bitcode(const ff_llvm_t *llvm, const char *data, size_t size, char **triple, char **gpu,
                         char **features) {
    LLVMContextRef context = ff_llvm_context(llvm);
    LLVMModuleRef module = NULL;
    if (!llvm->GetBitcodeModuleInContext2(
            context, llvm->CreateMemoryBufferWithMemoryRange(data, size, "", false), &module)) {
        *triple = g_strdup(llvm->GetTarget(module));
        *gpu = find_attribute(llvm, module, "target-cpu", "(.+)");
        *features = find_attribute(llvm, module, "target-features", "^" FEATURES);
    }
    llvm->ContextDispose(context);
}

void ff_ir_target(const ff_compiler_t *compiler, GBytes *ir, char **triple, char **gpu, char **features) {
    static const char magic[] = "BC\xc0\xde";
    size_t size = 0;
    const char *data = g_bytes_get_data(ir, &size);
    ff_llvm_t llvm;
    *triple = *gpu = *features = NULL;
    if (size <= strlen(magic))
        return;
    if (memcmp(data, magic, strlen(magic)) != 0) {
        *triple = find(data, size, "^\\h*target\\s+triple\\s*=\\s*\"([^\"]*)\"");
        *gpu = find(data, size, "^[^;\\n]*\"target-cpu\"\\s*=\\s*\"([^\"]+)\"");
        *features = find(data, size, "^[^;\\n]*\"target-features\"\\s*=\\s*\"" FEATURES);
    } else if (ff_llvm_load(compiler->files, &llvm)) {
        read_bitcode(&llvm, data, size, triple, gpu, features);
    }
}
