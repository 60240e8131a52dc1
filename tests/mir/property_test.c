#include "tests/mir/support.h"

static void check_rewrites_read_back(const char *text, uint32_t rounds) {
    g_autoptr(ff_mir_file_t) file = read_text(text);
    for (uint32_t seed = 0; seed < rounds; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        uint32_t index = seed % ff_mir_count(file);
        g_autoptr(ff_function_t) function = ff_function_copy(function_of(file, index));
        rewrite_at_random(function, random);
        g_autofree char *written = write_one(file, index, function);
        g_autoptr(ff_mir_file_t) again = read_text(written);
        const ff_mir_entry_t *entry = ff_mir_entry(again, index);
        cr_assert(entry->function, "seed %u: %s\n%s", seed, entry->error ? entry->error->message : "",
                  written);
        g_autofree char *expected = describe(function);
        g_autofree char *actual = describe(entry->function);
        cr_assert_str_eq(actual, expected, "seed %u:\n%s\nread back as\n%s", seed, expected, actual);
    }
}

Test(mir_property, rewrites_of_handwritten_text_read_back) {
    g_autofree char *text = load_fixture("handwritten.mir");
    g_autofree char *crlf = replace_all(text, "\n", "\r\n");
    check_rewrites_read_back(text, 1500);
    check_rewrites_read_back(crlf, 300);
    check_rewrites_read_back("name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n  bb.1:", 300);
    check_rewrites_read_back(FUNCTION("registers:\nstack: ~\nframeInfo: {}\nmachineFunctionInfo:\n", ""),
                             300);
}

Test(mir_property, rewrites_of_llc_output_read_back) {
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        g_autofree char *older = capture(19, stage, false);
        g_autofree char *newer = capture(22, stage, stage % 2);
        check_rewrites_read_back(older, 60);
        check_rewrites_read_back(newer, 60);
    }
}

static void damage(GString *text, GRand *random) {
    static const char syntax[] = "{}[]()<>:,;#'\"`%$!&*|-=.+ \t\r\n09az\xc3\xff";
    for (int32_t count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        gssize at = g_rand_int_range(random, 0, (int32_t)text->len - 8);
        g_string_erase(text, at, g_rand_int_range(random, 0, 8));
        if (g_rand_boolean(random))
            g_string_insert_c(text, at, syntax[g_rand_int_range(random, 0, sizeof syntax - 1)]);
    }
}

static void check_message(const GError *error) {
    cr_assert(g_regex_match_simple("^t\\.mir:[1-9][0-9]*: [ -~]+$", error->message, 0, 0), "%s",
              error->message);
}

Test(mir_property, damaged_text_gives_a_function_that_can_be_written_or_a_message) {
    g_autofree char *fixture = load_fixture("handwritten.mir");
    uint32_t failures = 0;
    for (uint32_t seed = 0; seed < 4000; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(fixture);
        damage(text, random);
        g_autoptr(GError) error = NULL;
        g_autoptr(ff_mir_file_t) file = try_read(text->str, text->len, &error);
        for (uint32_t i = 0; file && i < ff_mir_count(file); i++) {
            const ff_mir_entry_t *entry = ff_mir_entry(file, i);
            cr_assert(g_utf8_validate(entry->name, -1, NULL));
            cr_assert_neq(!entry->function, !entry->error);
            if (entry->error) {
                check_message(entry->error);
                failures++;
                continue;
            }
            g_autoptr(ff_function_t) function = ff_function_copy(entry->function);
            rewrite_at_random(function, random);
            g_autofree char *written = write_one(file, i, function);
            g_autoptr(ff_mir_file_t) again = read_text(written);
            cr_assert(ff_mir_entry(again, i)->function, "seed %u: %s\n%s", seed,
                      ff_mir_entry(again, i)->error ? ff_mir_entry(again, i)->error->message : "", written);
        }
        if (!file)
            check_message(error);
    }
    cr_assert_gt(failures, 1000);
}
