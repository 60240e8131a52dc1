/* Phrases that the screen and the advice share. Private to this library. The strings live in the arena. */
#pragma once

#include "report/why/variables.h"

G_GNUC_PRINTF(2, 3) const char *ff_why_format(ff_arena_t *arena, const char *format, ...);

/* Demangled, without its parameters. */
const char *ff_why_function_name(ff_arena_t *arena, const char *symbol);

/* Such as " (walk.hip:43)"; empty if the place is unknown. */
const char *ff_why_place(ff_arena_t *arena, ff_variable_t place);

/* Such as "`queue`" or "an unnamed int[64]". */
const char *ff_why_variable_name(ff_arena_t *arena, const ff_why_variable_t *variable);

/* The most bytes that a built kernel's own spills can take. */
uint64_t ff_why_most_spilled(const ff_entry_t *entry);

/* What to try, what bears on most bytes first. The list ends with NULL. */
const char **ff_why_advice(ff_arena_t *arena, const ff_why_t *why);
