/* Any bytes as an export. What is read must be written so that it reads the same, and must match itself.
 * An error must name the file. */
#include "report/stats/export.h"
#include "report/stats/matching.h"
#include "tests/fuzz/fuzz.h"

#define PATH "fuzz.txt"

static void count_matches(const ff_row_pair_t *pairs, void *context) {
    FF_EACH (pair, pairs)
        *(guint *)context += pair->rows[FF_SIDE_A] && pair->rows[FF_SIDE_B];
}

/* The sides come apart, as if every file had been renamed. */
static void match_kernels(const GPtrArray *entries) {
    guint kernels = 0;
    guint matches = 0;
    g_autoptr(ff_matcher_t) matcher = ff_matcher_new(&(ff_query_t){0}, count_matches, &matches);
    for (guint i = 0; i < entries->len; i++) {
        ff_entries_t one = {entries->pdata[i], 1};
        kernels += one.entries->stage == FF_STAGE_FINAL;
        ff_matcher_add(matcher, one, (ff_entries_t){0});
        ff_matcher_add(matcher, (ff_entries_t){0}, one);
    }
    ff_matcher_finish(matcher);
    g_assert_cmpuint(matches, ==, kernels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) entries = ff_export_parse(PATH, bytes, &error);
    if (!entries) {
        g_assert_true(g_str_has_prefix(error->message, PATH ":"));
        return 0;
    }
    g_autoptr(GBytes) text = g_string_free_to_bytes(ff_export_format(entries));
    g_autoptr(GPtrArray) again = ff_export_parse(PATH, text, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->len, ==, entries->len);
    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(GBytes) first = ff_entry_encode(entries->pdata[i]);
        g_autoptr(GBytes) second = ff_entry_encode(again->pdata[i]);
        g_assert_true(g_bytes_equal(first, second));
    }
    match_kernels(entries);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, G_GNUC_UNUSED unsigned seed) {
    return LLVMFuzzerMutate(data, size, max_size);
}
