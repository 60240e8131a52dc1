/* Names and counts as JSON values. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Null for NULL. A name may hold any bytes and JSON only UTF-8, so others become U+FFFD. */
json_t *ff_json_text(const char *text);

/* An array of the words between spaces. It is empty for NULL. */
json_t *ff_json_words(const char *text);

void ff_json_set_number(json_t *object, const char *key, uint64_t number);
