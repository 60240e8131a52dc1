#include "compiler/plugin/link_output.h"

#include "compiler/plugin/command_line.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

bool ff_is_linker(void) {
    return ff_matches(program_invocation_short_name, "@(ld|ld.*|lld|lld-*)");
}

static const char *stated_output(char **line) {
    const char *output = ff_argument_after(line, "@(-o|--output)");
    int with_equals = ff_find_argument(line, "--output=*");
    int joined = ff_find_argument(line, "-o?*");
    if (output)
        return output;
    if (with_equals)
        return strchr(line[with_equals], '=') + 1;
    return joined ? line[joined] + strlen("-o") : NULL;
}

/* Without -o, `clang -c` makes an object of each source, and names the temporary files after it. */
static char *default_output(char **driver, const char *temporary) {
    if (!temporary || !ff_find_argument(driver, "@(-c|--cuda-device-only|--offload-device-only)"))
        return g_strdup("a.out");
    const char *name = basename(temporary);
    size_t longest = 0;
    for (char **argument = driver + 1; *argument; argument++) {
        const char *source = basename(*argument);
        const char *extension = strrchr(source, '.');
        size_t length = extension ? (size_t)(extension - source) : 0;
        if (strncmp(name, source, length) == 0 && (name[length] == '-' || name[length] == '.'))
            longest = MAX(longest, length);
    }
    return longest ? g_strdup_printf("%.*s.o", (int)longest, name) : g_strdup("a.out");
}

/* lld is started by clang, which may be started by clang-linker-wrapper, and that by clang. Only the
 * outermost of them writes no temporary file. */
char *ff_link_output(void) {
    char *output = NULL;
    for (pid_t process = getpid(); process > 0; process = ff_parent_of(process)) {
        char **line = ff_command_line_of(process);
        bool is_in_chain = line && (!output || ff_matches(ff_program_of(line), "*clang*"));
        if (is_in_chain) {
            g_autofree char *inner = output;
            const char *stated = stated_output(line);
            output = stated ? g_strdup(stated) : default_output(line, inner);
        }
        ff_command_line_free(line);
        if (!is_in_chain)
            break;
    }
    return output;
}
