/* Usage: campaign FIRST_SEED COUNT
 * Prints each disagreement, then what the functions exercised. The exit status is 1 if there was one. */
#include "tests/oracle/trial.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* Wrong rewrites cost several times the rest of a trial, so only some seeds get them. */
    MUTANT_PERIOD = 8,
};

static void print_tally(const ff_tally_t *tally) {
    for (ff_tally_kind_t kind = 0; kind < FF_TALLY_COUNT; kind++)
        printf("%10" PRIu64 " %s\n", tally->functions[kind], ff_tally_name(kind));
    printf("%10" PRIu64 " defined values compared, of %" PRIu64 " shown\n", tally->defined_values,
           tally->values);
    printf("%10" PRIu64 " copies left, of %" PRIu64 "\n", tally->copies_after, tally->copies_before);
    printf("\n%10s %8s %8s\n", "mutants", "wrong", "accepted");
    for (ff_mutation_t kind = 0; kind < FF_MUTATION_COUNT; kind++)
        printf("%10" PRIu64 " %8" PRIu64 " %8" PRIu64 " %s\n", tally->mutants[kind].made,
               tally->mutants[kind].wrong, tally->mutants[kind].accepted, ff_mutation_name(kind));
}

int main(int argc, char **argv) {
    guint64 first = 0;
    guint64 count = 0;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 0, INT64_MAX, &first, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 1, INT64_MAX, &count, NULL)) {
        fputs("usage: campaign FIRST_SEED COUNT\nWith a COUNT of 1, a disagreement comes with both "
              "functions.\n",
              stderr);
        return 2;
    }
    ff_tally_t tally = {0};
    uint64_t disagreements = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        g_autofree char *failure = ff_trial(seed, count == 1 || seed % MUTANT_PERIOD == 0, &tally);
        if (!failure)
            continue;
        disagreements++;
        printf("%.*s\n", (int)strcspn(failure, count == 1 ? "" : "\n"), failure);
    }
    print_tally(&tally);
    printf("\n%10" PRIu64 " disagreements\n", disagreements);
    return disagreements > 0;
}
