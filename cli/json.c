#include "cli/json.h"

enum {
    FORMAT_VERSION = 1,
};

json_t *ff_json_object(void) {
    return json_pack("{si}", "format", FORMAT_VERSION);
}

void ff_json_print_line(const json_t *object) {
    json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
}
