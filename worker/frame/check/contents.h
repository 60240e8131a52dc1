/* What the virtual registers of both sides hold, as values in SSA form.
 *
 * A register is a row of *units*. Blocks are first run one at a time, and a unit that is read before it is
 * written holds a placeholder. Afterwards placeholders are resolved, and phis made, only where a proof asks.
 * A value's definition dominates every place that holds it, and the value is that of its latest execution. */
#pragma once

#include "worker/frame/check/checker.h"
#include "worker/frame/check/dominators.h"

typedef enum {
    FF_VALUE_UNDEFINED,
    FF_VALUE_CONSTANT,
    FF_VALUE_RESULT,    /* of an anchor; both sides have the same value */
    FF_VALUE_BROADCAST, /* a scalar, copied to the lanes that were active */
    FF_VALUE_PHI,
    FF_VALUE_ON_ENTRY, /* the placeholder */
    FF_VALUE_ALIAS,    /* a placeholder that has been resolved */
} ff_value_kind_t;

enum {
    FF_UNDEFINED = 0, /* the one value of its kind */
};

typedef struct {
    uint8_t kind;    /* ff_value_kind_t */
    uint8_t unit;    /* of a phi or a placeholder */
    uint32_t block;  /* FF_NONE for constants and FF_UNDEFINED */
    uint32_t source; /* the register of a phi or a placeholder; the value behind a broadcast or an alias */
    uint32_t gap;    /* of a broadcast: equal for those between the same two anchors, which have one exec */
} ff_value_t;

typedef struct ff_register_state ff_register_state_t;
typedef struct ff_site ff_site_t;
typedef struct ff_stretch ff_stretch_t;

/* Registers are numbered through both sides: those of `before`, then those of `after`. */
typedef struct {
    ff_dominator_t *tree;
    ff_value_t *values;
    /* Private: */
    ff_register_state_t *registers;
    ff_site_t *sites;
    uint32_t *rows;
    ff_stretch_t *stretches;
    uint32_t *phi_marks;
    uint32_t mark;
} ff_contents_t;

ff_contents_t ff_contents_new(const ff_checker_t *checker);
void ff_contents_clear(ff_contents_t *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_contents_t, ff_contents_clear)

static inline uint32_t ff_contents_add(ff_contents_t *contents, ff_value_t value) {
    arrput(contents->values, value);
    return FF_COUNT(contents->values) - 1;
}

/* Some units of a register. */
typedef struct {
    uint32_t reg;
    uint8_t first;
    uint8_t count;
    uint8_t total; /* that the register has */
} ff_units_t;

/* While `block` is run. A write of NULL makes the units undefined. */
void ff_contents_read(ff_contents_t *contents, uint32_t block, ff_units_t units, uint32_t *values);
void ff_contents_write(ff_contents_t *contents, uint32_t block, ff_units_t units, const uint32_t *values);

/* Once all blocks have been run. Neither returns a placeholder or an alias. */
uint32_t ff_contents_resolve(ff_contents_t *contents, uint32_t value);
uint32_t ff_contents_phi_input(ff_contents_t *contents, ff_value_t phi, uint32_t predecessor);

/* Of two definitions that dominate one place, the later has the greater time. Constants have time 0. */
static inline uint32_t ff_contents_time(const ff_contents_t *contents, ff_value_t value) {
    if (value.block == FF_NONE)
        return 0;
    return 2 * contents->tree[value.block].subtree.first + (value.kind == FF_VALUE_PHI ? 1 : 2);
}

/* That `reader` gets the same from both values, unless the one of `before` is undefined. */
typedef struct {
    uint32_t before;
    uint32_t after;
    ff_pair_t reader;
} ff_claim_t;

/* equality.c */
bool ff_check_claims(ff_checker_t *checker, ff_contents_t *contents, const ff_claim_t *claims);
