#include "tools/cli/json.h"

#include <glib.h>

enum {
    FORMAT_VERSION = 1,
};

json_t *ff_json_object(void) {
    return json_pack("{si}", "format", FORMAT_VERSION);
}

json_t *ff_json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void ff_json_set_number(json_t *object, const char *key, uint64_t number) {
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

void ff_json_print_line(const json_t *object) {
    json_dumpf(object, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    putchar('\n');
}
