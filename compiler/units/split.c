#include "compiler/units/split.h"

#include "compiler/units/extract.h"
#include "compiler/units/grouping.h"

static const char *obstacle_in(const ff_llvm_t *llvm, LLVMModuleRef module) {
    if (!strstr(llvm->GetTarget(module), "amdhsa"))
        return "only an HSA loader joins the metadata of several objects";
    size_t length = 0;
    llvm->GetModuleInlineAsm(module, &length);
    if (length > 0)
        return "it has assembly outside any function";
    if (llvm->GetNamedMetadata(module, "llvm.printf.fmts", strlen("llvm.printf.fmts")))
        return "it has buffered printf";
    return NULL;
}

static bool names_file(const char *assembly, size_t length) {
    g_autofree char *text = g_ascii_strdown(assembly, (gssize)length);
    return strstr(text, ".include") || strstr(text, ".incbin");
}

static bool inline_assembly_reads_files(const ff_llvm_t *llvm, LLVMBasicBlockRef block) {
    for (LLVMValueRef next = llvm->GetFirstInstruction(block); next; next = llvm->GetNextInstruction(next)) {
        LLVMValueRef callee = llvm->IsACallInst(next) ? llvm->GetCalledValue(next) : NULL;
        if (!callee || llvm->GetValueKind(callee) != LLVMInlineAsmValueKind)
            continue;
        size_t length = 0;
        const char *assembly = llvm->GetInlineAsmAsmString(callee, &length);
        if (names_file(assembly, length))
            return true;
    }
    return false;
}

static bool assembly_reads_files(const ff_llvm_t *llvm, LLVMModuleRef module) {
    size_t length = 0;
    const char *assembly = llvm->GetModuleInlineAsm(module, &length);
    bool reads = names_file(assembly, length);
    for (LLVMValueRef value = llvm->GetFirstFunction(module); value; value = llvm->GetNextFunction(value))
        for (LLVMBasicBlockRef block = llvm->GetFirstBasicBlock(value); block;
             block = llvm->GetNextBasicBlock(block))
            reads |= inline_assembly_reads_files(llvm, block);
    return reads;
}

static ff_symbol_t *read_symbols(const ff_llvm_t *llvm, GBytes *bitcode, bool exports_functions,
                                 ff_split_t *split) {
    const char **obstacle = &split->why_whole;
    size_t size = 0;
    const char *data = g_bytes_get_data(bitcode, &size);
    LLVMContextRef context = ff_llvm_context(llvm);
    LLVMMemoryBufferRef buffer = llvm->CreateMemoryBufferWithMemoryRange(data, size, "", false);
    LLVMModuleRef module = NULL;
    *obstacle = llvm->ParseBitcodeInContext2(context, buffer, &module) ? "LLVM cannot read it"
                                                                       : obstacle_in(llvm, module);
    split->reads_files = module && assembly_reads_files(llvm, module);
    ff_symbol_t *symbols = *obstacle ? NULL : ff_symbols_read(llvm, module, exports_functions);
    FF_EACH (symbol, symbols)
        if (!*symbol->name && symbol->role != FF_SYMBOL_COPIED)
            *obstacle = "units could not share a symbol that has no name";
    llvm->ContextDispose(context);
    llvm->DisposeMemoryBuffer(buffer);
    return symbols;
}

static const char *first_entry(const ff_symbol_t *symbols, uint32_t unit) {
    FF_EACH (symbol, symbols)
        if (symbol->role == FF_SYMBOL_ENTRY && symbol->unit == unit)
            return symbol->name;
    return "variables";
}

/* A name that no other object of the same program defines, if there is one. */
static const char *own_name(const ff_symbol_t *symbols) {
    FF_EACH (symbol, symbols)
        if (symbol->is_strong && !g_str_has_prefix(symbol->name, FF_FILE_ID_PREFIX))
            return symbol->name;
    return "static";
}

static GStrv entries_of(const ff_symbol_t *symbols, uint32_t unit) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    FF_EACH (symbol, symbols)
        if (symbol->role == FF_SYMBOL_ENTRY && symbol->unit == unit)
            g_strv_builder_add(names, symbol->name);
    return g_strv_builder_end(names);
}

static const char *file_id_of(const ff_symbol_t *symbols) {
    FF_EACH (symbol, symbols)
        if (symbol->role == FF_SYMBOL_VARIABLE && g_str_has_prefix(symbol->name, FF_FILE_ID_PREFIX) &&
            strlen(symbol->name) <= strlen(FF_FILE_ID_PLACEHOLDER))
            return symbol->name;
    return NULL;
}

static void extract_all(ff_split_t *split, const ff_llvm_t *llvm, GBytes *bitcode, ff_symbol_t *symbols,
                        bool exports_functions) {
    uint32_t count = ff_group_entries(symbols);
    /* Such an object may be linked with others, whose static variables have the same names. */
    g_autofree char *suffix = exports_functions ? g_strconcat(".", own_name(symbols), NULL) : g_strdup("");
    ff_extraction_t extraction = {llvm, bitcode, symbols, suffix, file_id_of(symbols)};
    split->file_id = g_strdup(extraction.file_id);
    for (uint32_t unit = 0; unit < count && !split->why_whole; unit++) {
        arrput(split->units,
               ((ff_compile_unit_t){ff_extract_unit(&extraction, unit), g_strdup(first_entry(symbols, unit)),
                                    entries_of(symbols, unit)}));
        if (!arrlast(split->units).module)
            split->why_whole = "LLVM cannot link a part of it";
    }
}

ff_split_t ff_split(const ff_compiler_t *compiler, GBytes *bitcode, bool exports_functions) {
    ff_split_t split = {.why_whole = "the compiler has no shared LLVM library to split it with"};
    ff_llvm_t llvm;
    ff_symbol_t *symbols =
        ff_llvm_load(compiler->files, &llvm) ? read_symbols(&llvm, bitcode, exports_functions, &split) : NULL;
    if (!split.why_whole)
        extract_all(&split, &llvm, bitcode, symbols, exports_functions);
    ff_symbols_free(symbols);
    if (!split.why_whole)
        return split;
    ff_split_t whole = {.why_whole = split.why_whole, .reads_files = split.reads_files};
    ff_split_clear(&split);
    arrput(whole.units, ((ff_compile_unit_t){g_bytes_ref(bitcode), g_strdup("all kernels"), NULL}));
    return whole;
}

GBytes *ff_split_restore(const ff_split_t *split, uint32_t unit, GBytes *object) {
    if (unit != FF_COMMON_UNIT || !split->file_id)
        return g_bytes_ref(object);
    size_t size = g_bytes_get_size(object);
    char *copy = g_memdup2(g_bytes_get_data(object, NULL), size);
    for (char *name = copy;
         (name = memmem(name, copy + size - name, FF_FILE_ID_PLACEHOLDER, sizeof FF_FILE_ID_PLACEHOLDER));
         name++)
        g_strlcpy(name, split->file_id, sizeof FF_FILE_ID_PLACEHOLDER);
    return g_bytes_new_take(copy, size);
}

void ff_split_clear(ff_split_t *split) {
    FF_EACH (unit, split->units) {
        g_bytes_unref(unit->module);
        g_free(unit->name);
        g_strfreev(unit->entries);
    }
    arrfree(split->units);
    g_clear_pointer(&split->file_id, g_free);
}
