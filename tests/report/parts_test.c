#include "report/text/escape.h"
#include "tests/report/entries.h"

#include <criterion/criterion.h>

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Few distinct values for some seeds, and many for others. */
static int64_t *random_values(GRand *random) {
    int64_t *values = NULL;
    int range = 1 << g_rand_int_range(random, 0, 20);
    for (int count = g_rand_int_range(random, 1, 300); count > 0; count--)
        arrput(values, g_rand_int_range(random, 0, range));
    return values;
}

Test(parts, percentiles_are_those_of_the_sorted_values) {
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int64_t *values = random_values(random);
        ff_distribution_t distribution = {0};
        FF_EACH (value, values)
            ff_distribution_add(&distribution, *value);
        int64_t found[FF_PERCENTILES];
        ff_distribution_percentiles(&distribution, found);
        FF_SORT(values, by_value);
        for (size_t i = 0; i < FF_PERCENTILES; i++)
            cr_assert_eq(found[i], values[(FF_COUNT(values) * ff_percentiles[i].percent + 99) / 100 - 1]);
        ff_distribution_clear(&distribution);
        arrfree(values);
    }
}

Test(parts, a_power_of_two_ends_its_bucket) {
    ff_distribution_t distribution = {0};
    for (int64_t value = 0; value <= 9; value++)
        ff_distribution_add(&distribution, value);
    uint64_t counts[FF_BUCKETS];
    ff_distribution_buckets(&distribution, counts);
    cr_expect_arr_eq(counts, ((uint64_t[FF_BUCKETS]){1, 1, 1, 2, 4, 1}), sizeof counts);
    ff_distribution_clear(&distribution);
}

Test(parts, a_ranking_keeps_the_head_of_the_sorted_values) {
    ff_entry_t any = entry("f", FF_STAGE_LOCALS, 0);
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int64_t *values = random_values(random);
        ff_ranking_t ranking = {.limit = seed % 40};
        FF_EACH (value, values) {
            ff_ranking_offer(&ranking, &(ff_ranked_t){.score = *value, .row.entry = &any});
            cr_assert_leq(FF_COUNT(ranking.items), 2 * ranking.limit);
        }
        ff_ranking_finish(&ranking);
        FF_SORT(values, by_value);
        cr_assert_eq(ranking.count, FF_COUNT(values));
        cr_assert_eq(FF_COUNT(ranking.items), MIN(ranking.limit, FF_COUNT(values)));
        FF_EACH (item, ranking.items)
            cr_assert_eq(item->score, arrpop(values), "seed %u", seed);
        ff_ranking_clear(&ranking);
        arrfree(values);
    }
}

Test(parts, each_format_keeps_names_as_text) {
    const struct {
        void (*append)(GString *out, const char *text);
        const char *name;
        const char *written;
    } cases[] = {
        {ff_append_printable, "caf\xc3\xa9 \xc3\x1b\xe2\x80\x8b", "caf\xc3\xa9 \\xc3\\x1b\\xe2\\x80\\x8b"},
        {ff_append_html, "<a b='c\">&\n", "&lt;a b=&#39;c&quot;&gt;&amp;\\x0a"},
        {ff_append_prometheus, "a\\\"\n\r\xff", "a\\\\\\\"\\n\\\\x0d\\\\xff"},
        {ff_append_csv, "", ""},
        {ff_append_csv, "a-b=c", "a-b=c"},
        {ff_append_csv, "a,\"b\"\r\n", "\"a,\"\"b\"\"\\x0d\n\""},
        {ff_append_csv, "a;=b", "\"a;=b\""},
        {ff_append_csv, "=a", "\"'=a\""},
        {ff_append_csv, "+a", "\"'+a\""},
        {ff_append_csv, "-a", "\"'-a\""},
        {ff_append_csv, " \n@a", "\"' \n@a\""},
        {ff_append_csv, "'a", "\"''a\""},
        {ff_append_csv, "\t=a", "\\x09=a"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        cases[i].append(out, cases[i].name);
        cr_expect_str_eq(out->str, cases[i].written);
    }
}
