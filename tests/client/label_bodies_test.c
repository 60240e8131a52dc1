#include "tests/client/recording.h"

#include <inttypes.h>

TestSuite(bodies, .init = start_recording, .fini = stop_recording, .timeout = 120);

static void expect_kept(const char *frames) {
    g_autoptr(GPtrArray) bodies = ff_label_kept_bodies(session, "a", NULL);
    cr_assert_not_null(bodies);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < bodies->len; i++) {
        const ff_kept_body_t *kept = bodies->pdata[i];
        ff_digest_t digest = ff_digest(g_bytes_get_data(kept->body, NULL), g_bytes_get_size(kept->body));
        ff_digest_t key = ff_key(&digest, kept->recipe);
        cr_expect(ff_digest_equal(&key, &kept->entry->key));
        g_string_append_printf(found, "%" PRIu64 " ", kept->entry->figures.frame_after);
    }
    g_strchomp(found->str);
    cr_expect_str_eq(found->str, frames);
}

static void record_one(uint32_t function, uint64_t frame) {
    record_with_bodies("a", (ff_entry_t[]){numbered_entry(function, frame)}, 1);
}

/* Function N has a frame of N bytes. */
static void record_ladder(void) {
    ff_entry_t entries[20];
    for (uint32_t i = 0; i < G_N_ELEMENTS(entries); i++)
        entries[i] = numbered_entry(i * 7 % 20 + 1, i * 7 % 20 + 1);
    record_with_bodies("a", entries, 12);
    record_with_bodies("a", entries + 12, 8);
}

Test(bodies, each_stage_keeps_its_ten_largest_frames) {
    record_ladder();
    ff_entry_t others[] = {entry_of("small", 2), entry_of("empty", 0)};
    others[0].stage = others[1].stage = FF_STAGE_VGPR_SPILLS;
    record_with_bodies("a", others, 2);
    record("a", (ff_entry_t[]){entry_of("bodiless", 99)}, 1);
    expect_kept("20 19 18 17 16 15 14 13 12 11 2");
}

Test(bodies, a_frame_that_changes_gives_up_its_old_body) {
    record_ladder();
    record_one(11, 30);
    record_one(20, 0);
    expect_kept("30 19 18 17 16 15 14 13 12");
    record_one(10, 10);
    expect_kept("30 19 18 17 16 15 14 13 12 10");
}

Test(bodies, an_entry_keeps_its_body_when_it_gains_a_scratch_size_or_another_corpus) {
    record_one(1, 8);
    ff_entry_t entry = numbered_entry(1, 8);
    ff_entry_set(&entry, FF_MEASURE_SCRATCH, 0);
    entry.corpus = "copy";
    record("a", &entry, 1);
    expect_kept("8");
    g_autoptr(GPtrArray) bodies = ff_label_kept_bodies(session, "a", NULL);
    cr_expect_eq(ff_entry_get(((ff_kept_body_t *)bodies->pdata[0])->entry, FF_MEASURE_SCRATCH), 0);
}

/* The broker refuses a wrong body, which shows whether it was sent. */
static bool is_sent(ff_entry_t entry, size_t body_bytes) {
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, "a", NULL);
    g_autoptr(GBytes) wrong = g_bytes_new_take(g_malloc0(body_bytes), body_bytes);
    ff_label_writer_add_with_body(writer, &entry, wrong, (ff_recipe_t[]){ff_recipe_default()}, NULL);
    GError *error = NULL;
    if (ff_label_writer_finish(writer, &error))
        return false;
    expect_failure(&error, FF_ERROR_INPUT, "is not that of its body");
    return true;
}

Test(bodies, a_body_is_sent_only_if_the_label_lacks_it_and_has_a_place_for_it) {
    record_ladder();
    cr_expect_not(is_sent(entry_of("small", 5), 1));
    cr_expect_not(is_sent(numbered_entry(20, 20), 1));
    cr_expect_not(is_sent(entry_of("huge", 99), FF_MAX_KEPT_BODY_BYTES + 1));
    cr_expect(is_sent(numbered_entry(40, 40), FF_MAX_KEPT_BODY_BYTES));
    expect_kept("20 19 18 17 16 15 14 13 12");
    record_one(40, 40);
    expect_kept("40 20 19 18 17 16 15 14 13 12");
}
