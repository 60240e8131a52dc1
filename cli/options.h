/* Option parsing, and the options that several commands have. Every failure is FF_ERROR_USAGE.
 *
 * Options with a value are G_OPTION_ARG_FILENAME, which takes the bytes as they are in any locale. */
#pragma once

#include "cli/command.h"
#include "mir/mir.h"

/* `tables` ends with NULL. The other arguments go to *operands, of which there is then at least one. It is
 * NULL for a command that `needs` none. With --help, this fails with FF_HELP. Values and operands last as
 * long as the process, like argv, and the caller frees none. */
bool ff_options_parse(const ff_command_t *command, char **arguments, const GOptionEntry *const *tables,
                      char ***operands, GError **error);

/* If `text` is NULL, *number stays as it is. */
bool ff_option_number(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *number,
                      GError **error);

/* The value of -j. NULL gives one thread for each processor. */
bool ff_option_threads(const char *text, uint32_t *threads, GError **error);

bool ff_option_stage(const char *text, ff_stage_t count, ff_stage_t *stage, GError **error);

/* From the values of --stage and --mcpu, each of which may be NULL. It borrows `gpu`. */
bool ff_option_mir(const char *stage, const char *gpu, ff_mir_options_t *options, GError **error);

/* The flag's value, or else FRAMEFOLD_STORE, or else the default. The caller frees it. */
char *ff_option_store(const char *flag);

/* The flag's value, or else FRAMEFOLD_LABEL, or else NULL. */
const char *ff_option_label(const char *flag);

/* Whether the variable is set, to anything but 0. */
bool ff_option_is_on(const char *variable);
