/* A backtracking search for a layout that ends at a target or below. Two ideas are from Moffitt's MiniMalloc
 * (ASPLOS 2023):
 *
 * - Any layout can sink until each member rests on one that it conflicts with. So members are placed from the
 *   bottom up, and the only choice is whether the lowest one that waits is placed now, or after another.
 * - The waiting members of a clique need all their bytes above the lowest of them. If those pass the target,
 *   a choice was wrong.
 *
 * An early wrong choice takes very long to take back. So an attempt gives up after a few dead ends, and the
 * members of the clique that caused the most go earlier in the next one. */
#include "worker/frame/passes/search.h"

#include "worker/frame/analysis/peak.h"
#include "worker/frame/analysis/rank.h"

enum {
    STEPS_PER_EFFORT = 2500000, /* a step is one look at a member or a clique */
    STEPS_PER_CHANGE = 4,
    STEPS_PER_RANKED_MEMBER = 64,
    TARGETS = 4,             /* attempts aim in turn 1/8, 1/4, 1/2 and all of the way to the bound */
    ATTEMPTS_PER_START = 64, /* that may fail in a row, before the priorities start afresh */
    PRIORITY_FRACTION_BITS = 8,
};

#define PLACED INT64_MAX
#define HIGHEST_PRIORITY (UINT64_MAX >> PRIORITY_FRACTION_BITS)

typedef struct {
    int64_t floor; /* above all that are placed and conflict with it; its offset, once it is placed itself */
    int64_t least; /* that its offset can be: the floor, or more while it is put off, or PLACED */
} position_t;

typedef struct {
    uint32_t member;
    position_t was;
} change_t;

typedef struct {
    int64_t waiting_bytes;
    uint32_t lowest; /* the member that last showed that these fit */
    uint32_t dead_ends;
} clique_t;

typedef struct {
    const ff_lives_t *lives;
    ff_cliques_t cliques;
    ff_bit_matrix_t cliques_of; /* each member */
    uint64_t *priorities;
    uint64_t random;
    uint64_t steps_left;
    /* Of one attempt: */
    int64_t target;
    const uint32_t *order;
    position_t *positions;
    clique_t *states;
    ff_bits_t waiting;
    uint32_t *found;      /* the answer of list_both() */
    change_t *changes;    /* stb_ds array */
    uint32_t *placements; /* stb_ds array: the first change of each, which is that of the placed member */
    uint32_t overfull;    /* the clique of the last dead end, or FF_NONE */
} search_t;

static void spend(search_t *search, uint64_t steps) {
    search->steps_left -= MIN(steps, search->steps_left);
}

/* Our own generator, since a result must not depend on a library's. */
static uint64_t random_part_of(search_t *search, uint64_t whole) {
    search->random = search->random * UINT64_C(6364136223846793005) + 1;
    return whole * (search->random >> (64 - PRIORITY_FRACTION_BITS)) >> PRIORITY_FRACTION_BITS;
}

/* Puts what is in both sets into `found`. */
static ff_range_t list_both(search_t *search, ff_bits_t a, ff_bits_t b) {
    uint32_t count = 0;
    for (uint32_t word = 0; word < a.word_count; word++)
        for (uint64_t bits = a.words[word] & b.words[word]; bits; bits &= bits - 1)
            search->found[count++] = word * 64 + (uint32_t)__builtin_ctzll(bits);
    spend(search, a.word_count + 2 * count);
    return (ff_range_t){0, count};
}

static void change(search_t *search, uint32_t member, position_t position) {
    arrput(search->changes, ((change_t){member, search->positions[member]}));
    search->positions[member] = position;
    spend(search, STEPS_PER_CHANGE);
}

static void add_to_cliques(search_t *search, uint32_t member, int64_t bytes) {
    ff_bits_t cliques = ff_row(search->cliques_of, member);
    ff_range_t all = list_both(search, cliques, cliques);
    FF_EACH_IN (clique, search->found, all)
        search->states[*clique].waiting_bytes += bytes;
}

static bool cliques_fit(search_t *search) {
    const position_t *positions = search->positions;
    spend(search, search->cliques.count);
    for (uint32_t clique = 0; clique < search->cliques.count; clique++) {
        clique_t *state = &search->states[clique];
        int64_t highest = search->target - state->waiting_bytes;
        if (positions[state->lowest].least <= highest || state->waiting_bytes == 0)
            continue;
        ff_range_t waiting = list_both(search, ff_row(search->cliques.members, clique), search->waiting);
        FF_EACH_IN (member, search->found, waiting)
            if (positions[*member].least < positions[state->lowest].least)
                state->lowest = *member;
        if (positions[state->lowest].least > highest) {
            state->dead_ends++;
            search->overfull = clique;
            return false;
        }
    }
    return true;
}

/* False at a dead end. */
static bool place(search_t *search, uint32_t member) {
    const ff_member_t *shapes = search->lives->members;
    int64_t offset = search->positions[member].floor;
    int64_t end = offset + shapes[member].size;
    arrput(search->placements, FF_COUNT(search->changes));
    change(search, member, (position_t){offset, PLACED});
    ff_bits_remove(search->waiting, member);
    add_to_cliques(search, member, -shapes[member].size);
    ff_range_t above = list_both(search, ff_row(search->lives->conflicts, member), search->waiting);
    FF_EACH_IN (other, search->found, above) {
        int64_t floor = ff_align_up(end, shapes[*other].alignment);
        if (floor > search->positions[*other].floor)
            change(search, *other, (position_t){floor, floor});
    }
    return end <= search->target && cliques_fit(search);
}

/* The member is to rest on one that still waits. False at a dead end. */
static bool put_off(search_t *search, uint32_t member) {
    const ff_member_t *shapes = search->lives->members;
    int64_t least = search->target;
    ff_range_t below = list_both(search, ff_row(search->lives->conflicts, member), search->waiting);
    FF_EACH_IN (other, search->found, below)
        least = MIN(least, search->positions[*other].least + shapes[*other].size);
    int64_t floor = search->positions[member].floor;
    change(search, member, (position_t){floor, MAX(least, floor + 1)});
    return least + shapes[member].size <= search->target && cliques_fit(search);
}

/* Backjumps: undoes placements through the last that placed or raised a member of the overfull clique.
 * Returns that placement's member, or FF_NONE. */
static uint32_t take_back(search_t *search) {
    while (FF_COUNT(search->placements) > 0) {
        bool is_cause = search->overfull == FF_NONE;
        uint32_t member = FF_NONE;
        for (uint32_t first = arrpop(search->placements); FF_COUNT(search->changes) > first;) {
            change_t last = arrpop(search->changes);
            member = last.member;
            position_t *position = &search->positions[member];
            if (!is_cause && (position->least == PLACED || position->floor != last.was.floor))
                is_cause = ff_bits_has(ff_row(search->cliques.members, search->overfull), member);
            *position = last.was;
        }
        ff_bits_add(search->waiting, member);
        add_to_cliques(search, member, search->lives->members[member].size);
        if (is_cause)
            return member;
    }
    return FF_NONE;
}

/* Of the waiting members that are not put off, the first with the lowest floor; or FF_NONE. */
static uint32_t lowest_member(search_t *search) {
    uint32_t lowest = FF_NONE;
    int64_t floor = PLACED;
    spend(search, search->lives->count);
    for (const uint32_t *member = search->order; member < search->order + search->lives->count; member++) {
        position_t position = search->positions[*member];
        if (position.least < floor && position.least == position.floor) {
            lowest = *member;
            floor = position.floor;
        }
    }
    return lowest;
}

static void clear_layout(search_t *search, int64_t start) {
    const ff_lives_t *lives = search->lives;
    memset(search->states, 0, search->cliques.count * sizeof *search->states);
    for (uint32_t clique = 0; clique < search->cliques.count; clique++)
        search->states[clique].lowest = ff_bits_next(ff_row(search->cliques.members, clique), 0);
    for (uint32_t member = 0; member < lives->count; member++) {
        int64_t floor = ff_align_up(start, lives->members[member].alignment);
        search->positions[member] = (position_t){floor, floor};
        add_to_cliques(search, member, lives->members[member].size);
    }
    ff_bits_fill(search->waiting, lives->count);
    arrfree(search->changes);
    arrfree(search->placements);
}

/* Whether it placed all members. */
static bool attempt(search_t *search, int64_t start) {
    uint32_t count = search->lives->count;
    g_auto(ff_arena_t) arena = {0};
    search->order = ff_rank(&arena, search->priorities, count);
    spend(search, (uint64_t)count * STEPS_PER_RANKED_MEMBER);
    clear_layout(search, start);
    for (uint32_t dead_ends = 0; FF_COUNT(search->placements) < count;) {
        search->overfull = FF_NONE;
        uint32_t member = lowest_member(search);
        for (bool fits = member != FF_NONE && place(search, member); !fits; fits = put_off(search, member))
            if (dead_ends++ > count / 2 || (member = take_back(search)) == FF_NONE)
                return false;
        if (search->steps_left == 0)
            return false;
    }
    return true;
}

/* A member that is in many cliques has a long life, and leaves the fewest gaps if it lies low. */
static void start_priorities(search_t *search, bool adds_noise) {
    for (uint32_t member = 0; member < search->lives->count; member++) {
        ff_bits_t cliques = ff_row(search->cliques_of, member);
        uint64_t priority = (uint64_t)list_both(search, cliques, cliques).count << PRIORITY_FRACTION_BITS;
        search->priorities[member] = priority + (adds_noise ? random_part_of(search, priority) : 0);
    }
}

static void raise_priorities(search_t *search) {
    uint32_t worst = 0;
    for (uint32_t clique = 1; clique < search->cliques.count; clique++)
        if (search->states[clique].dead_ends > search->states[worst].dead_ends)
            worst = clique;
    ff_range_t waiting = list_both(search, ff_row(search->cliques.members, worst), search->waiting);
    FF_EACH_IN (member, search->found, waiting) {
        uint64_t *priority = &search->priorities[*member];
        *priority += random_part_of(search, *priority) / 2;
        *priority = MIN(*priority, HIGHEST_PRIORITY);
    }
}

static search_t search_new(ff_arena_t *arena, const ff_lives_t *lives, uint64_t steps) {
    ff_cliques_t cliques = ff_find_cliques(arena, lives);
    search_t search = {
        .lives = lives,
        .cliques = cliques,
        .cliques_of = ff_bit_matrix_new(arena, lives->count, cliques.count),
        .priorities = FF_NEW(arena, uint64_t, lives->count),
        .steps_left = steps,
        .positions = FF_NEW(arena, position_t, lives->count),
        .states = FF_NEW(arena, clique_t, cliques.count),
        .waiting = ff_bits_new(arena, lives->count),
        .found = FF_NEW(arena, uint32_t, lives->count),
    };
    for (uint32_t clique = 0; clique < cliques.count; clique++)
        FF_EACH_BIT (member, ff_row(cliques.members, clique))
            ff_bits_add(ff_row(search.cliques_of, member), clique);
    start_priorities(&search, false);
    return search;
}

/* Returns the end of the layout. */
static int64_t copy_offsets(const search_t *search, int64_t *offsets) {
    int64_t end = 0;
    for (uint32_t member = 0; member < search->lives->count; member++) {
        offsets[member] = search->positions[member].floor;
        end = MAX(end, offsets[member] + search->lives->members[member].size);
    }
    return end;
}

const int64_t *ff_search_layout(ff_arena_t *arena, const ff_lives_t *lives, ff_search_limits_t limits,
                                uint32_t effort) {
    uint64_t steps = (uint64_t)effort * STEPS_PER_EFFORT;
    if (limits.end <= limits.bound ||
        steps < (uint64_t)lives->count * lives->count) /* too few for one attempt */
        return NULL;
    search_t search = search_new(arena, lives, steps);
    int64_t *offsets = FF_NEW(arena, int64_t, lives->count);
    int64_t end = limits.end;
    uint64_t attempts = (uint64_t)effort * lives->count; /* a small frame has few layouts to try */
    for (uint64_t i = 0, failures = 0; i < attempts && search.steps_left > 0 && end > limits.bound; i++) {
        search.target = end - 1 - ((end - 1 - limits.bound) >> (TARGETS - 1 - i % TARGETS));
        if (attempt(&search, limits.start)) {
            end = copy_offsets(&search, offsets);
            failures = 0;
        } else if (++failures % ATTEMPTS_PER_START == 0) {
            start_priorities(&search, true);
        } else {
            raise_priorities(&search);
        }
    }
    arrfree(search.changes);
    arrfree(search.placements);
    return end < limits.end ? offsets : NULL;
}
