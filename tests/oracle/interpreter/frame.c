/* Private memory: the layout, the lives of locals, and what memory operands claim. */
#include "tests/oracle/interpreter/machine.h"
#include "tests/oracle/random.h"

enum {
    KERNEL_BASE = 64,   /* stands for 0, which has every alignment */
    FUNCTION_BASE = 48, /* a stack pointer is aligned to 16 and no more */
    LOWEST_FIXED_END = 128,
};

/* An address past `end`, with a gap, that has the alignment asked for and no more. */
static uint32_t place_after(uint32_t end, uint32_t alignment) {
    alignment = MAX(alignment, 4);
    return ((end / alignment + 1) | 1) * alignment;
}

static bool is_memory(const ff_object_t *object) {
    return object->stack_id == FF_STACK_DEFAULT && !(object->flags & FF_OBJECT_REMOVED);
}

static void lay_out(frame_t *frame, const ff_function_t *function) {
    const ff_object_t *objects = function->objects;
    uint32_t base = function->properties.flags & FF_FUNCTION_ENTRY ? KERNEL_BASE : FUNCTION_BASE;
    uint32_t fixed_end = LOWEST_FIXED_END;
    FF_EACH (object, objects)
        if (is_memory(object) && object->flags & FF_OBJECT_FIXED)
            fixed_end = MAX(fixed_end, base + (uint32_t)(object->offset + object->size));
    uint32_t block_alignment = 4;
    uint32_t block_size = 0;
    FF_EACH (object, objects)
        if (is_memory(object) && object->flags & FF_OBJECT_LOCAL_OFFSET) {
            block_alignment = MAX(block_alignment, object->alignment);
            block_size = MAX(block_size, (uint32_t)(object->offset + object->size));
        }
    uint32_t block = place_after(fixed_end, block_alignment);
    uint32_t end = block + block_size;
    FF_EACH (object, objects) {
        placed_object_t *placed = &frame->objects[object - objects];
        if (!is_memory(object)) {
            placed->scalars = g_new0(ff_value_t, object->size / 4);
        } else if (ff_object_is_loose(object)) {
            placed->address = place_after(end, object->alignment);
            end = placed->address + (uint32_t)object->size;
        } else {
            placed->address = (object->flags & FF_OBJECT_FIXED ? base : block) + (uint32_t)object->offset;
        }
    }
    frame->dwords = end / 4;
}

static void cover(machine_t *machine, uint32_t index) {
    frame_t *frame = &machine->frame;
    const ff_object_t *object = &machine->function->objects[index];
    const ff_object_t *originals = machine->original->objects;
    bool is_argument = index < FF_COUNT(originals) && originals[index].flags & FF_OBJECT_FIXED;
    uint32_t first = frame->objects[index].address / 4;
    for (uint32_t dword = first; dword < first + object->size / 4; dword++) {
        frame->owners[dword] = index;
        for (uint32_t lane = 0; is_argument && lane < FF_THREADS; lane++)
            frame->cells[dword * FF_THREADS + lane].value = defined(ff_mix(machine->input + dword, lane));
    }
}

void frame_init(machine_t *machine) {
    const ff_function_t *function = machine->function;
    frame_t *frame = &machine->frame;
    frame->objects = g_new0(placed_object_t, FF_COUNT(function->objects));
    lay_out(frame, function);
    frame->cells = g_new0(cell_t, (size_t)frame->dwords * FF_THREADS);
    frame->owners = g_new(uint32_t, frame->dwords);
    memset(frame->owners, 0xff, frame->dwords * sizeof *frame->owners);
    for (uint32_t i = 0; i < FF_COUNT(function->objects); i++)
        if (is_memory(&function->objects[i]))
            cover(machine, i);
    FF_EACH (instruction, function->instructions)
        if (instruction->operands.count == 1 &&
            g_str_equal(function->names[instruction->opcode], "LIFETIME_START")) {
            placed_object_t *object = &frame->objects[ff_operand_at(function, instruction, 0)->value];
            object->has_start = true;
            object->dead_lanes = ALL_THREADS;
        }
}

void frame_clear(machine_t *machine) {
    for (uint32_t i = 0; i < FF_COUNT(machine->function->objects); i++)
        g_free(machine->frame.objects[i].scalars);
    g_free(machine->frame.objects);
    g_free(machine->frame.owners);
    g_free(machine->frame.cells);
}

void mark_life(machine_t *machine, uint32_t object, bool starts) {
    placed_object_t *placed = &machine->frame.objects[object];
    uint32_t lanes = active_lanes(machine);
    if (starts) {
        placed->dead_lanes &= ~lanes;
    } else if (placed->has_start) {
        placed->dead_lanes |= lanes;
        for (uint32_t dword = 0; dword < machine->function->objects[object].size / 4; dword++)
            EACH_LANE (lane, lanes)
                machine->frame.cells[(placed->address / 4 + dword) * FF_THREADS + lane].value = 0;
    }
}

claim_t current_claim(const machine_t *machine) {
    const ff_instruction_t *instruction = machine->instruction;
    claim_t claim = {0};
    if (instruction->accesses.count == 0)
        return claim;
    const ff_access_t *access = &machine->function->accesses[instruction->accesses.first];
    if (access->pointer_kind == FF_POINTER_VALUE) {
        claim.by_pointer = access->pointer;
    } else if (access->pointer_kind == FF_POINTER_OBJECT) {
        claim.by_pointer = (uint64_t)1 << access->pointer % FF_MAX_GENERATED_OBJECTS;
        claim.first = (int16_t)access->offset;
        claim.end = (int16_t)(access->offset + access->size);
    }
    if (access->flags & (FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS)) {
        /* Each local has a type and a scope of its own. */
        const ff_function_t *original = machine->original;
        uint8_t locals =
            (uint8_t)original->accesses[original->instructions[instruction->origin].accesses.first].pointer;
        claim.by_type = access->flags & FF_ACCESS_TBAA ? locals : 0;
        claim.by_scope =
            access->flags & FF_ACCESS_ALIAS_SCOPE && access->flags & FF_ACCESS_NOALIAS ? locals : 0;
    }
    return claim;
}

static bool are_disjoint(uint64_t a, uint64_t b) {
    return a && b && !(a & b);
}

static bool name_other_bytes(claim_t a, claim_t b) {
    return a.first < a.end && b.first < b.end && (a.end <= b.first || b.end <= a.first);
}

static void check_claims(machine_t *machine, claim_t a, claim_t b) {
    if (name_other_bytes(a, b) || are_disjoint(a.by_pointer, b.by_pointer) ||
        are_disjoint(a.by_type, b.by_type) || are_disjoint(a.by_scope, b.by_scope))
        fault(machine, "two accesses to the same bytes claim to be distinct");
}

/* An access that claims nothing must not hide an earlier one that does. */
static void remember(claim_t *last, claim_t claim) {
    if (claim.by_pointer) {
        last->by_pointer = claim.by_pointer;
        last->first = claim.first;
        last->end = claim.end;
    }
    last->by_type = claim.by_type ? claim.by_type : last->by_type;
    last->by_scope = claim.by_scope ? claim.by_scope : last->by_scope;
}

static cell_t *cell_at(machine_t *machine, ff_value_t address, uint32_t lane) {
    uint32_t dword = (uint32_t)address / 4;
    if (address && dword < machine->frame.dwords && machine->frame.owners[dword] != FF_NONE)
        return &machine->frame.cells[dword * FF_THREADS + lane];
    fault(machine, "an access lies outside every object");
    return NULL;
}

ff_value_t load_private(machine_t *machine, ff_value_t address, uint32_t lane, claim_t claim) {
    cell_t *cell = cell_at(machine, address, lane);
    if (!cell)
        return 0;
    check_claims(machine, claim, cell->last_write);
    remember(&cell->last_read, claim);
    ff_value_t value = cell->value;
    FF_EACH_IN (access, machine->function->accesses, machine->instruction->accesses)
        if (access->flags & FF_ACCESS_LAST_USE)
            cell->value = 0;
    return value;
}

void store_private(machine_t *machine, ff_value_t address, uint32_t lane, claim_t claim, ff_value_t value) {
    cell_t *cell = cell_at(machine, address, lane);
    if (!cell)
        return;
    check_claims(machine, claim, cell->last_write);
    check_claims(machine, claim, cell->last_read);
    remember(&cell->last_write, claim);
    const placed_object_t *owner = &machine->frame.objects[machine->frame.owners[(uint32_t)address / 4]];
    cell->value = owner->dead_lanes >> lane & 1 ? 0 : value;
}
