/* The state of one check, and its stages. A stage returns false once it has given a verdict. */
#pragma once

#include "worker/frame/check/extents.h"
#include "worker/frame/check/graph.h"
#include "worker/frame/check/machine.h"
#include "worker/frame/check/scratch.h"
#include "worker/frame/check/verdict.h"

enum {
    FF_CHECK_STACK_ALIGNMENT = 16, /* of the stack pointer that a function is given */
};

typedef enum {
    FF_ROLE_ANCHOR,    /* must be on both sides, in the same order */
    FF_ROLE_IGNORED,   /* debug instructions, what sets a base, and markers once all are removed */
    FF_ROLE_SLOT_MOVE, /* a save or restore of a private slot */
    FF_ROLE_LANE_MOVE, /* a write, read, definition or KILL of a new lane VGPR */
} ff_role_t;

typedef struct {
    const ff_function_t *function;
    uint8_t *roles; /* ff_role_t of each instruction */
    /* For each object, an instruction that names it otherwise than as a private slot, or FF_NONE. A slot is
     * private if nothing but well-formed saves and restores can reach it, so only its values matter. */
    uint32_t *exposed_by;
} ff_side_t;

/* An instruction of each side. */
typedef struct {
    uint32_t before;
    uint32_t after;
} ff_pair_t;

/* Moves that the sides make at one point: one slot move that both make, or a run that has no partners. */
typedef struct {
    uint32_t block;
    ff_range_t before;
    ff_range_t after;
    bool is_pair;
} ff_step_t;

/* Where the rewrite keeps an object that is not a private slot. */
typedef struct {
    int64_t position;  /* of its first byte; 0 if nothing names the object */
    uint32_t storage;  /* the object of `after` that holds it; FF_NONE until one is known */
    ff_pair_t witness; /* the reference that showed it */
    bool is_shared;    /* its storage holds other objects too */
} ff_home_t;

/* What has become of an object of `after`. */
typedef struct {
    uint32_t objects; /* those of `before` whose home it is */
    bool is_kept;     /* it is one that could not move */
} ff_storage_t;

/* A new virtual register, which holds a constant or an object's address plus a constant. */
typedef struct {
    bool is_defined;
    bool has_value; /* false for a carry, and if it is dead */
    bool is_global; /* it is set for every block and lane */
    uint32_t definition;
    uint32_t last_use; /* the last instruction that may read it, unless it is global */
    uint32_t object;   /* of `after`, or FF_NONE */
    int32_t constant;
} ff_base_t;

typedef struct {
    ff_side_t before;
    ff_side_t after;
    ff_meaning_t *meanings;    /* of each name */
    ff_check_class_t *classes; /* likewise; only at stage `copies` */
    bool aligns_vector_tuples;
    ff_check_graph_t graph;
    bool keeps_markers;
    /* The set of lane VGPRs that the rewrite brought in, by ff_check_vgpr_number(). */
    GHashTable *lane_vgprs;
    ff_step_t *steps;             /* in layout order */
    ff_pair_t *accesses;          /* the anchors that have memory operands */
    ff_home_t *homes;             /* of each object of `before` */
    ff_storage_t *storages;       /* of each object of `after` */
    ff_extent_t *extents;         /* of the objects of `after`, sorted */
    ff_base_t *bases;             /* of each virtual register of `after`; NULL if there can be none */
    struct ff_pointers *pointers; /* NULL unless objects share */
    /* Of each instruction of `before`; see exec.h. */
    uint8_t *lanes;       /* NULL if there are no steps */
    uint8_t *exec_writes; /* NULL if no spill is per-lane */
    ff_verdict_t verdict;
} ff_checker_t;

void ff_check_assign_roles(ff_checker_t *checker); /* roles.c */
bool ff_check_align(ff_checker_t *checker);        /* align.c: rule 1; finds the steps and the homes */
bool ff_check_values(ff_checker_t *checker);       /* values.c: rules 2 and 5 */
bool ff_check_slots(ff_checker_t *checker);        /* slots.c: rule 3, and the form of each slot move */
bool ff_check_lanes(ff_checker_t *checker);        /* lanes.c: rule 4 */
bool ff_check_objects(ff_checker_t *checker);      /* objects.c: rule 6, but for lives */
bool ff_check_lives(ff_checker_t *checker);        /* lives.c: the rest of rule 6 */
bool ff_check_accesses(ff_checker_t *checker);     /* accesses.c: rule 7 */
bool ff_check_copies(ff_checker_t *checker);       /* copies.c: rules 8 and 9 */
bool ff_check_layout(ff_checker_t *checker);       /* layout.c: rule 10 */
bool ff_check_bases(ff_checker_t *checker);        /* bases.c: rule 11 */

/* entry_exec.c: for rule 5. A copy of `before` that passes a whole-wave function's entry exec through the
 * SGPRs that `after` does, with origins that lead back. NULL if nothing changes. */
ff_function_t *ff_check_follow_entry_exec(const ff_function_t *before, const ff_function_t *after);
bool ff_check_entry_exec(ff_checker_t *checker);

/* addresses.c: rule 12. The anchors differ only in the operands of `form`; the address was an object. */
bool ff_check_address(ff_checker_t *checker, ff_pair_t pair, ff_check_scratch_form_t form);

/* The same, where the object at `position` was not the address of a scratch access, and became a base. */
bool ff_check_address_value(ff_checker_t *checker, ff_pair_t pair, uint32_t position);

/* Whether the base has its value, in every active lane, at an instruction of `after`. */
static inline bool ff_check_base_reaches(const ff_base_t *base, uint32_t use) {
    return base->has_value && use > base->definition && (base->is_global || use <= base->last_use);
}

static inline bool ff_check_is_base(const ff_checker_t *checker, const ff_operand_t *operand) {
    return operand->kind == FF_OPERAND_VREG && checker->bases && checker->bases[operand->value].is_defined;
}

/* Both operands are custom masks. */
bool ff_check_masks_equal(const ff_checker_t *checker, const ff_operand_t *old, const ff_operand_t *new);

/* Notes that `pair` refers to `object` before, and after to the place `offset` bytes into `storage`. */
bool ff_check_note_home(ff_checker_t *checker, uint32_t object, uint32_t storage, int64_t offset,
                        ff_pair_t pair);

/* How far into its storage an object of `before` lies. */
static inline int64_t ff_check_offset_in_storage(const ff_checker_t *checker, uint32_t object) {
    const ff_home_t *home = &checker->homes[object];
    return home->position - ff_check_position(checker->after.function, home->storage);
}

/* The same, where the reference shows only where the object begins. */
bool ff_check_note_position(ff_checker_t *checker, uint32_t object, int64_t position, ff_pair_t pair);

/* Whether `after` says no more than `before`, pointers aside. */
bool ff_check_access_is_weaker(const ff_access_t *before, const ff_access_t *after, uint32_t known_alignment);

/* Gives the verdict, adds the places to the reason, and returns false. */
bool ff_check_refuse(ff_checker_t *checker, ff_verdict_kind_t kind, ff_place_t first, ff_place_t second,
                     const char *format, ...) G_GNUC_PRINTF(5, 6);
#define ff_check_unsound(checker, ...) ff_check_refuse(checker, FF_VERDICT_UNSOUND, __VA_ARGS__)
#define ff_check_cannot_tell(checker, ...) ff_check_refuse(checker, FF_VERDICT_CANNOT_TELL, __VA_ARGS__)

#define FF_BEFORE(instruction) ((ff_place_t){false, (instruction)})
#define FF_AFTER(instruction) ((ff_place_t){true, (instruction)})
#define FF_NOWHERE FF_BEFORE(FF_NONE)
#define FF_BOTH(pair) FF_BEFORE((pair).before), FF_AFTER((pair).after)

/* For "%s%u": an object as MIR spells it. */
#define FF_OBJECT_NAME(object) ((object)->flags & FF_OBJECT_FIXED ? "%fixed-stack." : "%stack."), (object)->id

/* Hash tables here have numbers for keys and values. */
static inline gpointer ff_check_key(uint64_t number) {
    return GSIZE_TO_POINTER(number); /* NOLINT(performance-no-int-to-ptr) */
}

/* One key for two numbers. GLib hashes only its low half, so both are mixed into that. */
static inline uint64_t ff_check_join(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | (uint32_t)(low + high * 0x9e3779b1U);
}

static inline ff_meaning_t ff_meaning_of(const ff_checker_t *checker, const ff_instruction_t *instruction) {
    return checker->meanings[instruction->opcode];
}

/* A save or a restore, taken apart. */
typedef struct {
    ff_meaning_t meaning;
    const ff_operand_t *data;
    uint32_t object;
    int64_t offset;
} ff_slot_move_t;

/* The instruction must have FF_ROLE_SLOT_MOVE. */
ff_slot_move_t ff_check_slot_move(const ff_checker_t *checker, const ff_side_t *side, uint32_t instruction);

/* The nearest instruction of `range` in direction 1 or -1 that is not ignored; FF_NONE if there is none. */
uint32_t ff_check_neighbour(const ff_side_t *side, ff_range_t range, uint32_t instruction, int direction);

/* Whether two neighbours of `before` restore a register and save it again, in the same lanes. */
bool ff_check_is_slot_copy(const ff_checker_t *checker, uint32_t restore, uint32_t save);

bool ff_check_is_scalar_register(const ff_operand_t *operand);

/* The lane VGPR of an instruction that has the form of a lane move; otherwise NULL. */
const ff_operand_t *ff_check_lane_vgpr(const ff_checker_t *checker, const ff_function_t *function,
                                       const ff_instruction_t *instruction);

/* A number below 2^32 for a virtual register or a 32-bit VGPR. */
static inline uint64_t ff_check_vgpr_number(const ff_operand_t *vgpr) {
    return (uint64_t)vgpr->value * 2 + (vgpr->kind == FF_OPERAND_VREG);
}
