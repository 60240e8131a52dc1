/* The interpreter's state, and its parts. */
#pragma once

#include "tests/oracle/interpreter/interpreter.h"
#include "tests/oracle/world.h"

enum {
    WAVE_LANES = 64,
    ALL_THREADS = (1 << FF_THREADS) - 1,
};

/* The bits of a value that belong to each half. */
#define LOW_HALF ((ff_value_t)0x10000ffff)
#define HIGH_HALF ((ff_value_t)0x2ffff0000)

#define EACH_LANE(lane, mask)                                                                                \
    for (uint32_t lane##_rest = (mask), (lane) = 0;                                                          \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true);                               \
         lane##_rest &= lane##_rest - 1)

/* What a memory operand says: sets of objects, by its pointer and by its tags. An empty set says nothing. */
typedef struct {
    uint64_t by_pointer;
    int16_t first; /* the bytes of a frame object that it names; none for any other pointer */
    int16_t end;
    uint8_t by_type;
    uint8_t by_scope;
} claim_t;

typedef struct {
    ff_value_t value;
    claim_t last_write;
    claim_t last_read;
} cell_t;

typedef struct {
    uint32_t address;
    uint32_t dead_lanes;
    bool has_start;
    ff_value_t *scalars; /* the contents of an SGPR spill slot, which is not memory */
} placed_object_t;

typedef struct {
    placed_object_t *objects;
    uint32_t dwords;
    uint32_t *owners; /* for each dword, an object that covers it, or FF_NONE */
    cell_t *cells;    /* FF_THREADS for each dword */
} frame_t;

typedef struct {
    uint32_t first_row;
    uint32_t dwords;
    bool is_scalar;
} vreg_rows_t;

/* Each dword of a register is a row of WAVE_LANES values, made when first used. A scalar uses lane 0. */
typedef struct {
    ff_value_t **rows;
    vreg_rows_t *vregs;
    uint32_t vreg_rows;
} registers_t;

typedef struct {
    const ff_function_t *function;
    const ff_function_t *original;
    const ff_instruction_t *instruction;
    uint64_t input;
    uint64_t draws;
    uint32_t next_block; /* FF_NONE until a branch is taken */
    registers_t registers;
    frame_t frame;
    ff_value_t lds[FF_THREADS];
    ff_value_t kept_pointers[FF_THREADS];
    ff_run_t run;
} machine_t;

static inline ff_value_t defined(uint64_t bits) {
    return FF_DEFINED | (uint32_t)bits;
}

static inline bool is_defined(ff_value_t value) {
    return (value & FF_DEFINED) == FF_DEFINED;
}

static inline const ff_operand_t *operand_at(const machine_t *machine, uint32_t position) {
    g_assert(position < machine->instruction->operands.count);
    return ff_operand_at(machine->function, machine->instruction, position);
}

static inline void fault(machine_t *machine, const char *why) {
    if (!machine->run.fault)
        machine->run.fault = why;
}

static inline void record(machine_t *machine, ff_value_t value) {
    arrput(machine->run.trace, ((ff_event_t){value, machine->run.last_instruction, false}));
}

/* registers.c */
void registers_init(machine_t *machine);
void registers_clear(machine_t *machine);
bool is_scalar(const machine_t *machine, const ff_operand_t *operand);
uint32_t dwords_of(const machine_t *machine, const ff_operand_t *operand);
ff_value_t *row_of(machine_t *machine, const ff_operand_t *reg, uint32_t dword);
ff_value_t *phi_row_of(machine_t *machine, const ff_operand_t *reg, uint32_t dword); /* the incoming value */
ff_value_t *physical_row(machine_t *machine, ff_physreg_t reg);
ff_value_t read_operand(machine_t *machine, const ff_operand_t *operand, uint32_t dword, uint32_t lane);
void write_operand(machine_t *machine, const ff_operand_t *reg, uint32_t dword, uint32_t lane,
                   ff_value_t value);
uint32_t active_lanes(machine_t *machine);
uint32_t lanes_of(machine_t *machine, const ff_operand_t *reg); /* those that an ordinary access touches */
void forget(machine_t *machine, const ff_operand_t *reg);
void clobber_unpreserved(machine_t *machine, const ff_operand_t *mask);
void record_callee_saved(machine_t *machine);

/* flags.c */
void forget_halves(machine_t *machine, const ff_operand_t *reg, uint64_t halves); /* of the whole register */
void flags_before(machine_t *machine);
void flags_after(machine_t *machine);

/* frame.c */
void frame_init(machine_t *machine);
void frame_clear(machine_t *machine);
void mark_life(machine_t *machine, uint32_t object, bool starts);
claim_t current_claim(const machine_t *machine);
ff_value_t load_private(machine_t *machine, ff_value_t address, uint32_t lane, claim_t claim);
void store_private(machine_t *machine, ff_value_t address, uint32_t lane, claim_t claim, ff_value_t value);

/* instructions.c */
typedef struct {
    const char *prefix;
    void (*execute)(machine_t *machine, int variant);
    int variant;
    bool is_terminator;
} semantics_t;

const semantics_t *semantics_of(const char *opcode);
