/* What happens to LLVM's text when people save, export or paste it. */
#pragma once

#include "mir/text.h"

/* Editors add one, and llc refuses it. */
ff_span_t ff_without_byte_order_mark(ff_span_t text);

/* Why no reader could take the text, or NULL. */
const char *ff_encoding_problem(ff_span_t text);

/* What to add to an error in the text, if it holds a character that cannot be seen; or else an empty string.
 * Such a character is harmless in a comment or a name, so it is no error by itself. The caller frees it. */
char *ff_invisible_character_note(ff_span_t text);
