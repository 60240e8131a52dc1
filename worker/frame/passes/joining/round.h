/* One round of subrange joining, in the order of its steps.
 *
 *   lane      a dword of a register, or a half if the function names any; no lane of the wave
 *   value     what one definition, or one meeting of paths, puts into one lane; a copy passes its source's on
 *   segment   a stretch of the function in which a lane holds a value that is both defined and needed
 *   group     registers that have been joined, each at an offset within the widest, its *container* */
#pragma once

#include "proto/splice.h"
#include "worker/frame/amdgpu/classes.h"
#include "worker/frame/analysis/job.h"

/* Each instruction, and the top of each block, has four points in time. */
enum {
    FF_POINT_READ,  /* uses are read, and early-clobber definitions written */
    FF_POINT_WRITE, /* other definitions are written */
    FF_POINT_AFTER,
    FF_POINTS = 4,
};

static inline uint32_t ff_point_of(uint32_t block, uint32_t instruction) {
    return (instruction + block + 1) * FF_POINTS;
}

typedef struct {
    uint32_t block;
    uint32_t instruction;
    uint32_t operand; /* index into the function's operands */
} ff_mention_t;

typedef struct {
    uint32_t lane;
    uint32_t start;
    uint32_t end; /* the first point after it */
    uint32_t value;
} ff_segment_t;

typedef struct {
    uint32_t lane;
    uint32_t point;
    uint32_t value;
    uint32_t move; /* that does the writing, or FF_NONE */
} ff_write_t;

/* A virtual register that takes part. */
typedef struct {
    uint32_t vreg;
    ff_class_t class;
    ff_range_t mentions;
    ff_range_t segments; /* sorted by lane and start */
    ff_range_t writes;
    uint32_t group;       /* named by one of its members, the leader */
    int32_t offset;       /* in lanes, from the leader's first */
    uint32_t next_member; /* after the leader; FF_NONE ends the list */
} ff_register_t;

typedef struct {
    ff_class_t class;
    uint32_t container;
    uint32_t weight;    /* segments and writes of all members */
    bool is_changed;    /* so that its flags and IMPLICIT_DEFs must be made anew */
    bool clobbers;      /* a member has an early-clobber definition */
    GTree *segments;    /* of all members, by lane and point; built when a large group needs it */
    GTree *writes;      /* likewise */
    uint32_t refused;   /* the last group that it conflicted with */
    int32_t refused_at; /* and the offset that was tried */
} ff_group_t;

/* Some lanes of a register. */
typedef struct {
    uint32_t reg; /* index into registers; FF_NONE if the operand is physical or takes no part */
    uint32_t first;
    uint32_t count;
} ff_lanes_t;

typedef enum {
    FF_MOVE_COPY,     /* between registers that might be joined */
    FF_MOVE_COPY_OUT, /* to a physical register */
    FF_MOVE_CONSTANT,
} ff_move_kind_t;

/* An instruction that does nothing but move a value, and so may go. */
typedef struct {
    ff_move_kind_t kind;
    uint32_t block;
    uint32_t instruction;
    ff_lanes_t to;
    ff_lanes_t from;
    uint32_t read_values; /* where those of `from` begin in round->read_values */
    bool is_removed;
} ff_move_t;

enum {
    FF_UNDEFINED = 0, /* the number of no value */
};

typedef struct {
    uint32_t
        original; /* the value that this is a copy of, or itself; FF_UNDEFINED if no definition reaches it */
    uint32_t constant; /* the FF_MOVE_CONSTANT that makes it, or FF_NONE */
    uint8_t part;      /* which lane of that constant */
    bool is_copy;
} ff_value_t;

/* A value that flows along an edge of the CFG into a meeting of paths. */
typedef struct {
    uint32_t reg;
    uint32_t predecessor;
    uint32_t incoming;
    uint32_t merged;
} ff_inflow_t;

/* The pointers are stb_ds arrays, unless they are indexed by something of the function's. */
typedef struct {
    ff_job_t *job;
    ff_arena_t arena;
    uint32_t lane_halves;
    ff_splice_t splice;
    bool made_progress; /* of a kind that another round can build on */

    ff_register_t *registers;
    ff_group_t *groups;    /* one for each register; it counts only for a leader */
    uint32_t *register_of; /* each vreg */
    ff_mention_t *mentions;
    ff_move_t *moves;
    uint32_t *move_of; /* each instruction */

    ff_segment_t *segments;
    ff_write_t *writes;
    ff_value_t *values;
    uint32_t *read_values;
    ff_inflow_t *inflows;
} ff_round_t;

/* moves.c -------------------------------------------------------------------------------------------------
 */

/* What holds for all rounds. */
typedef struct {
    ff_class_t *classes; /* of each vreg; unknown if the register must be left alone */
    bool *was_copied;    /* each vreg: it has taken part, so it may since have lost its last reader */
    uint32_t lane_halves;
} ff_register_facts_t;

ff_register_facts_t ff_find_register_facts(const ff_job_t *job);
void ff_find_moves(ff_round_t *round, const ff_register_facts_t *facts);
ff_lanes_t ff_lanes_of(const ff_round_t *round, const ff_operand_t *operand);
/* Of a virtual register that may take part; otherwise 0. */
uint32_t ff_width_of(const ff_register_facts_t *facts, const ff_operand_t *operand);
bool ff_is_plain_copy(const ff_job_t *job, const ff_instruction_t *instruction);
bool ff_is_plain_implicit_def(const ff_job_t *job, const ff_instruction_t *instruction);

/* ranges.c and values.c -----------------------------------------------------------------------------------
 */

void ff_find_ranges(ff_round_t *round);

/* Afterwards, segments and writes name original values, and no segment holds an undefined one. */
void ff_trace_values(ff_round_t *round);

/* How many of the lanes are live, in this register on its own. */
uint32_t ff_count_live_lanes(const ff_round_t *round, ff_lanes_t lanes, uint32_t point);

/* groups.c ------------------------------------------------------------------------------------------------
 */

/* Joins the two sides of the copy, unless their classes or their values forbid it. */
void ff_try_join(ff_round_t *round, const ff_move_t *copy);

/* Whether both sides have come to be the same lanes of one group. */
bool ff_is_identity(const ff_round_t *round, const ff_move_t *copy);

/* `lane` counts from the container's first. */
bool ff_group_lane_is_live(ff_round_t *round, uint32_t group, uint32_t lane, uint32_t point);

/* Where the register lies in its container, in lanes. */
uint32_t ff_offset_in_container(const ff_round_t *round, uint32_t reg);

void ff_forget_group_lives(ff_group_t *group);

/* renaming.c ----------------------------------------------------------------------------------------------
 */

/* Renames each changed group to its container, and makes its flags and IMPLICIT_DEFs right. */
void ff_rename_groups(ff_round_t *round, ff_register_facts_t *facts);

/* constants.c ---------------------------------------------------------------------------------------------
 */

bool ff_is_constant_move(const ff_job_t *job, const ff_instruction_t *instruction);

/* Turns a copy that stays into the move of its constant, if that is what it copies. */
void ff_rematerialize(ff_round_t *round, const ff_move_t *copy);
