/* docs/frames.md describes the fields. */
#include "report/text/json.h"
#include "report/explain/explain.h"

static json_t *number_if(bool is_known, int64_t number) {
    return is_known ? json_integer(number) : json_null();
}

static json_t *ids_of(const ff_explanation_t *explanation, const uint32_t *pieces) {
    json_t *ids = json_array();
    FF_EACH (index, pieces)
        json_array_append_new(ids, json_string(explanation->pieces[*index].id));
    return ids;
}

static json_t *object_of(const ff_explanation_t *explanation, const ff_piece_t *piece) {
    json_t *object = json_object();
    json_object_set_new(object, "id", json_string(piece->id));
    json_object_set_new(object, "kind", json_string(piece->kind));
    json_object_set_new(object, "name", ff_json_text(piece->name));
    json_object_set_new(object, "source_file", ff_json_text(piece->file));
    json_object_set_new(object, "source_line", number_if(piece->line, piece->line));
    json_object_set_new(object, "size", json_integer(piece->size));
    json_object_set_new(object, "alignment", json_integer(piece->alignment));
    json_object_set_new(object, "offset", number_if(piece->is_placed, piece->offset));
    json_object_set_new(object, "at_peak", json_boolean(piece->at_peak));
    json_object_set_new(object, "left_alone", json_boolean(piece->always_live));
    json_object_set_new(object, "note", ff_json_text(piece->note));
    json_object_set_new(object, "shares_count", json_integer(piece->sharer_count));
    json_object_set_new(object, "shares_with", ids_of(explanation, piece->sharers));
    return object;
}

static void add_figures(json_t *object, const ff_explanation_t *explanation) {
    const ff_figures_t *figures = &explanation->result->figures;
    uint64_t wave_before = 0;
    uint64_t wave_after = 0;
    bool has_cost = ff_bytes_per_wave(explanation, figures->frame_before, &wave_before) &&
                    ff_bytes_per_wave(explanation, figures->frame_after, &wave_after);
    const struct {
        const char *name;
        bool is_known;
        uint64_t value;
    } fields[] = {
        {"frame_before", true, figures->frame_before},
        {"frame_after", true, figures->frame_after},
        {"frame_bound", true, figures->frame_bound},
        {"lanes_before", true, figures->lanes_before},
        {"lanes_after", true, figures->lanes_after},
        {"wave_size", explanation->properties.wave_size, explanation->properties.wave_size},
        {"granule", explanation->granule, explanation->granule},
        {"wave_bytes_before", has_cost, wave_before},
        {"wave_bytes_after", has_cost, wave_after},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i].name, number_if(fields[i].is_known, (int64_t)fields[i].value));
}

char *ff_explanation_json(const ff_explanation_t *explanation, const char *file) {
    json_t *pieces = json_array();
    FF_EACH (piece, explanation->pieces)
        json_array_append_new(pieces, object_of(explanation, piece));
    json_t *notes = json_array();
    FF_EACH (note, explanation->notes)
        json_array_append_new(notes, ff_json_text(*note));

    const char *gpu = explanation->properties.gpu;
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(file));
    json_object_set_new(object, "function", ff_json_text(explanation->name));
    json_object_set_new(object, "demangled", ff_json_text(explanation->demangled));
    json_object_set_new(object, "stage", json_string(ff_stage_name(explanation->properties.stage)));
    json_object_set_new(object, "gpu", ff_json_text(*gpu ? gpu : NULL));
    add_figures(object, explanation);
    json_object_set_new(object, "peak", ids_of(explanation, explanation->peak));
    json_object_set_new(object, "objects", pieces);
    json_object_set_new(object, "notes", notes);
    return ff_json_line(object);
}
