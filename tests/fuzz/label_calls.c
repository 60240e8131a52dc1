#include "tests/fuzz/label_calls.h"

#include "proto/label.pb-c.h"
#include "store/labels.h"

enum {
    MAX_ENTRIES = 15, /* more than a stage keeps the bodies of */
};

static const char *const labels[] = {"main", "main", "main", "main", "main", "m", "\xff\n", ""};

/* There are few names and bodies, so that entries replace each other. An entry's body is one byte. */
static GBytes *entry_of(uint8_t which, uint8_t body) {
    static const char *const names[] = {"", "a", "b", "\xff\n"};
    ff_digest_t digest = ff_digest(&body, 1);
    ff_entry_t entry = {
        .module = names[which % 4],
        .function = names[which / 4 % 4],
        .corpus = names[which / 16 % 2],
        .gpu = "gfx900",
        .stage = which < 224 ? FF_STAGE_LOCALS : which % (FF_LABEL_STAGE_COUNT + 1),
        .key = ff_key(&digest, ff_recipe_default()),
        .failed = body == 254,
        .figures = {.frame_before = body == 255 ? UINT64_MAX : body % 8, .frame_after = which / 32 % 4},
    };
    return ff_entry_encode(&entry);
}

static ProtobufCBinaryData data_of(GBytes *bytes) {
    return (ProtobufCBinaryData){g_bytes_get_size(bytes), (uint8_t *)g_bytes_get_data(bytes, NULL)};
}

static GBytes *damage(GBytes *bytes, ff_script_t *script) {
    size_t size = 0;
    uint8_t *data = g_bytes_unref_to_data(bytes, &size);
    size_t place = ff_script_byte(script) % size;
    data[place] = ff_script_byte(script);
    return g_bytes_new_take(data, size);
}

GBytes *ff_label_call_from(ff_script_t *script) {
    const char *label = labels[ff_script_byte(script) % G_N_ELEMENTS(labels)];
    uint8_t manner = ff_script_byte(script);
    uint8_t first = ff_script_byte(script);
    uint8_t body = ff_script_byte(script);

    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    ProtobufCBinaryData entries[MAX_ENTRIES] = {0};
    protobuf_c_boolean have_bodies[MAX_ENTRIES];
    Framefold__LabelCall call = FRAMEFOLD__LABEL_CALL__INIT;
    call.label = (ProtobufCBinaryData){strlen(label), (uint8_t *)label};
    call.entries = entries;
    call.have_bodies = have_bodies;
    call.n_entries = call.n_have_bodies = manner % (MAX_ENTRIES + 1);
    for (size_t i = 0; i < call.n_entries; i++) {
        g_ptr_array_add(owned, entry_of(first + i, body));
        entries[i] = data_of(owned->pdata[i]);
        have_bodies[i] = !(manner & 16);
    }
    Framefold__Recipe recipe = ff_recipe_to_message(ff_recipe_default());
    Framefold__KeptBody kept = FRAMEFOLD__KEPT_BODY__INIT;
    kept.entry = entries[0];
    kept.recipe = &recipe;
    kept.body = (ProtobufCBinaryData){1, &body};
    call.kept = &kept;
    if (manner & 32)
        call.from = entries[0];
    GBytes *packed = ff_message_pack(&call.base);
    return manner < 192 ? packed : damage(packed, script);
}

/* Takes the bytes. */
static const Framefold__LabelReply *reply_of(ff_arena_t *arena, GBytes *bytes) {
    g_assert_nonnull(bytes);
    const Framefold__LabelReply *reply = ff_message_unpack(arena, &framefold__label_reply__descriptor, bytes);
    g_assert_nonnull(reply);
    g_bytes_unref(bytes);
    return reply;
}

static uint64_t count_entries(ff_arena_t *arena, ff_store_t *store, const char *name) {
    uint64_t count = 0;
    ProtobufCBinaryData from = {0};
    do {
        const Framefold__LabelReply *page = reply_of(
            arena, ff_store_label_page(store, name,
                                       &(Framefold__LabelCall){.from = from, .knows_final = true}, NULL));
        for (size_t i = 0; i < page->n_entries; i++)
            g_assert_true(ff_entry_decode(arena, page->entries[i], &(ff_entry_t){0}, NULL));
        count += page->n_entries;
        from = page->next;
    } while (from.len > 0);
    return count;
}

static void verify_bodies(ff_arena_t *arena, ff_store_t *store, const char *name) {
    ProtobufCBinaryData from = {0};
    do {
        const Framefold__LabelReply *reply = reply_of(arena, ff_store_label_body(store, name, from, NULL));
        if (!reply->kept)
            return;
        ff_entry_t entry;
        g_assert_true(ff_entry_decode(arena, reply->kept->entry, &entry, NULL));
        from = reply->next;
    } while (from.len > 0);
}

void ff_labels_verify_and_remove(ff_store_t *store) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__LabelReply *list = reply_of(&arena, ff_store_label_list(store, NULL));
    for (size_t i = 0; i < list->n_labels; i++) {
        const Framefold__Label *label = list->labels[i];
        g_autofree char *name = g_strndup((const char *)label->name.data, label->name.len);
        g_assert_false(label->damaged);
        g_assert_cmpuint(count_entries(&arena, store, name), ==, label->entries);
        verify_bodies(&arena, store, name);
        g_assert_true(ff_store_label_remove(store, name, NULL));
    }
}
