/* What all of our JSON has in common. */
#pragma once

#include "proto/entry.h"

#include <jansson.h>

/* A new object that holds only the field "format". */
json_t *ff_json_object(void);

/* One line of ASCII, without its end. The caller frees it. */
char *ff_json_line(const json_t *object);

/* Prints that line on standard output. */
void ff_json_print_line(const json_t *object);

/* Null for NULL. A name may hold any bytes and JSON only UTF-8, so others become U+FFFD. */
json_t *ff_json_text(const char *text);

/* An array of the words between spaces. It is empty for NULL. */
json_t *ff_json_words(const char *text);

void ff_json_set_number(json_t *object, const char *key, uint64_t number);

/* Null for FF_UNKNOWN. */
json_t *ff_json_measure(ff_measure_t measure, int64_t value);

/* A finished kernel's figures, as `scan` gives them. Without an `entry`, all are null. */
void ff_json_set_figures(json_t *object, const ff_entry_t *entry);
