/* What we know of AMDGPU opcodes, from their names alone. Any other is an instruction with the operands
 * that it shows, and may do anything with them. */
#pragma once

#include "proto/function.h"

typedef enum {
    FF_OP_OTHER,
    FF_OP_ALU, /* computes its definitions from its uses, and touches no memory */
    FF_OP_DEBUG,
    FF_OP_COPY,
    FF_OP_IMPLICIT_DEF,
    FF_OP_LIFETIME_START,
    FF_OP_LIFETIME_END,
    FF_OP_SAVE,         /* register, slot; for vector registers then the stack pointer and an offset */
    FF_OP_RESTORE,      /* the same, with the register defined */
    FF_OP_LANE_WRITE,   /* vgpr = sgpr, lane, vgpr */
    FF_OP_LANE_READ,    /* sgpr = vgpr, lane */
    FF_OP_LOAD,         /* MUBUF, scratch or flat; every use is part of the address */
    FF_OP_STORE,        /* likewise, except `stored_operand` */
    FF_OP_ENTER_STRICT, /* switches on waiting lanes, until FF_OP_EXIT_STRICT */
    FF_OP_EXIT_STRICT,
    FF_OP_ASM_GOTO, /* may leave its block, though it is no terminator */
    FF_OP_SET_UP,   /* sets exec for the whole function, and so must open it */
} ff_op_kind_t;

/* Which lanes a save or a restore moves. */
typedef enum {
    FF_SPILL_SCALAR,
    FF_SPILL_ACTIVE_LANES,
    FF_SPILL_WHOLE_WAVE,
} ff_spill_kind_t;

typedef enum {
    FF_FLOW_ON,
    FF_FLOW_TERMINATOR,
    FF_FLOW_RETURN, /* a terminator that leaves the function: a return, a tail call, the end of the program */
} ff_flow_t;

typedef enum {
    FF_BANK_NONE,
    FF_BANK_SCALAR,
    FF_BANK_VECTOR,
} ff_bank_t;

/* What an opcode does to the active lanes where it writes exec. */
typedef enum {
    FF_EXEC_SETS, /* may switch any on or off */
    FF_EXEC_NARROWS,
    FF_EXEC_REJOINS,     /* switches on those that a branch left waiting */
    FF_EXEC_FILLS_QUADS, /* switches on the helper lanes of a pixel shader */
} ff_exec_write_t;

/* How a load or store that can address the frame does so. */
typedef struct {
    ff_bank_t bank;    /* of the register that may stand for an object; FF_BANK_NONE for other opcodes */
    uint8_t address;   /* the position of that operand */
    uint8_t immediate; /* likewise; in MUBUF the wave's offset comes just before it */
    bool is_mubuf;
    bool adds_vgpr; /* to a scalar address */
} ff_scratch_form_t;

typedef struct {
    ff_op_kind_t kind;
    ff_flow_t flow;
    ff_spill_kind_t spill_kind;
    uint32_t spill_bytes;
    uint32_t stored_operand;
    ff_scratch_form_t scratch;
    ff_bank_t moves_within; /* of a plain move of 32 or 64 bits: definition, source, and for VGPRs exec */
    ff_exec_write_t exec_write;
    bool branches_on_exec;
    bool compares; /* or subtracts: its result tells whether two values differ */
    bool is_phi;
    bool keeps_half; /* a load of 16 bits, which takes the other 16 from an operand */
} ff_opcode_t;

/* Positions of the operands of saves, restores and lane accesses. */
enum {
    FF_SPILL_REGISTER = 0,
    FF_SPILL_SLOT = 1,
    FF_SPILL_OFFSET = 3,
    FF_LANE_OPERAND = 2,
};

ff_opcode_t ff_opcode_describe(const char *name);
