#include "report/text/json.h"

#include <glib.h>

json_t *ff_json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *ff_json_words(const char *text) {
    json_t *list = json_array();
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", " ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            json_array_append_new(list, ff_json_text(*word));
    return list;
}

void ff_json_set_number(json_t *object, const char *key, uint64_t number) {
    json_object_set_new(object, key, json_integer((json_int_t)number));
}
