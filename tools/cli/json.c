#include "tools/cli/json.h"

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

void ff_json_print_line(const json_t *object, FILE *out) {
    json_dumpf(object, out, JSON_COMPACT | JSON_ENSURE_ASCII);
    fputc('\n', out);
}

static json_t *remarks_of(const ff_record_t *record) {
    json_t *remarks = json_array();
    FF_EACH (note, record->notes) {
        json_array_append_new(remarks,
                              json_pack("{sIsoso}", "line", (json_int_t)note->line, "object",
                                        ff_json_text(note->object), "text", ff_json_text(note->text)));
    }
    return remarks;
}

static void add_figures(json_t *object, const ff_record_t *record) {
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"frame_before", record->figures.frame_before}, {"frame_after", record->figures.frame_after},
        {"frame_bound", record->figures.frame_bound},   {"lanes_before", record->figures.lanes_before},
        {"lanes_after", record->figures.lanes_after},   {"copies_before", record->figures.copies_before},
        {"copies_after", record->figures.copies_after},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_t *value =
            record->status == FF_STATUS_OK ? json_integer((json_int_t)figures[i].value) : json_null();
        json_object_set_new(object, figures[i].name, value);
    }
}

void ff_record_print_json(const ff_record_t *record, FILE *out) {
    static const char *const statuses[] = {
        [FF_STATUS_OK] = "ok", [FF_STATUS_ERROR] = "error", [FF_STATUS_MISS] = "miss"};
    char hash[FF_DIGEST_TEXT_SIZE];
    ff_digest_format(&record->key, hash);

    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(record->file));
    json_object_set_new(object, "function", ff_json_text(record->function));
    json_object_set_new(object, "stage",
                        ff_json_text(record->was_read ? ff_stage_name(record->stage) : NULL));
    json_object_set_new(object, "hash", ff_json_text(record->was_read ? hash : NULL));
    json_object_set_new(object, "status", json_string(statuses[record->status]));
    json_object_set_new(object, "error", ff_json_text(record->error));
    json_object_set_new(object, "cached", json_boolean(record->cached));
    json_object_set_new(object, "miss", ff_json_text(record->miss ? ff_miss_name(record->miss) : NULL));
    add_figures(object, record);
    json_object_set_new(object, "remarks", remarks_of(record));
    ff_json_print_line(object, out);
}

void ff_finding_print_json(const ff_comparison_t *comparison, const ff_finding_t *finding, FILE *out) {
    static const char *const verdicts[] = {[FF_FINDING_SOUND] = "sound",
                                           [FF_FINDING_UNSOUND] = "unsound",
                                           [FF_FINDING_CANNOT_TELL] = "cannot-tell",
                                           [FF_FINDING_ERROR] = "error"};
    json_t *places = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(finding->places) && finding->places[i].file; i++) {
        json_array_append_new(places, json_pack("{sosI}", "file", ff_json_text(finding->places[i].file),
                                                "line", (json_int_t)finding->places[i].line));
    }
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "before", ff_json_text(comparison->before ? comparison->before->path : NULL));
    json_object_set_new(object, "after", ff_json_text(comparison->after ? comparison->after->path : NULL));
    json_object_set_new(object, "function", ff_json_text(finding->function));
    json_object_set_new(object, "stage", ff_json_text(finding->stage));
    json_object_set_new(object, "verdict", json_string(verdicts[finding->kind]));
    json_object_set_new(object, "reason", ff_json_text(finding->reason));
    json_object_set_new(object, "places", places);
    ff_json_print_line(object, out);
}
