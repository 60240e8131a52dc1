#include "mir/ir_values.h"

#include "mir/module.h"
#include "mir/text_map.h"

#define ROOT_UNKNOWN 0
#define ROOT_OUTSIDE FF_NONE
#define ROOT_PENDING (FF_NONE - 1) /* no operand has a root yet */

typedef struct {
    uint32_t root;
    uint32_t rank;      /* among the values that are no allocas; FF_NONE if it is none of those */
    uint32_t first_use; /* among the uses of allocas, from 1; 0 if it is unused or no alloca */
    bool is_alloca;
    uint32_t *derived; /* the values that have it as a pointer operand */
} value_t;

struct ff_ir_values {
    ff_text_map_t *indices;
    value_t *values;
    uint32_t ranks;
    uint32_t alloca_uses;
};

static uint32_t value_named(ff_ir_values_t *all, ff_span_t name) {
    uint32_t index = ff_text_map_find(all->indices, name);
    if (index < FF_COUNT(all->values))
        return index;
    ff_text_map_add(all->indices, name, FF_COUNT(all->values));
    arrput(all->values, ((value_t){.root = ROOT_UNKNOWN, .rank = FF_NONE}));
    return FF_COUNT(all->values) - 1;
}

static uint32_t define(ff_ir_values_t *all, ff_span_t name, uint32_t root) {
    uint32_t index = value_named(all, name);
    all->values[index].root = root;
    all->values[index].rank = all->ranks++;
    return index;
}

static uint32_t meet(uint32_t a, uint32_t b) {
    if (a == ROOT_PENDING || b == ROOT_PENDING)
        return a == ROOT_PENDING ? b : a;
    return a == b ? a : ROOT_UNKNOWN;
}

/* An item of a list, such as `ptr addrspace(5) %8`. */
typedef struct {
    ff_span_t local; /* the name of the `%value` with which it ends, if it does */
    bool names_global;
    bool names_integer; /* inttoptr, which may give any address */
    bool is_undefined;
    bool is_last;
} item_t;

/* Takes text up to and with the next comma, `to` or closing bracket that is not nested. */
static item_t take_item(ff_span_t *rest) {
    item_t item = {0};
    size_t depth = 0;
    for (;;) {
        ff_span_t token = ff_ir_take_token(rest);
        bool closes = !ff_span_is_empty(token) && strchr(")]}>", *token.begin);
        item.is_last = ff_span_is_empty(token) || (closes && depth == 0);
        if (item.is_last || (depth == 0 && (ff_span_is(token, ",") || ff_span_is(token, "to"))))
            return item;
        depth += strchr("([{<", *token.begin) != NULL;
        depth -= closes;
        item.local = ff_span_is(token, "%") ? ff_ir_take_token(rest) : (ff_span_t){0};
        item.is_undefined = ff_span_is(token, "undef") || ff_span_is(token, "poison");
        item.names_global |= ff_span_is(token, "@");
        item.names_integer |= ff_span_is(token, "inttoptr");
    }
}

static uint32_t root_of_constant(item_t item) {
    return item.names_global && !item.names_integer ? ROOT_OUTSIDE : ROOT_UNKNOWN;
}

static void derive(ff_ir_values_t *all, uint32_t index, item_t operand) {
    if (operand.local.begin) {
        uint32_t from = value_named(all, operand.local);
        arrput(all->values[from].derived, index);
    } else if (!operand.is_undefined) { /* Nothing may be accessed through an undefined pointer. */
        all->values[index].root = meet(all->values[index].root, root_of_constant(operand));
    }
}

static bool skip_past(ff_span_t *rest, const char *wanted) {
    ff_span_t token;
    do
        token = ff_ir_take_token(rest);
    while (!ff_span_is_empty(token) && !ff_span_is(token, wanted));
    return !ff_span_is_empty(token);
}

/* Takes what follows `%name =`. */
static void scan_definition(ff_ir_values_t *all, ff_span_t name, ff_span_t rest) {
    static const char *const casts[] = {"bitcast", "addrspacecast", NULL};
    ff_span_t opcode = ff_ir_take_token(&rest);
    if (ff_span_is(opcode, "alloca")) {
        uint32_t index = value_named(all, name);
        all->values[index].is_alloca = true;
        all->values[index].root = index + 1;
    } else if (ff_span_is_any(opcode, casts)) {
        derive(all, define(all, name, ROOT_PENDING), take_item(&rest));
    } else if (ff_span_is(opcode, "getelementptr") || ff_span_is(opcode, "select")) {
        uint32_t index = define(all, name, ROOT_PENDING);
        take_item(&rest);
        derive(all, index, take_item(&rest));
        if (ff_span_is(opcode, "select"))
            derive(all, index, take_item(&rest));
    } else if (ff_span_is(opcode, "phi")) {
        uint32_t index = define(all, name, ROOT_PENDING);
        while (skip_past(&rest, "["))
            derive(all, index, take_item(&rest));
    } else {
        define(all, name, ROOT_UNKNOWN);
    }
}

static void note_alloca_uses(ff_ir_values_t *all, ff_span_t rest) {
    while (skip_past(&rest, "%")) {
        uint32_t index = ff_text_map_find(all->indices, ff_ir_take_token(&rest));
        if (index >= FF_COUNT(all->values) || !all->values[index].is_alloca)
            continue;
        all->alloca_uses++;
        if (!all->values[index].first_use)
            all->values[index].first_use = all->alloca_uses;
    }
}

static void scan_line(ff_ir_values_t *all, ff_span_t line) {
    /* Stack colouring takes a merged alloca out of debug records, so these are no uses. */
    if (ff_span_starts(line, "#dbg_") ||
        memmem(line.begin, ff_span_length(line), "@llvm.dbg.", strlen("@llvm.dbg.")))
        return;
    ff_span_t rest = line;
    if (ff_span_is(ff_ir_take_token(&rest), "%")) {
        ff_span_t name = ff_ir_take_token(&rest);
        if (ff_span_is(ff_ir_take_token(&rest), "=")) {
            scan_definition(all, name, rest);
            line = rest;
        }
    }
    note_alloca_uses(all, line);
}

static void scan_parameters(ff_ir_values_t *all, ff_span_t *rest) {
    if (!skip_past(rest, "@") || !skip_past(rest, "("))
        return;
    item_t parameter;
    do {
        parameter = take_item(rest);
        if (parameter.local.begin)
            define(all, parameter.local, ROOT_OUTSIDE);
    } while (!parameter.is_last);
}

/* A root changes at most twice, so each value is pushed at most three times. */
static void spread_roots(ff_ir_values_t *all) {
    uint32_t *pending = NULL;
    for (uint32_t i = 0; i < FF_COUNT(all->values); i++)
        arrput(pending, i);
    while (FF_COUNT(pending)) {
        const value_t *value = &all->values[arrpop(pending)];
        FF_EACH (index, value->derived) {
            uint32_t root = meet(all->values[*index].root, value->root);
            if (root != all->values[*index].root)
                arrput(pending, *index);
            all->values[*index].root = root;
        }
    }
    arrfree(pending);
}

ff_ir_values_t *ff_ir_values_scan(ff_span_t definition) {
    ff_ir_values_t *all = g_new0(ff_ir_values_t, 1);
    all->indices = ff_text_map_new();
    scan_parameters(all, &definition);
    while (!ff_span_is_empty(definition)) {
        ff_span_t line = ff_span_trim_start(ff_span_take_line(&definition));
        if (ff_span_starts(line, "}") || ff_span_starts(line, "define "))
            break;
        scan_line(all, line);
    }
    spread_roots(all);
    return all;
}

void ff_ir_values_destroy(ff_ir_values_t *values) {
    FF_EACH (value, values->values)
        arrfree(value->derived);
    arrfree(values->values);
    g_hash_table_unref(values->indices);
    g_free(values);
}

void ff_ir_append_stable_name(const ff_ir_values_t *values, ff_span_t name, GString *out) {
    uint32_t index = ff_text_map_find(values->indices, name);
    const value_t *value = index != FF_NONE && g_ascii_isdigit(*name.begin) ? &values->values[index] : NULL;
    if (value && value->first_use)
        g_string_append_printf(out, "<alloca %u>", value->first_use);
    else if (value && value->rank != FF_NONE)
        g_string_append_printf(out, "<value %u>", value->rank);
    else
        ff_span_append(out, name);
}

uint32_t ff_ir_root(const ff_ir_values_t *values, ff_span_t pointer) {
    if (!ff_span_starts(pointer, "%ir."))
        return root_of_constant(take_item(&pointer));
    pointer.begin += strlen("%ir.");
    uint32_t index = ff_text_map_find(values->indices, pointer);
    return index == FF_NONE || values->values[index].root == ROOT_PENDING ? ROOT_UNKNOWN
                                                                          : values->values[index].root;
}
