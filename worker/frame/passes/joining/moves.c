/* Which registers take part in a round, and the moves among them. */
#include "worker/frame/analysis/blocks.h"
#include "worker/frame/passes/joining/round.h"

bool ff_is_plain_copy(const ff_job_t *job, const ff_instruction_t *instruction) {
    if (ff_kind_of(job, instruction) != FF_OP_COPY || instruction->operands.count != 2 ||
        instruction->accesses.count ||
        (instruction->flags & (FF_INSTRUCTION_FRAME_SETUP | FF_INSTRUCTION_FRAME_DESTROY)))
        return false;
    const ff_operand_t *to = ff_operand_at(job->function, instruction, 0);
    return (to->flags & (FF_OPERAND_DEF | FF_OPERAND_EARLY_CLOBBER)) == FF_OPERAND_DEF &&
           ff_operand_is_register(&to[1]) && !(to[1].flags & FF_OPERAND_DEF);
}

bool ff_is_plain_implicit_def(const ff_job_t *job, const ff_instruction_t *instruction) {
    return ff_kind_of(job, instruction) == FF_OP_IMPLICIT_DEF && instruction->operands.count == 1 &&
           (ff_operand_at(job->function, instruction, 0)->flags & FF_OPERAND_DEF);
}

typedef struct {
    const ff_job_t *job;
    ff_register_facts_t facts;
    bool *remarked; /* each name */
} scanner_t;

static void remark_unknown(scanner_t *scanner, uint32_t name, const char *what) {
    if (!scanner->remarked[name])
        ff_result_remark(scanner->job->result, FF_NONE, "registers with the unknown %s %s are not joined",
                         what, scanner->job->function->names[name]);
    scanner->remarked[name] = true;
}

static void scan_operand(scanner_t *scanner, const ff_operand_t *operand, bool must_stay) {
    ff_class_t *class = &scanner->facts.classes[operand->value];
    if (operand->subreg & FF_SUBREG_NAMED) {
        remark_unknown(scanner, operand->subreg & ~FF_SUBREG_NAMED, "subregister index");
        must_stay = true;
    }
    uint32_t halves = ff_subreg_halves(operand->subreg);
    if (must_stay || ff_subreg_first(operand->subreg) + halves > class->halves)
        *class = (ff_class_t){0};
    if (halves == 1 || class->halves == 1)
        scanner->facts.lane_halves = 1;
}

static void scan_block(scanner_t *scanner, uint32_t block, const ff_class_t *named_classes) {
    const ff_job_t *job = scanner->job;
    const ff_function_t *function = job->function;
    ff_range_t range = function->blocks[block].instructions;
    for (uint32_t index = range.first; index < ff_range_end(range); index++) {
        const ff_instruction_t *instruction = &function->instructions[index];
        bool is_debug = ff_kind_of(job, instruction) == FF_OP_DEBUG;
        bool must_stay = !ff_is_reachable(&job->cfg, block) || ff_is_in_bundle(function, index);
        FF_EACH_IN (operand, function->operands, instruction->operands) {
            if (operand->kind != FF_OPERAND_VREG || is_debug)
                continue;
            uint32_t class_name = function->vregs[operand->value].class_name;
            if (!named_classes[class_name].halves && ff_kind_of(job, instruction) == FF_OP_COPY)
                remark_unknown(scanner, class_name, "class");
            scan_operand(scanner, operand, must_stay);
        }
    }
}

ff_register_facts_t ff_find_register_facts(const ff_job_t *job) {
    const ff_function_t *function = job->function;
    scanner_t scanner = {
        .job = job,
        .facts = {FF_NEW(job->arena, ff_class_t, arrlenu(function->vregs)),
                  FF_NEW(job->arena, bool, arrlenu(function->vregs)), 2},
        .remarked = FF_NEW(job->arena, bool, arrlenu(function->names)),
    };
    ff_class_t *named_classes = FF_NEW(job->arena, ff_class_t, arrlenu(function->names));
    for (uint32_t name = 0; name < FF_COUNT(function->names); name++)
        if (g_ascii_islower(function->names[name][0]))
            named_classes[name] = ff_class_parse(function->names[name]);
    for (uint32_t vreg = 0; vreg < FF_COUNT(function->vregs); vreg++)
        if (!(function->vregs[vreg].flags & FF_VREG_WHOLE_WAVE))
            scanner.facts.classes[vreg] = named_classes[function->vregs[vreg].class_name];
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        scan_block(&scanner, block, named_classes);
    return scanner.facts;
}

ff_lanes_t ff_lanes_of(const ff_round_t *round, const ff_operand_t *operand) {
    uint32_t reg = operand->kind == FF_OPERAND_VREG ? round->register_of[operand->value] : FF_NONE;
    if (reg == FF_NONE)
        return (ff_lanes_t){.reg = FF_NONE};
    uint32_t halves =
        operand->subreg ? ff_subreg_halves(operand->subreg) : round->registers[reg].class.halves;
    uint32_t shift = round->lane_halves - 1;
    return (ff_lanes_t){reg, ff_subreg_first(operand->subreg) >> shift, halves >> shift};
}

uint32_t ff_width_of(const ff_register_facts_t *facts, const ff_operand_t *operand) {
    if (operand->kind != FF_OPERAND_VREG || !facts->classes[operand->value].halves)
        return 0;
    return operand->subreg ? ff_subreg_halves(operand->subreg) : facts->classes[operand->value].halves;
}

static ff_lanes_t add_to_list(ff_round_t *round, const ff_register_facts_t *facts,
                              const ff_operand_t *operand) {
    uint32_t vreg = (uint32_t)operand->value;
    if (round->register_of[vreg] == FF_NONE) {
        uint32_t reg = round->register_of[vreg] = FF_COUNT(round->registers);
        ff_class_t class = facts->classes[vreg];
        arrput(round->registers,
               ((ff_register_t){.vreg = vreg, .class = class, .group = reg, .next_member = FF_NONE}));
        arrput(round->groups,
               ((ff_group_t){.class = class, .container = reg, .weight = 1, .refused = FF_NONE}));
        facts->was_copied[vreg] = true;
    }
    return ff_lanes_of(round, operand);
}

static void add_move(ff_round_t *round, ff_move_t move) {
    move.read_values = FF_COUNT(round->read_values);
    for (uint32_t lane = 0; lane < move.from.count; lane++)
        arrput(round->read_values, FF_UNDEFINED);
    round->move_of[move.instruction] = FF_COUNT(round->moves);
    arrput(round->moves, move);
}

/* A copy between banks is no move: a scalar may have changed since a lane of the wave left a loop. */
static void find_copy(ff_round_t *round, const ff_register_facts_t *facts, ff_move_t move,
                      const ff_operand_t *to) {
    const ff_operand_t *from = to + 1;
    uint32_t width = ff_width_of(facts, from);
    if (width == 0)
        return;
    if (to->kind == FF_OPERAND_PHYSREG && ff_physreg_halves((ff_physreg_t)to->value) == width) {
        move.kind = FF_MOVE_COPY_OUT;
        move.to.reg = FF_NONE;
    } else if (ff_width_of(facts, to) == width &&
               (facts->classes[to->value].registers & facts->classes[from->value].registers)) {
        move.kind = FF_MOVE_COPY;
        move.to = add_to_list(round, facts, to);
    } else {
        return;
    }
    move.from = add_to_list(round, facts, from);
    add_move(round, move);
}

static void find_copies(ff_round_t *round, const ff_register_facts_t *facts, uint32_t block) {
    const ff_function_t *function = round->job->function;
    ff_range_t range = function->blocks[block].instructions;
    for (uint32_t index = range.first; index < ff_range_end(range); index++) {
        const ff_instruction_t *instruction = &function->instructions[index];
        ff_move_t move = {.block = block, .instruction = index};
        if (ff_is_plain_copy(round->job, instruction)) {
            find_copy(round, facts, move, ff_operand_at(function, instruction, 0));
        } else if (ff_is_constant_move(round->job, instruction)) {
            const ff_operand_t *to = ff_operand_at(function, instruction, 0);
            if (facts->was_copied[to->value] && ff_width_of(facts, to))
                add_to_list(round, facts, to);
        }
    }
}

static void note_instruction(ff_round_t *round, ff_mention_t mention, ff_keyed_t **owners,
                             ff_mention_t **mentions) {
    const ff_function_t *function = round->job->function;
    const ff_instruction_t *instruction = &function->instructions[mention.instruction];
    FF_EACH_IN (operand, function->operands, instruction->operands) {
        if (operand->kind != FF_OPERAND_VREG || round->register_of[operand->value] == FF_NONE)
            continue;
        mention.operand = (uint32_t)(operand - function->operands);
        arrput(*owners, ((ff_keyed_t){round->register_of[operand->value], FF_COUNT(*mentions)}));
        arrput(*mentions, mention);
        if (mention.operand == instruction->operands.first && ff_is_constant_move(round->job, instruction)) {
            add_move(round, (ff_move_t){.kind = FF_MOVE_CONSTANT,
                                        .block = mention.block,
                                        .instruction = mention.instruction,
                                        .to = ff_lanes_of(round, operand),
                                        .from.reg = FF_NONE});
        }
    }
}

static void find_mentions(ff_round_t *round) {
    const ff_function_t *function = round->job->function;
    ff_keyed_t *owners = NULL;
    ff_mention_t *in_order = NULL;
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t range = function->blocks[block].instructions;
        for (uint32_t index = range.first; index < ff_range_end(range); index++)
            note_instruction(round, (ff_mention_t){block, index, 0}, &owners, &in_order);
    }
    ff_groups_t by_register = ff_group(&round->arena, owners, FF_COUNT(round->registers));
    arrsetlen(round->mentions, arrlenu(in_order));
    for (uint32_t i = 0; i < FF_COUNT(in_order); i++)
        round->mentions[i] = in_order[by_register.values[i]];
    for (uint32_t reg = 0; reg < FF_COUNT(round->registers); reg++)
        round->registers[reg].mentions = by_register.of[reg];
    arrfree(in_order);
}

void ff_find_moves(ff_round_t *round, const ff_register_facts_t *facts) {
    const ff_function_t *function = round->job->function;
    round->lane_halves = facts->lane_halves;
    round->register_of = ff_arena_indices(&round->arena, arrlenu(function->vregs));
    round->move_of = ff_arena_indices(&round->arena, arrlenu(function->instructions));
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++)
        find_copies(round, facts, block);
    if (round->registers)
        find_mentions(round);
}
