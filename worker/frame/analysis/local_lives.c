/* The lives of local objects. Two may share if either of two arguments allows it.
 *
 * By beginnings: a life flows forward to an end marker, and neither is live where the other begins. Both
 * being possibly live at a join is no conflict, because each lane came by one path.
 *
 * By accesses: where we see all accesses to an object, it is live only between two of them, and neither is
 * accessed where the other is live.
 *
 * Neither holds for two objects whose addresses the program can tell apart: they go by their markers. */
#include "worker/frame/analysis/lives.h"
#include "worker/frame/analysis/references.h"

typedef enum {
    BEGIN_AT_MARKER,
    BEGIN_WHEN_ADDRESS_IS_KNOWN,
    BEGIN_AS_IN_LLVM,
} rule_t;

typedef struct {
    const ff_job_t *job;
    ff_references_t found;
    ff_lives_t lives;
} analysis_t;

static const char *obstacle(const ff_object_t *object) {
    if (object->type == FF_OBJECT_VARIABLE_SIZED)
        return "its size is not known";
    if (object->stack_id != FF_STACK_DEFAULT)
        return "it is on another stack";
    return object->size == 0 ? "it is empty" : NULL;
}

static const char *why_always_live(const ff_job_t *job, const ff_markers_t *markers) {
    if (markers->starts == 0)
        return "it has no lifetime markers";
    if (markers->accessed_outside && (job->options & FF_OPTION_PROTECT_STRAYS))
        return "it is accessed outside its lifetime markers";
    return NULL;
}

static void admit_members(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    ff_lives_t *lives = &analysis->lives;
    bool keeps_all = job->options & (FF_OPTION_NO_SHARING | FF_OPTION_LIVES_FROM_MARKERS);
    for (uint32_t index = 0; index < FF_COUNT(job->function->objects); index++) {
        const ff_object_t *object = &job->function->objects[index];
        if (object->type == FF_OBJECT_SPILL_SLOT || !ff_object_is_loose(object))
            continue;
        if (!keeps_all && !object->flags && !obstacle(object) &&
            !analysis->lives.addresses.of[index].is_named)
            ff_bits_add(lives->unused, index);
        else
            ff_lives_admit(job, lives, index, obstacle(object));
        if (lives->member_of[index] != FF_NONE)
            lives->left_alone[index] = why_always_live(job, &analysis->found.markers[index]);
    }
}

/* Whether a register or memory may already hold the address at the object's one start marker. */
static bool is_known_at_start(const analysis_t *analysis, uint32_t object) {
    const ff_markers_t *markers = &analysis->found.markers[object];
    const ff_address_t *address = &analysis->lives.addresses.of[object];
    return address->first_held < ff_place_of(analysis->job, markers->start_block, markers->start) ||
           (address->escapes && analysis->job->cfg.loop_depth[markers->start_block] > 0);
}

static bool begins_life(const analysis_t *analysis, const ff_reference_t *reference, rule_t rule) {
    const ff_markers_t *markers = &analysis->found.markers[reference->object];
    bool is_start = reference->kind == FF_REFERENCE_START;
    /* This only lengthens lives, so it never lets two objects share that otherwise conflict. */
    if (is_start && (rule == BEGIN_AT_MARKER || (analysis->job->options & FF_OPTION_LIVES_FROM_MARKERS)))
        return true;
    bool at_marker = markers->named_outside || markers->starts > 1 || markers->ends > 1 ||
                     (rule != BEGIN_AS_IN_LLVM && is_known_at_start(analysis, reference->object));
    return is_start == at_marker;
}

static uint8_t effects_of(const analysis_t *analysis, const ff_reference_t *reference, rule_t rule) {
    if (reference->kind == FF_REFERENCE_END)
        return FF_EVENT_CLOSES;
    if (begins_life(analysis, reference, rule))
        return FF_EVENT_OPENS | FF_EVENT_CLAIMS;
    /* A write outside the object's life is harmless only while it destroys nobody else's bytes. Any write may
     * be one, since being live means only being live on some path. */
    return reference->kind == FF_REFERENCE_WRITE && rule != BEGIN_AS_IN_LLVM ? FF_EVENT_CLAIMS : 0;
}

static ff_liveness_t liveness_from_beginnings(const analysis_t *analysis, rule_t rule) {
    ff_event_t *events = NULL;
    FF_EACH (reference, analysis->found.references) {
        ff_event_t event = {reference->instruction, analysis->lives.member_of[reference->object], 0, false};
        if (event.member != FF_NONE && (event.effects = effects_of(analysis, reference, rule)))
            arrput(events, event);
    }
    ff_liveness_t liveness = ff_liveness_new(analysis->job, analysis->lives.count, events, false);
    ff_liveness_solve(analysis->job, &liveness);
    return liveness;
}

static ff_bit_matrix_t complete(const analysis_t *analysis, ff_bit_matrix_t claims) {
    const ff_lives_t *lives = &analysis->lives;
    for (uint32_t member = 0; member < lives->count; member++)
        if (lives->left_alone[lives->members[member].object])
            ff_bits_fill(ff_row(claims, member), lives->count);
    ff_mirror_conflicts(claims, lives->count);
    return claims;
}

static ff_bit_matrix_t conflicts_from_beginnings(const analysis_t *analysis, const ff_liveness_t *liveness) {
    return complete(analysis, ff_liveness_claims(analysis->job, liveness));
}

/* The members of which we see every access, and know that nothing but those needs the bytes. An object that
 * is only written would have been optimised away if nothing unseen read it. */
static ff_bits_t find_tracked(const analysis_t *analysis, ff_bits_t is_accessed) {
    const ff_lives_t *lives = &analysis->lives;
    ff_bits_t tracked = ff_bits_new(analysis->job->arena, lives->count);
    for (uint32_t member = 0; member < lives->count; member++) {
        const ff_address_t *address = &analysis->lives.addresses.of[lives->members[member].object];
        if (!address->escapes && !address->is_volatile &&
            (address->is_read || !ff_bits_has(is_accessed, member)))
            ff_bits_add(tracked, member);
    }
    return tracked;
}

static void add_accesses(const analysis_t *analysis, ff_bits_t tracked, uint32_t index, ff_event_t **events) {
    const ff_groups_t *accessed = &analysis->lives.addresses.accessed;
    FF_EACH_IN (object, accessed->values, accessed->of[index]) {
        uint32_t member = analysis->lives.member_of[*object];
        if (member != FF_NONE && ff_bits_has(tracked, member))
            arrput(*events, ((ff_event_t){index, member, FF_EVENT_OPENS | FF_EVENT_CLAIMS, false}));
    }
}

/* Those of a tracked member are its accesses and its ends. The others keep the events of their beginnings. */
static ff_event_t *events_of_accesses(const analysis_t *analysis, ff_bits_t tracked) {
    ff_event_t *events = NULL;
    const ff_liveness_t *beginnings = &analysis->lives.liveness;
    uint32_t count = ff_range_end(beginnings->events_of[FF_COUNT(analysis->job->function->blocks) - 1]);
    for (uint32_t index = 0, next = 0; index < FF_COUNT(analysis->job->function->instructions); index++) {
        for (; next < count && beginnings->events[next].instruction == index; next++) {
            const ff_event_t *event = &beginnings->events[next];
            if (event->effects == FF_EVENT_CLOSES || !ff_bits_has(tracked, event->member))
                arrput(events, *event);
        }
        add_accesses(analysis, tracked, index, &events);
    }
    return events;
}

/* Forward from each access, as far as `needed`, the same flow backward, says that another one lies ahead. */
static ff_liveness_t liveness_between_accesses(const analysis_t *analysis, ff_bits_t tracked) {
    const ff_job_t *job = analysis->job;
    uint32_t members = analysis->lives.count;
    ff_event_t *events = events_of_accesses(analysis, tracked);
    uint32_t count = FF_COUNT(events);
    ff_liveness_t needed = ff_liveness_new(job, members, events, true);
    ff_liveness_solve(job, &needed);

    events = NULL;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && needed.events[end].instruction == needed.events[first].instruction; end++)
            arrput(events, needed.events[end]);
        FF_EACH_IN (event, needed.events, ((ff_range_t){first, end - first}))
            if (!event->was_live && ff_bits_has(tracked, event->member))
                arrput(events, ((ff_event_t){event->instruction, event->member, FF_EVENT_CLOSES, false}));
    }
    ff_liveness_t liveness = ff_liveness_new(job, members, events, false);
    liveness.allowed = needed.leaving;
    for (uint32_t block = 0; block < FF_COUNT(job->function->blocks); block++)
        for (uint32_t word = 0; word < tracked.word_count; word++)
            ff_row(liveness.allowed, block).words[word] |= ~tracked.words[word];
    ff_liveness_solve(job, &liveness);
    return liveness;
}

/* A member that is not tracked may be accessed wherever it is live, so at the top of a block too. */
static void claim_at_joins(const analysis_t *analysis, ff_bits_t tracked, const ff_liveness_t *liveness,
                           ff_bit_matrix_t claims) {
    for (uint32_t block = 0; block < FF_COUNT(analysis->job->function->blocks); block++) {
        ff_bits_t live = ff_row(liveness->entering, block);
        if (analysis->job->cfg.predecessors.of[block].count > 1)
            FF_EACH_BIT (member, live)
                if (!ff_bits_has(tracked, member))
                    ff_bits_unite(ff_row(claims, member), live);
    }
}

/* LLVM's colouring uses the holes in lives, so intervals can neither match it nor show that it is sound. */
static bool has_matrix(const analysis_t *analysis) {
    return analysis->lives.count <= FF_MOST_MEMBERS_OF_MATRIX ||
           (analysis->job->options & FF_OPTION_ONLY_IF_BETTER);
}

static void shorten_lives_to_accesses(analysis_t *analysis) {
    const ff_job_t *job = analysis->job;
    ff_lives_t *lives = &analysis->lives;
    const ff_groups_t *accessed = &analysis->lives.addresses.accessed;
    ff_bits_t needs_bytes = ff_bits_new(job->arena, lives->count);
    for (uint32_t index = 0; index < FF_COUNT(job->function->instructions); index++)
        FF_EACH_IN (object, accessed->values, accessed->of[index])
            if (lives->member_of[*object] != FF_NONE)
                ff_bits_add(needs_bytes, lives->member_of[*object]);
    ff_bits_t tracked = find_tracked(analysis, needs_bytes);
    if (ff_bits_next(tracked, 0) == FF_NONE)
        return;
    lives->liveness = liveness_between_accesses(analysis, tracked);
    if (!has_matrix(analysis))
        return;
    ff_bit_matrix_t claims = ff_liveness_claims(job, &lives->liveness);
    claim_at_joins(analysis, tracked, &lives->liveness, claims);
    complete(analysis, claims);
    for (uint32_t member = 0; member < lives->count; member++)
        if (!ff_bits_has(tracked, member))
            ff_bits_add(needs_bytes, member);
    for (uint32_t member = 0; member < lives->count; member++) {
        ff_bits_t conflicts = ff_row(lives->conflicts, member);
        ff_bits_intersect(conflicts, ff_row(claims, member));
        ff_bits_intersect(conflicts, needs_bytes);
        if (!ff_bits_has(needs_bytes, member))
            ff_bits_clear(conflicts);
    }
}

/* An interval can serve only one of the two arguments, so it is that of the last liveness. */
static void find_intervals(const ff_job_t *job, ff_lives_t *lives) {
    lives->intervals = ff_liveness_intervals(job, &lives->liveness);
    for (uint32_t member = 0; member < lives->count; member++)
        if (lives->left_alone[lives->members[member].object])
            lives->intervals[member] = FF_WHOLE_LINE;
}

static void keep_observed_apart(analysis_t *analysis) {
    ff_lives_t *lives = &analysis->lives;
    ff_bits_t observed = ff_bits_new(analysis->job->arena, lives->count);
    uint32_t count = 0;
    for (uint32_t member = 0; member < lives->count; member++) {
        if (analysis->lives.addresses.of[lives->members[member].object].is_observed) {
            ff_bits_add(observed, member);
            count++;
        }
    }
    if (count < 2)
        return;
    ff_liveness_t marked = liveness_from_beginnings(analysis, BEGIN_AT_MARKER);
    if (lives->intervals) {
        const ff_interval_t *intervals = ff_liveness_intervals(analysis->job, &marked);
        FF_EACH_BIT (member, observed)
            ff_interval_cover(&lives->intervals[member], intervals[member].first, intervals[member].end);
        return;
    }
    ff_bit_matrix_t overlaps = conflicts_from_beginnings(analysis, &marked);
    FF_EACH_BIT (member, observed) {
        ff_bits_intersect(ff_row(overlaps, member), observed);
        ff_bits_unite(ff_row(lives->conflicts, member), ff_row(overlaps, member));
    }
}

ff_lives_t ff_local_lives(const ff_job_t *job) {
    analysis_t analysis = {job, ff_find_references(job), ff_lives_begin(job)};
    ff_lives_t *lives = &analysis.lives;
    lives->addresses = ff_follow_addresses(job);
    admit_members(&analysis);
    lives->liveness = liveness_from_beginnings(&analysis, BEGIN_WHEN_ADDRESS_IS_KNOWN);
    if (has_matrix(&analysis))
        lives->conflicts = conflicts_from_beginnings(&analysis, &lives->liveness);
    if (!(job->options & FF_OPTION_LIVES_FROM_MARKERS))
        shorten_lives_to_accesses(&analysis);
    if (!has_matrix(&analysis))
        find_intervals(job, lives);
    keep_observed_apart(&analysis);
    arrfree(analysis.found.references);
    return *lives;
}

ff_lives_t ff_local_lives_in_llvm(const ff_job_t *job, const ff_lives_t *ours) {
    analysis_t analysis = {job, ff_find_references(job), *ours};
    ff_lives_t *lives = &analysis.lives;
    lives->liveness = liveness_from_beginnings(&analysis, BEGIN_AS_IN_LLVM);
    lives->conflicts = conflicts_from_beginnings(&analysis, &lives->liveness);
    /* It leaves an object with no life as it is, but may merge one that lives from several markers. */
    lives->unused = ff_bits_new(job->arena, FF_COUNT(job->function->objects));
    FF_EACH_BIT (object, ours->unused)
        if (analysis.found.markers[object].starts <= 1 && analysis.found.markers[object].ends <= 1)
            ff_bits_add(lives->unused, object);
    arrfree(analysis.found.references);
    return *lives;
}
