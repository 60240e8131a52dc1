/* What llc makes of MIR that the passes have rewritten, where the text alone does not show it. */
#include "tests/mir/support.h"
#include "worker/frame/pipeline.h"

#include <glib/gstdio.h>

static char *rewrite_all(const char *text, uint32_t options) {
    g_autoptr(ff_mir_file_t) file = read_text(text);
    cr_assert_eq(ff_mir_count(file), 1);
    g_autoptr(ff_function_t) function = ff_function_copy(function_of(file, 0));
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_recipe_t recipe = ff_recipe_default();
    recipe.options = options;
    ff_run_passes(function, recipe, result);
    ff_submit_rewrite(function_of(file, 0), function, result);
    cr_assert_null(result->failure.text, "%s", result->failure.text);
    return write_one(file, 0, function);
}

/* The number that the pattern's one group matches. */
static int64_t number_in(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cr_assert(g_regex_match(regex, text, 0, &match), "no %s in %s", pattern, text);
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return g_ascii_strtoll(digits, NULL, 0);
}

Test(mir_rewritten, only_the_last_load_of_a_slot_keeps_its_mark) {
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(FF_TESTS_DIR "/cases/faults/last-use-mark-after-removed-write-back.mir",
                                  &text, NULL, NULL));
    g_autofree char *rewritten = rewrite_all(text, 0);
    g_autofree char *assembly =
        run_llc(22, "-x mir -mcpu=gfx1200 -start-after=stack-slot-coloring,1", rewritten);
    const char *marked = strstr(assembly, "TH_LOAD_LU");
    cr_assert_not_null(marked, "%s", assembly);
    cr_expect_null(strstr(marked, "scratch_load"), "%s", assembly);
}

static char *describe_variables(const char *assembly) {
    g_autofree char *folder = g_dir_make_tmp("framefold-XXXXXX", NULL);
    cr_assert_not_null(folder);
    g_autofree char *path = g_build_filename(folder, "hosted.s", NULL);
    cr_assert(g_file_set_contents(path, assembly, -1, NULL));
    const char *script =
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj \"$0\" | llvm-dwarfdump-22 -";
    const char *arguments[] = {"sh", "-c", script, path, NULL};
    char *dump = NULL;
    int status = 0;
    bool has_run = g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &dump, NULL,
                                &status, NULL);
    g_unlink(path);
    g_rmdir(folder);
    cr_assert(has_run && status == 0);
    return dump;
}

/* The byte of scratch into which the assembly stores that number. */
static int64_t place_of_store(const char *assembly, int number) {
    g_autofree char *pattern = g_strdup_printf(
        "(?s)v_mov_b32_e32 v\\d+, %d\\n.*?buffer_store_dword [^\\n]*, s32(?: offset:)?(\\d*)\\n", number);
    return number_in(assembly, pattern);
}

/* The sum of the constants in the variable's location. */
static int64_t place_of_variable(const char *dump, const char *name) {
    g_autofree char *quoted = g_strdup_printf("(\"%s\")", name);
    const char *end = strstr(dump, quoted);
    cr_assert_not_null(end, "no %s in %s", name, dump);
    const char *begin = g_strrstr_len(dump, end - dump, "DW_TAG_variable");
    g_autofree char *entry = g_strndup(begin, end - begin);
    int64_t place = number_in(entry, "DW_OP_(?:fbreg |bregx SGPR32)\\+(\\d+)");
    return place + (strstr(entry, "DW_OP_plus_uconst") ? number_in(entry, "DW_OP_plus_uconst (\\w+)") : 0);
}

Test(mir_rewritten, a_debugger_finds_each_variable_in_its_host) {
    g_autofree char *program = load_fixture("hosted.ll");
    g_autofree char *text = run_llc(22, "-stop-before=stack-coloring", program);
    const struct {
        uint32_t options;
        const char *last_pass;
    } runs[] = {{0, "localstackalloc"}, {FF_OPTION_LOOSE_LOCALS, "stack-coloring"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *rewritten = rewrite_all(text, runs[i].options);
        g_autofree char *arguments =
            g_strdup_printf("-x mir -mcpu=gfx900 -verify-machineinstrs -start-after=%s", runs[i].last_pass);
        g_autofree char *assembly = run_llc(22, arguments, rewritten);
        g_autofree char *dump = describe_variables(assembly);
        cr_expect_lt(number_in(assembly, "ScratchSize: (\\d+)"), 140, "whole objects would take that");
        cr_expect_eq(place_of_variable(dump, "large"), place_of_store(assembly, 11), "%s", dump);
        cr_expect_eq(place_of_variable(dump, "left"), place_of_store(assembly, 22), "%s", dump);
        cr_expect_eq(place_of_variable(dump, "right"), place_of_store(assembly, 33), "%s", dump);
    }
}

Test(mir_rewritten, nothing_shares_across_a_call_that_returns_twice_with_either_selector) {
    g_autofree char *twice = load_fixture("returns_twice.ll");
    g_autofree char *once = replace_all(twice, "@mark() returns_twice", "@mark()");
    const char *selectors[] = {"-global-isel=0 -stop-before=stack-coloring",
                               "-global-isel=1 -stop-before=stack-coloring"};
    for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++) {
        for (int returns_twice = 0; returns_twice < 2; returns_twice++) {
            g_autofree char *text = run_llc(22, selectors[i], returns_twice ? twice : once);
            g_autofree char *rewritten = rewrite_all(text, FF_OPTION_LOOSE_LOCALS);
            g_autoptr(ff_mir_file_t) file = read_text(rewritten);
            cr_expect_eq(FF_COUNT(function_of(file, 0)->objects), 1U + returns_twice, "%s", selectors[i]);
        }
    }
}
