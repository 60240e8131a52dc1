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

/* A Record message, and all that it points to. */
typedef struct {
    Framefold__Record message;
    Framefold__UnitFunction function;
    Framefold__Recipe recipe;
    Framefold__Figures figures;
    int64_t savings[FF_SAVING_COUNT];
    char gpu[FF_GPU_NAME_SIZE];
    char *name;
    GBytes *body;
} record_t;

struct ff_records {
    const ff_plugin_settings_t *settings;
    char *path;
    Framefold__Record **messages; /* stb_ds array; each is the start of a record_t */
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
    *records = (ff_records_t){settings, g_strdup(path), NULL, g_hash_table_new(g_str_hash, g_str_equal)};
    return records;
}

static ProtobufCBinaryData field_of(const char *text) {
    return (ProtobufCBinaryData){text ? strlen(text) : 0, (uint8_t *)text};
}

static void describe_function(record_t *record, const char *name, const ff_function_t *function) {
    record->name = g_strdup(name);
    record->body = ff_function_encode(function);
    g_strlcpy(record->gpu, function->properties.gpu, sizeof record->gpu);
    Framefold__UnitFunction *message = &record->function;
    framefold__unit_function__init(message);
    message->name = field_of(record->name);
    message->stage = function->properties.stage;
    message->gpu = record->gpu;
    message->wave_size = function->properties.wave_size;
    message->body = ff_data_of(record->body);
    FF_EACH (object, function->objects)
        arrput(message->object_ids, object->flags & FF_OBJECT_FIXED ? -1 - (int64_t)object->id : object->id);
    message->n_object_ids = FF_COUNT(message->object_ids);
}

void ff_records_add(ff_records_t *records, const char *name, const ff_function_t *function,
                    ff_recipe_t recipe, const ff_figures_t *figures) {
    record_t *record = g_new0(record_t, 1);
    framefold__record__init(&record->message);
    describe_function(record, name, function);
    record->message.function = &record->function;
    record->recipe = ff_recipe_to_message(ff_recipe_for_stage(recipe, function->properties.stage));
    record->message.recipe = &record->recipe;
    if (figures) {
        record->figures = ff_figures_to_message(figures, record->savings);
        record->message.figures = &record->figures;
    }
    arrput(records->messages, &record->message);
    g_hash_table_insert(records->last_messages, record->name, &record->message);
}

void ff_records_set_scratch(ff_records_t *records, const char *name, uint64_t bytes) {
    Framefold__Record *message = g_hash_table_lookup(records->last_messages, name);
    if (message) {
        message->has_scratch = true;
        message->scratch = bytes;
    }
}

static GBytes *encode(const ff_records_t *records, bool continues) {
    ff_module_name_t name = ff_module_name_of(records->path, records->settings->root);
    Framefold__Records message = FRAMEFOLD__RECORDS__INIT;
    message.format = FRAMEFOLD__RECORDS_FORMAT__RECORDS_FORMAT_CURRENT;
    message.path = field_of(records->path);
    message.module = field_of(name.module);
    message.corpus = field_of(name.corpus);
    message.label = field_of(records->settings->label);
    message.capture = field_of(records->settings->capture);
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
    const char *complaint = NULL;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, prefix))
            return g_str_equal(*line + strlen(prefix), "done") ? NULL : *line + strlen(prefix);
        if (!complaint && **line && !g_str_has_prefix(*line, "capture: "))
            complaint = g_str_has_prefix(*line, "framefold: ") ? *line + strlen("framefold: ") : *line;
    }
    return complaint ? complaint : ending;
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

static void hand_over(const ff_records_t *records, progress_t *progress) {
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

static void destroy(ff_records_t *records) {
    g_hash_table_destroy(records->last_messages);
    FF_EACH (message, records->messages) {
        record_t *record = (record_t *)*message;
        arrfree(record->function.object_ids);
        g_bytes_unref(record->body);
        g_free(record->name);
        g_free(record);
    }
    arrfree(records->messages);
    g_free(records->path);
    g_free(records);
}

void ff_records_finish(ff_records_t *records) {
    static GMutex lock;
    static progress_t of_link;
    if (records->messages) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        hand_over(records, ff_is_linker() ? &of_link : &(progress_t){0});
    }
    destroy(records);
}
