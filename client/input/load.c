#include "client/input/load.h"

#include "mir/variables.h"
#include "proto/compression.h"

static void *refuse(const ff_input_t *input, const char *cause, GError **error) {
    g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s: cannot read: %s", input->path, cause);
    return NULL;
}

GBytes *ff_input_bytes(const ff_input_t *input, GError **error) {
    if (input->problem)
        return refuse(input, input->problem, error);
    g_autoptr(GBytes) stored = input->bytes ? g_bytes_ref(input->bytes) : ff_file_read(input->path, error);
    if (!stored)
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) plain = ff_expand(stored, &cause);
    if (plain && ff_pack_starts(plain))
        return refuse(input, "a pack must be a plain file, neither piped nor compressed", error);
    return plain ? g_steal_pointer(&plain) : refuse(input, cause->message, error);
}

static GBytes *text_of(const ff_input_t *input, const ff_loader_t *loader, ff_request_t *capture,
                       GError **error) {
    g_autoptr(GBytes) bytes = ff_input_bytes(input, error);
    if (!bytes || input->content != FF_CONTENT_IR)
        return g_steal_pointer(&bytes);
    if (!loader->capturer.llc)
        return refuse(input, loader->why_no_llc, error);
    ff_capture_request(&loader->capturer, input->path, bytes,
                       ff_capture_flag(&loader->capturer, input->stage), capture, error);
    return NULL;
}

GBytes *ff_parsed_take_capture(ff_parsed_file_t *parsed, ff_request_t *capture) {
    g_autoptr(GError) error = NULL;
    GBytes *text = ff_capture_text(parsed->path, capture, &error);
    parsed->error = error ? g_strdup(error->message) : NULL;
    ff_request_clear(capture);
    return text;
}

static void add_entry(ff_parsed_file_t *parsed, const ff_mir_file_t *mir, uint32_t index) {
    const ff_mir_entry_t *entry = ff_mir_entry(mir, index);
    if (entry->error) {
        ff_parsed_function_t failed = {
            .name = g_strdup(entry->name), .line = entry->line, .error = g_strdup(entry->error->message)};
        arrput(parsed->functions, failed);
        return;
    }
    ff_parsed_function_t *function = ff_parsed_add(parsed, entry->name, entry->function);
    function->line = entry->line;
    function->variables = ff_mir_variables(mir, index);
    arrsetlen(function->lines, FF_COUNT(entry->function->instructions));
    for (uint32_t i = 0; i < FF_COUNT(function->lines); i++)
        function->lines[i] = ff_mir_instruction_line(mir, index, i);
}

ff_parsed_file_t *ff_input_open(const ff_input_t *input, const ff_loader_t *loader, GBytes **text,
                                ff_request_t *capture) {
    g_autoptr(GError) error = NULL;
    *text = NULL;
    if (input->content == FF_CONTENT_PACK && !input->problem) {
        ff_parsed_file_t *member = ff_pack_read(input->path, input->member, &error);
        if (member)
            return member;
        g_prefix_error(&error, "%s: cannot read: ", input->path);
    } else {
        *text = text_of(input, loader, capture, &error);
    }
    ff_parsed_file_t *parsed = ff_parsed_new(input->path, input->module, input->corpus);
    parsed->continues = input->continues;
    parsed->error = error ? g_strdup(error->message) : NULL;
    if (input->content == FF_CONTENT_IR) {
        g_free(parsed->text_name);
        parsed->text_name = g_strdup_printf("%s(%s)", input->path, ff_stage_name(input->stage));
    }
    return parsed;
}

ff_mir_options_t ff_input_reading(const ff_input_t *input, const ff_loader_t *loader) {
    ff_mir_options_t reading = loader->reading;
    if (input->content == FF_CONTENT_IR) {
        reading.has_stage = true;
        reading.stage = input->stage;
    }
    return reading;
}

ff_mir_file_t *ff_parsed_read_text(ff_parsed_file_t *parsed, GBytes *text, ff_mir_options_t reading) {
    g_autoptr(GError) error = NULL;
    ff_mir_file_t *mir = ff_mir_read(parsed->text_name, text, &reading, &error);
    if (!mir)
        parsed->error = g_strdup(error->message);
    for (uint32_t i = 0; mir && i < ff_mir_count(mir); i++)
        add_entry(parsed, mir, i);
    return mir;
}

ff_parsed_file_t *ff_input_load(const ff_input_t *input, const ff_loader_t *loader, ff_mir_file_t **mir) {
    g_autoptr(GBytes) text = NULL;
    ff_request_t capture = {0};
    ff_parsed_file_t *parsed = ff_input_open(input, loader, &text, &capture);
    if (capture.job) {
        ff_session_ask(loader->session, &capture, 1);
        text = ff_parsed_take_capture(parsed, &capture);
    }
    g_autoptr(ff_mir_file_t) read =
        text ? ff_parsed_read_text(parsed, text, ff_input_reading(input, loader)) : NULL;
    if (mir)
        *mir = g_steal_pointer(&read);
    return parsed;
}

bool ff_parsed_repeats_error(const ff_parsed_file_t *parsed, char **previous) {
    bool repeats = parsed->continues && parsed->error && g_strcmp0(parsed->error, *previous) == 0;
    g_free(*previous);
    *previous = g_strdup(parsed->error);
    return repeats;
}
