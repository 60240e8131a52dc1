#include "worker/check/pointers.h"

enum {
    ADDRESS_SPACE_CONSTANT = 4,
    ADDRESS_SPACE_CONSTANT_32 = 6,
    REGISTER_DWORDS = FF_FILE_NAMED * FF_MAX_FILE_HALVES / 2,
};

/* How an opcode treats its inputs. */
typedef enum {
    COMPUTES,      /* results derive from all of them */
    LOADS,         /* all are the address */
    DATA_FIRST,    /* a store or an atomic: the first is data, the others the address */
    ADDRESS_FIRST, /* the other way round */
    OPAQUE,        /* any may be an address, and any may escape */
} form_t;

typedef struct {
    uint32_t target;
    uint32_t next;
} edge_t;

/* Nodes are the virtual registers, then the objects, and last one for all that has escaped. */
struct ff_pointers {
    const ff_checker_t *checker;
    uint8_t *forms; /* of each name */
    uint32_t first_object;
    uint32_t escaped;
    ff_provenance_t *nodes;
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
        return data_first ? DATA_FIRST : ADDRESS_FIRST;
    }
    if (g_str_has_prefix(name, "DS_READ") || g_str_has_prefix(name, "S_LOAD") ||
        g_str_has_prefix(name, "S_BUFFER_LOAD"))
        return LOADS;
    static const char *const opaque[] = {"DS_",         "IMAGE_",  "TBUFFER_",  "INLINEASM",  "SI_CALL",
                                         "SI_TCRETURN", "S_STORE", "S_BUFFER_", "S_SCRATCH_", "S_ATOMIC"};
    for (size_t i = 0; i < G_N_ELEMENTS(opaque); i++)
        if (g_str_has_prefix(name, opaque[i]))
            return OPAQUE;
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

static void add_edge(ff_pointers_t *pointers, uint32_t source, uint32_t target) {
    if (source == FF_NONE || target == FF_NONE || source == target)
        return;
    arrput(pointers->edges, ((edge_t){target, pointers->first_edges[source]}));
    pointers->first_edges[source] = FF_COUNT(pointers->edges) - 1;
}

/* `input` counts the operands that are not definitions. */
static bool is_data(form_t form, uint32_t input) {
    return form == OPAQUE || (form == DATA_FIRST && input == 0) || (form == ADDRESS_FIRST && input > 0);
}

static bool reads_only_constants(const ff_function_t *function, const ff_instruction_t *instruction) {
    FF_EACH_IN (access, function->accesses, instruction->accesses)
        if (access->address_space != ADDRESS_SPACE_CONSTANT &&
            access->address_space != ADDRESS_SPACE_CONSTANT_32)
            return false;
    return instruction->accesses.count > 0;
}

static void add_edges(ff_pointers_t *pointers, uint32_t index) {
    const ff_function_t *function = pointers->checker->before.function;
    const ff_instruction_t *instruction = &function->instructions[index];
    form_t form = form_of(pointers, instruction);
    uint32_t input = 0;
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        uint32_t node = node_of(pointers, operand, index);
        if (!(operand->flags & FF_OPERAND_DEF)) {
            if (is_data(form, input++))
                add_edge(pointers, node, pointers->escaped);
            continue;
        }
        if (form != COMPUTES && !reads_only_constants(function, instruction))
            add_edge(pointers, pointers->escaped, node);
        /* A 16-bit load keeps half of one of its inputs. */
        if (node != FF_NONE && (form == COMPUTES || strstr(function->names[instruction->opcode], "_D16")))
            FF_EACH_IN (use, function->operands, instruction->operands)
                if (!(use->flags & FF_OPERAND_DEF))
                    add_edge(pointers, node_of(pointers, use, index), node);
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
    pointers->first_edges = new_unset(pointers->escaped + 1, sizeof *pointers->first_edges);
    pointers->first_writes = new_unset(REGISTER_DWORDS, sizeof *pointers->first_writes);
    find_first_writes(pointers);
    for (uint32_t i = 0; i < FF_COUNT(function->instructions); i++)
        if (checker->before.roles[i] != FF_ROLE_IGNORED)
            add_edges(pointers, i);
    propagate(pointers);
    return pointers;
}

void ff_pointers_destroy(ff_pointers_t *pointers) {
    g_free(pointers->forms);
    g_free(pointers->nodes);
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
        if ((!is_data(form, input++) || form == OPAQUE) && node != FF_NONE)
            merge(&address, pointers->nodes[node]);
    }
    return address;
}
