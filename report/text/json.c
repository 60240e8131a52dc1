#include "report/text/json.h"

enum {
    FORMAT_VERSION = 1,
};

json_t *ff_json_object(void) {
    return json_pack("{si}", "format", FORMAT_VERSION);
}

char *ff_json_line(const json_t *object) {
    char *line = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!line)
        g_error("out of memory");
    return line;
}

void ff_json_print_line(const json_t *object) {
    /* json_dumpf() would lock the stream for every token. */
    g_autofree char *line = ff_json_line(object);
    puts(line);
}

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

json_t *ff_json_measure(ff_measure_t measure, int64_t value) {
    if (value == FF_UNKNOWN)
        return json_null();
    return ff_measures[measure].unit == FF_UNIT_FLAG ? json_boolean(value) : json_integer(value);
}

static int64_t figure_of(const ff_entry_t *entry, ff_measure_t measure) {
    if (!entry)
        return FF_UNKNOWN;
    return measure == FF_MEASURE_SCRATCH_PLAIN ? ff_entry_plain_scratch(entry) : ff_entry_get(entry, measure);
}

void ff_json_set_figures(json_t *object, const ff_entry_t *entry) {
    FF_EACH_MEASURE (measure, FF_AT_FINAL)
        if (ff_measures[measure].source == FF_SOURCE_STORED)
            json_object_set_new(object, ff_measures[measure].name,
                                ff_json_measure(measure, figure_of(entry, measure)));
    json_object_set_new(object, "tuning", ff_json_words(entry ? entry->tuning : NULL));
    json_object_set_new(object, "wave_size",
                        entry && entry->wave_size ? json_integer(entry->wave_size) : json_null());
}
