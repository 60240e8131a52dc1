#include "compiler/tuning/search.h"

#include "compiler/tuning/trials.h"
#include "proto/arena.h"
#include "proto/array.h"
#include "proto/compile.pb-c.h"

enum {
    OPTIONS_PER_ROUND = 3,
    PLUGIN_TRIALS = 3, /* alone, and on each of two leaders */
    WHOLE_GAIN = 1000,
};

typedef const Framefold__AssemblyFigures figures_t;

typedef struct {
    ff_candidate_t candidate;
    figures_t *figures; /* NULL if it lost */
} tried_t;

typedef struct {
    ff_candidate_t candidate;
    GBytes *module; /* NULL if the optimiser lost */
} optimised_t;

typedef struct {
    const ff_tuned_unit_t *unit;
    ff_arena_t arena;
    optimised_t *optimised;
    tried_t *tried; /* the plain compile is the first */
    tried_t best;
    tried_t former_best;
    int64_t gains[FF_PORTFOLIO_SIZE]; /* in thousandths of the scratch to which the option was last added */
} search_t;

static void search_clear(search_t *search) {
    FF_EACH (optimised, search->optimised)
        g_bytes_unref(optimised->module);
    arrfree(search->optimised);
    arrfree(search->tried);
    ff_arena_clear(&search->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search_t, search_clear)

static uint64_t scratch_of(figures_t *figures) {
    uint64_t sum = 0;
    for (size_t i = 0; i < figures->n_parts; i++)
        sum += figures->parts[i]->scratch;
    return sum;
}

static bool is_no_worse(const search_t *search, figures_t *figures) {
    figures_t *plain = search->tried[0].figures;
    bool holds =
        figures && figures->n_parts == plain->n_parts && figures->n_dynamic_frames == plain->n_dynamic_frames;
    for (size_t i = 0; holds && i < plain->n_dynamic_frames; i++)
        holds = figures->dynamic_frames[i] <= plain->dynamic_frames[i];
    for (size_t i = 0; holds && i < plain->n_parts; i++) {
        const Framefold__AssemblyFigures__Part *now = figures->parts[i];
        const Framefold__AssemblyFigures__Part *old = plain->parts[i];
        holds = now->scratch <= old->scratch && now->occupancy >= old->occupancy && now->lds <= old->lds &&
                ff_code_is_acceptable(now->code_bytes, old->code_bytes) &&
                (now->weighted_accesses <= old->weighted_accesses ||
                 search->unit->settings->allows_more_accesses);
    }
    return holds;
}

static const optimised_t *find_optimised(const search_t *search, ff_candidate_t candidate) {
    FF_EACH (optimised, search->optimised)
        if (optimised->candidate == ff_candidate_for_optimiser(candidate))
            return optimised;
    return NULL;
}

static bool optimise(search_t *search, ff_candidate_t candidate, GError **error) {
    if (find_optimised(search, candidate))
        return true;
    g_autofree char *options = ff_candidate_text(ff_candidate_for_optimiser(candidate));
    g_auto(ff_trial_t) trial = ff_trial_to_optimise(search->unit, options);
    if (!search->unit->run(&trial, 1, search->unit->context, error))
        return false;
    /* If the options change nothing, the back end need not run. */
    bool is_new =
        trial.output && (!search->optimised || !g_bytes_equal(trial.output, search->optimised->module));
    arrput(search->optimised,
           ((optimised_t){ff_candidate_for_optimiser(candidate), is_new ? g_bytes_ref(trial.output) : NULL}));
    return true;
}

/* Adds them to those tried, in their order. */
static bool measure(search_t *search, const ff_candidate_t *candidates, uint32_t count, GError **error) {
    ff_trial_t trials[OPTIONS_PER_ROUND];
    size_t started = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!optimise(search, candidates[i], error))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        GBytes *module = find_optimised(search, candidates[i])->module;
        g_autofree char *options = ff_candidate_text(candidates[i]);
        if (module)
            trials[started++] = ff_trial_to_measure(search->unit, module, options);
    }
    bool succeeded = search->unit->run(trials, started, search->unit->context, error);
    for (uint32_t i = 0, next = 0; i < count; i++) {
        g_auto(ff_trial_t) trial =
            find_optimised(search, candidates[i])->module ? trials[next++] : (ff_trial_t){0};
        figures_t *figures =
            trial.output
                ? ff_message_unpack(&search->arena, &framefold__assembly_figures__descriptor, trial.output)
                : NULL;
        arrput(search->tried, ((tried_t){candidates[i], figures}));
    }
    return succeeded;
}

static bool was_tried(const search_t *search, ff_candidate_t candidate) {
    FF_EACH (tried, search->tried)
        if (tried->candidate == candidate)
            return true;
    return false;
}

/* An option that the user gave is left as it is. */
static bool is_usable(const ff_tuned_unit_t *unit, uint32_t option) {
    const char *text = ff_portfolio[option].text;
    g_autofree char *name = g_strndup(text, strcspn(text, "="));
    for (char **word = unit->options; *word; word++)
        if (g_str_has_prefix(*word + g_str_has_prefix(*word, "--"), name))
            return false;
    return option != FF_PORTFOLIO_PLUGIN || unit->compiler->plugin;
}

static uint32_t effort_left(const search_t *search) {
    return search->unit->settings->effort - (FF_COUNT(search->tried) - 1);
}

/* Adds each of the options to `base` on its own. */
static bool try_options(search_t *search, tried_t base, const uint32_t *options, uint32_t count,
                        GError **error) {
    ff_candidate_t candidates[OPTIONS_PER_ROUND] = {0};
    for (uint32_t i = 0; i < count; i++)
        candidates[i] = ff_candidate_with(base.candidate, options[i]);
    if (!measure(search, candidates, count, error))
        return false;
    int64_t before = (int64_t)scratch_of(base.figures);
    for (uint32_t i = 0; i < count; i++) {
        const tried_t *tried = &search->tried[FF_COUNT(search->tried) - count + i];
        int64_t after = tried->figures ? (int64_t)scratch_of(tried->figures) : UINT32_MAX;
        search->gains[options[i]] = WHOLE_GAIN * (before - after) / before;
        if (is_no_worse(search, tried->figures) && (uint64_t)after < scratch_of(search->best.figures)) {
            search->former_best = search->best;
            search->best = *tried;
        }
    }
    return true;
}

static bool can_add(const search_t *search, tried_t base, uint32_t option) {
    return scratch_of(search->best.figures) > 0 && effort_left(search) > 0 &&
           is_usable(search->unit, option) && !was_tried(search, ff_candidate_with(base.candidate, option));
}

static bool try_plugin(search_t *search, tried_t base, GError **error) {
    return !can_add(search, base, FF_PORTFOLIO_PLUGIN) ||
           try_options(search, base, (uint32_t[]){FF_PORTFOLIO_PLUGIN}, 1, error);
}

/* Up to a third of the effort is kept for the plugin. */
static uint32_t choose_options(const search_t *search, uint32_t *options) {
    uint32_t kept = MIN(PLUGIN_TRIALS, (search->unit->settings->effort + 2) / 3);
    uint32_t count = 0;
    for (uint32_t chosen = 0; count < OPTIONS_PER_ROUND && count + kept < effort_left(search); count++) {
        uint32_t next = FF_NONE;
        for (uint32_t i = 0; i < FF_PORTFOLIO_PLUGIN; i++)
            if (!(chosen >> i & 1) && can_add(search, search->best, i) &&
                (next == FF_NONE || search->gains[i] > search->gains[next]))
                next = i;
        if (next == FF_NONE)
            break;
        options[count] = next;
        chosen |= 1U << next;
    }
    return count;
}

static bool run_rounds(search_t *search, GError **error) {
    uint32_t options[OPTIONS_PER_ROUND];
    for (uint32_t count; search->best.figures->has_spills && (count = choose_options(search, options));)
        if (!try_options(search, search->best, options, count, error))
            return false;
    tried_t second = search->former_best;
    return try_plugin(search, search->best, error) && try_plugin(search, search->tried[0], error) &&
           try_plugin(search, second, error);
}

static int by_scratch(const void *left, const void *right) {
    const ff_leader_t *a = left;
    const ff_leader_t *b = right;
    return a->scratch != b->scratch ? FF_COMPARE(a->scratch, b->scratch)
                                    : FF_COMPARE(a->candidate, b->candidate);
}

bool ff_search(const ff_tuned_unit_t *unit, ff_leaders_t *leaders, GError **error) {
    g_auto(search_t) search = {.unit = unit};
    for (uint32_t i = 0; i < FF_PORTFOLIO_SIZE; i++)
        search.gains[i] = WHOLE_GAIN;
    if (!measure(&search, (ff_candidate_t[]){0}, 1, error))
        return false;
    search.best = search.former_best = search.tried[0];
    if (!search.best.figures) {
        ff_log(unit->warn, "%s: is not tuned: the compiler fails when its optimiser and back end run apart",
               unit->name);
        return true;
    }
    if (!run_rounds(&search, error))
        return false;
    FF_EACH (tried, search.tried) {
        if (is_no_worse(&search, tried->figures) &&
            scratch_of(tried->figures) < scratch_of(search.tried[0].figures))
            arrput(*leaders, ((ff_leader_t){tried->candidate,
                                            g_bytes_ref(find_optimised(&search, tried->candidate)->module),
                                            scratch_of(tried->figures)}));
    }
    FF_SORT(*leaders, by_scratch);
    return true;
}

void ff_leaders_free(ff_leaders_t leaders) {
    FF_EACH (leader, leaders)
        g_bytes_unref(leader->optimised);
    arrfree(leaders);
}
