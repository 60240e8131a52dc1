/* When each location is written and read, on one clock for both sides.
 *
 * A *location* is a dword: of a physical register, of a private slot, or a lane. In a function with 16-bit
 * spills, vector registers and their slots have a location for each half. A *term* is a location or a
 * constant. Time follows the layout of `before`: each instruction has an odd time, and a step without
 * partners has the even time ahead of whatever comes next. */
#pragma once

#include "worker/frame/check/checker.h"

typedef uint32_t ff_term_t;

enum {
    FF_FILE_DWORDS = FF_MAX_FILE_HALVES / 2,
    FF_HIGH_HALF = FF_FILE_NAMED * FF_FILE_DWORDS, /* added to the location of a register */
    FF_REGISTER_LOCATIONS = 2 * FF_HIGH_HALF,      /* slots and lanes come after these */
    FF_TERM_UNDEFINED = 1 << 30,                   /* constants start here */
    FF_TERM_LOST,                                  /* equal to nothing */
    FF_TERM_DISCARDED,                             /* what a last use leaves */
    FF_TERM_DEFINED,                               /* says that a lane VGPR has its IMPLICIT_DEF */
    FF_TERM_ON_ENTRY,                              /* plus a register: its value on entry */
    FF_TERM_SAVED_BY = FF_TERM_ON_ENTRY + FF_REGISTER_LOCATIONS, /* plus a save: the value that it stores */
};

typedef struct {
    uint32_t time;
    ff_term_t source; /* of a write: where the value was just before that time */
    uint32_t instruction;
} ff_event_t;

/* Lists of events, each in order of time. */
typedef struct {
    ff_event_t *moved[2]; /* writes by the moves of `before` and of `after` */
    ff_event_t *move_reads;
    /* Of registers, once ff_timeline_add_anchors() has run: what both sides do alike. */
    ff_event_t *writes;
    ff_event_t *reads;
    uint64_t *dead_on_entry; /* blocks for which that is known */
    bool is_per_lane;        /* of a slot: some spill reaches only its active lanes */
} ff_history_t;

typedef struct {
    uint32_t block;
    uint32_t time;
} ff_moment_t;

typedef struct {
    ff_term_t reg;
    bool may_stay; /* so the call reads it too */
} ff_clobber_t;

typedef struct {
    ff_checker_t *checker;
    GHashTable *locations;    /* from a key to an index into `histories` */
    ff_history_t **histories; /* of each location; NULL while nothing has happened to it */
    bool has_halves;
    bool has_anchors;
    const ff_operand_t *last_mask; /* of a call; most calls have the same */
    ff_clobber_t *clobbers;        /* of that mask */
    /* A *pause* is a time for which a lane is off although it took no edge. For each write of exec that may
     * end one, in order of time, `pauses` has the range of `pause_starts` just before which it may have
     * begun. */
    ff_event_t *pause_ends;
    ff_range_t *pauses;
    ff_moment_t *pause_starts;
    /* For each block that ends a waterfall's turn, the loop's header and the time at which the next lanes are
     * switched on; otherwise a time of 0. Those lanes do not leave the loop. NULL if there is no such block.
     */
    ff_moment_t *turns;
} ff_timeline_t;

ff_timeline_t ff_timeline_new(ff_checker_t *checker);
void ff_timeline_clear(ff_timeline_t *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_timeline_t, ff_timeline_clear)

/* The location of a slot's dword or of a lane. `owner` tells slots and VGPRs apart. */
ff_term_t ff_timeline_location(ff_timeline_t *timeline, uint32_t owner, uint32_t index);
ff_history_t *ff_timeline_history(ff_timeline_t *timeline, ff_term_t location);

/* Reads every instruction, so it is put off until a register has to be followed. */
void ff_timeline_add_anchors(ff_timeline_t *timeline);

void ff_timeline_add_pauses(ff_timeline_t *timeline); /* pauses.c */

/* Whether some path from just after `time` reads the register before it is written. */
bool ff_timeline_is_read(ff_timeline_t *timeline, ff_term_t reg, uint32_t block, uint32_t time);

/* The last event in [from, until), or NULL. */
const ff_event_t *ff_events_last(const ff_event_t *events, uint32_t from, uint32_t until);

/* The even time just ahead of an instruction of `before`, or of the end of its block. */
static inline uint32_t ff_time_ahead_of(uint32_t block, uint32_t instruction) {
    return 2 * (instruction + block);
}

static inline ff_range_t ff_times_of_block(const ff_timeline_t *timeline, uint32_t block) {
    ff_range_t range = timeline->checker->before.function->blocks[block].instructions;
    return (ff_range_t){ff_time_ahead_of(block, range.first), 2 * range.count + 1};
}

static inline ff_term_t ff_term_of_register(ff_physreg_t reg) {
    return ff_physreg_file(reg) * FF_FILE_DWORDS + ff_physreg_first(reg) / 2;
}

/* The location of one half of a vector register, where halves are followed. */
static inline ff_term_t ff_term_of_half(ff_physreg_t reg, uint32_t half) {
    half += ff_physreg_first(reg);
    return ff_physreg_file(reg) * FF_FILE_DWORDS + half / 2 + half % 2 * FF_HIGH_HALF;
}

static inline bool ff_check_is_vector(ff_physreg_t reg) {
    return ff_physreg_file(reg) == FF_FILE_VGPR || ff_physreg_file(reg) == FF_FILE_AGPR;
}

static inline ff_physreg_t ff_register_of_term(ff_term_t term) {
    return FF_PHYSREG(term % FF_HIGH_HALF / FF_FILE_DWORDS, term % FF_FILE_DWORDS * 2, 2);
}

static inline bool ff_term_is_register(ff_term_t term) {
    return term < FF_REGISTER_LOCATIONS;
}

static inline bool ff_term_is_constant(ff_term_t term) {
    return term >= FF_TERM_UNDEFINED;
}
