#include "broker/label_services.h"
#include "client/label_call.h"
#include "store/database.h"
#include "store/upkeep.h"
#include "tests/client/recording.h"

TestSuite(faults, .init = start_recording, .fini = stop_recording, .timeout = 120);

Test(faults, a_name_past_the_limit_is_refused_at_once) {
    g_autofree char *name = g_strnfill(FF_MAX_LABEL_BYTES + 1, 'n');
    GError *error = NULL;
    cr_expect_null(ff_label_writer_new(session, name, &error));
    expect_failure(&error, FF_ERROR_USAGE, "1 to 255 bytes, not 256");
    cr_expect_null(ff_label_reader_new(session, "", &error));
    expect_failure(&error, FF_ERROR_USAGE, "not 0");
    record(name + 1, (ff_entry_t[]){entry_of("f", 8)}, 1);
    expect_frames(name + 1, "8");
}

Test(faults, an_entry_past_a_limit_is_left_out_alone) {
    g_autofree char *name = g_strnfill(FF_MAX_ENTRY_NAME_BYTES, 'n');
    ff_entry_t entries[] = {entry_of("f", 8), entry_of("g", 12), entry_of("h", 16)};
    entries[1].module = name;
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, "a", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        ff_label_writer_add(writer, &entries[i]);
    GError *error = NULL;
    cr_expect_not(ff_label_writer_finish(writer, &error));
    expect_failure(&error, FF_ERROR_INPUT, "names of more than 1 MiB");
    expect_frames("a", "8 16");
}

static void expect_unrecorded(ff_session_t *place, ff_entry_t entry, ff_error_code_t code,
                              const char *cause) {
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(place, "a", NULL);
    ff_label_writer_add(writer, &entry);
    GError *error = NULL;
    cr_expect_not(ff_label_writer_finish(writer, &error));
    expect_failure(&error, code, cause);
}

Test(faults, the_namesakes_of_a_function_are_bounded) {
    g_autofree char *name = g_strnfill(1000000, 'n');
    const char *corpora[] = {"0", "1", "2", "3", "4"};
    ff_entry_t entries[5];
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        entries[i] = entry_of(name, i);
        entries[i].corpus = corpora[i];
    }
    record("a", entries, 4);
    expect_unrecorded(session, entries[4], FF_ERROR_INPUT, "too many corpora");
    expect_frames("a", "0 1 2 3");
}

Test(faults, a_writer_tells_of_a_missing_store_or_broker) {
    g_autoptr(ff_session_t) storeless = ff_session_new(&(ff_session_options_t){.without_store = true}, NULL);
    expect_unrecorded(storeless, entry_of("f", 8), FF_ERROR_INPUT, "labels need a store");
    g_clear_pointer(&broker, ff_broker_destroy);
    expect_unrecorded(session, entry_of("f", 8), FF_ERROR_UNAVAILABLE, "broker");
}

static void expect_refusal(ff_service_t service, Framefold__LabelCall call, const char *cause) {
    g_auto(ff_arena_t) arena = {0};
    GError *error = NULL;
    cr_expect_null(ff_label_ask(session, service, &call, &arena, &error));
    expect_failure(&error, FF_ERROR_INPUT, cause);
}

/* A good entry comes first, and must not be written either. */
static void expect_entry_refusal(ff_entry_t entry, size_t cut, const char *cause) {
    g_autoptr(GBytes) good = ff_entry_encode((ff_entry_t[]){entry_of("good", 8)});
    g_autoptr(GBytes) bad = ff_entry_encode(&entry);
    Framefold__LabelCall call = ff_label_call("a");
    call.entries = (ProtobufCBinaryData[]){ff_data_of(good), ff_data_of(bad)};
    call.entries[1].len -= cut;
    call.n_entries = 2;
    expect_refusal(FF_SERVICE_LABEL_WRITE, call, cause);
}

Test(faults, a_client_of_the_first_release_is_told_of_the_stage_final) {
    Framefold__LabelCall call = ff_label_call("a");
    call.knows_final = false;
    ff_entry_t entry = entry_of("f", 8);
    record("a", &entry, 1);
    g_auto(ff_arena_t) arena = {0};
    cr_expect_not_null(ff_label_ask(session, FF_SERVICE_LABEL_PAGE, &call, &arena, NULL));
    entry.stage = FF_STAGE_FINAL;
    record("a", &entry, 1);
    expect_refusal(FF_SERVICE_LABEL_PAGE, call, "upgrade framefold");
    expect_frames("a", "0 8");
}

Test(faults, the_broker_keeps_a_measure_that_it_does_not_know) {
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) plain = ff_entry_encode((ff_entry_t[]){entry_of("f", 8)});
    Framefold__Entry *message = ff_message_unpack(&arena, &framefold__entry__descriptor, plain);
    message->measures = (uint64_t[]){FF_MEASURE_COUNT, 7};
    message->n_measures = 2;
    g_autoptr(GBytes) sent = ff_message_pack(&message->base);
    Framefold__LabelCall call = ff_label_call("a");
    call.entries = (ProtobufCBinaryData[]){ff_data_of(sent)};
    call.n_entries = 1;
    cr_assert_not_null(ff_label_ask(session, FF_SERVICE_LABEL_WRITE, &call, &arena, NULL));
    const Framefold__LabelReply *page = ff_label_ask(session, FF_SERVICE_LABEL_PAGE, &call, &arena, NULL);
    cr_assert_eq(page->entries[0].len, call.entries[0].len);
    cr_expect_arr_eq(page->entries[0].data, call.entries[0].data, call.entries[0].len);
}

Test(faults, the_broker_checks_what_it_is_sent) {
    ff_entry_t entries[] = {entry_of("f", 8), entry_of("f", 8), entry_of("f", 8)};
    entries[0].stage = FF_LABEL_STAGE_COUNT;
    entries[1].wave_size = 48;
    entries[2].figures.saved[1].lanes = INT64_MIN;
    expect_entry_refusal(entries[0], 0, "unknown stage");
    expect_entry_refusal(entries[1], 0, "wave size");
    expect_entry_refusal(entries[2], 0, "above 2^48");
    expect_entry_refusal(entry_of("f", FF_MAX_FIGURE + 1), 0, "above 2^48");
    expect_entry_refusal(entry_of("f", 8), 1, "no encoded entry");

    Framefold__LabelCall call = ff_label_call("a");
    expect_refusal(FF_SERVICE_LABEL_WRITE, call, "1 to 8192 entries");
    expect_refusal(FF_SERVICE_LABEL_KEEP, call, "with a body");
    expect_refusal(FF_SERVICE_LABEL_PAGE, ff_label_call(""), "1 to 255 bytes");
    expect_refusal(FF_SERVICE_LABEL_PAGE, call, "no label 'a'");
    call.label.len++;
    expect_refusal(FF_SERVICE_LABEL_REMOVE, call, "no NUL");
    g_autofree uint8_t *zeros = g_malloc0(FF_MAX_LABEL_CALL_BYTES);
    call.from = (ProtobufCBinaryData){FF_MAX_LABEL_CALL_BYTES, zeros};
    expect_refusal(FF_SERVICE_LABEL_PAGE, call, "the limit is");
}

Test(faults, a_call_with_a_changed_byte_leaves_a_label_that_can_be_read) {
    record("a", (ff_entry_t[]){entry_of("f", 8)}, 1);
    g_autoptr(GBytes) entry = ff_entry_encode((ff_entry_t[]){entry_of("g", 300)});
    Framefold__LabelCall call = ff_label_call("a");
    call.entries = (ProtobufCBinaryData[]){ff_data_of(entry)};
    call.n_entries = 1;
    g_autoptr(GBytes) sound = ff_message_pack(&call.base);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t size = g_bytes_get_size(sound);
    size_t refused = 0;
    for (size_t i = 0; i < 2 * size; i++) {
        uint8_t *data = g_memdup2(g_bytes_get_data(sound, NULL), size);
        data[i / 2] = i % 2 ? g_rand_int(random) : 0;
        g_autoptr(GBytes) changed = g_bytes_new_take(data, size);
        g_autoptr(GBytes) reply = ff_session_call(session, FF_SERVICE_LABEL_WRITE, changed, NULL);
        refused += !reply;
    }
    g_autoptr(GPtrArray) entries = read_label("a");
    cr_expect(refused > 0 && entries->len > 2);
}

static void *record_second_entry(G_GNUC_UNUSED void *unused) {
    record("a", (ff_entry_t[]){entry_of("g", 16)}, 1);
    return NULL;
}

Test(faults, the_broker_answers_while_a_write_waits_for_the_lock) {
    record("a", (ff_entry_t[]){entry_of("f", 8)}, 1);
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("store"), NULL);
    g_auto(ff_txn_t) txn = {0};
    cr_assert_eq(ff_txn_write(&txn, store), 0);
    GThread *writing = g_thread_new(NULL, record_second_entry, NULL);
    for (int i = 0; i < 50; i++)
        expect_frames("a", "8");
    ff_txn_end(&txn);
    g_thread_join(writing);
    expect_frames("a", "8 16");
}

static void *remove_missing_label(void *failures) {
    GError *error = NULL;
    ff_label_remove(session, "a", &error);
    g_async_queue_push(failures, error);
    return NULL;
}

Test(faults, the_calls_that_a_client_has_waiting_are_bounded) {
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("store"), NULL);
    g_auto(ff_txn_t) txn = {0};
    cr_assert_eq(ff_txn_write(&txn, store), 0);
    g_autoptr(GAsyncQueue) failures = g_async_queue_new();
    GThread *threads[65];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, remove_missing_label, failures);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        GError *error = g_async_queue_pop(failures);
        expect_failure(&error, FF_ERROR_INPUT, i == 0 ? "too many calls" : "no label");
        ff_txn_end(&txn);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    record("a", (ff_entry_t[]){entry_of("f", 8)}, 1);
}

typedef enum {
    CHANGE_VALUE,
    CHANGE_KEY,
} harm_t;

/* Harms the last record of a table of the label "a", as a bad disk might. */
static void damage(ff_store_table_t table, harm_t harm) {
    record_with_bodies("a", (ff_entry_t[]){entry_of("f", 8), entry_of("g", 16)}, 2);
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("store"), NULL);
    uint64_t damaged = 0;
    cr_assert(ff_store_verify(store, &damaged, NULL) && damaged == 0);

    g_auto(ff_txn_t) txn = {0};
    MDB_cursor *cursor = NULL;
    MDB_val key;
    MDB_val value;
    cr_assert(ff_txn_write(&txn, store) == 0 && mdb_cursor_open(txn.mdb, txn.tables[table], &cursor) == 0 &&
              mdb_cursor_get(cursor, &key, &value, MDB_LAST) == 0);
    g_autofree uint8_t *key_bytes = key.mv_data = g_memdup2(key.mv_data, key.mv_size);
    g_autofree uint8_t *value_bytes = value.mv_data = g_memdup2(value.mv_data, value.mv_size);
    (*(harm == CHANGE_KEY ? key_bytes : value_bytes + value.mv_size - 1))++;
    cr_assert(mdb_cursor_del(cursor, 0) == 0 && mdb_cursor_put(cursor, &key, &value, 0) == 0 &&
              ff_txn_commit(&txn) == 0);
    cr_expect(ff_store_verify(store, &damaged, NULL) && damaged == 1);
}

static void expect_unreadable(void) {
    GError *error = NULL;
    g_autoptr(ff_label_reader_t) reader = ff_label_reader_new(session, "a", &error);
    while (reader && ff_label_reader_next(reader, &error))
        continue;
    expect_failure(&error, FF_ERROR_INPUT, "is damaged");
}

static void expect_removal_mends(void) {
    cr_assert(ff_label_remove(session, "a", NULL));
    g_autoptr(ff_store_t) store = ff_store_open(scratch_path("store"), NULL);
    uint64_t damaged = 0;
    ff_store_info_t info;
    cr_expect(ff_store_verify(store, &damaged, NULL) && damaged == 0);
    cr_expect(ff_store_info(store, &info, NULL) && info.labels == 0 && info.label_entries == 0);
}

Test(faults, a_damaged_entry_is_never_read_as_figures) {
    for (harm_t harm = CHANGE_VALUE; harm <= CHANGE_KEY; harm++) {
        damage(FF_TABLE_LABEL_ENTRIES, harm);
        expect_unreadable();
        expect_removal_mends();
    }
}

Test(faults, a_damaged_label_is_listed_as_such) {
    damage(FF_TABLE_LABELS, CHANGE_VALUE);
    g_autoptr(GPtrArray) labels = ff_labels_list(session, NULL);
    cr_expect(((ff_label_info_t *)labels->pdata[0])->damaged);
    expect_unreadable();
    expect_unrecorded(session, entry_of("f", 8), FF_ERROR_INPUT, "is damaged");
    expect_removal_mends();
}

Test(faults, a_damaged_body_is_refused_until_it_is_written_again) {
    damage(FF_TABLE_LABEL_BODIES, CHANGE_VALUE);
    GError *error = NULL;
    cr_expect_null(ff_label_kept_bodies(session, "a", &error));
    expect_failure(&error, FF_ERROR_INPUT, "is damaged");
    record_with_bodies("a", (ff_entry_t[]){entry_of("f", 8), entry_of("g", 16)}, 2);
    g_autoptr(GPtrArray) bodies = ff_label_kept_bodies(session, "a", NULL);
    cr_expect_eq(bodies->len, 2);
}
