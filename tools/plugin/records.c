#include "tools/plugin/records.h"

#include "tools/client/labels.h"
#include "tools/input/pack.h"
#include "tools/plugin/module_name.h"

typedef struct {
    ff_entry_t *entry;
    GBytes *body;
    ff_recipe_t recipe;
} record_t;

struct ff_records {
    const ff_plugin_settings_t *settings;
    char *path;
    ff_module_name_t name;
    record_t *records;                /* stb_ds array */
    GHashTable *last_entries;         /* by the function's name */
    ff_unit_t *units[FF_STAGE_COUNT]; /* of the capture; NULL for a stage with no function */
};

ff_records_t *ff_records_new(const char *path, const ff_plugin_settings_t *settings) {
    if (!settings->label && !settings->capture)
        return NULL;
    ff_records_t *records = g_new(ff_records_t, 1);
    *records = (ff_records_t){.settings = settings,
                              .path = g_strdup(path),
                              .name = ff_module_name_of(path, settings->root),
                              .last_entries = g_hash_table_new(g_str_hash, g_str_equal)};
    return records;
}

void ff_records_destroy(ff_records_t *records) {
    g_hash_table_destroy(records->last_entries);
    FF_EACH (record, records->records) {
        g_free(record->entry);
        g_bytes_unref(record->body);
    }
    arrfree(records->records);
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        g_clear_pointer(&records->units[stage], ff_unit_destroy);
    }
    g_free(records->name.module);
    g_free(records->name.corpus);
    g_free(records->path);
    g_free(records);
}

static void capture(ff_records_t *records, const char *name, const ff_function_t *function) {
    ff_stage_t stage = function->properties.stage;
    if (!records->units[stage]) {
        records->units[stage] = ff_unit_new(records->path, records->name.module, records->name.corpus);
        records->units[stage]->continues = FF_COUNT(records->records) > 0;
    }
    ff_unit_add(records->units[stage], name, function);
}

void ff_records_add(ff_records_t *records, const char *name, const ff_function_t *function,
                    const ff_request_t *request, const ff_figures_t *figures) {
    if (records->settings->capture)
        capture(records, name, function);
    ff_entry_t *entry = ff_entry_copy(&(ff_entry_t){
        .module = records->name.module,
        .corpus = records->name.corpus,
        .function = name,
        .gpu = function->properties.gpu,
        .stage = function->properties.stage,
        .key = request->key,
        .wave_size = function->properties.wave_size,
        .failed = !figures,
        .figures = figures ? *figures : (ff_figures_t){0},
    });
    arrput(records->records, ((record_t){entry, g_bytes_ref(request->body), request->recipe}));
    g_hash_table_insert(records->last_entries, (void *)entry->function, entry);
}

void ff_records_set_scratch(ff_records_t *records, const char *name, uint64_t bytes) {
    ff_entry_t *entry = g_hash_table_lookup(records->last_entries, name);
    if (entry) {
        entry->has_scratch = true;
        entry->scratch = bytes;
    }
}

bool ff_records_write_label(const ff_records_t *records, ff_session_t *session, GError **error) {
    g_autoptr(ff_label_writer_t) writer = ff_label_writer_new(session, records->settings->label, error);
    if (!writer)
        return false;
    FF_EACH (record, records->records)
        ff_label_writer_add(writer, record->entry, record->body, &record->recipe);
    return ff_label_writer_finish(writer, error);
}

bool ff_records_write_capture(const ff_records_t *records, GError **error) {
    /* HIP compiles one file for several GPUs. */
    const char *gpu = records->records[0].entry->gpu;
    g_autofree char *name = g_strconcat(records->name.module, *gpu ? "." : "", gpu, FF_PACK_SUFFIX, NULL);
    g_autofree char *path = g_build_filename(records->settings->capture, name, NULL);
    g_auto(ff_draft_t) draft = ff_draft_open(path);
    ff_pack_begin(&draft);
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        if (records->units[stage]) {
            g_autoptr(GBytes) member = ff_pack_member(records->units[stage]);
            ff_pack_add(&draft, member);
        }
    }
    ff_pack_end(&draft);
    return ff_draft_publish(&draft, error);
}
