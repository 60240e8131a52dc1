#include "worker/frame/check/pointers.h"

enum {
    ADDRESS_SPACE_CONSTANT = 4,
    ADDRESS_SPACE_CONSTANT_32 = 6,
    REGISTER_DWORDS = FF_FILE_NAMED * FF_MAX_FILE_HALVES / 2,
};

/* How an opcode treats its inputs. */
typedef enum {
    COMPUTES,      /* results derive from all of them */
    SUBTRACTS,     /* likewise, and they show how the inputs compare */
    COMPARES,      /* results show only that */
    LOADS,         /* all are the address */
    DATA_FIRST,    /* a store or an atomic: the first is data, the others the address */
    ADDRESS_FIRST, /* the other way round */
    OPAQUE,        /* any may be an address, and any may escape */
    CALLS,         /* likewise, and it may access whatever has escaped */
} form_t;

typedef enum {
    DERIVES,  /* the target is a node */
    ACCESSES, /* the target is an instruction, here and below */
    IS_STORED,
    IS_COMPARED,
} edge_kind_t;

typedef struct {
    edge_kind_t kind;
    uint32_t target;
    uint32_t position; /* of the operand that is compared */
    uint32_t next;
} edge_t;

typedef struct {
    uint32_t visitor;  /* the object, plus 1, whose uses were last followed through it */
    uint32_t phi_rank; /* as `first_phi`, once it is defined */
    bool is_defined;
    bool is_loaded; /* it may derive from what has escaped */
} note_t;

/* Nodes are the virtual registers, then the objects, and last one for all that has escaped. */
struct ff_pointers {
    const ff_checker_t *checker;
    uint8_t *forms; /* of each name */
    uint32_t first_object;
    uint32_t escaped;
    ff_provenance_t *nodes;
    note_t *notes;
    uint32_t *first_edges;
    edge_t *edges;
    uint32_t *first_writes; /* of each physical register */
};

static form_t form_of_name(const char *name) {
    bool data_first = g_str_has_prefix(name, "BUFFER_") || g_str_has_prefix(name, "SCRATCH_") ||
                      g_str_has_prefix(name, "SI_SPILL_");
    bool address_first = g_str_has_prefix(name, "FLAT_") || g_str_has_prefix(name, "GLOBAL_");
    if (data_first || address_first) {
        if (strstr(name, "_LOAD") || strstr(name, "_RESTORE"))
            return LOADS;
        if (g_str_has_suffix(name, "_TO_VGPR"))
            return COMPUTES;
        return data_first || strstr(name, "_ADDTID") ? DATA_FIRST : ADDRESS_FIRST;
    }
    if (g_str_has_prefix(name, "DS_READ") || g_str_has_prefix(name, "S_LOAD") ||
        g_str_has_prefix(name, "S_BUFFER_LOAD"))
        return LOADS;
    static const struct {
        const char *prefix;
        form_t form;
    } forms[] = {
        {"DS_", OPAQUE},       {"IMAGE_", OPAQUE},     {"TBUFFER_", OPAQUE},   {"S_STORE", OPAQUE},
        {"S_BUFFER_", OPAQUE}, {"S_SCRATCH_", OPAQUE}, {"S_ATOMIC", OPAQUE},   {"INLINEASM", CALLS},
        {"SI_CALL", CALLS},    {"SI_TCRETURN", CALLS}, {"SI_CS_CHAIN", CALLS}, {"S_SWAPPC", CALLS},
        {"S_CALL", CALLS},     {"V_CMP", COMPARES},    {"S_CMP", COMPARES},    {"V_SUB", SUBTRACTS},
        {"S_SUB", SUBTRACTS},  {"S_USUBO", SUBTRACTS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_has_prefix(name, forms[i].prefix))
            return forms[i].form;
    return COMPUTES;
}

bool ff_check_stores_through(const ff_function_t *function, const ff_instruction_t *instruction,
                             uint32_t position) {
    return position > 0 && form_of_name(function->names[instruction->opcode]) == DATA_FIRST;
}

static form_t form_of(const ff_pointers_t *pointers, const ff_instruction_t *instruction) {
    form_t form = pointers->forms[instruction->opcode];
    return form == COMPUTES && instruction->accesses.count ? OPAQUE : form;
}

static bool may_access_frame(const ff_pointers_t *pointers, const ff_instruction_t *instruction) {
    const ff_function_t *function = pointers->checker->before.function;
    form_t form = form_of(pointers, instruction);
    if (form < LOADS || form == CALLS)
        return form == CALLS;
    /* A scalar load cannot read a lane's memory, though its memory operand may name no address space. */
    const char *name = function->names[instruction->opcode];
    if (form == LOADS && g_str_has_prefix(name, "S_"))
        return false;
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->address_space == FF_ADDRESS_SPACE_PRIVATE ||
            access->address_space == FF_ADDRESS_SPACE_FLAT)
            return true;
    return !instruction->accesses.count && !g_str_has_prefix(name, "GLOBAL_") &&
           !g_str_has_prefix(name, "DS_");
}

/* Flags and exec hold no address; nor does what addresses the frame as a whole. */
static bool may_hold_address(const ff_pointers_t *pointers, const ff_operand_t *operand) {
    ff_physreg_t reg = (ff_physreg_t)operand->value;
    ff_register_file_t file = ff_physreg_file(reg);
    if (file == FF_FILE_SPECIAL)
        return !(operand->flags & FF_OPERAND_IMPLICIT) && (reg == FF_M0 || ff_physregs_overlap(reg, FF_VCC));
    const ff_properties_t *properties = &pointers->checker->before.function->properties;
    return file != FF_FILE_NONE && file != FF_FILE_NAMED && reg != properties->stack_pointer &&
           reg != properties->scratch_resource;
}

static uint32_t *first_write(const ff_pointers_t *pointers, ff_physreg_t reg, uint32_t half) {
    return &pointers
                ->first_writes[(ff_physreg_file(reg) * FF_MAX_FILE_HALVES + ff_physreg_first(reg) + half) /
                               2];
}

/* An incoming argument cannot point at a local. */
static bool is_incoming(const ff_pointers_t *pointers, ff_physreg_t reg, uint32_t instruction) {
    const ff_checker_t *checker = pointers->checker;
    bool runs_once = instruction < checker->before.function->blocks[0].instructions.count &&
                     !checker->graph.incoming[0].count;
    for (uint32_t half = 0; half < ff_physreg_halves(reg); half++)
        if (*first_write(pointers, reg, half) < (runs_once ? instruction : FF_NONE))
            return false;
    return true;
}

static uint32_t node_of(const ff_pointers_t *pointers, const ff_operand_t *operand, uint32_t instruction) {
    if (operand->kind == FF_OPERAND_VREG)
        return (uint32_t)operand->value;
    if (operand->kind == FF_OPERAND_OBJECT)
        return pointers->first_object + (uint32_t)operand->value;
    if (operand->kind != FF_OPERAND_PHYSREG || !may_hold_address(pointers, operand))
        return FF_NONE;
    bool is_clean = !(operand->flags & FF_OPERAND_DEF) &&
                    is_incoming(pointers, (ff_physreg_t)operand->value, instruction);
    return is_clean ? FF_NONE : pointers->escaped;
}

static void add_edge(ff_pointers_t *pointers, uint32_t source, edge_t edge) {
    if (source == FF_NONE)
        return;
    edge.next = pointers->first_edges[source];
    pointers->first_edges[source] = FF_COUNT(pointers->edges);
    arrput(pointers->edges, edge);
}

static void derive(ff_pointers_t *pointers, uint32_t source, uint32_t target) {
    if (target != FF_NONE && source != target)
        add_edge(pointers, source, (edge_t){DERIVES, .target = target});
}

/* `input` counts the operands that are not definitions. */
static bool is_data(form_t form, uint32_t input) {
    return form >= OPAQUE || (form == DATA_FIRST && input == 0) || (form == ADDRESS_FIRST && input == 1);
}

static bool is_address(form_t form, uint32_t input) {
    return form >= OPAQUE || !is_data(form, input);
}

/* The input of which a 16-bit load keeps half; otherwise NULL. */
static const ff_operand_t *kept_half(const ff_function_t *function, const ff_instruction_t *instruction) {
    const ff_operand_t *last = NULL;
    if (strstr(function->names[instruction->opcode], "_D16"))
        FF_EACH_IN (operand, function->operands, instruction->operands)
            last = operand->flags & (FF_OPERAND_IMPLICIT | FF_OPERAND_DEF) ? last : operand;
    return last;
}

static bool writes_memory(const ff_function_t *function, const ff_instruction_t *instruction, form_t form) {
    if (form != OPAQUE)
        return form == DATA_FIRST || form == ADDRESS_FIRST;
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->flags & FF_ACCESS_STORE)
            return true;
    const char *name = function->names[instruction->opcode];
    return strstr(name, "_WRITE") || strstr(name, "_STORE");
}

static bool reads_only_constants(const ff_function_t *function, const ff_instruction_t *instruction) {
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->address_space != ADDRESS_SPACE_CONSTANT &&
            access->address_space != ADDRESS_SPACE_CONSTANT_32)
            return false;
    return instruction->accesses.count > 0;
}

static void add_input(ff_pointers_t *pointers, uint32_t index, uint32_t position, uint32_t input) {
    const ff_function_t *function = pointers->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    form_t form = form_of(pointers, instruction);
    const ff_operand_t *operand = ff_operand_at(function, instruction, position);
    uint32_t node = form == COMPUTES ? FF_NONE : node_of(pointers, operand, index);
    if (node == FF_NONE)
        return;
    if (form == COMPARES || form == SUBTRACTS)
        add_edge(pointers, node, (edge_t){IS_COMPARED, .target = index, .position = position});
    if (is_address(form, input) && may_access_frame(pointers, instruction) &&
        operand != kept_half(function, instruction))
        add_edge(pointers, node, (edge_t){ACCESSES, .target = index});
    if (!is_data(form, input))
        return;
    derive(pointers, node, pointers->escaped);
    if (writes_memory(function, instruction, form))
        add_edge(pointers, node, (edge_t){IS_STORED, .target = index});
}

/* `returns` says that a physical register written here is the function's result. */
static void add_result(ff_pointers_t *pointers, uint32_t index, uint32_t rank, uint32_t node, bool returns) {
    const ff_function_t *function = pointers->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    form_t form = form_of(pointers, instruction);
    note_t *note = &pointers->notes[node];
    bool is_phi = g_str_equal(function->names[instruction->opcode], "PHI");
    note->phi_rank = is_phi ? rank : FF_NONE;
    if (note->is_defined)
        note->phi_rank = 0;
    note->is_defined = true;
    if (form >= LOADS) {
        if (!reads_only_constants(function, instruction))
            derive(pointers, pointers->escaped, node);
        const ff_operand_t *half = kept_half(function, instruction);
        if (half)
            derive(pointers, node_of(pointers, half, index), node);
        return;
    }
    FF_EACH_IN (use, function->operands, instruction->operands) {
        if (form == COMPARES || (use->flags & FF_OPERAND_DEF))
            continue;
        derive(pointers, node_of(pointers, use, index), node);
        if (returns && node == pointers->escaped)
            add_edge(pointers, node_of(pointers, use, index), (edge_t){IS_STORED, .target = index});
    }
}

static void add_block(ff_pointers_t *pointers, ff_range_t range, uint32_t rank) {
    const ff_checker_t *checker = pointers->checker;
    const ff_function_t *function = checker->before.function;
    bool returns = false;
    for (uint32_t index = ff_range_end(range); index-- > range.first;) {
        const ff_instruction_t *instruction = &function->instructions[index];
        if (checker->before.roles[index] == FF_ROLE_IGNORED)
            continue;
        returns |= ff_meaning_of(checker, instruction).effect == FF_DOES_RETURN ||
                   (index + 1 == ff_range_end(range) &&
                    g_str_equal(function->names[instruction->opcode], "SI_RETURN_TO_EPILOG"));
        returns &= form_of(pointers, instruction) != CALLS;
        for (uint32_t position = 0, input = 0; position < instruction->operands.count; position++) {
            const ff_operand_t *operand = ff_operand_at(function, instruction, position);
            if (!(operand->flags & FF_OPERAND_DEF))
                add_input(pointers, index, position, input++);
            else if (node_of(pointers, operand, index) != FF_NONE)
                add_result(pointers, index, rank, node_of(pointers, operand, index), returns);
        }
    }
}

static void find_first_writes(ff_pointers_t *pointers) {
    const ff_function_t *function = pointers->checker->before.function;
    for (uint32_t i = FF_COUNT(function->instructions); i-- > 0;) {
        FF_EACH_IN (operand, function->operands, function->instructions[i].operands)
            if (operand->kind == FF_OPERAND_PHYSREG && (operand->flags & FF_OPERAND_DEF) &&
                may_hold_address(pointers, operand))
                for (uint32_t half = 0; half < ff_physreg_halves((ff_physreg_t)operand->value); half++)
                    *first_write(pointers, (ff_physreg_t)operand->value, half) = i;
    }
}

static bool merge(ff_provenance_t *into, ff_provenance_t from) {
    ff_provenance_t old = *into;
    if (from.object != FF_NONE && from.object != into->object)
        into->object = into->object == FF_NONE ? from.object : FF_SEVERAL_OBJECTS;
    if (into->shared == FF_NONE)
        into->shared = from.shared;
    return into->object != old.object || into->shared != old.shared;
}

static void propagate(ff_pointers_t *pointers) {
    uint32_t *pending = NULL;
    for (uint32_t node = pointers->first_object; node < pointers->escaped; node++) {
        uint32_t object = node - pointers->first_object;
        pointers->nodes[node] =
            (ff_provenance_t){object, pointers->checker->homes[object].is_shared ? object : FF_NONE};
        arrput(pending, node);
    }
    while (FF_COUNT(pending)) {
        uint32_t node = arrpop(pending);
        for (uint32_t edge = pointers->first_edges[node]; edge < FF_COUNT(pointers->edges);
             edge = pointers->edges[edge].next) {
            if (pointers->edges[edge].kind != DERIVES)
                continue;
            uint32_t target = pointers->edges[edge].target;
            ff_provenance_t from = pointers->nodes[node];
            if (target == pointers->escaped)
                from.object = FF_NONE;
            if (merge(&pointers->nodes[target], from))
                arrput(pending, target);
        }
    }
    arrfree(pending);
}

static void find_loaded_values(ff_pointers_t *pointers) {
    uint32_t *pending = NULL;
    pointers->notes[pointers->escaped].is_loaded = true;
    arrput(pending, pointers->escaped);
    while (FF_COUNT(pending)) {
        for (uint32_t at = pointers->first_edges[arrpop(pending)]; at < FF_COUNT(pointers->edges);
             at = pointers->edges[at].next) {
            const edge_t *edge = &pointers->edges[at];
            if (edge->kind == DERIVES && !pointers->notes[edge->target].is_loaded) {
                pointers->notes[edge->target].is_loaded = true;
                arrput(pending, edge->target);
            }
        }
    }
    arrfree(pending);
}

/* Every field of the result is FF_NONE. */
static void *new_unset(size_t count, size_t size) {
    return memset(g_malloc_n(count, size), 0xff, count * size);
}

ff_pointers_t *ff_pointers_new(const ff_checker_t *checker) {
    const ff_function_t *function = checker->before.function;
    ff_pointers_t *pointers = g_new0(ff_pointers_t, 1);
    pointers->checker = checker;
    pointers->forms = g_new(uint8_t, FF_COUNT(function->names));
    for (uint32_t name = 0; name < FF_COUNT(function->names); name++)
        pointers->forms[name] = form_of_name(function->names[name]);
    pointers->first_object = FF_COUNT(function->vregs);
    pointers->escaped = pointers->first_object + FF_COUNT(function->objects);
    pointers->nodes = new_unset(pointers->escaped + 1, sizeof *pointers->nodes);
    pointers->notes = g_new0(note_t, pointers->escaped + 1);
    pointers->first_edges = new_unset(pointers->escaped + 1, sizeof *pointers->first_edges);
    pointers->first_writes = new_unset(REGISTER_DWORDS, sizeof *pointers->first_writes);
    find_first_writes(pointers);
    FF_EACH (block, function->blocks)
        add_block(pointers, block->instructions, checker->graph.rank[block - function->blocks]);
    propagate(pointers);
    find_loaded_values(pointers);
    return pointers;
}

void ff_pointers_destroy(ff_pointers_t *pointers) {
    g_free(pointers->forms);
    g_free(pointers->nodes);
    g_free(pointers->notes);
    g_free(pointers->first_edges);
    arrfree(pointers->edges);
    g_free(pointers->first_writes);
    g_free(pointers);
}

ff_provenance_t ff_pointers_address(const ff_pointers_t *pointers, uint32_t instruction) {
    const ff_function_t *function = pointers->checker->before.function;
    form_t form = form_of(pointers, &function->instructions[instruction]);
    ff_provenance_t address = {FF_NONE, FF_NONE};
    uint32_t input = 0;
    FF_EACH_IN (operand, function->operands, function->instructions[instruction].operands) {
        if (operand->flags & FF_OPERAND_DEF)
            continue;
        uint32_t node = node_of(pointers, operand, instruction);
        if (is_address(form, input++) && node != FF_NONE)
            merge(&address, pointers->nodes[node]);
    }
    return address;
}

bool ff_pointers_reaches_escaped(const ff_pointers_t *pointers, uint32_t instruction) {
    const ff_function_t *function = pointers->checker->before.function;
    const ff_instruction_t *access = &function->instructions[instruction];
    if (!may_access_frame(pointers, access))
        return false;
    form_t form = form_of(pointers, access);
    if (form == CALLS)
        return true;
    /* An address that names its object stays inside it, whatever index is added. */
    bool is_loaded = false;
    uint32_t input = 0;
    FF_EACH_IN (operand, function->operands, access->operands) {
        if ((operand->flags & FF_OPERAND_DEF) || !is_address(form, input++) ||
            operand == kept_half(function, access))
            continue;
        if (operand->kind == FF_OPERAND_OBJECT && form != OPAQUE)
            return false;
        uint32_t node = node_of(pointers, operand, instruction);
        is_loaded |= node != FF_NONE && pointers->notes[node].is_loaded;
    }
    return is_loaded;
}

static int compare_comparands(const void *a, const void *b) {
    const ff_comparand_t *x = a;
    const ff_comparand_t *y = b;
    return x->instruction != y->instruction ? FF_COMPARE(x->instruction, y->instruction)
                                            : FF_COMPARE(x->position, y->position);
}

/* Whether an input is loaded, and is not among the values that were just found to derive from the object. */
static bool reads_other_loaded_value(const ff_pointers_t *pointers, uint32_t instruction, uint32_t object) {
    const ff_function_t *function = pointers->checker->before.function;
    FF_EACH_IN (operand, function->operands, function->instructions[instruction].operands) {
        uint32_t node = operand->flags & FF_OPERAND_DEF ? FF_NONE : node_of(pointers, operand, instruction);
        if (node != FF_NONE && pointers->notes[node].is_loaded && pointers->notes[node].visitor != object + 1)
            return true;
    }
    return false;
}

ff_uses_t ff_pointers_uses(ff_pointers_t *pointers, uint32_t object) {
    ff_uses_t uses = {.first_phi = FF_NONE};
    uint32_t *pending = NULL;
    arrput(pending, pointers->first_object + object);
    while (FF_COUNT(pending)) {
        for (uint32_t at = pointers->first_edges[arrpop(pending)]; at < FF_COUNT(pointers->edges);
             at = pointers->edges[at].next) {
            const edge_t *edge = &pointers->edges[at];
            if (edge->kind == ACCESSES) {
                arrput(uses.accesses, edge->target);
            } else if (edge->kind == IS_COMPARED) {
                arrput(uses.comparands, ((ff_comparand_t){edge->target, edge->position}));
            } else if (edge->kind == IS_STORED) {
                uses.is_stored = true;
            } else if (edge->target == pointers->escaped) {
                uses.escapes = true;
            } else if (pointers->notes[edge->target].visitor != object + 1) {
                pointers->notes[edge->target].visitor = object + 1;
                uses.first_phi = MIN(uses.first_phi, pointers->notes[edge->target].phi_rank);
                arrput(pending, edge->target);
            }
        }
    }
    arrfree(pending);
    FF_SORT(uses.comparands, compare_comparands);
    FF_EACH (comparand, uses.comparands)
        uses.meets_loaded_value |= reads_other_loaded_value(pointers, comparand->instruction, object);
    return uses;
}

void ff_uses_clear(ff_uses_t *uses) {
    arrfree(uses->accesses);
    arrfree(uses->comparands);
}
