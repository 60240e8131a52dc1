/* Records as JSON Lines. docs/commands.md describes the fields. */
#pragma once

#include "tools/cli/comparison.h"
#include "tools/run/record.h"

#include <jansson.h>
#include <stdio.h>

/* A new object that holds only the field "format". */
json_t *ff_json_object(void);

/* Null for NULL. A path may hold any bytes and JSON only UTF-8, so others become U+FFFD. */
json_t *ff_json_text(const char *text);

void ff_json_print_line(const json_t *object, FILE *out);

void ff_record_print_json(const ff_record_t *record, FILE *out);
void ff_finding_print_json(const ff_comparison_t *comparison, const ff_finding_t *finding, FILE *out);
