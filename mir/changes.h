/* A text, given as changes to another. It is small, since most lines of a rewritten file stay as they were.
 */
#pragma once

#include "proto/array.h"
#include "proto/error.h"

/* Keep so many bytes of the old text, drop so many, and put in so many of the new ones. */
typedef struct {
    uint32_t kept;
    uint32_t dropped;
    uint32_t inserted;
} ff_change_step_t;

/* Start with {0}. What follows the last change is kept. */
typedef struct {
    ff_change_step_t *steps; /* stb_ds array */
    char *inserted;          /* likewise */
} ff_changes_t;

/* Whether the steps stay within an old text of that size, and within `inserted`. */
bool ff_changes_fit(const ff_changes_t *changes, size_t size);

/* Gives `append` the new text in pieces. The changes must fit. */
void ff_changes_apply(const ff_changes_t *changes, GBytes *old,
                      void (*append)(const char *piece, size_t size, void *context), void *context);

/* The same in one piece. */
GString *ff_changes_text(const ff_changes_t *changes, GBytes *old);

void ff_changes_clear(ff_changes_t *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_changes_t, ff_changes_clear)
