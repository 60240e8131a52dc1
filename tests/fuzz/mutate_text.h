#pragma once

#include "tests/oracle/random.h"

/* Changes a line, word or number of `text`, which is not empty. The result is often still MIR. */
void ff_mutate_text(GString *text, ff_random_t *random);
