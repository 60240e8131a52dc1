#include "store/upkeep.h"
#include "tests/client/recording.h"

TestSuite(label, .init = start_recording, .fini = stop_recording, .timeout = 120);

Test(label, every_field_comes_back_as_it_was) {
    g_autofree char *long_name = g_strnfill(FF_MAX_ENTRY_NAME_BYTES - 100, '\xff');
    const char *label = "=\"<script>,\n\xfe";
    ff_entry_t entry = {"a/b\n",
                        "",
                        long_name,
                        "gfx1030",
                        NULL,
                        FF_STAGE_VGPR_SPILLS,
                        ff_digest("k", 1),
                        32,
                        false,
                        {1, 2, 3, 4, 5, 6, FF_MAX_FIGURE, {[FF_PASS_COUNT - 1] = {-1, 8, 9}}},
                        {0}};
    ff_entry_set(&entry, FF_MEASURE_SCRATCH, 48);
    record(label, &entry, 1);
    g_autoptr(GPtrArray) entries = read_label(label);
    const ff_entry_t *read = entries->pdata[0];
    cr_expect_str_eq(read->module, "a/b\n");
    cr_expect_str_eq(read->corpus, "");
    cr_expect(g_str_equal(read->function, long_name));
    cr_expect_str_eq(read->gpu, "gfx1030");
    cr_expect(ff_digest_equal(&read->key, &entry.key));
    cr_expect(read->stage == FF_STAGE_VGPR_SPILLS && read->wave_size == 32 && !read->failed);
    cr_expect_eq(ff_entry_get(read, FF_MEASURE_SCRATCH), 48);
    cr_expect_arr_eq(&read->figures, &entry.figures, sizeof entry.figures);
}

Test(label, a_failure_has_no_figures) {
    ff_entry_t entry = entry_of("f", 8);
    record("a", &entry, 1);
    entry.failed = true;
    record("a", &entry, 1);
    expect_frames("a", "0");
    g_autoptr(GPtrArray) entries = read_label("a");
    cr_expect(((ff_entry_t *)entries->pdata[0])->failed);
}

Test(label, each_part_of_the_identity_tells_entries_apart) {
    ff_entry_t entries[] = {entry_of("f", 1), entry_of("g", 2), entry_of("f", 3),
                            entry_of("f", 4), entry_of("f", 5), entry_of("ef", 6)};
    entries[2].module = "other";
    entries[3].gpu = "gfx1030";
    entries[4].stage = FF_STAGE_COPIES;
    entries[5].module = "modul";
    record("a", entries, G_N_ELEMENTS(entries));
    expect_frames("a", "1 2 3 4 5 6");
}

Test(label, a_later_write_replaces_and_only_in_its_label) {
    ff_entry_t entries[] = {entry_of("f", 8), entry_of("g", 16), entry_of("f", 4)};
    record("a", entries, 2);
    record("a", entries, 2);
    record("b", entries, 3);
    expect_frames("a", "8 16");
    expect_frames("b", "4 16");
    record("a", &entries[2], 1);
    expect_frames("a", "4 16");
}

static void record_from(const char *corpus, uint64_t frame) {
    ff_entry_t entry = entry_of("f", frame);
    entry.corpus = corpus;
    record("a", &entry, 1);
}

Test(label, another_corpus_counts_only_where_its_function_differs) {
    record_from("first", 8);
    record_from("copy", 8);
    expect_frames("a", "8");
    record_from("second", 16);
    record_from("third", 32);
    record_from("first", 8);
    expect_frames("a", "8 16 32");
    record_from("second", 20);
    expect_frames("a", "8 20 32");
    record_from("second", 32);
    expect_frames("a", "8 32");
}

enum {
    MANY = 24000, /* several batches, and several pages */
    THREADS = 4,
};

typedef struct {
    ff_label_writer_t *writer;
    uint32_t first;
} share_t;

/* Half of the entries, so that each is written by two threads. */
static void *write_share(void *data) {
    const share_t *share = data;
    for (uint32_t i = share->first; i < share->first + MANY / 2; i++) {
        ff_entry_t entry = numbered_entry(i % MANY / 3, i % MANY);
        entry.stage = i % 3;
        ff_label_writer_add(share->writer, &entry);
    }
    return NULL;
}

Test(label, threads_of_a_remote_and_a_local_session_count_nothing_twice) {
    g_autoptr(ff_session_t) local =
        ff_session_new(&(ff_session_options_t){.store = scratch_path("store"), .without_worker = true}, NULL);
    g_autoptr(ff_label_writer_t) far = ff_label_writer_new(session, "a", NULL);
    g_autoptr(ff_label_writer_t) near = ff_label_writer_new(local, "a", NULL);
    share_t shares[THREADS];
    GThread *threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        shares[i] = (share_t){i % 2 ? far : near, i * MANY / THREADS};
        threads[i] = g_thread_new(NULL, write_share, &shares[i]);
    }
    for (uint32_t i = 0; i < THREADS; i++)
        g_thread_join(threads[i]);
    cr_assert(ff_label_writer_finish(far, NULL) && ff_label_writer_finish(near, NULL));

    g_autoptr(GPtrArray) entries = read_label("a");
    uint64_t sum = 0;
    for (guint i = 0; i < entries->len; i++)
        sum += ((ff_entry_t *)entries->pdata[i])->figures.frame_after;
    cr_expect_eq(entries->len, MANY);
    cr_expect_eq(sum, (uint64_t)MANY * (MANY - 1) / 2);
}

/* Each name takes a third of a page. */
static void record_wide(uint32_t functions, uint64_t frame) {
    g_autofree char *module = g_strnfill(350000, 'm');
    for (uint32_t i = 0; i < functions; i++) {
        ff_entry_t entries[] = {numbered_entry(i, frame), numbered_entry(i, frame)};
        entries[0].module = entries[1].module = module;
        entries[1].stage = FF_STAGE_COPIES;
        record("a", entries, 2);
    }
}

Test(label, a_reader_sees_each_function_once_and_whole_while_it_is_rewritten) {
    record_wide(6, 8);
    g_autoptr(ff_label_reader_t) reader = ff_label_reader_new(session, "a", NULL);
    record_wide(6, 16);
    g_autoptr(GError) error = NULL;
    uint64_t sum = 0;
    size_t functions = 0;
    for (const ff_label_function_t *function; (function = ff_label_reader_next(reader, &error));) {
        cr_expect_eq(function->count, 2);
        functions++;
        sum += function->entries[0].figures.frame_after;
    }
    cr_expect_null(error);
    cr_expect_eq(functions, 6);
    cr_expect(sum > 6UL * 8 && sum < 6UL * 16, "it saw old entries and new");
}

Test(label, a_reader_is_told_if_its_label_is_removed) {
    record_wide(6, 8);
    g_autoptr(ff_label_reader_t) reader = ff_label_reader_new(session, "a", NULL);
    cr_assert(ff_label_remove(session, "a", NULL));
    GError *error = NULL;
    while (ff_label_reader_next(reader, &error))
        continue;
    expect_failure(&error, FF_ERROR_INPUT, "no label 'a'");
}

Test(label, labels_are_listed_by_name_and_removed_one_by_one) {
    int64_t start = g_get_real_time();
    ff_entry_t entries[] = {entry_of("f", 8), entry_of("g", 16)};
    record_with_bodies("b", entries, 2);
    record_with_bodies("c", entries, 2);
    record_with_bodies("a", entries, 1);
    record("empty", entries, 0);
    cr_assert(ff_label_remove(session, "b", NULL));

    g_autoptr(GPtrArray) labels = ff_labels_list(session, NULL);
    cr_assert_eq(labels->len, 2);
    const ff_label_info_t *first = labels->pdata[0];
    cr_expect_str_eq(first->name, "a");
    cr_expect(first->written >= start && first->written <= g_get_real_time());
    expect_frames("a", "8");
    expect_frames("c", "8 16");

    GError *error = NULL;
    cr_expect_not(ff_label_remove(session, "b", &error));
    expect_failure(&error, FF_ERROR_INPUT, "no label 'b'");
    record("b", entries, 1);
    expect_frames("b", "8");
    g_autoptr(GPtrArray) bodies = ff_label_kept_bodies(session, "b", NULL);
    cr_expect_eq(bodies->len, 0);
}

Test(label, neither_eviction_nor_clearing_touches_a_label) {
    ff_entry_t entry = entry_of("f", 8);
    record_with_bodies("a", &entry, 1);
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("store"), NULL);
    g_autoptr(GBytes) result = body_of(8);
    ff_store_put(store, &entry.key, result);
    ff_store_info_t info;
    cr_assert(ff_store_set_max_size(store, 1, NULL) && ff_store_info(store, &info, NULL));
    cr_expect(info.records == 0 && info.labels == 1 && info.label_entries == 1);
    cr_assert(ff_store_clear(store, NULL));
    expect_frames("a", "8");
    g_autoptr(GPtrArray) bodies = ff_label_kept_bodies(session, "a", NULL);
    cr_expect_eq(bodies->len, 1);
}
