#include "proto/columns.h"

#include <string.h>

#define ROWS(table, field) G_STRUCT_MEMBER(size_t, table, (field)->quantifier_offset)
#define CELLS(table, field) G_STRUCT_MEMBER(uint8_t *, table, (field)->offset)

static size_t cell_size(const ProtobufCFieldDescriptor *field) {
    return field->type == PROTOBUF_C_TYPE_UINT32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static bool is_all_zero(const uint8_t *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void *ff_columns_leave_out_zeros(void *table) {
    const ProtobufCMessageDescriptor *type = ((ProtobufCMessage *)table)->descriptor;
    for (const ProtobufCFieldDescriptor *field = type->fields + 1; field < type->fields + type->n_fields;
         field++)
        if (is_all_zero(CELLS(table, field), ROWS(table, field) * cell_size(field)))
            ROWS(table, field) = 0;
    return table;
}

bool ff_columns_restore(ff_arena_t *arena, void *table) {
    if (!table)
        return false;
    const ProtobufCMessageDescriptor *type = ((ProtobufCMessage *)table)->descriptor;
    size_t rows = ROWS(table, type->fields);
    for (const ProtobufCFieldDescriptor *field = type->fields + 1; field < type->fields + type->n_fields;
         field++) {
        if (ROWS(table, field) == rows)
            continue;
        if (ROWS(table, field) != 0)
            return false;
        ROWS(table, field) = rows;
        CELLS(table, field) = ff_arena_alloc(arena, rows, cell_size(field));
    }
    return true;
}
