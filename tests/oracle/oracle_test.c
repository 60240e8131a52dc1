#include "proto/codec.h"
#include "tests/oracle/generator/generator.h"
#include "tests/oracle/trial.h"

#include <criterion/criterion.h>

static ff_tally_t run_trials(uint64_t first, uint64_t count, bool with_mutants) {
    ff_tally_t tally = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        g_autofree char *failure = ff_trial(seed, with_mutants, &tally);
        if (failure)
            cr_assert_fail("%.*s", (int)strcspn(failure, "\n"), failure);
    }
    return tally;
}

Test(oracle, a_seed_always_gives_the_same_function) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        g_autoptr(ff_function_t) one = ff_generate(seed);
        g_autoptr(ff_function_t) other = ff_generate(seed);
        g_autoptr(GBytes) one_bytes = ff_function_encode(one);
        g_autoptr(GBytes) other_bytes = ff_function_encode(other);
        cr_assert(g_bytes_equal(one_bytes, other_bytes));
    }
}

Test(oracle, passes_checker_and_interpreter_agree) {
    ff_tally_t tally = run_trials(0, 4000, false);
    for (ff_tally_kind_t kind = 0; kind < FF_TALLY_COUNT; kind++)
        cr_expect_geq(tally.functions[kind], 20, "too few %s", ff_tally_name(kind));
    cr_expect_gt(2 * tally.defined_values, tally.values, "most values should bind the rewrite");
    cr_expect_lt(2 * tally.copies_after, tally.copies_before, "most copies should be joined");
}

Test(oracle, the_checker_accepts_no_wrong_rewrite) {
    ff_tally_t tally = run_trials(4000, 2000, true);
    uint64_t wrong_frames = 0;
    uint64_t wrong_joins = 0;
    for (ff_mutation_t kind = 0; kind < FF_MUTATION_COUNT; kind++) {
        cr_expect_geq(tally.mutants[kind].wrong, 10, "too few of: %s", ff_mutation_name(kind));
        *(kind < FF_FIRST_WRONG_JOIN ? &wrong_frames : &wrong_joins) += tally.mutants[kind].wrong;
    }
    cr_expect_geq(wrong_frames, 500);
    cr_expect_geq(wrong_joins, 200);
}
