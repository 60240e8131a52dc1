#include "compiler/plugin/records.h"

#include "compiler/plugin/child.h"
#include "compiler/plugin/link_output.h"
#include "compiler/plugin/module_name.h"
#include "proto/arena.h"
#include "proto/codec.h"
#include "proto/records.pb-c.h"

enum {
    DEADLINE_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

struct ff_records {
    const ff_plugin_settings_t *settings;
    char *path;
    ff_arena_t arena;             /* all that the messages point to */
    Framefold__Record **messages; /* stb_ds array */
    GHashTable *last_messages;    /* by the function's name */
};

/* The state of a module's records. A linker compiles its module in partitions, each on a thread. */
typedef struct {
    int64_t waited; /* microseconds */
    bool has_begun;
    bool has_warned;
} progress_t;

ff_records_t *ff_records_new(const char *path, const ff_plugin_settings_t *settings) {
    if (!settings->label && !settings->capture)
        return NULL;
    ff_records_t *records = g_new(ff_records_t, 1);
    *records = (ff_records_t){settings, g_strdup(path), {0}, NULL, g_hash_table_new(g_str_hash, g_str_equal)};
    return records;
}

static void *copy(ff_arena_t *arena, const void *data, size_t size) {
    return memcpy(ff_arena_alloc(arena, 1, size), data, size);
}

static Framefold__UnitFunction *describe(ff_arena_t *arena, const char *name, const ff_function_t *function) {
    g_autoptr(GBytes) body = ff_function_encode(function);
    Framefold__UnitFunction message = FRAMEFOLD__UNIT_FUNCTION__INIT;
    message.name = ff_data_of_text(copy(arena, name, strlen(name) + 1));
    message.stage = function->properties.stage;
    message.gpu = copy(arena, function->properties.gpu, FF_GPU_NAME_SIZE);
    message.wave_size = function->properties.wave_size;
    message.body = ff_data_of(body);
    message.body.data = copy(arena, message.body.data, message.body.len);
    message.object_ids = ff_arena_alloc(arena, FF_COUNT(function->objects), sizeof *message.object_ids);
    FF_EACH (object, function->objects)
        message.object_ids[message.n_object_ids++] =
            object->flags & FF_OBJECT_FIXED ? -1 - (int64_t)object->id : object->id;
    return copy(arena, &message, sizeof message);
}

void ff_records_add(ff_records_t *records, const char *name, const ff_function_t *function, GBytes *variables,
                    ff_recipe_t recipe, const ff_figures_t *figures) {
    ff_arena_t *arena = &records->arena;
    Framefold__Record *record = FF_NEW(arena, Framefold__Record, 1);
    framefold__record__init(record);
    record->function = describe(arena, name, function);
    if (variables) {
        ProtobufCBinaryData data = ff_data_of(variables);
        record->function->variables = (ProtobufCBinaryData){data.len, copy(arena, data.data, data.len)};
    }
    record->recipe = FF_NEW(arena, Framefold__Recipe, 1);
    *record->recipe = ff_recipe_to_message(ff_recipe_for_stage(recipe, function->properties.stage));
    if (figures) {
        record->figures = FF_NEW(arena, Framefold__Figures, 1);
        *record->figures = ff_figures_to_message(figures, FF_NEW(arena, int64_t, FF_SAVING_COUNT));
    }
    arrput(records->messages, record);
    g_hash_table_insert(records->last_messages, record->function->name.data, record);
}

void ff_records_set_target_features(ff_records_t *records, const char *name, const char *features) {
    Framefold__Record *message = g_hash_table_lookup(records->last_messages, name);
    if (message)
        message->target_features = ff_data_of_text(copy(&records->arena, features, strlen(features) + 1));
}

void ff_records_set_scratch(ff_records_t *records, const char *name, uint64_t bytes, bool is_dynamic) {
    Framefold__Record *message = g_hash_table_lookup(records->last_messages, name);
    if (message) {
        message->has_scratch = true;
        message->scratch = bytes;
        message->dynamic_stack = is_dynamic;
    }
}

static GBytes *encode(const ff_records_t *records, bool continues) {
    ff_module_name_t name = ff_module_name_of(records->path, records->settings->root);
    Framefold__Records message = FRAMEFOLD__RECORDS__INIT;
    message.format = FRAMEFOLD__RECORDS_FORMAT__RECORDS_FORMAT_CURRENT;
    message.path = ff_data_of_text(records->path);
    message.module = ff_data_of_text(name.module);
    message.corpus = ff_data_of_text(name.corpus);
    message.label = ff_data_of_text(records->settings->label);
    message.capture = ff_data_of_text(records->settings->capture);
    message.continues = continues;
    message.n_records = FF_COUNT(records->messages);
    message.records = records->messages;
    GBytes *encoded = ff_message_pack(&message.base);
    g_free(name.module);
    g_free(name.corpus);
    return encoded;
}

/* Why the part whose line begins with `prefix` is not written; NULL if it is. A child that has no line for it
 * may have said why it gave up. */
static const char *failure_of(const char *prefix, char **lines, const char *ending) {
    const char *cause = NULL;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, prefix))
            return g_str_equal(*line + strlen(prefix), "done") ? NULL : *line + strlen(prefix);
        if (!cause && **line && !g_str_has_prefix(*line, "capture: "))
            cause = g_str_has_prefix(*line, "framefold: ") ? *line + strlen("framefold: ") : *line;
    }
    return cause ? cause : ending;
}

/* Whether there was anything to warn of. */
static bool warn(const ff_records_t *records, ff_child_reply_t reply) {
    const ff_plugin_settings_t *settings = records->settings;
    g_auto(GStrv) lines = g_strsplit(reply.output, "\n", -1);
    const char *of_label = settings->label ? failure_of("label: ", lines, reply.ending) : NULL;
    const char *of_capture = settings->capture ? failure_of("capture: ", lines, reply.ending) : NULL;
    g_autoptr(GString) warning = g_string_new(NULL);
    if (of_label)
        g_string_append_printf(warning, "the label `%s` is not written: %s", settings->label, of_label);
    if (of_capture)
        g_string_append_printf(warning, "%snothing is captured: %s", of_label ? "; " : "", of_capture);
    if (warning->len)
        ff_plugin_say("warning: %s: %s", records->path, warning->str);
    return warning->len > 0;
}

static void send_to_child(const ff_records_t *records, progress_t *progress) {
    if (progress->has_warned)
        return;
    g_autoptr(GBytes) input = encode(records, progress->has_begun);
    int64_t start = g_get_monotonic_time();
    ff_child_reply_t reply = ff_child_run(input, start + DEADLINE_MICROSECONDS - progress->waited);
    progress->waited += g_get_monotonic_time() - start;
    progress->has_begun = true;
    progress->has_warned = warn(records, reply);
    g_free(reply.output);
    g_free(reply.ending);
}

void ff_records_finish(ff_records_t *records) {
    static GMutex lock;
    static progress_t of_link;
    if (records->messages) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        send_to_child(records, ff_is_linker() ? &of_link : &(progress_t){0});
    }
    g_hash_table_destroy(records->last_messages);
    ff_arena_clear(&records->arena);
    arrfree(records->messages);
    g_free(records->path);
    g_free(records);
}
