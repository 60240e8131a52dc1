/* What --json prints: one object to a line, on standard output. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* A new object that holds only the field "format". */
json_t *ff_json_object(void);

/* Null for NULL. A path may hold any bytes and JSON only UTF-8, so others become U+FFFD. */
json_t *ff_json_text(const char *text);

void ff_json_set_number(json_t *object, const char *key, uint64_t number);

void ff_json_print_line(const json_t *object);
