#include "report/why/variables.h"

static int largest_first(const void *left, const void *right) {
    const ff_why_variable_t *a = left;
    const ff_why_variable_t *b = right;
    if (a->is_dynamic != b->is_dynamic)
        return FF_COMPARE(b->is_dynamic, a->is_dynamic);
    return a->size != b->size ? FF_COMPARE(b->size, a->size) : FF_COMPARE(a->id, b->id);
}

static bool is_variable(const ff_object_t *object) {
    return object->type != FF_OBJECT_SPILL_SLOT && object->stack_id == FF_STACK_DEFAULT &&
           !(object->flags & FF_OBJECT_FIXED);
}

static ff_variable_t better_source(ff_variable_t of_frame, ff_variable_t of_ir) {
    of_ir.name = of_ir.name ? of_ir.name : of_frame.name;
    return of_frame.line ? of_frame : of_ir;
}

void ff_why_list_variables(ff_arena_t *arena, ff_why_frame_t *frame, const ff_why_captured_t *captured) {
    const ff_function_t *function = captured->function;
    uint32_t count = 0;
    FF_EACH (object, function->objects)
        count += is_variable(object);
    frame->variable_count = 0;
    if (!count)
        return;
    const ff_module_t *module = captured->mir ? ff_mir_module(captured->mir) : NULL;
    const ff_variable_t *names = ff_variables_decode(arena, captured->variables, FF_COUNT(function->objects));
    const ff_alloca_t *allocas = module ? ff_mir_allocas(arena, captured->mir, captured->index) : NULL;
    bool knows_all_allocas = allocas && function->properties.stage == FF_STAGE_LOCALS;
    frame->variables = FF_NEW(arena, ff_why_variable_t, count);
    for (uint32_t i = 0; i < FF_COUNT(function->objects); i++) {
        const ff_object_t *object = &function->objects[i];
        if (!is_variable(object))
            continue;
        frame->variables[frame->variable_count++] = (ff_why_variable_t){
            .source = allocas ? better_source(names[i], allocas[i].source) : names[i],
            .id = object->id,
            .size = (uint64_t)MAX(object->size, 0),
            .is_dynamic = object->type == FF_OBJECT_VARIABLE_SIZED,
            .is_temporary = knows_all_allocas && !allocas[i].type && !names[i].name,
            .is_unoptimised = module && ff_module_attribute(module, captured->name, "optnone").begin,
            .alloca = allocas ? allocas[i] : (ff_alloca_t){0},
        };
    }
    qsort(frame->variables, count, sizeof *frame->variables, largest_first);
}

/* Size matters only to an array that could otherwise be indexed in registers. */
static bool is_too_large(const ff_why_variable_t *variable) {
    const ff_use_t *uses = variable->alloca.uses;
    return variable->alloca.type && variable->size > FF_MOST_INDEXED_BYTES && !variable->is_unoptimised &&
           (uses[FF_USE_INDEXED].is_found ||
            !(uses[FF_USE_PASSED].is_found || uses[FF_USE_COPIED].is_found || uses[FF_USE_STORED].is_found ||
              uses[FF_USE_VOLATILE].is_found));
}

bool ff_why_has_reason(const ff_why_variable_t *variable, uint32_t reason) {
    switch (reason) {
    case FF_REASON_SIZE:
        return is_too_large(variable);
    case FF_REASON_DYNAMIC_SIZE:
        return variable->is_dynamic;
    case FF_REASON_TEMPORARY:
        return variable->is_temporary;
    case FF_REASON_UNOPTIMISED:
        return variable->is_unoptimised;
    default:
        return variable->alloca.uses[reason].is_found;
    }
}
