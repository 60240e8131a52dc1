#include "client/label_call.h"
#include "client/labels.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    ff_arena_t arena;
    const Framefold__LabelReply *reply; /* NULL with an error */
    GError *error;
} page_t;

struct ff_label_reader {
    ff_session_t *session;
    char *label;
    uint64_t first_written; /* when the label had last been written, as of the first page */
    uint64_t entries_read;

    const Framefold__LabelReply *page;
    ff_arena_t page_arena;
    size_t position;   /* of the page's next entry */
    GThread *fetching; /* gets the next page_t while this one is read; NULL if there is none */

    ff_arena_t function_arena;
    ff_entry_t *entries; /* stb_ds array */
    ff_label_function_t function;
};

static void free_page(page_t *page) {
    ff_arena_clear(&page->arena);
    g_clear_error(&page->error);
    g_free(page);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page_t, free_page)

static void *fetch_page(void *data) {
    const ff_label_reader_t *reader = data;
    Framefold__LabelCall call = ff_label_call(reader->label);
    if (reader->page)
        call.from = reader->page->next;
    page_t *page = g_new0(page_t, 1);
    page->reply = ff_label_ask(reader->session, FF_SERVICE_LABEL_PAGE, &call, &page->arena, &page->error);
    return page;
}

static bool turn_page(ff_label_reader_t *reader, GError **error) {
    g_autoptr(page_t) fetched =
        reader->fetching ? g_thread_join(g_steal_pointer(&reader->fetching)) : fetch_page(reader);
    const Framefold__LabelReply *page = fetched->reply;
    if (!page) {
        g_propagate_error(error, g_steal_pointer(&fetched->error));
        return false;
    }
    if (page->n_labels != 1 || page->ids.len != page->n_entries * sizeof(ff_function_id_t))
        return ff_label_refuse_reply(error);
    if (!reader->page)
        reader->first_written = page->labels[0]->written;
    ff_arena_t old_arena = reader->page_arena;
    reader->page_arena = fetched->arena;
    fetched->arena = old_arena;
    reader->page = page;
    reader->position = 0;
    reader->entries_read += page->n_entries;
    if (page->next.len > 0)
        reader->fetching = g_thread_new("ff-label", fetch_page, reader);
    return true;
}

ff_label_reader_t *ff_label_reader_new(ff_session_t *session, const char *label, GError **error) {
    g_autoptr(ff_label_reader_t) reader = g_new0(ff_label_reader_t, 1);
    reader->session = session;
    reader->label = g_strdup(label);
    return ff_label_check_name(label, error) && turn_page(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void ff_label_reader_destroy(ff_label_reader_t *reader) {
    if (!reader)
        return;
    if (reader->fetching)
        free_page(g_thread_join(reader->fetching));
    ff_arena_clear(&reader->page_arena);
    ff_arena_clear(&reader->function_arena);
    arrfree(reader->entries);
    g_free(reader->label);
    g_free(reader);
}

/* No checksum can tell of an entry that is gone. The count can, unless the label changed as it was read. */
static void check_count(const ff_label_reader_t *reader, GError **error) {
    const Framefold__Label *label = reader->page->labels[0];
    if (label->written == reader->first_written && label->entries != reader->entries_read) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT,
                    "the label '%s' is damaged, with %" PRIu64 " of %" PRIu64
                    " entries; remove it and record it again",
                    reader->label, reader->entries_read, label->entries);
    }
}

/* A page holds whole functions. */
static bool read_function(ff_label_reader_t *reader, GError **error) {
    const Framefold__LabelReply *page = reader->page;
    const ff_function_id_t *ids = (const ff_function_id_t *)page->ids.data;
    size_t first = reader->position;
    while (reader->position < page->n_entries &&
           memcmp(&ids[reader->position], &ids[first], sizeof *ids) == 0)
        reader->position++;
    size_t count = reader->position - first;
    ff_arena_clear(&reader->function_arena);
    arrsetlen(reader->entries, count);
    for (size_t i = 0; i < count; i++)
        if (!ff_entry_decode(&reader->function_arena, page->entries[first + i], &reader->entries[i], NULL))
            return ff_label_refuse_reply(error);
    reader->function = (ff_label_function_t){ids[first], reader->entries, count};
    return true;
}

const ff_label_function_t *ff_label_reader_next(ff_label_reader_t *reader, GError **error) {
    while (reader->position == reader->page->n_entries) {
        if (reader->page->next.len == 0) {
            check_count(reader, error);
            return NULL;
        }
        if (!turn_page(reader, error))
            return NULL;
    }
    return read_function(reader, error) ? &reader->function : NULL;
}
