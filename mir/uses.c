#include "mir/uses.h"

#include "mir/source.h"

/* One line of IR, as llc prints it. */
typedef struct {
    ff_span_t result; /* without the %; empty if there is none */
    ff_span_t opcode;
    ff_span_t rest;
} statement_t;

typedef struct {
    ff_arena_t *arena;
    const ff_module_t *module;
    statement_t *statements;
    ff_text_map_t *value_indices;
    uint32_t **users; /* by value: the statements that name it */
    uint32_t *visits; /* by statement: the last alloca from which its result was derived, plus one */
} body_t;

static statement_t split(ff_span_t line) {
    static const char *const prefixes[] = {"tail", "musttail", "notail", NULL};
    statement_t statement = {.opcode = ff_ir_take_token(&line)};
    if (ff_span_is(statement.opcode, "%")) {
        statement.result = ff_ir_take_token(&line);
        ff_ir_take_token(&line);
        statement.opcode = ff_ir_take_token(&line);
    }
    if (ff_span_is_any(statement.opcode, prefixes))
        statement.opcode = ff_ir_take_token(&line);
    statement.rest = line;
    return statement;
}

static statement_t *read_statements(const ff_mir_file_t *file, uint32_t index) {
    ff_ir_facts_t facts = {0};
    if (file->module)
        ff_module_facts(file->module, file->sources[index].name, &facts);
    statement_t *statements = NULL;
    ff_span_t text = facts.definition;
    if (!ff_span_is_empty(text))
        ff_span_take_line(&text);
    while (!ff_span_is_empty(text)) {
        statement_t statement = split(ff_span_take_line(&text));
        if (ff_span_is(statement.opcode, "}") || ff_span_is(statement.opcode, "define"))
            break;
        if (!ff_span_is_empty(statement.opcode))
            arrput(statements, statement);
    }
    return statements;
}

static void find_users(body_t *body) {
    for (uint32_t i = 0; i < FF_COUNT(body->statements); i++) {
        for (ff_span_t rest = body->statements[i].rest; !ff_span_is_empty(rest);) {
            if (!ff_span_is(ff_ir_take_token(&rest), "%"))
                continue;
            ff_span_t name = ff_ir_take_token(&rest);
            uint32_t value = ff_text_map_find(body->value_indices, name);
            if (value >= FF_COUNT(body->users)) {
                value = FF_COUNT(body->users);
                ff_text_map_add(body->value_indices, name, value);
                arrput(body->users, NULL);
            }
            arrput(body->users[value], i);
        }
    }
}

/* Up to the next comma outside brackets, or to the bracket that closes the list. */
static ff_span_t take_operand(ff_span_t *rest) {
    ff_span_t operand = {rest->begin, rest->begin};
    for (int depth = 0; !ff_span_is_empty(*rest); operand.end = rest->begin) {
        ff_span_t token = ff_ir_take_token(rest);
        int first = ff_span_is_empty(token) ? ' ' : (unsigned char)*token.begin;
        depth += (strchr("([{<", first) != NULL) - (strchr(")]}>", first) != NULL);
        if (depth < 0)
            rest->begin = rest->end;
        if (depth < 0 || (depth == 0 && first == ','))
            break;
    }
    return ff_span_trim_start(operand);
}

/* The local value with which an operand ends; empty for a constant. */
static ff_span_t value_of(ff_span_t operand) {
    ff_span_t before = {0};
    ff_span_t last = {0};
    for (ff_span_t token; token = ff_ir_take_token(&operand), !ff_span_is_empty(token); last = token)
        before = last;
    return ff_span_is(before, "%") ? last : (ff_span_t){0};
}

static bool ends_with(ff_span_t operand, ff_span_t value) {
    ff_span_t found = value_of(operand);
    return found.begin && value.begin && ff_spans_equal(found, value);
}

/* What follows the first such token; empty if there is none. */
static ff_span_t after(ff_span_t text, const char *word) {
    while (!ff_span_is_empty(text) && !ff_span_is(ff_ir_take_token(&text), word)) {
    }
    return text;
}

static bool has_word(ff_span_t text, const char *word) {
    return !ff_span_is_empty(after(text, word));
}

static const char *keep(ff_arena_t *arena, ff_span_t text) {
    return memcpy(FF_NEW(arena, char, ff_span_length(text) + 1), text.begin, ff_span_length(text));
}

/* Leaves `rest` at the first argument. NULL for a pointer or inline assembly. */
static const char *take_callee(ff_arena_t *arena, ff_span_t *rest) {
    while (!ff_span_is_empty(*rest)) {
        ff_span_t sigil = ff_ir_take_token(rest);
        if (!ff_span_is(sigil, "@") && !ff_span_is(sigil, "%"))
            continue;
        g_autoptr(GString) name = ff_ir_take_name(rest);
        if (ff_span_starts(*rest, "(")) {
            rest->begin++;
            return *sigil.begin == '@' ? keep(arena, ff_span_of(name->str)) : NULL;
        }
    }
    return NULL;
}

static void note(const body_t *body, ff_use_t *use, const statement_t *statement, const char *callee) {
    if (use->is_found && use->place.line)
        return;
    use->is_found = true;
    use->place = ff_module_location(body->arena, body->module, after(statement->rest, "dbg"));
    use->place.name = callee;
}

/* Whether the result is the address again. */
static bool note_call(const body_t *body, ff_use_t *uses, const statement_t *statement, ff_span_t address) {
    static const char *const casts[] = {"llvm.amdgcn.addrspacecast", "llvm.ptrmask", "llvm.launder",
                                        "llvm.strip", NULL};
    ff_span_t arguments = statement->rest;
    const char *callee = take_callee(body->arena, &arguments);
    if (callee && g_str_has_prefix(callee, "llvm."))
        return ff_span_starts_any(ff_span_of(callee), casts);
    bool is_copied = false;
    while (!ff_span_is_empty(arguments)) {
        ff_span_t argument = take_operand(&arguments);
        is_copied |=
            ends_with(argument, address) &&
            (has_word(argument, "byval") || has_word(argument, "byref") || has_word(argument, "sret"));
    }
    note(body, &uses[is_copied ? FF_USE_COPIED : FF_USE_PASSED], statement, callee);
    return false;
}

static bool has_variable_index(ff_span_t operands) {
    take_operand(&operands); /* the type */
    take_operand(&operands); /* the address */
    while (!ff_span_is_empty(operands))
        if (!ff_span_is_empty(value_of(take_operand(&operands))))
            return true;
    return false;
}

/* Likewise. */
static bool note_use(const body_t *body, ff_use_t *uses, const statement_t *statement, ff_span_t address) {
    static const char *const accesses[] = {"load", "store", "atomicrmw", "cmpxchg", NULL};
    static const char *const choices[] = {"phi", "select", NULL};
    static const char *const casts[] = {"bitcast", "addrspacecast", "freeze", NULL};
    static const char *const captures[] = {"ptrtoint", "insertvalue", "insertelement", "ret", NULL};
    ff_span_t opcode = statement->opcode;
    ff_span_t operands = statement->rest;
    if (ff_span_is(opcode, "call") || ff_span_is(opcode, "invoke"))
        return note_call(body, uses, statement, address);
    if (ff_span_is(opcode, "getelementptr")) {
        if (has_variable_index(operands))
            note(body, &uses[FF_USE_INDEXED], statement, NULL);
        return true;
    }
    if (ff_span_is_any(opcode, choices)) {
        note(body, &uses[FF_USE_CHOSEN], statement, NULL);
        return true;
    }
    if (ff_span_is_any(opcode, captures) ||
        (ff_span_is(opcode, "store") && ends_with(take_operand(&operands), address)))
        note(body, &uses[FF_USE_STORED], statement, NULL);
    else if (ff_span_is_any(opcode, accesses) && has_word(statement->rest, "volatile"))
        note(body, &uses[FF_USE_VOLATILE], statement, NULL);
    return ff_span_is_any(opcode, casts);
}

/* A record of a plain value would be about some pointer to the variable. */
static void note_record(const body_t *body, ff_alloca_t *found, const statement_t *record,
                        ff_span_t address) {
    ff_span_t operands = after(record->rest, "(");
    bool is_first = ends_with(take_operand(&operands), address);
    ff_span_t variable = take_operand(&operands);
    bool is_home = ff_span_is(record->opcode, "#dbg_assign")  ? !is_first
                   : ff_span_is(record->opcode, "#dbg_value") ? has_word(operands, "DW_OP_deref")
                                                              : is_first;
    if (is_home && !found->source.name)
        found->source = ff_module_variable(body->arena, body->module, variable);
}

/* The optimiser may drop every record of a scalar, but its life still starts where it is declared. */
static bool starts_life(const statement_t *statement) {
    return ff_span_is(statement->opcode, "call") &&
           ff_span_starts(after(statement->rest, "@"), "llvm.lifetime.start");
}

static ff_alloca_t follow(body_t *body, uint32_t start) {
    ff_span_t operands = body->statements[start].rest;
    ff_alloca_t found = {.type = keep(body->arena, take_operand(&operands))};
    ff_span_t declaration = {0};
    uint32_t *addresses = NULL;
    arrput(addresses, start);
    for (uint32_t i = 0; i < FF_COUNT(addresses); i++) {
        ff_span_t address = body->statements[addresses[i]].result;
        uint32_t value = ff_span_is_empty(address) ? FF_NONE : ff_text_map_find(body->value_indices, address);
        const uint32_t *users = value < FF_COUNT(body->users) ? body->users[value] : NULL;
        FF_EACH (user, users) {
            if (ff_span_starts(body->statements[*user].opcode, "#dbg_")) {
                note_record(body, &found, &body->statements[*user], address);
            } else if (starts_life(&body->statements[*user])) {
                declaration = after(body->statements[*user].rest, "dbg");
            } else if (note_use(body, found.uses, &body->statements[*user], address) &&
                       body->visits[*user] != start + 1) {
                body->visits[*user] = start + 1;
                arrput(addresses, *user);
            }
        }
    }
    arrfree(addresses);
    if (!found.source.name && !ff_span_is_empty(declaration))
        found.source = ff_module_declaration(body->arena, body->module, declaration);
    return found;
}

ff_alloca_t *ff_mir_allocas(ff_arena_t *arena, const ff_mir_file_t *file, uint32_t index) {
    const ff_source_t *source = &file->sources[index];
    const ff_function_t *function = source->function;
    body_t body = {arena, file->module, read_statements(file, index), .value_indices = ff_text_map_new()};
    body.visits = FF_NEW(arena, uint32_t, FF_COUNT(body.statements));
    find_users(&body);
    uint32_t *in_order = NULL;
    g_autoptr(GHashTable) by_name = ff_text_map_new();
    for (uint32_t i = 0; i < FF_COUNT(body.statements); i++) {
        if (ff_span_is(body.statements[i].opcode, "alloca") && body.statements[i].result.begin) {
            arrput(in_order, i);
            g_autoptr(GString) name = ff_ir_take_name(&(ff_span_t[]){body.statements[i].result}[0]);
            ff_text_map_add(by_name, ff_span_of(name->str), i);
        }
    }
    ff_alloca_t *allocas = FF_NEW(arena, ff_alloca_t, FF_COUNT(function->objects));
    for (uint32_t i = 0; i < FF_COUNT(function->objects); i++) {
        const ff_object_t *object = &function->objects[i];
        if (object->type == FF_OBJECT_SPILL_SLOT || object->flags & FF_OBJECT_FIXED)
            continue;
        const char *name = ff_node_string(source->objects[i], "name");
        uint32_t start = *name ? ff_text_map_find(by_name, ff_span_of(name)) : FF_NONE;
        /* Instruction selection numbers the allocas first, and in order. */
        if (!*name && function->properties.stage == FF_STAGE_LOCALS && object->id < FF_COUNT(in_order))
            start = in_order[object->id];
        if (start < FF_COUNT(body.statements))
            allocas[i] = follow(&body, start);
    }
    FF_EACH (users, body.users)
        arrfree(*users);
    arrfree(body.users);
    arrfree(body.statements);
    arrfree(in_order);
    g_hash_table_unref(body.value_indices);
    return allocas;
}

const char **ff_mir_callees(ff_arena_t *arena, const ff_mir_file_t *file, uint32_t index) {
    statement_t *statements = read_statements(file, index);
    const char **callees = FF_NEW(arena, const char *, FF_COUNT(statements) + 1);
    size_t count = 0;
    FF_EACH (statement, statements) {
        const char *callee =
            ff_span_is(statement->opcode, "call") ? take_callee(arena, &statement->rest) : NULL;
        if (callee && !g_str_has_prefix(callee, "llvm.") && !g_strv_contains(callees, callee))
            callees[count++] = callee;
    }
    arrfree(statements);
    return callees;
}
