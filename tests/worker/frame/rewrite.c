#include "tests/worker/frame/rewrite.h"

#include "mir/mir.h"
#include "proto/codec.h"
#include "proto/edits.h"
#include "tests/mir/written.h"
#include "worker/frame/pipeline.h"

#include <criterion/criterion.h>

char *source_text(source_t source) {
    g_autoptr(GString) body = g_string_new(source.body);
    g_string_replace(body, "\n", "\n  ", 0);
    return g_strdup_printf("---\nname: f\ntracksRegLiveness: true\n%sbody: |\n  %s\n...\n",
                           source.header ? source.header : "", body->str);
}

static void expect_savings_add_up(const ff_figures_t *figures, ff_recipe_t recipe) {
    ff_saving_t sum = {0};
    for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++) {
        if (!(recipe.passes >> pass & 1))
            continue;
        sum.frame += figures->saved[pass].frame;
        sum.lanes += figures->saved[pass].lanes;
        sum.copies += figures->saved[pass].copies;
    }
    cr_expect_eq(figures->frame_before - sum.frame, figures->frame_after);
    cr_expect_eq(figures->lanes_before - sum.lanes, figures->lanes_after);
    cr_expect_eq(figures->copies_before - sum.copies, figures->copies_after);
}

rewrite_t rewrite(source_t source) {
    char *text = source_text(source);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    ff_mir_options_t options = {
        .gpu = source.gpu ? source.gpu : "gfx900", .has_stage = true, .stage = source.stage};
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_mir_file_t) file = ff_mir_read("test.mir", bytes, &options, &error);
    cr_assert_not_null(file, "%s", error->message);
    const ff_mir_entry_t *entry = ff_mir_entry(file, 0);
    cr_assert_not_null(entry->function, "%s", entry->error->message);

    ff_recipe_t recipe = ff_recipe_default();
    recipe.options = source.options;
    recipe.passes = source.passes ? source.passes : recipe.passes;
    g_autoptr(GBytes) body = ff_function_encode(entry->function);
    ff_result_t *result = ff_run_job(body, recipe);
    cr_assert_null(result->failure.text, "%s", result->failure.text);
    cr_expect_leq(result->figures.frame_bound, result->figures.frame_after);
    expect_savings_add_up(&result->figures, recipe);

    g_autoptr(ff_function_t) after =
        result->edits ? ff_edits_apply(entry->function, result->edits, &error) : NULL;
    cr_assert_null(error, "%s", error->message);
    GString *out = written_text(file, &after);
    return (rewrite_t){result, g_string_free(out, FALSE)};
}

void rewrite_clear(rewrite_t *rewritten) {
    ff_result_destroy(rewritten->result);
    g_free(rewritten->text);
}

uint64_t frame_after(source_t source) {
    g_auto(rewrite_t) rewritten = rewrite(source);
    return rewritten.result->figures.frame_after;
}

uint32_t matches(const rewrite_t *rewritten, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    cr_assert_not_null(regex, "%s", pattern);
    g_autoptr(GMatchInfo) match = NULL;
    uint32_t count = 0;
    for (g_regex_match(regex, rewritten->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

bool has_remark(const rewrite_t *rewritten, const char *words) {
    FF_EACH (remark, rewritten->result->remarks)
        if (strstr(remark->text, words))
            return true;
    return false;
}
