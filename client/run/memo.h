/* What a run remembers of a file's text: its functions' digests, and how its output differs from it.
 *
 * Parsing is most of a warm run, and a memo spares it. The memo holds no result. Those are still asked for by
 * key, and if one is missing the file is parsed after all. Threads may share an ff_memos_t. */
#pragma once

#include "client/input/parsed.h"
#include "mir/mir.h"
#include "store/store.h"

typedef struct ff_memos ff_memos_t;

/* Start with {0}. */
typedef struct {
    bool is_known;
    ff_changes_t changes;
    uint32_t hazards; /* a bit for each ff_hazard_t of the written functions */
} ff_output_t;

/* For runs with that recipe. The store is borrowed. NULL if it can have no memos. */
ff_memos_t *ff_memos_new(ff_store_t *store, ff_recipe_t recipe);
void ff_memos_destroy(ff_memos_t *memos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_memos_t, ff_memos_destroy)

ff_digest_t ff_memo_key(const ff_memos_t *memos, GBytes *text, const ff_mir_options_t *reading);

/* Gives `parsed` its functions, without bodies, and fills in `output` unless that is NULL. If it is false,
 * nothing has changed. */
bool ff_memo_recall(const ff_memos_t *memos, const ff_digest_t *key, GBytes *text, ff_parsed_file_t *parsed,
                    ff_output_t *output);

/* Only for a parsed file without errors, since those name its path. */
void ff_memo_keep(const ff_memos_t *memos, const ff_digest_t *key, const ff_parsed_file_t *parsed,
                  const ff_output_t *output);
