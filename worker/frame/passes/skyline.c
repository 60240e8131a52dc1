/* The skyline is the top of what is placed, along the line of the intervals. A level stretch that lies below
 * both of its neighbours takes a member whose interval it holds. If there is none, it rises to the lower
 * neighbour. */
#include "worker/frame/passes/skyline.h"

#include "worker/frame/analysis/rank.h"

/* Of the waiting members below a node of a binary tree. */
typedef struct {
    uint32_t turn; /* the least index into order[]; FF_NONE if none waits */
    uint32_t latest_first;
    uint32_t earliest_end;
} node_t;

typedef struct {
    uint32_t first;
    uint32_t end;
    int64_t height;
} stretch_t;

typedef struct {
    const ff_interval_t *intervals;
    const ff_member_t *shapes;
    const uint32_t *order;
    uint32_t leaves; /* the first leaf; node n has the children 2n and 2n + 1 */
    node_t *nodes;
    uint32_t *leaf_of; /* each turn */
    int64_t *offsets;
    stretch_t *behind; /* a stack of those to the left, nearest last; their heights fall */
    stretch_t *ahead;  /* a stack of the others, leftmost last */
} skyline_t;

static const node_t empty_node = {FF_NONE, 0, UINT32_MAX};

static void join_children(node_t *nodes, size_t node) {
    const node_t *left = &nodes[2 * node];
    const node_t *right = left + 1;
    nodes[node] = (node_t){MIN(left->turn, right->turn), MAX(left->latest_first, right->latest_first),
                           MIN(left->earliest_end, right->earliest_end)};
}

/* Leaves lie in Z-order, so that intervals below one node are alike at both ends. */
static uint32_t *find_leaves(ff_arena_t *arena, const skyline_t *skyline, uint32_t count) {
    uint64_t *keys = FF_NEW(arena, uint64_t, count);
    for (uint32_t turn = 0; turn < count; turn++) {
        ff_interval_t interval = skyline->intervals[skyline->order[turn]];
        for (uint32_t bit = 32; bit-- > 0;)
            keys[turn] = keys[turn] << 2 | (interval.first >> bit & 1) << 1 | (interval.end >> bit & 1);
    }
    const uint32_t *turns = ff_rank(arena, keys, count);
    uint32_t *leaf_of = FF_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        leaf_of[turns[i]] = skyline->leaves + i;
    return leaf_of;
}

static void admit_layer(skyline_t *skyline, uint32_t count, uint32_t layer) {
    for (uint32_t leaf = skyline->leaves; leaf < 2 * skyline->leaves; leaf++)
        skyline->nodes[leaf] = empty_node;
    for (uint32_t turn = 0; turn < count; turn++) {
        ff_interval_t interval = skyline->intervals[skyline->order[turn]];
        if (interval.layer == layer)
            skyline->nodes[skyline->leaf_of[turn]] = (node_t){turn, interval.first, interval.end};
    }
    for (uint32_t node = skyline->leaves - 1; node > 0; node--)
        join_children(skyline->nodes, node);
}

/* The earliest turn of a waiting member whose interval lies within the stretch, or FF_NONE. */
static uint32_t first_within(const skyline_t *skyline, stretch_t stretch) {
    uint32_t best = FF_NONE;
    uint32_t pending[64] = {1};
    for (uint32_t count = 1; count > 0;) {
        uint32_t index = pending[--count];
        const node_t *node = &skyline->nodes[index];
        if (node->turn >= best || node->latest_first < stretch.first || node->earliest_end > stretch.end)
            continue;
        const node_t *leaf = &skyline->nodes[skyline->leaf_of[node->turn]];
        if (leaf->latest_first >= stretch.first && leaf->earliest_end <= stretch.end) {
            best = node->turn;
            continue;
        }
        uint32_t earlier = 2 * index + (skyline->nodes[2 * (size_t)index].turn != node->turn);
        pending[count++] = earlier ^ 1;
        pending[count++] = earlier;
    }
    return best;
}

static void push_ahead(skyline_t *skyline, stretch_t stretch) {
    if (stretch.first < stretch.end)
        arrput(skyline->ahead, stretch);
}

static void place(skyline_t *skyline, stretch_t valley, uint32_t turn) {
    uint32_t member = skyline->order[turn];
    ff_interval_t interval = skyline->intervals[member];
    int64_t offset = ff_align_up(valley.height, skyline->shapes[member].alignment);
    skyline->offsets[member] = offset;
    push_ahead(skyline, (stretch_t){interval.end, valley.end, valley.height});
    push_ahead(skyline, (stretch_t){interval.first, interval.end, offset + skyline->shapes[member].size});
    push_ahead(skyline, (stretch_t){valley.first, interval.first, valley.height});
    skyline->nodes[skyline->leaf_of[turn]] = empty_node;
    for (uint32_t node = skyline->leaf_of[turn] / 2; node > 0; node /= 2)
        join_children(skyline->nodes, node);
}

static int64_t height_of_last(const stretch_t *stretches) {
    return FF_COUNT(stretches) ? stretches[FF_COUNT(stretches) - 1].height : INT64_MAX;
}

/* Places all waiting members, and returns the skyline's highest point. */
static int64_t fill(skyline_t *skyline, int64_t start) {
    push_ahead(skyline, (stretch_t){FF_WHOLE_LINE.first, FF_WHOLE_LINE.end, start});
    for (;;) {
        stretch_t here = arrpop(skyline->ahead);
        int64_t left = height_of_last(skyline->behind);
        int64_t right = height_of_last(skyline->ahead);
        if (left == here.height) {
            push_ahead(skyline, (stretch_t){arrpop(skyline->behind).first, here.end, here.height});
        } else if (left < here.height) {
            push_ahead(skyline, here);
            push_ahead(skyline, arrpop(skyline->behind));
        } else if (right <= here.height) {
            arrput(skyline->behind, here);
        } else {
            uint32_t turn = first_within(skyline, here);
            if (turn != FF_NONE)
                place(skyline, here, turn);
            else if (MIN(left, right) < INT64_MAX)
                push_ahead(skyline, (stretch_t){here.first, here.end, MIN(left, right)});
            else
                return here.height;
        }
    }
}

int64_t *ff_stack_intervals(ff_arena_t *arena, const ff_lives_t *lives, const ff_member_t *shapes,
                            const uint32_t *order, int64_t start) {
    g_auto(ff_arena_t) own = {0};
    skyline_t skyline = {
        .intervals = lives->intervals,
        .shapes = shapes,
        .order = order,
        .leaves = 1U << g_bit_storage(lives->count),
        .offsets = FF_NEW(arena, int64_t, lives->count),
    };
    skyline.nodes = FF_NEW(&own, node_t, 2 * (size_t)skyline.leaves);
    skyline.leaf_of = find_leaves(&own, &skyline, lives->count);
    uint32_t layers = ff_layer_count(lives->intervals, lives->count);
    for (uint32_t layer = 0; layer < layers; layer++) {
        admit_layer(&skyline, lives->count, layer);
        start = fill(&skyline, start);
    }
    arrfree(skyline.behind);
    arrfree(skyline.ahead);
    return skyline.offsets;
}
