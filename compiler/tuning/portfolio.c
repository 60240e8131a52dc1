#include "compiler/tuning/portfolio.h"

#include "compiler/tuning/unit.h"

/* None is about floating point or launch bounds. An option gets here only if it wins on real kernels, and if
 * tests/execute/portfolio finds no fault in it. It found one in -amdgpu-load-store-vectorizer=0. */
const ff_tuning_option_t ff_portfolio[FF_PORTFOLIO_SIZE] = {
    {"-sink-insts-to-avoid-spills", FF_OPTION_BACK_END},
    {"-misched-prera-direction=topdown", FF_OPTION_SCHEDULER},
    {"-disable-lsr", FF_OPTION_BACK_END},
    {"-disable-machine-licm", FF_OPTION_BACK_END},
    {"-enable-misched=0", FF_OPTION_SCHEDULER},
    {"-unroll-threshold=300", FF_OPTION_OPTIMISER},
    {"-amdgpu-sched-strategy=iterative-minreg", FF_OPTION_SCHEDULER},
    {"-greedy-reverse-local-assignment", FF_OPTION_BACK_END},
    {"-misched-cluster=0", FF_OPTION_BACK_END},
    {"-disable-machine-cse", FF_OPTION_BACK_END},
    {"-greedy-regclass-priority-trumps-globalness", FF_OPTION_BACK_END},
    [FF_PORTFOLIO_PLUGIN] = {FF_TUNING_PLUGIN, FF_OPTION_PLUGIN},
};

static ff_candidate_t all_of(unsigned kind) {
    ff_candidate_t all = 0;
    for (uint32_t i = 0; i < FF_PORTFOLIO_SIZE; i++)
        all |= (ff_candidate_t)(ff_portfolio[i].kind == kind) << i;
    return all;
}

ff_candidate_t ff_candidate_with(ff_candidate_t candidate, uint32_t option) {
    if (ff_portfolio[option].kind == FF_OPTION_SCHEDULER)
        candidate &= ~all_of(FF_OPTION_SCHEDULER);
    return candidate | 1U << option;
}

ff_candidate_t ff_candidate_for_optimiser(ff_candidate_t candidate) {
    return candidate & all_of(FF_OPTION_OPTIMISER);
}

char *ff_candidate_text(ff_candidate_t candidate) {
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < FF_PORTFOLIO_SIZE; i++)
        if (candidate >> i & 1)
            g_string_append_printf(text, "%s%s", text->len ? " " : "", ff_portfolio[i].text);
    return g_string_free(text, FALSE);
}
