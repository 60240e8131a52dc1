/* Follows values from their definitions through copies and meetings of paths. Whatever none reaches is
 * undefined, and so is free to be anything. */
#include "worker/frame/passes/joining/round.h"

static ff_groups_t find_flows(ff_round_t *round) {
    ff_keyed_t *flows = NULL;
    FF_EACH (inflow, round->inflows)
        arrput(flows, ((ff_keyed_t){inflow->incoming, inflow->merged}));
    FF_EACH (write, round->writes) {
        if (!round->values[write->value].is_copy)
            continue;
        const ff_move_t *copy = &round->moves[write->move];
        arrput(flows, ((ff_keyed_t){round->read_values[copy->read_values + write->lane - copy->to.first],
                                    write->value}));
    }
    return ff_group(&round->arena, flows, FF_COUNT(round->values));
}

static void find_originals(ff_round_t *round) {
    ff_groups_t flows = find_flows(round);
    uint32_t *pending = NULL;
    for (uint32_t value = 0; value < FF_COUNT(round->values); value++)
        if (round->values[value].original != FF_UNDEFINED)
            arrput(pending, value);
    while (arrlenu(pending) > 0) {
        uint32_t source = arrpop(pending);
        FF_EACH_IN (reached, flows.values, flows.of[source]) {
            ff_value_t *value = &round->values[*reached];
            if (value->original != FF_UNDEFINED)
                continue;
            value->original = value->is_copy ? round->values[source].original : *reached;
            arrput(pending, *reached);
        }
    }
    arrfree(pending);
}

static void name_originals(ff_round_t *round, ff_register_t *reg) {
    ff_range_t all = reg->segments;
    reg->segments.count = 0;
    FF_EACH_IN (segment, round->segments, all) {
        segment->value = round->values[segment->value].original;
        if (segment->value != FF_UNDEFINED)
            round->segments[all.first + reg->segments.count++] = *segment;
    }
    FF_EACH_IN (write, round->writes, reg->writes)
        write->value = round->values[write->value].original;
}

void ff_trace_values(ff_round_t *round) {
    find_originals(round);
    FF_EACH (reg, round->registers)
        name_originals(round, reg);
    FF_EACH (value, round->read_values)
        *value = round->values[*value].original;
}

static int compare_with_segment(const void *wanted, const void *element) {
    const ff_segment_t *moment = wanted;
    const ff_segment_t *segment = element;
    if (moment->lane != segment->lane)
        return FF_COMPARE(moment->lane, segment->lane);
    return moment->start < segment->start ? -1 : moment->start >= segment->end;
}

uint32_t ff_count_live_lanes(const ff_round_t *round, ff_lanes_t lanes, uint32_t point) {
    ff_range_t segments = round->registers[lanes.reg].segments;
    uint32_t live = 0;
    for (uint32_t lane = lanes.first; segments.count > 0 && lane < lanes.first + lanes.count; lane++) {
        ff_segment_t moment = {.lane = lane, .start = point};
        live += bsearch(&moment, round->segments + segments.first, segments.count, sizeof moment,
                        compare_with_segment) != NULL;
    }
    return live;
}
