#include "broker/keys.h"
#include "cli/options.h"
#include "cli/text.h"

static ff_exit_t run(char **arguments, GError **error) {
    char **names = NULL;
    if (!ff_options_parse(&ff_command_keygen, arguments, (const GOptionEntry *[]){NULL}, &names, error))
        return FF_EXIT_TROUBLE;
    if (names[1]) {
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "unexpected argument '%s'", names[1]);
        return FF_EXIT_TROUBLE;
    }
    if (!ff_key_pair_create(names[0], error))
        return FF_EXIT_TROUBLE;
    ff_print_line(stdout, "wrote the secret key %s.key and the public key %s.pub", names[0], names[0]);
    return FF_EXIT_OK;
}

const ff_command_t ff_command_keygen = {
    .name = "keygen",
    .arguments = "NAME",
    .needs = "a NAME",
    .purpose = "Make a key pair for a broker, worker or client: NAME.key and NAME.pub",
    .examples = "  framefold keygen broker\n"
                "  framefold keygen ~/.config/framefold/alice",
    .run = run,
};
