/* What --json prints: one object to a line, on standard output. */
#pragma once

#include "report/text/json.h"

/* A new object that holds only the field "format". */
json_t *ff_json_object(void);

void ff_json_print_line(const json_t *object);
