#include "cli/options.h"
#include "cli/text.h"
#include "client/input/pack.h"
#include "client/labels.h"
#include "proto/records.pb-c.h"
#include "proto/variables.h"

#include <unistd.h>

enum {
    /* The plugin kills us sooner, unless its compiler has been stopped or killed. */
    LIFETIME_SECONDS = 3,
};

/* A Records message, with its texts as strings and its functions as those of a parsed file. */
typedef struct {
    ff_arena_t arena;
    const Framefold__Records *message;
    const char *path;
    const char *module;
    const char *corpus;
    ff_parsed_function_t *functions; /* stb_ds array, by record; they borrow from the arena */
} records_t;

static void records_clear(records_t *records) {
    FF_EACH (function, records->functions) {
        g_bytes_unref(function->body);
        g_bytes_unref(function->variables);
        arrfree(function->object_ids);
    }
    arrfree(records->functions);
    ff_arena_clear(&records->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(records_t, records_clear)

static char *text_of(records_t *records, ProtobufCBinaryData field) {
    char *text = FF_NEW(&records->arena, char, field.len + 1);
    return field.len ? memcpy(text, field.data, field.len) : text;
}

static bool add_function(records_t *records, const Framefold__Record *record) {
    const Framefold__UnitFunction *message = record->function;
    if (!message || !record->recipe || message->stage >= FF_STAGE_COUNT || message->body.len == 0 ||
        strlen(message->gpu) >= FF_GPU_NAME_SIZE)
        return false;
    ff_parsed_function_t function = {.name = text_of(records, message->name),
                                     .stage = message->stage,
                                     .wave_size = message->wave_size,
                                     .body = g_bytes_new_static(message->body.data, message->body.len)};
    g_strlcpy(function.gpu, message->gpu, sizeof function.gpu);
    function.variables = ff_variables_of_field(message->variables);
    FF_APPEND(function.object_ids, message->object_ids, message->n_object_ids);
    arrput(records->functions, function);
    return true;
}

static bool read_records(records_t *records, GError **error) {
    g_autoptr(GBytes) input = ff_file_read("-", error);
    if (!input)
        return false;
    const Framefold__Records *message =
        ff_message_unpack(&records->arena, &framefold__records__descriptor, input);
    if (message && message->format && message->format != FRAMEFOLD__RECORDS_FORMAT__RECORDS_FORMAT_CURRENT)
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "the plugin writes format %u, and this program reads %d: install both of one build",
                       message->format, FRAMEFOLD__RECORDS_FORMAT__RECORDS_FORMAT_CURRENT);
    bool is_valid = message && message->format && message->n_records > 0;
    for (size_t i = 0; is_valid && i < message->n_records; i++)
        is_valid = add_function(records, message->records[i]);
    if (!is_valid)
        return FF_FAIL(error, FF_ERROR_INPUT, "standard input is not what the compiler plugin writes");
    records->message = message;
    records->path = text_of(records, message->path);
    records->module = text_of(records, message->module);
    records->corpus = text_of(records, message->corpus);
    return true;
}

static bool copy_members(ff_draft_t *draft, GError **error) {
    g_autoptr(GBytes) pack = ff_file_read(draft->path, error);
    ff_pack_place_t *places = NULL;
    bool is_listed = pack && ff_pack_list(draft->path, &places, error);
    for (size_t i = 0; is_listed && i < FF_COUNT(places); i++) {
        g_autoptr(GBytes) member = g_bytes_new_from_bytes(pack, places[i].offset, places[i].size);
        if (member) /* or the file has been replaced since */
            ff_pack_add(draft, member);
    }
    arrfree(places);
    return is_listed;
}

/* Whether the stage has any function. */
static bool add_stage(ff_draft_t *draft, const records_t *records, ff_stage_t stage, bool continues) {
    g_autoptr(ff_parsed_file_t) parsed = ff_parsed_new(records->path, records->module, records->corpus);
    parsed->continues = continues;
    FF_EACH (function, records->functions)
        if (function->stage == stage)
            arrput(parsed->functions, *function);
    if (!parsed->functions)
        return false;
    g_autoptr(GBytes) member = ff_pack_member(parsed, FF_PACK_FAST);
    ff_pack_add(draft, member);
    arrfree(parsed->functions); /* they were borrowed */
    return true;
}

static bool write_capture(records_t *records, GError **error) {
    /* HIP compiles one file for several GPUs. */
    const char *gpu = records->functions[0].gpu;
    g_autofree char *name = g_strconcat(records->module, *gpu ? "." : "", gpu, FF_PACK_SUFFIX, NULL);
    g_autofree char *path = g_build_filename(text_of(records, records->message->capture), name, NULL);
    g_auto(ff_draft_t) draft = {0};
    ff_draft_open(&draft, path);
    ff_pack_begin(&draft);
    bool continues = records->message->continues;
    if (continues && draft.target && !copy_members(&draft, error))
        return false;
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++)
        continues |= add_stage(&draft, records, stage, continues);
    ff_pack_end(&draft);
    return ff_draft_publish(&draft, error);
}

static void add_entry(ff_label_writer_t *writer, const records_t *records, size_t index) {
    const Framefold__Record *record = records->message->records[index];
    const ff_parsed_function_t *function = &records->functions[index];
    ff_recipe_t recipe = ff_recipe_from_message(record->recipe);
    ff_digest_t digest = ff_digest_of(function->body);
    g_autofree char *features =
        g_strndup((const char *)record->target_features.data, record->target_features.len);
    g_autofree char *target_id = g_strconcat(function->gpu, features, NULL);
    ff_entry_t entry = {
        .module = records->module,
        .corpus = records->corpus,
        .function = function->name,
        .gpu = target_id,
        .stage = function->stage,
        .key = ff_key(&digest, recipe),
        .wave_size = function->wave_size,
        .failed = !record->figures,
        .figures = record->figures ? ff_figures_from_message(record->figures) : (ff_figures_t){0},
    };
    /* It goes with the last frame: an entry of its own would change counts that version 0.1 reads. */
    if (record->has_scratch) {
        ff_entry_set(&entry, FF_MEASURE_SCRATCH, record->scratch);
        ff_entry_set(&entry, FF_MEASURE_DYNAMIC_STACK, record->dynamic_stack);
    }
    ff_label_writer_add_with_body(writer, &entry, function->body, &recipe, function->variables);
}

static bool write_label(records_t *records, GError **error) {
    ff_session_options_t options = {.without_worker = true};
    ff_session_options_add_environment(&options);
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    g_autoptr(ff_label_writer_t) writer =
        session ? ff_label_writer_new(session, text_of(records, records->message->label), error) : NULL;
    if (!writer)
        return false;
    for (size_t i = 0; i < FF_COUNT(records->functions); i++)
        add_entry(writer, records, i);
    return ff_label_writer_finish(writer, error);
}

/* The line goes out at once, since we may be killed during the next part. */
static bool write_part(const char *name, bool (*write)(records_t *, GError **), records_t *records) {
    g_autoptr(GError) error = NULL;
    bool is_written = write(records, &error);
    ff_print_line(stdout, "%s: %s", name, is_written ? "done" : error->message);
    fflush(stdout);
    return is_written;
}

static ff_exit_t run(char **arguments, GError **error) {
    if (!ff_options_parse(&ff_command_record, arguments, (const GOptionEntry *[]){NULL}, NULL, error))
        return FF_EXIT_TROUBLE;
    alarm(LIFETIME_SECONDS);
    g_auto(records_t) records = {0};
    if (!read_records(&records, error))
        return FF_EXIT_TROUBLE;
    /* The capture is first, so that it does not depend on the broker. */
    bool is_captured = !records.message->capture.len || write_part("capture", write_capture, &records);
    bool is_labelled = !records.message->label.len || write_part("label", write_label, &records);
    return is_captured && is_labelled ? FF_EXIT_OK : FF_EXIT_FAILED;
}

const ff_command_t ff_command_record = {
    .name = "record",
    .arguments = "",
    .purpose = "Write a module's label and capture; only the compiler plugin runs this",
    .examples = "  FRAMEFOLD_LABEL=nightly llc-22 -load libframefold-llvm.so kernel.ll",
    .run = run,
};
