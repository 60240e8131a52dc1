#include "worker/frame/passes/coloring.h"

#include "worker/frame/passes/skyline.h"

ff_coloring_t ff_coloring_new(const ff_job_t *job, const ff_lives_t *lives) {
    return (ff_coloring_t){
        .color_of = FF_NEW(job->arena, uint32_t, lives->count),
        .size = FF_NEW(job->arena, int64_t, lives->count),
        .alignment = FF_NEW(job->arena, uint32_t, lives->count),
    };
}

static void color_by_matrix(const ff_lives_t *lives, const uint32_t *order, uint32_t *color_of) {
    g_auto(ff_arena_t) arena = {0};
    ff_bit_matrix_t forbidden = ff_bit_matrix_new(&arena, lives->count, lives->count);
    for (const uint32_t *member = order; member < order + lives->count; member++) {
        uint32_t color = 0;
        while (ff_bits_has(ff_row(forbidden, color), *member))
            color++;
        color_of[*member] = color;
        ff_bits_unite(ff_row(forbidden, color), ff_row(lives->conflicts, *member));
    }
}

static void color_by_intervals(const ff_lives_t *lives, const uint32_t *order, uint32_t *color_of) {
    g_auto(ff_arena_t) arena = {0};
    ff_member_t *units = FF_NEW(&arena, ff_member_t, lives->count);
    for (uint32_t member = 0; member < lives->count; member++)
        units[member] = (ff_member_t){.size = 1, .alignment = 1};
    const int64_t *offsets = ff_stack_intervals(&arena, lives, units, order, 0);
    for (uint32_t member = 0; member < lives->count; member++)
        color_of[member] = (uint32_t)offsets[member];
}

ff_coloring_t ff_color_in_order(const ff_job_t *job, const ff_lives_t *lives, const uint32_t *order) {
    ff_coloring_t coloring = ff_coloring_new(job, lives);
    if (job->options & FF_OPTION_NO_SHARING)
        for (uint32_t i = 0; i < lives->count; i++)
            coloring.color_of[order[i]] = i;
    else if (lives->intervals)
        color_by_intervals(lives, order, coloring.color_of);
    else
        color_by_matrix(lives, order, coloring.color_of);
    for (uint32_t member = 0; member < lives->count; member++) {
        uint32_t color = coloring.color_of[member];
        coloring.count = MAX(coloring.count, color + 1);
        coloring.size[color] = MAX(coloring.size[color], lives->members[member].size);
        coloring.alignment[color] = MAX(coloring.alignment[color], lives->members[member].alignment);
    }
    for (uint32_t color = 0; color < coloring.count; color++)
        coloring.bytes += (uint64_t)coloring.size[color];
    return coloring;
}

const uint32_t *ff_first_of_colors(const ff_job_t *job, const ff_lives_t *lives,
                                   const ff_coloring_t *coloring, const uint32_t *order) {
    uint32_t *first = FF_NEW(job->arena, uint32_t, coloring->count);
    for (uint32_t i = lives->count; i-- > 0;)
        first[coloring->color_of[order[i]]] = order[i];
    return first;
}

static void rename_objects(ff_function_t *function, const uint32_t *new_index) {
    FF_EACH (instruction, function->instructions) {
        FF_EACH_IN (operand, function->operands, instruction->operands)
            if (operand->kind == FF_OPERAND_OBJECT && new_index[operand->value] != FF_NONE)
                operand->value = new_index[operand->value];
        FF_EACH_IN (access, function->accesses, instruction->accesses)
            if (access->pointer_kind == FF_POINTER_OBJECT && new_index[access->pointer] != FF_NONE)
                access->pointer = new_index[access->pointer];
    }
}

void ff_merge_colors(ff_job_t *job, const ff_lives_t *lives, const ff_coloring_t *coloring,
                     const uint32_t *home_of) {
    uint32_t *new_index = ff_arena_indices(job->arena, arrlenu(job->function->objects));
    for (uint32_t member = 0; member < lives->count; member++) {
        new_index[lives->members[member].object] = lives->members[home_of[coloring->color_of[member]]].object;
        ff_member_object(job, lives, member)->flags |= FF_OBJECT_REMOVED;
    }
    for (uint32_t color = 0; color < coloring->count; color++) {
        ff_object_t *home = ff_member_object(job, lives, home_of[color]);
        home->flags &= ~(uint32_t)FF_OBJECT_REMOVED;
        home->size = coloring->size[color];
        home->alignment = coloring->alignment[color];
    }
    rename_objects(job->function, new_index);
}
