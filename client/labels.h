/* Labels record which functions a run saw. They live where the session's results do: at its remote broker, or
 * else in its local store. Nothing here falls back, so that no label ends up in two places.
 *
 * Functions block, so an ff_batch_fn must call none. They fail with FF_ERROR_USAGE for a bad label name, with
 * FF_ERROR_UNAVAILABLE if the broker is, and otherwise with FF_ERROR_INPUT: there is no such label, or the
 * store is missing, damaged or full. A session must outlive its writers and readers. */
#pragma once

#include "client/session.h"
#include "proto/entry.h"

/* Any number of writers, in any processes, may write to one label at once. Its first entry creates it. */
typedef struct ff_label_writer ff_label_writer_t;

/* Sends nothing, and fails only if the name is bad. */
ff_label_writer_t *ff_label_writer_new(ff_session_t *session, const char *label, GError **error);

/* Copies the entry, which replaces one of the same module, function, GPU and stage that has the same corpus
 * or the same key. It is thread-safe, and blocks when it has a full batch to send. */
void ff_label_writer_add(ff_label_writer_t *writer, const ff_entry_t *entry);

/* The same, with what the entry's key was made of. The writer takes a reference to the body, and sends it
 * only if the label is to keep it. `variables` are as in proto/variables.h, or NULL. */
void ff_label_writer_add_with_body(ff_label_writer_t *writer, const ff_entry_t *entry, GBytes *body,
                                   const ff_recipe_t *recipe, GBytes *variables);

/* Returns when all that was added is stored, or else gives the first failure since the writer was made. An
 * entry that is past a limit is left out alone; after any other failure nothing more is sent. */
bool ff_label_writer_finish(ff_label_writer_t *writer, GError **error);

/* Drops what has not been sent. */
void ff_label_writer_destroy(ff_label_writer_t *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_label_writer_t, ff_label_writer_destroy)

/* All that a label holds of one module, function and GPU. */
typedef struct {
    ff_function_id_t id;
    const ff_entry_t *entries; /* by stage; a stage has several only if corpora differ in the function */
    size_t count;
} ff_label_function_t;

/* Holds a few megabytes at a time, and belongs to one thread. It sees each function once, even while the
 * label is being written. */
typedef struct ff_label_reader ff_label_reader_t;

/* Fails if there is no such label. */
ff_label_reader_t *ff_label_reader_new(ff_session_t *session, const char *label, GError **error);

/* Yields the functions by rising id; each lasts until the next call. NULL at the end, and with an error. */
const ff_label_function_t *ff_label_reader_next(ff_label_reader_t *reader, GError **error);

void ff_label_reader_destroy(ff_label_reader_t *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_label_reader_t, ff_label_reader_destroy)

typedef struct {
    char *name;
    uint64_t entries;
    int64_t written; /* when it was last written, in microseconds since 1970 by the broker's clock */
    bool damaged;    /* then only the name is known, and the label can only be removed */
} ff_label_info_t;

/* Of ff_label_info_t, by name. The array frees them. */
GPtrArray *ff_labels_list(ff_session_t *session, GError **error);

/* Fails if there is no such label. */
bool ff_label_remove(ff_session_t *session, const char *label, GError **error);

typedef struct {
    ff_entry_t *entry;
    GBytes *body; /* for ff_function_decode() */
    ff_recipe_t recipe;
    GBytes *variables; /* as in proto/variables.h; may be NULL */
} ff_kept_body_t;

/* Of ff_kept_body_t, largest frame first, as ff_frame_compare() has it. The array frees them.
 *
 * For each stage they are the FF_KEPT_PER_STAGE largest frames that were added with a body. An empty frame is
 * never kept, and the place of one that shrinks goes to the largest that is written afterwards. */
GPtrArray *ff_label_kept_bodies(ff_session_t *session, const char *label, GError **error);
