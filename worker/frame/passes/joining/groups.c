/* Two groups may share a register if, lane by lane, neither is written while the other holds a different
 * value that it needs. A copy that the join makes an identity writes nothing.
 *
 * The lighter group is walked and the heavier one searched, so all joins together take O(n log² n). */
#include "worker/frame/passes/joining/round.h"

/* What a join would do: move every member of `light` by `shift` lanes, into `heavy`. */
typedef struct {
    uint32_t light;
    uint32_t heavy;
    int32_t shift;
} join_t;

enum {
    /* Most groups have fewer segments and writes, and going through them all is quicker than building trees.
     */
    LEAST_WEIGHT_FOR_TREES = 128,
};

static const join_t no_join = {FF_NONE, FF_NONE, 0};

#define EACH_MEMBER(member, round, group)                                                                    \
    for (uint32_t(member) = (group); (member) != FF_NONE; (member) = (round)->registers[member].next_member)

/* Keys order by lane, which is negative where a member begins below its leader, and then by point. */
static void *key_of(int32_t lane, uint32_t point) {
    return GSIZE_TO_POINTER((size_t)(lane + FF_MAX_REGISTER_HALVES) << 32 | point);
}

static int compare_keys(const void *a, const void *b) {
    return FF_COMPARE(GPOINTER_TO_SIZE(a), GPOINTER_TO_SIZE(b));
}

static bool is_before(GTreeNode *node, void *key) {
    return node && compare_keys(g_tree_node_key(node), key) < 0;
}

/* Segments are keyed by their end, so the first one past a point is the only one that can cover it. */
static ff_segment_t *first_ending_after(GTree *segments, int32_t lane, uint32_t point) {
    GTreeNode *node = g_tree_upper_bound(segments, key_of(lane, point));
    return is_before(node, key_of(lane + 1, 0)) ? g_tree_node_value(node) : NULL;
}

static void insert_copy(GTree *segments, int32_t lane, ff_segment_t segment) {
    if (segment.start < segment.end)
        g_tree_insert(segments, key_of(lane, segment.end), g_memdup2(&segment, sizeof segment));
}

/* Members that are live together hold equal values, so where they overlap either segment may stand for both.
 */
static void add_segment(GTree *segments, int32_t lane, ff_segment_t added) {
    for (;;) {
        const ff_segment_t *found = first_ending_after(segments, lane, added.start);
        if (!found || found->start >= added.end)
            break;
        ff_segment_t old = *found;
        g_tree_remove(segments, key_of(lane, old.end));
        insert_copy(segments, lane, (ff_segment_t){old.lane, old.start, added.start, old.value});
        insert_copy(segments, lane, (ff_segment_t){old.lane, added.end, old.end, old.value});
    }
    insert_copy(segments, lane, added);
}

static int64_t place_of(const ff_round_t *round, const join_t *join, ff_lanes_t lanes) {
    const ff_register_t *reg = &round->registers[lanes.reg];
    bool moves = reg->group == join->light;
    int64_t group = moves ? join->heavy : reg->group;
    return group * 4 * FF_MAX_REGISTER_HALVES + reg->offset + (moves ? join->shift : 0) + lanes.first;
}

static bool becomes_identity(const ff_round_t *round, const join_t *join, const ff_move_t *move) {
    return move->kind == FF_MOVE_COPY && place_of(round, join, move->to) == place_of(round, join, move->from);
}

bool ff_is_identity(const ff_round_t *round, const ff_move_t *copy) {
    return becomes_identity(round, &no_join, copy);
}

static bool vanishes(const ff_round_t *round, const join_t *join, const ff_write_t *write) {
    return write->move != FF_NONE && (round->moves[write->move].is_removed ||
                                      becomes_identity(round, join, &round->moves[write->move]));
}

static void add_member_lives(ff_round_t *round, ff_group_t *group, const ff_register_t *member) {
    FF_EACH_IN (segment, round->segments, member->segments)
        add_segment(group->segments, member->offset + (int32_t)segment->lane, *segment);
    FF_EACH_IN (write, round->writes, member->writes)
        if (!vanishes(round, &no_join, write))
            g_tree_insert(group->writes, key_of(member->offset + (int32_t)write->lane, write->point), write);
}

static int compare_keys_with(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return compare_keys(a, b);
}

static ff_group_t *with_lives(ff_round_t *round, uint32_t leader) {
    ff_group_t *group = &round->groups[leader];
    if (!group->segments) {
        group->segments = g_tree_new_full(compare_keys_with, NULL, NULL, g_free);
        group->writes = g_tree_new(compare_keys);
        EACH_MEMBER (member, round, leader)
            add_member_lives(round, group, &round->registers[member]);
    }
    return group;
}

void ff_forget_group_lives(ff_group_t *group) {
    g_clear_pointer(&group->segments, g_tree_unref);
    g_clear_pointer(&group->writes, g_tree_unref);
}

static bool is_small(const ff_round_t *round, uint32_t group) {
    return round->groups[group].weight < LEAST_WEIGHT_FOR_TREES;
}

static const ff_segment_t *segment_at(ff_round_t *round, uint32_t group, int32_t lane, uint32_t point) {
    if (!is_small(round, group)) {
        const ff_segment_t *segment = first_ending_after(with_lives(round, group)->segments, lane, point);
        return segment && segment->start <= point ? segment : NULL;
    }
    EACH_MEMBER (member, round, group) {
        uint32_t own_lane = (uint32_t)(lane - round->registers[member].offset);
        FF_EACH_IN (segment, round->segments, round->registers[member].segments)
            if (segment->lane == own_lane && segment->start <= point && point < segment->end)
                return segment;
    }
    return NULL;
}

static bool overwrites(const ff_round_t *round, const join_t *join, const ff_write_t *write,
                       const ff_segment_t *segment) {
    return write->value != segment->value && !vanishes(round, join, write);
}

static bool small_group_overwrites(const ff_round_t *round, const join_t *join, int32_t lane,
                                   const ff_segment_t *segment) {
    EACH_MEMBER (member, round, join->heavy) {
        uint32_t own_lane = (uint32_t)(lane - round->registers[member].offset);
        FF_EACH_IN (write, round->writes, round->registers[member].writes)
            if (write->lane == own_lane && segment->start <= write->point && write->point < segment->end &&
                overwrites(round, join, write, segment))
                return true;
    }
    return false;
}

static bool is_overwritten(ff_round_t *round, const join_t *join, int32_t lane, const ff_segment_t *segment) {
    if (is_small(round, join->heavy))
        return small_group_overwrites(round, join, lane, segment);
    GTree *writes = with_lives(round, join->heavy)->writes;
    GTreeNode *node = g_tree_lower_bound(writes, key_of(lane, segment->start));
    while (is_before(node, key_of(lane, segment->end))) {
        const ff_write_t *write = g_tree_node_value(node);
        if (vanishes(round, &no_join, write)) {
            /* Dropped now, so that a long chain of copies is not walked again and again. */
            g_tree_remove(writes, key_of(lane, write->point));
            node = g_tree_lower_bound(writes, key_of(lane, write->point));
        } else if (overwrites(round, join, write, segment)) {
            return true;
        } else {
            node = g_tree_node_next(node);
        }
    }
    return false;
}

static bool must_stay_apart(const ff_operand_t *definition, const ff_operand_t *use) {
    return (definition->flags & FF_OPERAND_EARLY_CLOBBER) &&
           !(use->flags & (FF_OPERAND_DEF | FF_OPERAND_UNDEF));
}

/* Segments do not show this where the lanes that are read happen to be undefined. */
static bool breaks_early_clobber(const ff_round_t *round, const join_t *join, const ff_mention_t *mention) {
    const ff_function_t *function = round->job->function;
    const ff_operand_t *own = &function->operands[mention->operand];
    FF_EACH_IN (other, function->operands, function->instructions[mention->instruction].operands) {
        if (!must_stay_apart(own, other) && !must_stay_apart(other, own))
            continue;
        ff_lanes_t ours = ff_lanes_of(round, own);
        ff_lanes_t theirs = ff_lanes_of(round, other);
        if (theirs.reg == FF_NONE || round->registers[theirs.reg].group != join->heavy)
            continue;
        int64_t distance = place_of(round, join, theirs) - place_of(round, join, ours);
        if (distance < ours.count && -distance < theirs.count)
            return true;
    }
    return false;
}

static bool member_conflicts(ff_round_t *round, const join_t *join, const ff_register_t *member) {
    if (round->groups[join->light].clobbers || round->groups[join->heavy].clobbers)
        FF_EACH_IN (mention, round->mentions, member->mentions)
            if (breaks_early_clobber(round, join, mention))
                return true;
    int32_t first_lane = member->offset + join->shift;
    FF_EACH_IN (write, round->writes, member->writes) {
        if (vanishes(round, join, write))
            continue;
        const ff_segment_t *held =
            segment_at(round, join->heavy, first_lane + (int32_t)write->lane, write->point);
        if (held && held->value != write->value)
            return true;
    }
    FF_EACH_IN (segment, round->segments, member->segments)
        if (is_overwritten(round, join, first_lane + (int32_t)segment->lane, segment))
            return true;
    return false;
}

static bool conflicts(ff_round_t *round, const join_t *join) {
    ff_group_t *light = &round->groups[join->light];
    if (light->refused == join->heavy && light->refused_at == join->shift)
        return true;
    EACH_MEMBER (member, round, join->light) {
        if (member_conflicts(round, join, &round->registers[member])) {
            light->refused = join->heavy;
            light->refused_at = join->shift;
            return true;
        }
    }
    return false;
}

/* One container must hold the other: a wider register than either would cost more than the copy does. */
static bool find_container(const ff_round_t *round, const join_t *join, uint32_t *container,
                           ff_class_t *class) {
    const ff_group_t *outer = &round->groups[join->heavy];
    const ff_group_t *inner = &round->groups[join->light];
    int32_t offset =
        round->registers[inner->container].offset + join->shift - round->registers[outer->container].offset;
    if (inner->class.halves > outer->class.halves) {
        outer = inner;
        inner = &round->groups[join->heavy];
        offset = -offset;
    }
    *container = outer->container;
    return offset >= 0 &&
           ff_class_holding(outer->class, inner->class, (uint32_t)offset * round->lane_halves, class);
}

static void unite(ff_round_t *round, const join_t *join) {
    ff_group_t *heavy = &round->groups[join->heavy];
    uint32_t last = join->light;
    EACH_MEMBER (member, round, join->light) {
        round->registers[member].group = join->heavy;
        round->registers[member].offset += join->shift;
        last = member;
    }
    if (heavy->segments)
        EACH_MEMBER (member, round, join->light)
            add_member_lives(round, heavy, &round->registers[member]);
    round->registers[last].next_member = round->registers[join->heavy].next_member;
    round->registers[join->heavy].next_member = join->light;
    heavy->weight += round->groups[join->light].weight;
    heavy->clobbers |= round->groups[join->light].clobbers;
    heavy->is_changed = true;
    ff_forget_group_lives(&round->groups[join->light]);
}

void ff_try_join(ff_round_t *round, const ff_move_t *copy) {
    const ff_register_t *to = &round->registers[copy->to.reg];
    const ff_register_t *from = &round->registers[copy->from.reg];
    if (to->group == from->group)
        return;
    join_t join = {to->group, from->group,
                   from->offset + (int32_t)copy->from.first - to->offset - (int32_t)copy->to.first};
    if (round->groups[join.light].weight > round->groups[join.heavy].weight)
        join = (join_t){join.heavy, join.light, -join.shift};
    uint32_t container = 0;
    ff_class_t class;
    if (!find_container(round, &join, &container, &class) || conflicts(round, &join))
        return;
    unite(round, &join);
    round->groups[join.heavy].container = container;
    round->groups[join.heavy].class = class;
}

uint32_t ff_offset_in_container(const ff_round_t *round, uint32_t reg) {
    uint32_t container = round->groups[round->registers[reg].group].container;
    return (uint32_t)(round->registers[reg].offset - round->registers[container].offset);
}

bool ff_group_lane_is_live(ff_round_t *round, uint32_t group, uint32_t lane, uint32_t point) {
    int32_t first_lane = round->registers[round->groups[group].container].offset;
    return segment_at(round, group, first_lane + (int32_t)lane, point) != NULL;
}
