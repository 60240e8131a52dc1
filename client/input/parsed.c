#include "client/input/parsed.h"

#include "proto/arena.h"
#include "proto/codec.h"
#include "proto/pack.pb-c.h"
#include "proto/variables.h"

#include <inttypes.h>

ff_parsed_file_t *ff_parsed_new(const char *path, const char *module, const char *corpus) {
    ff_parsed_file_t *parsed = g_new(ff_parsed_file_t, 1);
    *parsed = (ff_parsed_file_t){.path = g_strdup(path),
                                 .text_name = g_strdup(path),
                                 .module = g_strdup(module),
                                 .corpus = g_strdup(corpus)};
    return parsed;
}

void ff_parsed_drop_functions(ff_parsed_file_t *parsed) {
    FF_EACH (function, parsed->functions) {
        g_free(function->name);
        g_free(function->error);
        g_bytes_unref(function->body);
        g_bytes_unref(function->variables);
        arrfree(function->lines);
        arrfree(function->object_ids);
    }
    arrfree(parsed->functions);
}

void ff_parsed_destroy(ff_parsed_file_t *parsed) {
    ff_parsed_drop_functions(parsed);
    g_free(parsed->path);
    g_free(parsed->text_name);
    g_free(parsed->module);
    g_free(parsed->corpus);
    g_free(parsed->error);
    g_free(parsed);
}

static void set_body(ff_parsed_function_t *function, GBytes *body) {
    function->body = body;
    function->digest = ff_digest_of(body);
}

ff_parsed_function_t *ff_parsed_add(ff_parsed_file_t *parsed, const char *name,
                                    const ff_function_t *function) {
    const ff_properties_t *properties = &function->properties;
    ff_parsed_function_t added = {
        .name = g_strdup(name), .stage = properties->stage, .wave_size = properties->wave_size};
    g_strlcpy(added.gpu, properties->gpu, sizeof added.gpu);
    set_body(&added, ff_function_encode(function));
    FF_EACH (object, function->objects)
        arrput(added.object_ids, object->flags & FF_OBJECT_FIXED ? -1 - (int64_t)object->id : object->id);
    arrput(parsed->functions, added);
    return &arrlast(parsed->functions);
}

uint32_t ff_parsed_line(const ff_parsed_function_t *function, uint32_t instruction) {
    return instruction < FF_COUNT(function->lines) ? function->lines[instruction] : function->line;
}

char *ff_parsed_object_name(const ff_parsed_function_t *function, uint32_t object) {
    if (object >= FF_COUNT(function->object_ids))
        return NULL;
    int64_t id = function->object_ids[object];
    return id < 0 ? g_strdup_printf("%%fixed-stack.%" PRId64, -1 - id)
                  : g_strdup_printf("%%stack.%" PRId64, id);
}

static char *text_of(ProtobufCBinaryData field) {
    return field.len ? g_strndup((const char *)field.data, field.len) : g_strdup("");
}

static char *error_of(ProtobufCBinaryData field) {
    return field.len ? text_of(field) : NULL;
}

static Framefold__UnitFunction *encode_function(ff_arena_t *arena, ff_parsed_function_t *function,
                                                bool with_body) {
    Framefold__UnitFunction *message = FF_NEW(arena, Framefold__UnitFunction, 1);
    framefold__unit_function__init(message);
    message->name = ff_data_of_text(function->name);
    message->line = function->line;
    message->error = ff_data_of_text(function->error);
    if (function->error)
        return message;
    message->stage = function->stage;
    message->gpu = function->gpu;
    message->wave_size = function->wave_size;
    if (with_body)
        message->body.data = (uint8_t *)g_bytes_get_data(function->body, &message->body.len);
    else
        message->digest = (ProtobufCBinaryData){FF_DIGEST_SIZE, function->digest.bytes};
    if (with_body && function->variables)
        message->variables = ff_data_of(function->variables);
    message->n_line_steps = FF_COUNT(function->lines);
    message->line_steps = FF_NEW(arena, uint32_t, message->n_line_steps);
    for (uint32_t i = 0; i < message->n_line_steps; i++)
        message->line_steps[i] = function->lines[i] - (i ? function->lines[i - 1] : function->line);
    message->n_object_ids = FF_COUNT(function->object_ids);
    message->object_ids = function->object_ids;
    return message;
}

GBytes *ff_parsed_encode(const ff_parsed_file_t *parsed, bool with_bodies) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__Unit message = FRAMEFOLD__UNIT__INIT;
    message.path = ff_data_of_text(parsed->path);
    message.text_name = ff_data_of_text(parsed->text_name);
    message.module = ff_data_of_text(parsed->module);
    message.corpus = ff_data_of_text(parsed->corpus);
    message.error = ff_data_of_text(parsed->error);
    message.continues = parsed->continues;
    message.functions = FF_NEW(&arena, Framefold__UnitFunction *, FF_COUNT(parsed->functions));
    FF_EACH (function, parsed->functions)
        message.functions[message.n_functions++] = encode_function(&arena, function, with_bodies);
    return ff_message_pack(&message.base);
}

static bool is_well_formed(const Framefold__UnitFunction *message, bool with_body) {
    return message->error.len ||
           (message->stage < FF_STAGE_COUNT && strlen(message->gpu) < FF_GPU_NAME_SIZE &&
            (with_body ? message->body.len > 0 : message->digest.len == FF_DIGEST_SIZE));
}

static ff_parsed_function_t decode_function(const Framefold__UnitFunction *message, bool with_body) {
    ff_parsed_function_t function = {
        .name = text_of(message->name), .line = message->line, .error = error_of(message->error)};
    if (function.error)
        return function;
    function.stage = message->stage;
    function.wave_size = message->wave_size;
    g_strlcpy(function.gpu, message->gpu, sizeof function.gpu);
    if (with_body)
        set_body(&function, g_bytes_new(message->body.data, message->body.len));
    else
        memcpy(function.digest.bytes, message->digest.data, FF_DIGEST_SIZE);
    function.variables = ff_variables_of_field(message->variables);
    FF_APPEND(function.lines, message->line_steps, message->n_line_steps);
    for (uint32_t i = 0; i < FF_COUNT(function.lines); i++)
        function.lines[i] += i ? function.lines[i - 1] : function.line;
    FF_APPEND(function.object_ids, message->object_ids, message->n_object_ids);
    return function;
}

ff_parsed_file_t *ff_parsed_decode(GBytes *bytes, bool with_bodies) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Unit *message = ff_message_unpack(&arena, &framefold__unit__descriptor, bytes);
    if (!message)
        return NULL;
    g_autoptr(ff_parsed_file_t) parsed = g_new(ff_parsed_file_t, 1);
    *parsed = (ff_parsed_file_t){.path = text_of(message->path),
                                 .text_name = text_of(message->text_name),
                                 .module = text_of(message->module),
                                 .corpus = text_of(message->corpus),
                                 .error = error_of(message->error),
                                 .continues = message->continues};
    for (size_t i = 0; i < message->n_functions; i++) {
        if (!is_well_formed(message->functions[i], with_bodies))
            return NULL;
        arrput(parsed->functions, decode_function(message->functions[i], with_bodies));
    }
    return g_steal_pointer(&parsed);
}
