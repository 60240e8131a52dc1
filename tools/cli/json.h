/* Records as JSON Lines. docs/commands.md describes the fields. */
#pragma once

#include "tools/cli/comparison.h"
#include "tools/cli/record.h"

#include <stdio.h>

void ff_record_print_json(const ff_record_t *record, FILE *out);
void ff_finding_print_json(const ff_comparison_t *comparison, const ff_finding_t *finding, FILE *out);
