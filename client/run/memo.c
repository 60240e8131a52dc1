#include "client/run/memo.h"

#include "client/input/files.h"
#include "proto/arena.h"
#include "proto/compression.h"
#include "proto/memo.pb-c.h"

#include <xxhash.h>

enum {
    COMPRESSION_LEVEL = 1,
    NUMBERS_PER_STEP = sizeof(ff_change_step_t) / sizeof(uint32_t),
};

struct ff_memos {
    ff_store_t *store;
    ff_recipe_t recipe;
    char *program;
};

/* Any change to the reader or the writer can outdate a memo, so one holds only for the build that made it. */
ff_memos_t *ff_memos_new(ff_store_t *store, ff_recipe_t recipe) {
    struct stat program;
    if (stat("/proc/self/exe", &program) != 0)
        return NULL;
    ff_memos_t *memos = g_new(ff_memos_t, 1);
    *memos = (ff_memos_t){.store = store, .recipe = recipe, .program = ff_file_stamp(&program)};
    return memos;
}

void ff_memos_destroy(ff_memos_t *memos) {
    g_free(memos->program);
    g_free(memos);
}

/* XXH3 is many times faster than SHA-256. It will do, since a memo never leaves its user's own store. */
ff_digest_t ff_memo_key(const ff_memos_t *memos, GBytes *text, const ff_mir_options_t *reading) {
    XXH128_hash_t hash = XXH3_128bits(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_autoptr(GString) all = g_string_new_len((const char *)&hash, sizeof hash);
    g_string_append_printf(all, "memo\n%s\n%s\n%s", memos->program, reading->gpu ? reading->gpu : "",
                           reading->has_stage ? ff_stage_name(reading->stage) : "");
    ff_digest_t digest = ff_digest(all->str, all->len);
    return ff_key(&digest, memos->recipe);
}

static bool read_output(const Framefold__Memo *memo, GBytes *text, ff_output_t *output) {
    g_auto(ff_changes_t) changes = {0};
    FF_APPEND(changes.steps, memo->steps, memo->n_steps / NUMBERS_PER_STEP);
    FF_APPEND(changes.inserted, memo->inserted.data, memo->inserted.len);
    if (!memo->has_output || !ff_changes_fit(&changes, g_bytes_get_size(text)))
        return false;
    *output = (ff_output_t){true, changes, memo->hazards};
    changes = (ff_changes_t){0};
    return true;
}

bool ff_memo_recall(const ff_memos_t *memos, const ff_digest_t *key, GBytes *text, ff_parsed_file_t *parsed,
                    ff_output_t *output) {
    g_autoptr(GBytes) stored = ff_store_get_memo(memos->store, key);
    g_autoptr(GBytes) bytes = stored ? ff_zstd_expand(stored, NULL) : NULL;
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Memo *memo =
        bytes ? ff_message_unpack(&arena, &framefold__memo__descriptor, bytes) : NULL;
    if (!memo)
        return false;
    g_autoptr(GBytes) encoded = g_bytes_new_static(memo->unit.data, memo->unit.len);
    g_autoptr(ff_parsed_file_t) recalled = ff_parsed_decode(encoded, false);
    if (!recalled || (output && !read_output(memo, text, output)))
        return false;
    parsed->functions = g_steal_pointer(&recalled->functions);
    return true;
}

void ff_memo_keep(const ff_memos_t *memos, const ff_digest_t *key, const ff_parsed_file_t *parsed,
                  const ff_output_t *output) {
    g_autoptr(GBytes) encoded = ff_parsed_encode(&(ff_parsed_file_t){.functions = parsed->functions}, false);
    Framefold__Memo memo = FRAMEFOLD__MEMO__INIT;
    memo.unit.data = (uint8_t *)g_bytes_get_data(encoded, &memo.unit.len);
    memo.has_output = output->is_known;
    memo.steps = (uint32_t *)output->changes.steps;
    memo.n_steps = arrlenu(output->changes.steps) * NUMBERS_PER_STEP;
    memo.inserted =
        (ProtobufCBinaryData){arrlenu(output->changes.inserted), (uint8_t *)output->changes.inserted};
    memo.hazards = output->hazards;
    g_autoptr(GBytes) bytes = ff_message_pack(&memo.base);
    g_autoptr(GBytes) compressed = ff_zstd_compress(bytes, COMPRESSION_LEVEL);
    ff_store_put_memo(memos->store, key, compressed);
}
