/* The generator's parts. A function is a tree of statements, each with one entry and one exit, which leaves
 * exec as it found it. Temporary registers die within their statement. */
#pragma once

#include "tests/oracle/generator/builder.h"
#include "tests/oracle/random.h"
#include "tests/oracle/world.h"

/* Physical registers with one job. Those that outlive a statement are callee-saved under every convention. */
enum {
    FIRST_MASK_SGPR = 80, /* a pair for each level of divergence */
    MAX_DIVERGENCE = 4,
    HELD_SGPR = 96,
    WHOLE_WAVE_VGPR = 36,
    CALLEE_SAVE_VGPR = 40,
};

typedef enum {
    LOCAL_UNMARKED, /* in use throughout */
    LOCAL_SCOPED,   /* its markers nest, so pointers to it can be used safely */
    LOCAL_WILD,     /* markers anywhere; only ever accessed directly */
    LOCAL_RESERVED, /* no statement picks it */
} local_style_t;

typedef struct {
    local_style_t style;
    bool is_open;
    uint32_t scopes;
    ff_operand_t hoisted; /* its address, computed at the entry; an immediate if there is none */
} local_t;

typedef enum {
    SLOT_SCALAR,
    SLOT_PER_LANE,
    SLOT_WHOLE_WAVE,
    SLOT_STRICT, /* ordinary spills, in strict whole-wave mode */
    SLOT_MIXED,  /* any of the vector kinds, anew at each access */
} slot_kind_t;

typedef struct {
    uint32_t object;
    uint32_t dwords;
    slot_kind_t kind;
} slot_t;

/* A register or a subregister. */
typedef struct {
    ff_operand_t reg;
    uint32_t halves;
    bool is_scalar;
} part_t;

/* What a loop's body needs to know of the address that it carries round. */
typedef struct {
    uint32_t first_local; /* at which it points in the first turn */
    ff_operand_t first;
    uint32_t preheader;
    bool is_in_memory;
} carried_t;

typedef struct {
    builder_t code;
    ff_random_t random;
    ff_properties_t *properties;
    uint32_t budget; /* statements still to make */
    uint32_t depth;
    uint32_t divergence;
    uint32_t nesting;
    uint32_t disorder; /* the chance, in percent, of what is legal but rare in llc's output */
    bool makes_calls;
    bool has_flat_scratch;
    bool has_agprs;
    bool has_halves;
    bool aligns_tuples;
    bool has_wide_spills;
    bool has_large_locals; /* so that some accesses are beyond the reach of an immediate */
    bool has_escaped;      /* the one place for an escaped address is taken */
    uint32_t holder;       /* the local that holds an escaped address, or FF_NONE */
    carried_t carried;
    local_t *locals;
    slot_t *slots;
    slot_t *open_slots;
    ff_operand_t *held; /* registers that live from the entry to each return */
    part_t *variables;  /* those in scope */
    part_t *phis;       /* a stack: the registers that take the incoming values of eliminated PHIs */
} gen_t;

static inline bool chance(gen_t *gen, uint32_t percent) {
    return ff_chance(&gen->random, percent);
}

static inline uint32_t below(gen_t *gen, uint32_t limit) {
    return ff_below(&gen->random, limit);
}

static inline bool is_ssa(const gen_t *gen) {
    return gen->properties->stage == FF_STAGE_LOCALS;
}

static inline bool has_virtual_sgprs(const gen_t *gen) {
    return gen->properties->stage <= FF_STAGE_COPIES;
}

/* generator.c */
void gen_body(gen_t *gen);

/* values.c */
ff_operand_t scalar_temporary(gen_t *gen, uint32_t dwords);
ff_operand_t vector_temporary(gen_t *gen, uint32_t dwords);
void load_scalar(gen_t *gen, ff_operand_t reg, uint32_t dwords);
void load_vector(gen_t *gen, ff_operand_t reg, uint32_t dwords);
void observe(gen_t *gen, ff_operand_t reg);
const char *dword_suffix(uint32_t dwords);
void gen_debug_value(gen_t *gen);

/* flow.c. Each arm yields a pointer or nothing; branch_either_way() gives the one that each lane got. */
typedef ff_operand_t arm_t(gen_t *gen, uint32_t argument);
ff_operand_t branch_either_way(gen_t *gen, arm_t *arm, const uint32_t arguments[2]);
void loop_either_way(gen_t *gen, arm_t *body, uint32_t argument);
void gen_divergent_branch(gen_t *gen);
void gen_divergent_loop(gen_t *gen);
void gen_uniform_branch(gen_t *gen);
void gen_uniform_loop(gen_t *gen);
void gen_tangle(gen_t *gen);
void gen_narrower_exec(gen_t *gen);

/* calls.c */
void emit_prologue(gen_t *gen);
void emit_epilogue(gen_t *gen);
void emit_return(gen_t *gen);
void emit_call(gen_t *gen, uint32_t callee, ff_operand_t argument);
void gen_call(gen_t *gen);

/* locals.c */
void declare_locals(gen_t *gen);
void access_directly(gen_t *gen, uint32_t object);
void gen_scope(gen_t *gen);
void gen_local_access(gen_t *gen);
void gen_stray_marker(gen_t *gen);
void gen_escape(gen_t *gen);
void gen_either_local(gen_t *gen);
void gen_either_life(gen_t *gen);
void gen_carried_address(gen_t *gen);
void gen_compared_addresses(gen_t *gen);

/* copies.c */
void gen_variable(gen_t *gen);
void gen_twin(gen_t *gen);
void gen_shared_constant(gen_t *gen);
void gen_assignment(gen_t *gen);
void gen_use(gen_t *gen);
void gen_register_debug_value(gen_t *gen);
void gen_merged_value(gen_t *gen);
void gen_carried_values(gen_t *gen);

/* flags.c. The function must be finished. */
void add_liveness_flags(gen_t *gen);

/* spills.c */
slot_t new_slot(gen_t *gen, slot_kind_t kind, uint32_t dwords);
void emit_spill(gen_t *gen, slot_t slot, ff_operand_t reg); /* a restore if `reg` is a definition */
void emit_lane_write(gen_t *gen, ff_operand_t sgpr, uint32_t lane, uint32_t vgpr);
void emit_lane_read(gen_t *gen, ff_operand_t sgpr, uint32_t lane, uint32_t vgpr);
void gen_spilled_value(gen_t *gen);
void gen_slot_access(gen_t *gen);
