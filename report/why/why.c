#include "report/why/why.h"

ff_why_parts_t ff_why_parts(const ff_why_t *why) {
    const ff_why_frame_t *own = why->chain[0];
    ff_why_parts_t parts = {.locals = own->bytes[FF_HOLDS_LOCAL] + own->assumed_bytes,
                            .spills = own->bytes[FF_HOLDS_SPILL] + own->bytes[FF_HOLDS_SAVE],
                            .callees = own->bytes[FF_HOLDS_ARGUMENT] + why->assumed_bytes,
                            .padding = ff_why_padding(own)};
    for (uint32_t i = 1; i < why->chain_length; i++)
        parts.callees += ff_why_frame_bytes(why->chain[i]);
    parts.sum = parts.locals + parts.spills + parts.callees + parts.padding;
    return parts;
}

uint64_t ff_why_scratch(const ff_why_t *why) {
    return why->entry ? ff_why_figure(why->entry, FF_MEASURE_SCRATCH) : ff_why_parts(why).sum;
}

bool ff_why_has_scratch(const ff_why_t *why) {
    return ff_why_scratch(why) || why->hides_callees || why->chain[0]->variable_count ||
           (why->entry && ff_why_figure(why->entry, FF_MEASURE_DYNAMIC_STACK));
}

bool ff_why_adds_up(const ff_why_t *why) {
    return why->basis != FF_FROM_IR || ff_why_parts(why).sum == ff_why_scratch(why);
}
