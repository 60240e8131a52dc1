/* Appends blocks and instructions to a function. Block operands hold labels until builder_finish(). */
#pragma once

#include "proto/function.h"

typedef struct {
    ff_function_t *function;
    uint32_t *label_blocks;
    uint32_t label;     /* of the block being filled */
    ff_physreg_t *live; /* a stack: the live-ins of each block placed from now on */
} builder_t;

#define EMIT(builder, opcode, ...)                                                                           \
    emit(builder, opcode, (ff_operand_t[]){__VA_ARGS__},                                                     \
         sizeof((ff_operand_t[]){__VA_ARGS__}) / sizeof(ff_operand_t))

void emit(builder_t *builder, const char *opcode, const ff_operand_t *operands, uint32_t count);

/* Both add to the latest instruction. */
void add_operand(builder_t *builder, ff_operand_t operand);
void add_access(builder_t *builder, ff_access_t access);

uint32_t new_label(builder_t *builder);
void place_label(builder_t *builder, uint32_t label);
ff_operand_t new_vreg(builder_t *builder, const char *class_name);
uint32_t new_object(builder_t *builder, ff_object_t object);

/* Resolves labels, derives the successors and gives up the function. */
ff_function_t *builder_finish(builder_t *builder);

static inline ff_operand_t operand_of(ff_operand_kind_t kind, int64_t value) {
    return (ff_operand_t){.kind = kind, .value = value};
}

static inline ff_operand_t imm(int64_t value) {
    return operand_of(FF_OPERAND_IMMEDIATE, value);
}

static inline ff_operand_t phys(ff_physreg_t reg) {
    return operand_of(FF_OPERAND_PHYSREG, reg);
}

static inline ff_operand_t frame_index(uint32_t object) {
    return operand_of(FF_OPERAND_OBJECT, object);
}

static inline ff_operand_t target(uint32_t label) {
    return operand_of(FF_OPERAND_BLOCK, label);
}

static inline ff_operand_t flagged(ff_operand_t operand, uint16_t flags) {
    operand.flags |= flags;
    return operand;
}

static inline ff_operand_t def(ff_operand_t operand) {
    return flagged(operand, FF_OPERAND_DEF);
}

static inline ff_operand_t implicit(ff_physreg_t reg) {
    return flagged(phys(reg), FF_OPERAND_IMPLICIT);
}
