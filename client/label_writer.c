#include "broker/label_services.h"
#include "client/label_call.h"
#include "client/labels.h"

enum {
    /* A batch is sent when it passes either. */
    BATCH_ENTRY_BYTES = 2 << 20,
    BATCH_BODY_BYTES = 32 << 20,

    BODIES_AT_ONCE = 8,
};

typedef struct {
    GBytes *entry;
    GBytes *body;      /* or NULL */
    GBytes *variables; /* likewise */
    ff_recipe_t recipe;
} item_t;

struct ff_label_writer {
    ff_session_t *session;
    char *label;
    GMutex lock;   /* held while a batch is sent, so that a later entry arrives later */
    item_t *batch; /* stb_ds array */
    size_t entry_bytes;
    size_t body_bytes;
    GError *failure;
    bool has_given_up;
};

ff_label_writer_t *ff_label_writer_new(ff_session_t *session, const char *label, GError **error) {
    if (!ff_label_check_name(label, error))
        return NULL;
    ff_label_writer_t *writer = g_new0(ff_label_writer_t, 1);
    writer->session = session;
    writer->label = g_strdup(label);
    g_mutex_init(&writer->lock);
    return writer;
}

static void clear_batch(ff_label_writer_t *writer) {
    FF_EACH (item, writer->batch) {
        g_bytes_unref(item->entry);
        g_bytes_unref(item->body);
        g_bytes_unref(item->variables);
    }
    arrfree(writer->batch);
    writer->entry_bytes = writer->body_bytes = 0;
}

void ff_label_writer_destroy(ff_label_writer_t *writer) {
    if (!writer)
        return;
    clear_batch(writer);
    g_mutex_clear(&writer->lock);
    g_clear_error(&writer->failure);
    g_free(writer->label);
    g_free(writer);
}

static bool send_body(const ff_label_writer_t *writer, uint32_t index, GError **error) {
    if (index >= FF_COUNT(writer->batch) || !writer->batch[index].body)
        return ff_label_refuse_reply(error);
    const item_t *item = &writer->batch[index];
    Framefold__Recipe recipe = ff_recipe_to_message(item->recipe);
    Framefold__KeptBody kept = FRAMEFOLD__KEPT_BODY__INIT;
    kept.entry = ff_data_of(item->entry);
    kept.recipe = &recipe;
    kept.body = ff_data_of(item->body);
    if (item->variables)
        kept.variables = ff_data_of(item->variables);
    Framefold__LabelCall call = ff_label_call(writer->label);
    call.kept = &kept;
    g_auto(ff_arena_t) arena = {0};
    return ff_label_ask(writer->session, FF_SERVICE_LABEL_KEEP, &call, &arena, error) != NULL;
}

typedef struct {
    const ff_label_writer_t *writer;
    uint32_t index;
    GThread *thread; /* NULL if the body was sent without one */
    GError *error;
} sending_t;

static void *send_one(void *data) {
    sending_t *sending = data;
    send_body(sending->writer, sending->index, &sending->error);
    return NULL;
}

/* A call blocks, and the plugin's deadline has no room for a round trip for each of thirty bodies. */
static bool send_bodies(const ff_label_writer_t *writer, const uint32_t *indices, size_t count,
                        GError **error) {
    sending_t sendings[BODIES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        sendings[i] = (sending_t){.writer = writer, .index = indices[i]};
        sendings[i].thread = g_thread_try_new("ff-body", send_one, &sendings[i], NULL);
        if (!sendings[i].thread)
            send_one(&sendings[i]);
    }
    bool are_sent = true;
    for (size_t i = 0; i < count; i++) {
        if (sendings[i].thread)
            g_thread_join(sendings[i].thread);
        if (sendings[i].error) {
            g_propagate_error(are_sent ? error : NULL, sendings[i].error);
            are_sent = false;
        }
    }
    return are_sent;
}

static bool send_batch(const ff_label_writer_t *writer, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__LabelCall call = ff_label_call(writer->label);
    call.n_entries = call.n_have_bodies = arrlenu(writer->batch);
    call.entries = FF_NEW(&arena, ProtobufCBinaryData, call.n_entries);
    call.have_bodies = FF_NEW(&arena, protobuf_c_boolean, call.n_entries);
    call.variable_fingerprints = FF_NEW(&arena, uint64_t, call.n_entries);
    for (size_t i = 0; i < call.n_entries; i++) {
        call.entries[i] = ff_data_of(writer->batch[i].entry);
        call.have_bodies[i] = writer->batch[i].body != NULL;
        if (writer->batch[i].variables) {
            call.variable_fingerprints[i] = ff_variables_fingerprint(ff_data_of(writer->batch[i].variables));
            call.n_variable_fingerprints = i + 1;
        }
    }
    const Framefold__LabelReply *reply =
        ff_label_ask(writer->session, FF_SERVICE_LABEL_WRITE, &call, &arena, error);
    for (size_t i = 0; reply && i < reply->n_wanted; i += BODIES_AT_ONCE)
        if (!send_bodies(writer, reply->wanted + i, MIN(reply->n_wanted - i, BODIES_AT_ONCE), error))
            return false;
    return reply != NULL;
}

/* Only the first failure is kept. */
static GError **failure_of(ff_label_writer_t *writer) {
    return writer->failure ? NULL : &writer->failure;
}

static void flush(ff_label_writer_t *writer) {
    if (writer->batch && !send_batch(writer, failure_of(writer)))
        writer->has_given_up = true;
    clear_batch(writer);
}

void ff_label_writer_add(ff_label_writer_t *writer, const ff_entry_t *entry) {
    ff_label_writer_add_with_body(writer, entry, NULL, NULL, NULL);
}

void ff_label_writer_add_with_body(ff_label_writer_t *writer, const ff_entry_t *entry, GBytes *body,
                                   const ff_recipe_t *recipe, GBytes *variables) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    if (writer->has_given_up || !ff_entry_check(entry, failure_of(writer)))
        return;
    item_t item = {.entry = ff_entry_encode(entry)};
    writer->entry_bytes += g_bytes_get_size(item.entry);
    if (body && g_bytes_get_size(body) <= FF_MAX_KEPT_BODY_BYTES) {
        item.body = g_bytes_ref(body);
        item.recipe = *recipe;
        writer->body_bytes += g_bytes_get_size(body);
        if (variables && g_bytes_get_size(variables) <= FF_MAX_KEPT_VARIABLE_BYTES) {
            item.variables = g_bytes_ref(variables);
            writer->body_bytes += g_bytes_get_size(variables);
        }
    }
    arrput(writer->batch, item);
    if (FF_COUNT(writer->batch) == FF_MAX_ENTRIES_PER_CALL || writer->entry_bytes > BATCH_ENTRY_BYTES ||
        writer->body_bytes > BATCH_BODY_BYTES)
        flush(writer);
}

bool ff_label_writer_finish(ff_label_writer_t *writer, GError **error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);
    flush(writer);
    if (writer->failure)
        g_propagate_error(error, g_error_copy(writer->failure));
    return !writer->failure;
}
