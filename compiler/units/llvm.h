/* The part of LLVM's C API that we call, from the library of the user's own compiler. So the IR is read by
 * the version that wrote it, and framefold links no LLVM. */
#pragma once

#include <glib.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdbool.h>

// clang-format off
#define FF_LLVM_FUNCTIONS(F) \
    F(AddAttributeAtIndex) F(CloneModule) F(CreateMemoryBufferWithMemoryRangeCopy) F(CreateStringAttribute) \
    F(CreateTargetMachine) F(DisposeModule) F(DisposeTargetMachine) F(GetTargetFromTriple) \
    F(InitializeAMDGPUTarget) F(InitializeAMDGPUTargetInfo) F(InitializeAMDGPUTargetMC) F(ParseIRInContext) \
    F(RemoveStringAttributeAtIndex) \
    F(AddGlobalInAddressSpace) F(ArrayType2) F(ConstArray2) F(ConstPointerCast) F(ContextCreate) \
    F(ContextDispose) F(ContextSetDiagnosticHandler) F(GetStringAttributeAtIndex) F(GetStringAttributeValue) \
    F(GetTarget) F(CreateMemoryBufferWithMemoryRange) F(CreatePassBuilderOptions) F(DeleteGlobal) \
    F(DisposeMemoryBuffer) F(DisposeMessage) F(DisposePassBuilderOptions) F(GetBitcodeModuleInContext2) \
    F(GetEnumAttributeAtIndex) F(GetEnumAttributeKindForName) F(GetFirstBasicBlock) \
    F(GetFirstFunction) F(GetFirstGlobal) F(GetFirstGlobalAlias) F(GetFirstInstruction) F(GetFunctionCallConv) \
    F(GetInitializer) F(GetLinkage) F(GetMDKindIDInContext) F(GetModuleInlineAsm) F(GetNamedFunction) \
    F(GetNamedGlobal) F(GetNamedMetadata) F(GetNextBasicBlock) F(GetNextFunction) F(GetNextGlobal) \
    F(GetNextGlobalAlias) F(GetNextInstruction) F(GetNumOperands) F(GetOperand) F(GetPointerAddressSpace) \
    F(GetUnnamedAddress) F(GetValueKind) F(GetValueName2) F(IsACallInst) F(IsDeclaration) \
    F(IsExternallyInitialized) F(IsGlobalConstant) F(LinkModules2) F(ModuleCreateWithNameInContext) \
    F(ParseBitcodeInContext2) F(PointerTypeInContext) F(PrintModuleToString) F(RunPasses) F(SetComdat) \
    F(SetInitializer) F(SetLinkage) F(SetMetadata) F(SetSection) F(SetValueName2) F(SetVisibility) F(TypeOf) \
    F(GetFirstParam) F(GetNextParam) F(ConstInt) F(Int64TypeInContext) F(MDNodeInContext) F(GetMetadata) \
    F(GetCalledValue) F(GetInlineAsmAsmString)

#define FF_LLVM_POINTER(name) __typeof__(LLVM##name) *(name);
typedef struct { FF_LLVM_FUNCTIONS(FF_LLVM_POINTER) } ff_llvm_t;
// clang-format on

/* From the shared library among a compiler's `files`, which stays loaded. False if there is none, or it lacks
 * one of them. */
bool ff_llvm_load(const GPtrArray *files, ff_llvm_t *llvm);

/* One in which an error is a function's result, and not the end of the process. */
LLVMContextRef ff_llvm_context(const ff_llvm_t *llvm);

/* `passes` are as for `opt -passes`. False if LLVM does not know them. */
bool ff_llvm_run_passes(const ff_llvm_t *llvm, LLVMModuleRef module, const char *passes);
