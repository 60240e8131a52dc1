/* Typed values of the header's mappings. A key that is absent leaves the result as it is, and so does a
 * `mapping` that is NULL. A value of the wrong form is the function's error. */
#pragma once

#include "mir/reader.h"

/* *node is NULL if the key is absent or has no value. */
bool ff_field_node(ff_reader_t *reader, const ff_node_t *mapping, const char *key, ff_node_kind_t kind,
                   const ff_node_t **node);

bool ff_field_require(ff_reader_t *reader, const ff_node_t *mapping, const char *key);
bool ff_field_integer(ff_reader_t *reader, const ff_node_t *mapping, const char *key, int64_t least,
                      int64_t most, int64_t *value);
bool ff_field_alignment(ff_reader_t *reader, const ff_node_t *mapping, const char *key, uint32_t *alignment);

/* Sets `flag` in *flags if the value is true. */
bool ff_field_flag(ff_reader_t *reader, const ff_node_t *mapping, const char *key, uint32_t flag,
                   uint32_t *flags);

/* `choices` ends with NULL. */
bool ff_field_choice(ff_reader_t *reader, const ff_node_t *mapping, const char *key,
                     const char *const *choices, uint32_t *choice);

/* `text` is such as "$sgpr4", or empty for none. */
bool ff_value_physreg(ff_reader_t *reader, const char *at, const char *text, ff_physreg_t *reg);

/* Notes that the header names the virtual register in `text`. Returns the N of %N, or FF_NONE. */
uint32_t ff_value_note_vreg(ff_reader_t *reader, const char *text);

bool ff_value_is_true(const char *text);
