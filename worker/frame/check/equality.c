/* Proves claims by going back in time: the later of two values is replaced by what it was made from.
 *
 * Both definitions dominate the place of the claim, so one dominates the other, and the earlier cannot have
 * run again since the later last did. It thus has the same value on each edge into the later one's block,
 * loops included. A claim that comes up again is about an earlier moment, and holds by induction. */
#include "worker/frame/check/contents.h"

typedef struct {
    uint32_t before;
    uint32_t after;
} goal_t;

typedef struct {
    const ff_check_graph_t *graph;
    ff_contents_t *contents;
    GHashTable *seen;
    goal_t *goals;
} proof_t;

static void require(proof_t *proof, uint32_t before, uint32_t after) {
    before = ff_contents_resolve(proof->contents, before);
    if (before == FF_UNDEFINED)
        return;
    after = ff_contents_resolve(proof->contents, after);
    if (before != after && g_hash_table_add(proof->seen, ff_check_key(ff_check_join(before, after))))
        arrput(proof->goals, ((goal_t){before, after}));
}

/* Takes the goal to each edge into `block`, where at least one of its values is a phi. */
static void cross_edges(proof_t *proof, goal_t goal, uint32_t block) {
    ff_value_t old = proof->contents->values[goal.before];
    ff_value_t new = proof->contents->values[goal.after];
    bool old_is_here = old.kind == FF_VALUE_PHI && old.block == block;
    bool new_is_here = new.kind == FF_VALUE_PHI &&block == new.block;
    if (block == 0 && !old_is_here)
        require(proof, goal.before, FF_UNDEFINED); /* the edge from the caller */
    FF_EACH_IN (from, proof->graph->predecessors, proof->graph->incoming[block]) {
        uint32_t before = old_is_here ? ff_contents_phi_input(proof->contents, old, *from) : goal.before;
        if (before != FF_UNDEFINED)
            require(proof, before,
                    new_is_here ? ff_contents_phi_input(proof->contents, new, *from) : goal.after);
    }
}

/* Replaces a goal by those that imply it. False if its values differ. */
static bool reduce(proof_t *proof, goal_t goal) {
    ff_value_t old = proof->contents->values[goal.before];
    ff_value_t new = proof->contents->values[goal.after];
    uint32_t old_time = ff_contents_time(proof->contents, old);
    uint32_t new_time = ff_contents_time(proof->contents, new);
    if (old.kind == FF_VALUE_PHI && old_time >= new_time)
        cross_edges(proof, goal, old.block);
    else if (new.kind == FF_VALUE_PHI && new_time >= old_time)
        cross_edges(proof, goal, new.block);
    else if (old.kind == FF_VALUE_BROADCAST && new.kind == old.kind && old.gap == new.gap)
        require(proof, old.source, new.source);
    else if (old.kind == FF_VALUE_BROADCAST && new_time == 0)
        require(proof, old.source, goal.after);
    else if (new.kind == FF_VALUE_BROADCAST && old_time == 0)
        require(proof, goal.before, new.source);
    else if (old.kind == FF_VALUE_PHI || old.kind == FF_VALUE_BROADCAST)
        require(proof, goal.before, FF_UNDEFINED); /* they differ, which is fine if nothing was defined */
    else
        return false;
    return true;
}

static bool prove(ff_checker_t *checker, proof_t *proof, const ff_claim_t *claim) {
    require(proof, claim->before, claim->after);
    while (FF_COUNT(proof->goals))
        if (!reduce(proof, arrpop(proof->goals)))
            return ff_check_unsound(checker, FF_BOTH(claim->reader),
                                    "an instruction no longer reads the value that it read");
    return true;
}

bool ff_check_claims(ff_checker_t *checker, ff_contents_t *contents, const ff_claim_t *claims) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    proof_t proof = {&checker->graph, contents, seen, NULL};
    bool holds = true;
    for (uint32_t i = 0; holds && i < FF_COUNT(claims); i++)
        holds = prove(checker, &proof, &claims[i]);
    arrfree(proof.goals);
    return holds;
}
