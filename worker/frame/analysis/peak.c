/* A maximum cardinality search visits a chordal graph so that the visited neighbours of each vertex form a
 * clique, and every maximal clique is one of those. In any other graph we thin such a set until it is one. */
#include "worker/frame/analysis/peak.h"

#include "worker/frame/analysis/rank.h"

enum {
    MOST_WORD_STEPS = 1 << 26,
};

typedef struct {
    uint32_t *order;
    uint32_t *place;    /* of each member in `order` */
    uint64_t *estimate; /* of each member: its bytes, and those of the neighbours visited before it */
    uint32_t *visited_neighbours; /* of each member: how many those are */
} search_t;

static search_t search_by_cardinality(ff_arena_t *arena, const ff_lives_t *lives) {
    search_t search = {
        .order = FF_NEW(arena, uint32_t, lives->count),
        .place = FF_NEW(arena, uint32_t, lives->count),
        .estimate = FF_NEW(arena, uint64_t, lives->count),
        .visited_neighbours = FF_NEW(arena, uint32_t, lives->count),
    };
    uint32_t *visited_neighbours = search.visited_neighbours;
    for (uint32_t member = 0; member < lives->count; member++)
        search.order[member] = member;
    for (uint32_t place = 0, next = 0; place < lives->count; place++) {
        uint32_t member = search.order[next];
        uint64_t size = (uint64_t)lives->members[member].size;
        search.order[next] = search.order[place];
        search.order[place] = member;
        search.place[member] = place;
        search.estimate[member] += size;
        ff_bits_t neighbours = ff_row(lives->conflicts, member);
        uint32_t most = 0;
        for (uint32_t later = next = place + 1; later < lives->count; later++) {
            uint32_t other = search.order[later];
            bool conflicts = ff_bits_has(neighbours, other);
            visited_neighbours[other] += conflicts;
            search.estimate[other] += conflicts * size;
            if (visited_neighbours[other] > most) {
                most = visited_neighbours[other];
                next = later;
            }
        }
    }
    return search;
}

/* Returns how many members the clique has. The visited neighbours come first, the latest of them leading. */
static uint32_t grow_clique(const ff_lives_t *lives, const search_t *search, uint32_t seed,
                            ff_bits_t compatible, ff_peak_t *clique) {
    uint32_t count = 0;
    clique->bytes = 0;
    ff_bits_clear(clique->members);
    ff_bits_copy(compatible, ff_row(lives->conflicts, seed));
    ff_bits_add(compatible, seed);
    for (uint32_t step = 0; step < lives->count; step++) {
        uint32_t member = search->order[step <= search->place[seed] ? search->place[seed] - step : step];
        if (!ff_bits_has(compatible, member))
            continue;
        ff_bits_add(clique->members, member);
        ff_bits_intersect(compatible, ff_row(lives->conflicts, member));
        clique->bytes += (uint64_t)lives->members[member].size;
        count++;
    }
    return count;
}

/* A member completes a maximal clique unless the next one extends it, and so has more visited neighbours. */
ff_cliques_t ff_find_cliques(ff_arena_t *arena, const ff_lives_t *lives) {
    search_t search = search_by_cardinality(arena, lives);
    ff_cliques_t cliques = {.members = ff_bit_matrix_new(arena, lives->count, lives->count)};
    ff_bits_t compatible = ff_bits_new(arena, lives->count);
    ff_bits_t covered = ff_bits_new(arena, lives->count);
    for (uint32_t place = lives->count, of_next = 0; place-- > 0;) {
        uint32_t seed = search.order[place];
        if (search.visited_neighbours[seed] >= of_next || !ff_bits_has(covered, seed)) {
            ff_peak_t clique = {.members = ff_row(cliques.members, cliques.count++)};
            grow_clique(lives, &search, seed, compatible, &clique);
            ff_bits_unite(covered, clique.members);
        }
        of_next = search.visited_neighbours[seed];
    }
    return cliques;
}

/* Adds the members of one layer at the point where that is heaviest. */
static void add_layer(ff_arena_t *arena, const ff_lives_t *lives, uint32_t layer, ff_peak_t *peak) {
    const ff_interval_t *intervals = lives->intervals;
    uint32_t last = 0;
    for (uint32_t member = 0; member < lives->count; member++)
        last = MAX(last, intervals[member].first);
    int64_t *change = FF_NEW(arena, int64_t, (size_t)last + 2);
    for (uint32_t member = 0; member < lives->count; member++) {
        int64_t size = intervals[member].layer == layer ? lives->members[member].size : 0;
        change[intervals[member].first] += size;
        change[MIN(intervals[member].end, last + 1)] -= size;
    }
    uint32_t heaviest = 0;
    for (uint32_t point = 1; point <= last; point++)
        if ((change[point] += change[point - 1]) > change[heaviest])
            heaviest = point;
    peak->bytes += (uint64_t)change[heaviest];
    for (uint32_t member = 0; member < lives->count; member++)
        if (intervals[member].layer == layer && intervals[member].first <= heaviest &&
            heaviest < intervals[member].end)
            ff_bits_add(peak->members, member);
}

static ff_peak_t peak_of_intervals(ff_arena_t *arena, const ff_lives_t *lives) {
    ff_peak_t peak = {.members = ff_bits_new(arena, lives->count)};
    for (uint32_t layer = ff_layer_count(lives->intervals, lives->count); layer-- > 0;) {
        g_auto(ff_arena_t) own = {0};
        add_layer(&own, lives, layer, &peak);
    }
    return peak;
}

ff_peak_t ff_find_peak(ff_arena_t *arena, const ff_lives_t *lives) {
    if (lives->intervals)
        return peak_of_intervals(arena, lives);
    search_t search = search_by_cardinality(arena, lives);
    const uint32_t *seeds = ff_rank(arena, search.estimate, lives->count);
    ff_bits_t compatible = ff_bits_new(arena, lives->count);
    ff_peak_t peak = {.members = ff_bits_new(arena, lives->count)};
    ff_peak_t clique = {.members = ff_bits_new(arena, lives->count)};
    uint64_t steps = 0;
    for (uint32_t i = 0;
         i < lives->count && search.estimate[seeds[i]] > peak.bytes && steps < MOST_WORD_STEPS; i++) {
        uint64_t count = grow_clique(lives, &search, seeds[i], compatible, &clique);
        steps += lives->count + count * compatible.word_count;
        if (clique.bytes > peak.bytes) {
            peak.bytes = clique.bytes;
            ff_bits_copy(peak.members, clique.members);
        }
    }
    return peak;
}
