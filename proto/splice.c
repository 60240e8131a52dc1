#include "proto/splice.h"

struct ff_splice_step {
    uint32_t block;
    uint32_t position;
    uint32_t rank; /* among the steps at one position; FF_NONE for a removal, which comes last */
    ff_instruction_t instruction;
};

void ff_splice_insert(ff_splice_t *splice, uint32_t block, uint32_t position, ff_instruction_t instruction) {
    ff_splice_step_t step = {block, position, FF_COUNT(splice->steps), instruction};
    arrput(splice->steps, step);
}

void ff_splice_remove(ff_splice_t *splice, uint32_t block, uint32_t position) {
    ff_splice_step_t step = {.block = block, .position = position, .rank = FF_NONE};
    arrput(splice->steps, step);
}

static int by_place(const void *left, const void *right) {
    const ff_splice_step_t *a = left;
    const ff_splice_step_t *b = right;
    if (a->block != b->block)
        return FF_COMPARE(a->block, b->block);
    return a->position != b->position ? FF_COMPARE(a->position, b->position) : FF_COMPARE(a->rank, b->rank);
}

void ff_splice_apply(ff_splice_t *splice, ff_function_t *function) {
    if (!splice->steps)
        return;
    FF_SORT(splice->steps, by_place);
    ff_instruction_t *spliced = NULL;
    arrsetcap(spliced, arrlenu(function->instructions) + arrlenu(splice->steps));
    const ff_splice_step_t *step = splice->steps;
    const ff_splice_step_t *end = step + arrlenu(splice->steps);
    for (uint32_t block = 0; block < FF_COUNT(function->blocks); block++) {
        ff_range_t *range = &function->blocks[block].instructions;
        uint32_t first = FF_COUNT(spliced);
        uint32_t next = range->first;
        for (; step < end && step->block == block; step++) {
            for (; next < step->position; next++)
                arrput(spliced, function->instructions[next]);
            if (step->rank == FF_NONE)
                next = step->position + 1;
            else
                arrput(spliced, step->instruction);
        }
        for (; next < ff_range_end(*range); next++)
            arrput(spliced, function->instructions[next]);
        *range = (ff_range_t){first, FF_COUNT(spliced) - first};
    }
    arrfree(function->instructions);
    function->instructions = spliced;
    arrfree(splice->steps);
}
