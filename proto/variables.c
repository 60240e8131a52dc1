#include "proto/variables.h"

#include "proto/pack.pb-c.h"

enum {
    FORMAT = 1,
};

GBytes *ff_variables_encode(const ff_variable_t *variables, uint32_t count) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__Variables message = FRAMEFOLD__VARIABLES__INIT;
    message.format = FORMAT;
    message.variables = FF_NEW(&arena, Framefold__Variable *, count);
    for (uint32_t object = 0; object < count; object++) {
        if (!variables[object].name)
            continue;
        Framefold__Variable *variable = FF_NEW(&arena, Framefold__Variable, 1);
        framefold__variable__init(variable);
        variable->object = object;
        variable->name = ff_data_of_text(variables[object].name);
        variable->file = ff_data_of_text(variables[object].file);
        variable->line = variables[object].line;
        message.variables[message.n_variables++] = variable;
    }
    return message.n_variables ? ff_message_pack(&message.base) : NULL;
}

static const char *text_of(ff_arena_t *arena, ProtobufCBinaryData field) {
    return field.len ? memcpy(FF_NEW(arena, char, field.len + 1), field.data, field.len) : NULL;
}

ff_variable_t *ff_variables_decode(ff_arena_t *arena, GBytes *bytes, uint32_t count) {
    ff_variable_t *variables = FF_NEW(arena, ff_variable_t, count);
    const Framefold__Variables *message =
        bytes ? ff_message_unpack(arena, &framefold__variables__descriptor, bytes) : NULL;
    for (size_t i = 0; message && message->format == FORMAT && i < message->n_variables; i++) {
        const Framefold__Variable *variable = message->variables[i];
        if (variable->object < count)
            variables[variable->object] = (ff_variable_t){text_of(arena, variable->name),
                                                          text_of(arena, variable->file), variable->line};
    }
    return variables;
}

GBytes *ff_variables_of_field(ProtobufCBinaryData field) {
    return field.len ? g_bytes_new(field.data, field.len) : NULL;
}
