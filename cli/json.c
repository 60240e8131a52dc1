#include "cli/json.h"

#include <glib.h>

enum {
    FORMAT_VERSION = 1,
};

json_t *ff_json_object(void) {
    return json_pack("{si}", "format", FORMAT_VERSION);
}

void ff_json_print_line(const json_t *object) {
    /* json_dumpf() would lock the stream for every token. */
    g_autofree char *line = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!line)
        g_error("out of memory");
    puts(line);
}
