#include "tests/client/recording.h"

#include <inttypes.h>

ff_broker_t *broker;
ff_session_t *session;

G_LOCK_DEFINE_STATIC(names);
static GStringChunk *names;

static const char *keep_name(const char *name) {
    G_LOCK(names);
    const char *kept = g_string_chunk_insert(names, name);
    G_UNLOCK(names);
    return kept;
}

ff_session_t *connect_session(void) {
    ff_session_t *connected =
        ff_session_new(&(ff_session_options_t){.broker = ff_broker_endpoint(broker)}, NULL);
    cr_assert_not_null(connected);
    return connected;
}

void start_recording(void) {
    scratch_create();
    names = g_string_chunk_new(4096);
    broker = ff_broker_new(
        &(ff_broker_options_t){.endpoint = "tcp://127.0.0.1:*", .store = scratch_path("store")}, NULL);
    cr_assert_not_null(broker);
    session = connect_session();
}

void stop_recording(void) {
    ff_session_destroy(session);
    ff_broker_destroy(broker);
    g_string_chunk_free(names);
    scratch_remove();
}

GBytes *body_of(uint64_t frame) {
    return g_bytes_new(&frame, sizeof frame);
}

ff_entry_t entry_of(const char *function, uint64_t frame) {
    ff_digest_t body = ff_digest(&frame, sizeof frame);
    return (ff_entry_t){.module = "module",
                        .corpus = "corpus",
                        .function = keep_name(function),
                        .gpu = "gfx900",
                        .key = ff_key(&body, ff_recipe_default()),
                        .figures = {.frame_before = frame, .frame_after = frame}};
}

ff_entry_t numbered_entry(uint32_t number, uint64_t frame) {
    g_autofree char *name = g_strdup_printf("function%u", number);
    return entry_of(name, frame);
}

static void write_label(const char *label, const ff_entry_t *entries, size_t count, bool with_bodies) {
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, label, NULL);
    ff_recipe_t recipe = ff_recipe_default();
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GBytes) body = with_bodies ? body_of(entries[i].figures.frame_after) : NULL;
        ff_label_writer_add_with_body(writer, &entries[i], body, body ? &recipe : NULL, NULL);
    }
    g_autoptr(GError) error = NULL;
    cr_assert(ff_label_writer_finish(writer, &error), "%s", error->message);
}

void record(const char *label, const ff_entry_t *entries, size_t count) {
    write_label(label, entries, count, false);
}

void record_with_bodies(const char *label, const ff_entry_t *entries, size_t count) {
    write_label(label, entries, count, true);
}

static uint64_t listed_entries(const char *label) {
    g_autoptr(GPtrArray) labels = ff_labels_list(session, NULL);
    for (guint i = 0; i < labels->len; i++) {
        const ff_label_info_t *info = labels->pdata[i];
        if (g_str_equal(info->name, label))
            return info->entries;
    }
    return 0;
}

static bool is_in_order(const ff_label_function_t *function, const ff_function_id_t *previous) {
    for (size_t i = 0; i < function->count; i++) {
        ff_function_id_t id = ff_entry_function_id(&function->entries[i]);
        if (memcmp(&id, &function->id, sizeof id) != 0 ||
            (i > 0 && function->entries[i].stage < function->entries[i - 1].stage))
            return false;
    }
    return memcmp(previous, &function->id, sizeof *previous) < 0;
}

GPtrArray *read_label(const char *label) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_label_reader_t) reader = ff_label_reader_new(session, label, &error);
    cr_assert_not_null(reader, "%s", error->message);
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    ff_function_id_t previous = {0};
    size_t misplaced = 0;
    for (const ff_label_function_t *function; (function = ff_label_reader_next(reader, &error));) {
        misplaced += !is_in_order(function, &previous);
        previous = function->id;
        for (size_t i = 0; i < function->count; i++)
            g_ptr_array_add(entries, ff_entry_copy(&function->entries[i]));
    }
    cr_assert_null(error, "%s", error->message);
    cr_assert_eq(misplaced, 0);
    cr_assert_eq(listed_entries(label), entries->len);
    return entries;
}

static int smallest_first(const void *a, const void *b) {
    return ff_frame_compare(&(*(ff_entry_t *const *)a)->figures, &(*(ff_entry_t *const *)b)->figures);
}

void expect_frames(const char *label, const char *frames) {
    g_autoptr(GPtrArray) entries = read_label(label);
    g_ptr_array_sort(entries, smallest_first);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++)
        g_string_append_printf(found, "%" PRIu64 " ", ((ff_entry_t *)entries->pdata[i])->figures.frame_after);
    g_strchomp(found->str);
    cr_expect_str_eq(found->str, frames);
}

void expect_failure(GError **error, ff_error_code_t code, const char *cause) {
    cr_assert_not_null(*error, "no failure with: %s", cause);
    cr_expect_eq((*error)->code, (int)code, "%s", (*error)->message);
    cr_expect_not_null(strstr((*error)->message, cause), "%s", (*error)->message);
    g_clear_error(error);
}
