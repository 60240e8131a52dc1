/* One AMDGPU machine function, flat: arrays and indices.
 *
 * It holds what can change a result and nothing else. There is no function name and no debug location.
 * Whatever refers to the module (globals, IR values, metadata) or means nothing to a pass is a *symbol*: a
 * number given in order of first appearance, whose spelling stays with whoever read the function.
 *
 * Instructions lie in block order without gaps. Ranges into the other pools may lie anywhere, so a pass
 * gives an instruction more operands by appending a new run. Objects and virtual registers keep their
 * index for good: passes append to them, and never remove one. */
#pragma once

#include "proto/array.h"
#include "proto/error.h"
#include "proto/register.h"

/* The point of llc's pipeline at which the function was captured. */
typedef enum {
    FF_STAGE_LOCALS,
    FF_STAGE_COPIES,
    FF_STAGE_SGPR_SPILLS,
    FF_STAGE_VGPR_SPILLS,
    FF_STAGE_COUNT,
    FF_STAGE_FINAL = FF_STAGE_COUNT, /* a finished kernel, which only labels hold */
    FF_LABEL_STAGE_COUNT,
} ff_stage_t;

typedef enum {
    FF_CONVENTION_C,      /* ccc, fastcc and coldcc */
    FF_CONVENTION_GFX,    /* amdgpu_gfx and amdgpu_gfx_whole_wave */
    FF_CONVENTION_KERNEL, /* amdgpu_kernel and spir_kernel */
    FF_CONVENTION_SHADER, /* amdgpu_ps, amdgpu_cs and the other graphics entry points */
    FF_CONVENTION_OTHER,
    FF_CONVENTION_CHAIN, /* amdgpu_cs_chain and amdgpu_cs_chain_preserve */
    FF_CONVENTION_COUNT,
} ff_convention_t;

enum {
    FF_FUNCTION_ENTRY = 1 << 0,
    FF_FUNCTION_NAKED = 1 << 1,
    FF_FUNCTION_RETURNS_TWICE = 1 << 2, /* exposesReturnsTwice */
    FF_FUNCTION_TRACKS_LIVENESS = 1 << 3,
    FF_FUNCTION_HAS_CALLS = 1 << 4,
    FF_FUNCTION_CALLEE_SAVES_DONE = 1 << 5, /* isCalleeSavedInfoValid */
    FF_FUNCTION_SPILLS_SGPRS = 1 << 6,      /* hasSpilledSGPRs */
};

enum {
    FF_GPU_NAME_SIZE = 32,
};

typedef struct {
    ff_stage_t stage;
    uint32_t llvm_version;      /* major version whose forms the function uses; 0 if unknown */
    char gpu[FF_GPU_NAME_SIZE]; /* such as "gfx1030"; empty if unknown */
    uint32_t wave_size;         /* 32 or 64; 0 if unknown */
    ff_convention_t convention;
    uint32_t flags;                /* FF_FUNCTION_* */
    uint32_t max_alignment;        /* of the frame; 0 if not stated */
    ff_physreg_t scratch_resource; /* scratchRSrcReg */
    ff_physreg_t stack_pointer;    /* stackPtrOffsetReg */
    ff_physreg_t frame_pointer;    /* frameOffsetReg */
    ff_physreg_t exec_copy;        /* sgprForEXECCopy */
    ff_physreg_t long_branch;      /* longBranchReservedReg */
    uint32_t save_block;           /* savePoint, as the block's index + 1; 0 if there is none */
    uint32_t restore_block;        /* restorePoint, likewise */
    uint32_t vgpr_limit; /* that "amdgpu-num-vgpr" and "amdgpu-waves-per-eu" set; 0 if neither is given */
} ff_properties_t;

/* Hand-written MIR may not show its version. It gets the forms of LLVM 22, which llc 19 refuses aloud,
 * whereas llc 22 would take those of 19 and may miscompile them. */
static inline bool ff_has_llvm19_forms(const ff_properties_t *properties) {
    return properties->llvm_version != 0 && properties->llvm_version <= 19;
}

typedef enum {
    FF_OPERAND_VREG,        /* value: index into vregs */
    FF_OPERAND_PHYSREG,     /* value: an ff_physreg_t */
    FF_OPERAND_IMMEDIATE,   /* value: the integer */
    FF_OPERAND_OBJECT,      /* value: index into objects */
    FF_OPERAND_BLOCK,       /* value: index into blocks */
    FF_OPERAND_SUBREG,      /* value: an ff_subreg_t, as in REG_SEQUENCE */
    FF_OPERAND_NAMED_MASK,  /* value: index into names, such as csr_amdgpu */
    FF_OPERAND_CUSTOM_MASK, /* value: index into masks */
    FF_OPERAND_SYMBOL,      /* value: number of the symbol */
    FF_OPERAND_KIND_COUNT,
} ff_operand_kind_t;

enum {
    FF_OPERAND_DEF = 1 << 0,
    FF_OPERAND_IMPLICIT = 1 << 1,
    FF_OPERAND_KILLED = 1 << 2,
    FF_OPERAND_RENAMABLE = 1 << 3,
    FF_OPERAND_DEAD = 1 << 4,
    FF_OPERAND_UNDEF = 1 << 5,
    FF_OPERAND_EARLY_CLOBBER = 1 << 6,
    FF_OPERAND_INTERNAL = 1 << 7,
    FF_OPERAND_DEBUG_USE = 1 << 8,
};

/* Operands are in LLVM's order: the definitions left of `=` come first. */
typedef struct {
    int64_t value;
    uint8_t kind;       /* ff_operand_kind_t */
    uint16_t flags;     /* FF_OPERAND_*; registers only */
    ff_subreg_t subreg; /* virtual registers only */
    uint16_t tied;      /* `(tied-def N)` as N + 1; 0 if the text shows no tie */
} ff_operand_t;

typedef enum {
    FF_POINTER_NONE,
    FF_POINTER_VALUE,  /* an IR value, global or constant; pointer: its symbol */
    FF_POINTER_OBJECT, /* pointer: index into objects */
    FF_POINTER_STACK,  /* `stack`, the area of outgoing arguments */
    FF_POINTER_PSEUDO, /* got, constant-pool and the like; pointer: its symbol */
    FF_POINTER_KIND_COUNT,
} ff_pointer_kind_t;

enum {
    FF_ACCESS_LOAD = 1 << 0,
    FF_ACCESS_STORE = 1 << 1,
    FF_ACCESS_VOLATILE = 1 << 2,
    FF_ACCESS_INVARIANT = 1 << 3,
    FF_ACCESS_TBAA = 1 << 4,
    FF_ACCESS_ALIAS_SCOPE = 1 << 5,
    FF_ACCESS_NOALIAS = 1 << 6,
    FF_ACCESS_LAST_USE = 1 << 7, /* "amdgpu-last-use": gfx12 may discard the bytes once it has loaded them */
};

enum {
    FF_ADDRESS_SPACE_FLAT = 0,
    FF_ADDRESS_SPACE_PRIVATE = 5,
};

/* A memory operand. What is not here (orderings, other flags, !range) no pass reads or changes. */
typedef struct {
    int64_t offset;
    uint32_t pointer;
    uint32_t size;           /* bytes; 0 if unknown */
    uint32_t base_alignment; /* of the pointer; that of the access follows from it and the offset */
    uint32_t address_space;
    uint16_t flags;       /* FF_ACCESS_* */
    uint8_t pointer_kind; /* ff_pointer_kind_t */
    /* The alloca from which an IR value derives, as a number that is equal for equal allocas of one function.
     * 0 if unknown; FF_NONE if it is certainly no alloca of this function. It is not encoded or compared, and
     * only `check` fills it. */
    uint32_t ir_root;
} ff_access_t;

enum {
    FF_INSTRUCTION_BUNDLED = 1 << 0, /* in one bundle with the instruction before it */
    FF_INSTRUCTION_FRAME_SETUP = 1 << 1,
    FF_INSTRUCTION_FRAME_DESTROY = 1 << 2,
    /* `check` numbers the other flags, such as nuw, in the bits above these. Equal flags have equal bits. */
    FF_INSTRUCTION_FLAG_BITS = 8,
};

/* Other flags (nuw, nofpexcept...) and the debug location are those of the origin. */
typedef struct {
    uint32_t opcode; /* index into names */
    uint32_t flags;  /* FF_INSTRUCTION_* */
    ff_range_t operands;
    ff_range_t accesses;
    /* The instruction of the function as read that this one is, or was made from; FF_NONE if it is new.
     * Several may have one origin. It is not part of the encoding. */
    uint32_t origin;
} ff_instruction_t;

typedef struct {
    ff_physreg_t reg;
    uint64_t lane_mask; /* UINT64_MAX if the text gives none */
} ff_live_in_t;

typedef struct {
    uint32_t number; /* the N of bb.N, for messages */
    ff_range_t instructions;
    ff_range_t successors;
    ff_range_t live_ins;
} ff_block_t;

enum {
    FF_VREG_WHOLE_WAVE = 1 << 0, /* WWM_REG */
};

typedef struct {
    uint32_t class_name;    /* index into names */
    uint32_t flags;         /* FF_VREG_* */
    ff_physreg_t preferred; /* the allocation hint, if it is a physical register */
} ff_vreg_t;

typedef enum {
    FF_OBJECT_LOCAL, /* `type: default` */
    FF_OBJECT_SPILL_SLOT,
    FF_OBJECT_VARIABLE_SIZED,
    FF_OBJECT_TYPE_COUNT,
} ff_object_type_t;

typedef enum {
    FF_STACK_DEFAULT,
    FF_STACK_SGPR_SPILL,
    FF_STACK_SCALABLE_VECTOR,
    FF_STACK_SCALABLE_PREDICATE_VECTOR,
    FF_STACK_WASM_LOCAL,
    FF_STACK_NOALLOC,
    FF_STACK_ID_COUNT,
} ff_stack_id_t;

enum {
    FF_OBJECT_FIXED = 1 << 0,        /* listed under fixedStack; `offset` holds */
    FF_OBJECT_LOCAL_OFFSET = 1 << 1, /* in the local block; `offset` is its local-offset */
    FF_OBJECT_ALIASED = 1 << 2,
    FF_OBJECT_IMMUTABLE = 1 << 3,
    /* Named outside the body: a stack protector, a scavenging slot, a callee-saved register's home. */
    FF_OBJECT_PINNED = 1 << 4,
    FF_OBJECT_REMOVED = 1 << 5, /* a pass took it out of the frame; nothing names it */
};

/* Objects are in the order of their lists, which is the order in which llc lays them out. */
typedef struct {
    uint32_t id; /* the N of %stack.N or %fixed-stack.N */
    ff_object_type_t type;
    ff_stack_id_t stack_id;
    uint32_t flags; /* FF_OBJECT_* */
    uint32_t alignment;
    int64_t size;
    int64_t offset; /* 0 unless it is fixed, is in the local block, or has a host */
    /* For a removed local: the object in which its bytes now lie, from `offset` on, as its index + 1. 0 if
     * there is none. Whoever writes the function adds that offset to the debug locations that named it. */
    uint32_t host;
} ff_object_t;

/* Every pointer is an stb_ds array that the function owns. */
typedef struct {
    ff_properties_t properties;
    char **names; /* opcodes, classes, masks: distinct, in order of first appearance */
    uint32_t symbol_count;
    ff_block_t *blocks; /* in layout order; the first is the entry */
    uint32_t *successors;
    ff_live_in_t *live_ins;
    ff_instruction_t *instructions;
    ff_operand_t *operands;
    ff_access_t *accesses;
    ff_vreg_t *vregs;
    ff_object_t *objects;
    ff_range_t *masks; /* each the registers that a call preserves, in mask_registers */
    ff_physreg_t *mask_registers;
    ff_physreg_t *spill_vgprs;   /* spillPhysVGPRs */
    ff_physreg_t *wwm_registers; /* wwmReservedRegs */
} ff_function_t;

ff_function_t *ff_function_new(void);
ff_function_t *ff_function_copy(const ff_function_t *function);
void ff_function_destroy(ff_function_t *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_function_t, ff_function_destroy)

/* Quick, and true only if nothing in a copy has changed. Names are only ever added, so they are just counted.
 */
bool ff_function_is_untouched(const ff_function_t *copy, const ff_function_t *original);

/* The index of `name`, which is added if it is new. It searches linearly: not for a reader's inner loop. */
uint32_t ff_function_intern(ff_function_t *function, const char *name);

/* Append a run to a pool. The source must not lie in that pool. */
ff_range_t ff_function_add_operands(ff_function_t *function, const ff_operand_t *operands, uint32_t count);
ff_range_t ff_function_add_accesses(ff_function_t *function, const ff_access_t *accesses, uint32_t count);

/* Checks every index, enumeration and limit, so that passes need not. The message names the place. */
bool ff_function_validate(const ff_function_t *function, GError **error);

static inline ff_operand_t *ff_operand_at(const ff_function_t *function, const ff_instruction_t *instruction,
                                          uint32_t position) {
    return &function->operands[instruction->operands.first + position];
}

static inline bool ff_operand_is_register(const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG || operand->kind == FF_OPERAND_PHYSREG;
}

/* Whether the object is in the frame and has no offset yet. */
static inline bool ff_object_is_loose(const ff_object_t *object) {
    return !(object->flags & (FF_OBJECT_FIXED | FF_OBJECT_LOCAL_OFFSET | FF_OBJECT_REMOVED));
}

static inline bool ff_operands_equal(const ff_operand_t *a, const ff_operand_t *b) {
    return a->value == b->value && a->kind == b->kind && a->flags == b->flags && a->subreg == b->subreg &&
           a->tied == b->tied;
}

bool ff_accesses_equal(const ff_access_t *a, const ff_access_t *b);

/* The alignment that the access itself is known to have. */
uint32_t ff_access_alignment(const ff_access_t *access);

/* Compares all but the origin. The functions must number their names and symbols alike. */
bool ff_instructions_equal(const ff_function_t *a_function, const ff_instruction_t *a,
                           const ff_function_t *b_function, const ff_instruction_t *b);

/* From "amdgpu-num-vgpr" and the first number of "amdgpu-waves-per-eu". Each is 0 if it is not given. */
uint32_t ff_vgpr_limit(uint32_t vgpr_count, uint32_t least_waves);

const char *ff_stage_name(ff_stage_t stage);
bool ff_stage_parse(const char *name, ff_stage_t *stage);
