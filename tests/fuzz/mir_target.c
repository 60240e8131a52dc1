/* An input is a MIR file. It is read, its functions are rewritten, and what is written must read back.
 * It must also be proved sound, each function that was read must be valid, and an error must name the file.
 */
#include "mir/finished.h"
#include "mir/pair.h"
#include "mir/uses.h"
#include "proto/codec.h"
#include "proto/edits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate_text.h"
#include "tests/mir/written.h"
#include "worker/frame/check/check.h"
#include "worker/frame/pipeline.h"

#define PATH "fuzz.mir"

/* NULL if it stays as it is. */
static ff_function_t *rewrite(const ff_mir_entry_t *entry) {
    g_assert_true(g_utf8_validate(entry->name, -1, NULL));
    if (!entry->function) {
        g_assert_true(g_str_has_prefix(entry->error->message, PATH ":"));
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    ff_function_validate(entry->function, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) body = ff_function_encode(entry->function);
    ff_recipe_t recipe = ff_recipe_default();
    recipe.effort = 1;
    g_autoptr(ff_result_t) result = ff_run_job(body, recipe);
    ff_function_t *rewritten = result->edits ? ff_edits_apply(entry->function, result->edits, &error) : NULL;
    g_assert_no_error(error);
    return rewritten;
}

/* As `framefold check` does. The worker proved the function, so its text must not be found unsound. */
static void check_text(const ff_mir_file_t *before, const ff_mir_file_t *after, uint32_t index) {
    g_auto(ff_mir_pair_t) pair = ff_mir_pair(before, index, after, index);
    g_auto(ff_verdict_t) verdict = ff_check(pair.before, pair.after);
    if (verdict.kind == FF_VERDICT_UNSOUND)
        g_error("%s", verdict.reason);
}

/* New registers and objects are numbered after the old ones. llc reads numbers past our limit. */
static bool is_past_the_last_number(const GError *error) {
    return error && g_regex_match_simple("(is above|from 0 to) 2147483647\\b", error->message, 0, 0);
}

static void read_back(const ff_mir_file_t *file, ff_function_t *const *rewritten) {
    GString *out = written_text(file, rewritten);
    g_autoptr(GBytes) text = g_string_free_to_bytes(out);
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_mir_file_t) again = ff_mir_read(PATH, text, &(ff_mir_options_t){.like = file}, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(ff_mir_count(again), ==, ff_mir_count(file));
    for (uint32_t i = 0; i < ff_mir_count(file); i++) {
        const ff_function_t *written = rewritten[i] ? rewritten[i] : ff_mir_entry(file, i)->function;
        const ff_mir_entry_t *entry = ff_mir_entry(again, i);
        if (!written || (rewritten[i] && is_past_the_last_number(entry->error)))
            continue;
        g_assert_no_error(entry->error);
        g_assert_cmpuint(FF_COUNT(entry->function->blocks), ==, FF_COUNT(written->blocks));
        g_assert_cmpuint(FF_COUNT(entry->function->instructions), ==, FF_COUNT(written->instructions));
        if (rewritten[i] && ff_mir_find(file, entry->name) == i)
            check_text(file, again, i);
    }
}

/* What `why` reads beside the function. */
static void read_variables(const ff_mir_file_t *file, uint32_t index) {
    const ff_function_t *function = ff_mir_entry(file, index)->function;
    if (!function)
        return;
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) names = ff_mir_variables(file, index);
    ff_variables_decode(&arena, names, FF_COUNT(function->objects));
    ff_mir_allocas(&arena, file, index);
    ff_mir_callees(&arena, file, index);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) text = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    g_auto(ff_finished_t) finished = {0};
    ff_finished_read(&finished, text, NULL);
    g_autoptr(ff_mir_file_t) file = ff_mir_read(PATH, text, &(ff_mir_options_t){0}, &error);
    if (!file) {
        g_assert_true(g_str_has_prefix(error->message, PATH ":"));
        return 0;
    }
    uint32_t count = ff_mir_count(file);
    g_autofree ff_function_t **rewritten = g_new0(ff_function_t *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        read_variables(file, i);
        rewritten[i] = rewrite(ff_mir_entry(file, i));
    }
    read_back(file, rewritten);
    for (uint32_t i = 0; i < count; i++)
        ff_function_destroy(rewritten[i]);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    ff_random_t random = {ff_mix(seed, 0)};
    if (size == 0 || ff_chance(&random, 30))
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    ff_mutate_text(text, &random);
    size = MIN(text->len, max_size);
    memcpy(data, text->str, size);
    return size;
}
