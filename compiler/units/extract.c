/* The module is read lazily and linked into an empty one. The linker takes what is external, and of the rest
 * only what that refers to, so a unit costs little more than its own size. */
#include "compiler/units/extract.h"

enum {
    GLOBAL_ADDRESS_SPACE = 1,
    FIRST_SOURCE_OFFSET = 2,
};

typedef struct {
    LLVMValueRef value;
    char *name;
    LLVMLinkage linkage;
} saved_t;

static void set_name(const ff_llvm_t *llvm, LLVMValueRef value, const char *name) {
    llvm->SetValueName2(value, name, strlen(name));
}

static char *name_of(const ff_llvm_t *llvm, LLVMValueRef value) {
    size_t length = 0;
    const char *name = llvm->GetValueName2(value, &length);
    return g_strndup(length ? name : "", length);
}

static void set_linkage(const ff_llvm_t *llvm, LLVMValueRef value, LLVMLinkage linkage) {
    if (llvm->GetValueKind(value) != LLVMGlobalAliasValueKind)
        llvm->SetComdat(value, NULL);
    llvm->SetLinkage(value, linkage);
}

/* The common unit defines it. The others keep a constant's value, so that they can still fold it. A constant
 * of a header is left to the linker to merge, so that it goes if no unit needs it after inlining. */
static void share_variable(const ff_extraction_t *extraction, const ff_symbol_t *symbol, LLVMValueRef value,
                           uint32_t unit) {
    const ff_llvm_t *llvm = extraction->llvm;
    LLVMLinkage linkage = llvm->GetLinkage(value);
    if (!symbol->is_used ||
        (linkage == LLVMLinkOnceODRLinkage && llvm->IsGlobalConstant(value) && !symbol->refers_to))
        return;
    if (ff_linkage_is_local(linkage)) {
        g_autofree char *name = g_strconcat(symbol->name, extraction->suffix, NULL);
        set_name(llvm, value, name);
        set_linkage(llvm, value, LLVMExternalLinkage);
        llvm->SetVisibility(value, LLVMHiddenVisibility);
    } else if (linkage == LLVMLinkOnceODRLinkage || linkage == LLVMLinkOnceAnyLinkage) {
        llvm->SetLinkage(value, linkage == LLVMLinkOnceODRLinkage ? LLVMWeakODRLinkage : LLVMWeakAnyLinkage);
    }
    if (unit == FF_COMMON_UNIT)
        return;
    bool is_known = llvm->IsGlobalConstant(value) && !llvm->IsExternallyInitialized(value) &&
                    !symbol->refers_to && linkage != LLVMWeakAnyLinkage && linkage != LLVMLinkOnceAnyLinkage;
    if (!is_known)
        llvm->SetInitializer(value, NULL);
    set_linkage(llvm, value, is_known ? LLVMAvailableExternallyLinkage : LLVMExternalLinkage);
}

/* Returns the entries that must get their own linkage back, since the linker would have left them out. */
static saved_t *choose_linkage(const ff_extraction_t *extraction, LLVMModuleRef module, uint32_t unit) {
    const ff_llvm_t *llvm = extraction->llvm;
    LLVMValueRef *values = ff_global_values(llvm, module);
    saved_t *entries = NULL;
    for (uint32_t i = 0; i < FF_COUNT(values); i++) {
        const ff_symbol_t *symbol = &extraction->symbols[i];
        LLVMLinkage linkage = llvm->GetLinkage(values[i]);
        if (symbol->role == FF_SYMBOL_ENTRY && symbol->unit == unit) {
            if (llvm->GetValueKind(values[i]) != LLVMFunctionValueKind)
                continue;
            arrput(entries, ((saved_t){NULL, symbol->name, linkage}));
            llvm->SetLinkage(values[i], LLVMExternalLinkage);
        } else if (symbol->role == FF_SYMBOL_LIST) {
            if (unit != FF_COMMON_UNIT)
                llvm->DeleteGlobal(values[i]);
        } else if (symbol->role == FF_SYMBOL_VARIABLE && (symbol->is_used || unit == FF_COMMON_UNIT)) {
            share_variable(extraction, symbol, values[i], unit);
        } else if (symbol->role != FF_SYMBOL_DECLARED && !ff_linkage_is_local(linkage)) {
            set_linkage(llvm, values[i], LLVMInternalLinkage);
        }
    }
    arrfree(values);
    return entries;
}

/* LLVM drops a variable that nothing in its module uses. */
static void keep_variables(const ff_extraction_t *extraction, LLVMModuleRef module, LLVMContextRef context) {
    static const char list_name[] = "llvm.compiler.used";
    const ff_llvm_t *llvm = extraction->llvm;
    LLVMTypeRef pointer = llvm->PointerTypeInContext(context, 0);
    LLVMValueRef *kept = NULL;
    LLVMValueRef list = llvm->GetNamedGlobal(module, list_name);
    for (int i = 0; list && i < llvm->GetNumOperands(llvm->GetInitializer(list)); i++)
        arrput(kept, llvm->ConstPointerCast(llvm->GetOperand(llvm->GetInitializer(list), i), pointer));
    if (list)
        llvm->DeleteGlobal(list);
    FF_EACH (symbol, extraction->symbols) {
        if (symbol->role != FF_SYMBOL_VARIABLE || !symbol->is_used)
            continue;
        g_autofree char *renamed = g_strconcat(symbol->name, extraction->suffix, NULL);
        LLVMValueRef variable = llvm->GetNamedGlobal(module, symbol->name);
        variable = variable ? variable : llvm->GetNamedGlobal(module, renamed);
        if (variable && llvm->GetLinkage(variable) != LLVMLinkOnceODRLinkage)
            arrput(kept, llvm->ConstPointerCast(variable, pointer));
    }
    if (!kept)
        return;
    list = llvm->AddGlobalInAddressSpace(module, llvm->ArrayType2(pointer, FF_COUNT(kept)), list_name,
                                         GLOBAL_ADDRESS_SPACE);
    llvm->SetInitializer(list, llvm->ConstArray2(pointer, kept, FF_COUNT(kept)));
    llvm->SetLinkage(list, LLVMAppendingLinkage);
    llvm->SetSection(list, "llvm.metadata");
    arrfree(kept);
}

/* They are offsets in the source, for messages. A unit that has any message is not used, so any valid
 * offset will do. With none, clang would be silent about a call of a function that is declared an error. */
static void reset_source_offsets(const ff_llvm_t *llvm, LLVMModuleRef module, LLVMContextRef context) {
    unsigned kind = llvm->GetMDKindIDInContext(context, "srcloc", strlen("srcloc"));
    LLVMValueRef offset = llvm->ConstInt(llvm->Int64TypeInContext(context), FIRST_SOURCE_OFFSET, false);
    LLVMValueRef node = llvm->MDNodeInContext(context, &offset, 1);
    for (LLVMValueRef function = llvm->GetFirstFunction(module); function;
         function = llvm->GetNextFunction(function)) {
        for (LLVMBasicBlockRef block = llvm->GetFirstBasicBlock(function); block;
             block = llvm->GetNextBasicBlock(block)) {
            for (LLVMValueRef next = llvm->GetFirstInstruction(block); next;
                 next = llvm->GetNextInstruction(next))
                if (llvm->GetMetadata(next, kind))
                    llvm->SetMetadata(next, kind, node);
        }
    }
}

/* Types and private constants are numbered across the whole module, as in `.str.12`. The pass takes their
 * names, and also those of internal symbols and of kernels' arguments, which the object should keep. */
static bool drop_numbered_names(const ff_llvm_t *llvm, LLVMModuleRef module) {
    LLVMValueRef *values = ff_global_values(llvm, module);
    saved_t *kept = NULL;
    FF_EACH (value, values) {
        if (llvm->GetLinkage(*value) == LLVMInternalLinkage)
            arrput(kept, ((saved_t){.value = *value, .name = name_of(llvm, *value)}));
        for (LLVMValueRef next = ff_is_kernel(llvm, *value) ? llvm->GetFirstParam(*value) : NULL; next;
             next = llvm->GetNextParam(next))
            arrput(kept, ((saved_t){.value = next, .name = name_of(llvm, next)}));
    }
    bool succeeded = ff_llvm_run_passes(llvm, module, "strip-nondebug");
    FF_EACH (symbol, kept) {
        set_name(llvm, symbol->value, symbol->name);
        g_free(symbol->name);
    }
    arrfree(kept);
    arrfree(values);
    return succeeded;
}

static bool fill(const ff_extraction_t *extraction, uint32_t unit, LLVMModuleRef module,
                 LLVMContextRef context) {
    const ff_llvm_t *llvm = extraction->llvm;
    size_t size = 0;
    const char *data = g_bytes_get_data(extraction->bitcode, &size);
    LLVMModuleRef whole = NULL;
    if (llvm->GetBitcodeModuleInContext2(
            context, llvm->CreateMemoryBufferWithMemoryRange(data, size, "", false), &whole))
        return false;
    saved_t *entries = choose_linkage(extraction, whole, unit);
    bool is_linked = !llvm->LinkModules2(module, whole);
    for (uint32_t i = 0; is_linked && i < FF_COUNT(entries); i++)
        llvm->SetLinkage(llvm->GetNamedFunction(module, entries[i].name), entries[i].linkage);
    arrfree(entries);
    if (!is_linked)
        return false;
    if (unit == FF_COMMON_UNIT)
        keep_variables(extraction, module, context);
    if (unit == FF_COMMON_UNIT && extraction->file_id)
        set_name(llvm, llvm->GetNamedGlobal(module, extraction->file_id), FF_FILE_ID_PLACEHOLDER);
    reset_source_offsets(llvm, module, context);
    return drop_numbered_names(llvm, module);
}

/* Bitcode would not do as the key: it lists every kind of metadata and scope of atomics that its context has
 * seen. */
GBytes *ff_extract_unit(const ff_extraction_t *extraction, uint32_t unit) {
    const ff_llvm_t *llvm = extraction->llvm;
    LLVMContextRef context = ff_llvm_context(llvm);
    LLVMModuleRef module = llvm->ModuleCreateWithNameInContext("unit", context);
    char *text = fill(extraction, unit, module, context) ? llvm->PrintModuleToString(module) : NULL;
    llvm->ContextDispose(context);
    return text ? g_bytes_new_with_free_func(text, strlen(text), (GDestroyNotify)llvm->DisposeMessage, text)
                : NULL;
}
