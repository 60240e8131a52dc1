#include "compiler/units/symbols.h"

enum {
    LDS_ADDRESS_SPACE = 3,
};

typedef struct {
    const ff_llvm_t *llvm;
    ff_symbol_t *symbols;
    GHashTable *indices; /* by value */
    GHashTable *seen;    /* the constants that the current symbol is known to use */
} reader_t;

LLVMValueRef *ff_global_values(const ff_llvm_t *llvm, LLVMModuleRef module) {
    LLVMValueRef *values = NULL;
    for (LLVMValueRef value = llvm->GetFirstFunction(module); value; value = llvm->GetNextFunction(value))
        arrput(values, value);
    for (LLVMValueRef value = llvm->GetFirstGlobal(module); value; value = llvm->GetNextGlobal(value))
        arrput(values, value);
    for (LLVMValueRef value = llvm->GetFirstGlobalAlias(module); value;
         value = llvm->GetNextGlobalAlias(value))
        arrput(values, value);
    return values;
}

bool ff_is_kernel(const ff_llvm_t *llvm, LLVMValueRef value) {
    return llvm->GetValueKind(value) == LLVMFunctionValueKind &&
           llvm->GetFunctionCallConv(value) == LLVMAMDGPUKERNELCallConv;
}

bool ff_linkage_is_local(LLVMLinkage linkage) {
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

static ff_symbol_role_t role_of(const ff_llvm_t *llvm, LLVMValueRef value, bool exports_functions) {
    LLVMLinkage linkage = llvm->GetLinkage(value);
    LLVMValueKind kind = llvm->GetValueKind(value);
    bool is_optional = ff_linkage_is_local(linkage) || linkage == LLVMLinkOnceODRLinkage ||
                       linkage == LLVMLinkOnceAnyLinkage;
    if (llvm->IsDeclaration(value) || linkage == LLVMAvailableExternallyLinkage)
        return FF_SYMBOL_DECLARED;
    if (linkage == LLVMAppendingLinkage)
        return FF_SYMBOL_LIST;
    if (kind == LLVMGlobalVariableValueKind) {
        bool is_lds = llvm->GetPointerAddressSpace(llvm->TypeOf(value)) == LDS_ADDRESS_SPACE;
        bool is_value = is_optional && llvm->IsGlobalConstant(value) &&
                        llvm->GetUnnamedAddress(value) != LLVMNoUnnamedAddr;
        return is_lds || is_value ? FF_SYMBOL_COPIED : FF_SYMBOL_VARIABLE;
    }
    return ff_is_kernel(llvm, value) || (exports_functions && !is_optional) ? FF_SYMBOL_ENTRY
                                                                            : FF_SYMBOL_COPIED;
}

static void refer(reader_t *reader, ff_symbol_t *symbol, LLVMValueRef global, bool is_called) {
    void *found = NULL;
    if (!g_hash_table_lookup_extended(reader->indices, global, NULL, &found))
        return; /* an intrinsic that the simplifying brought in */
    uint32_t index = GPOINTER_TO_UINT(found);
    ff_symbol_t *target = &reader->symbols[index];
    if (target->is_function && (!is_called || g_str_equal(target->name, "printf")))
        symbol->needs_others = true;
    target->is_used = true;
    if (g_hash_table_add(reader->seen, global))
        arrput(symbol->refers_to, index);
}

/* Constants may nest deeply, so there is a list of work in place of recursion. */
static void read_operands(reader_t *reader, ff_symbol_t *symbol, LLVMValueRef user) {
    const ff_llvm_t *llvm = reader->llvm;
    LLVMValueRef *users = NULL;
    for (; user; user = arrlen(users) ? arrpop(users) : NULL) {
        bool is_call = llvm->IsACallInst(user);
        for (int i = 0, count = llvm->GetNumOperands(user); i < count; i++) {
            LLVMValueRef operand = llvm->GetOperand(user, i);
            LLVMValueKind kind = llvm->GetValueKind(operand);
            bool is_called = is_call && i == count - 1;
            if (kind == LLVMFunctionValueKind || kind == LLVMGlobalVariableValueKind ||
                kind == LLVMGlobalAliasValueKind)
                refer(reader, symbol, operand,
                      is_called || llvm->GetValueKind(user) == LLVMGlobalAliasValueKind);
            else if (kind == LLVMBlockAddressValueKind || (is_called && kind != LLVMInlineAsmValueKind))
                symbol->needs_others = true;
            if (kind >= LLVMConstantExprValueKind && kind <= LLVMConstantVectorValueKind &&
                g_hash_table_add(reader->seen, operand))
                arrput(users, operand);
        }
    }
    arrfree(users);
}

/* An alias must be in the unit of its variable. What a list names, and such an alias, keep their linkage. */
static void read_initialiser(reader_t *reader, ff_symbol_t *symbol, LLVMValueRef value) {
    read_operands(reader, symbol, value);
    bool is_alias = symbol->is_function;
    FF_EACH (index, symbol->refers_to) {
        ff_symbol_t *target = &reader->symbols[*index];
        bool names_variable = is_alias && !target->is_function;
        symbol->needs_others |= names_variable;
        if (names_variable && symbol->is_strong)
            symbol->role = FF_SYMBOL_ENTRY;
        if (symbol->role == FF_SYMBOL_LIST && target->is_function && target->is_strong)
            target->role = FF_SYMBOL_ENTRY;
    }
}

static void read_definition(reader_t *reader, ff_symbol_t *symbol, LLVMValueRef value) {
    const ff_llvm_t *llvm = reader->llvm;
    g_hash_table_remove_all(reader->seen);
    /* Another object may replace it, so no caller may have a copy. */
    symbol->needs_others = symbol->role == FF_SYMBOL_ENTRY && llvm->GetLinkage(value) == LLVMWeakAnyLinkage;
    if (llvm->GetValueKind(value) != LLVMFunctionValueKind) {
        read_initialiser(reader, symbol, value);
        return;
    }
    unsigned always = llvm->GetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    symbol->is_inlined = llvm->GetEnumAttributeAtIndex(value, LLVMAttributeFunctionIndex, always) != NULL;
    for (LLVMBasicBlockRef block = llvm->GetFirstBasicBlock(value); block;
         block = llvm->GetNextBasicBlock(block)) {
        for (LLVMValueRef next = llvm->GetFirstInstruction(block); next;
             next = llvm->GetNextInstruction(next)) {
            read_operands(reader, symbol, next);
            symbol->instructions++;
        }
    }
}

ff_symbol_t *ff_symbols_read(const ff_llvm_t *llvm, LLVMModuleRef module, bool exports_functions) {
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    reader_t reader = {llvm, NULL, indices, seen};
    LLVMValueRef *values = ff_global_values(llvm, module);
    FF_EACH (value, values) {
        size_t length = 0;
        const char *name = llvm->GetValueName2(*value, &length);
        ff_symbol_t symbol = {g_strndup(length ? name : "", length), role_of(llvm, *value, exports_functions),
                              .is_function = llvm->GetValueKind(*value) != LLVMGlobalVariableValueKind};
        symbol.is_strong =
            symbol.role != FF_SYMBOL_DECLARED && llvm->GetLinkage(*value) == LLVMExternalLinkage;
        g_hash_table_insert(indices, *value, GUINT_TO_POINTER(FF_COUNT(reader.symbols)));
        arrput(reader.symbols, symbol);
    }
    /* A local constant that names a function is no function pointer, though unoptimised IR makes it look so.
     */
    ff_llvm_run_passes(llvm, module, "function(sroa)");
    for (uint32_t i = 0; i < FF_COUNT(reader.symbols); i++)
        read_definition(&reader, &reader.symbols[i], values[i]);
    arrfree(values);
    return reader.symbols;
}

void ff_symbols_free(ff_symbol_t *symbols) {
    FF_EACH (symbol, symbols) {
        g_free(symbol->name);
        arrfree(symbol->refers_to);
    }
    arrfree(symbols);
}
