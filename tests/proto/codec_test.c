#include "proto/codec.h"
#include "proto/edits.h"
#include "proto/key.h"
#include "proto/result.h"
#include "proto/splice.h"

#include <criterion/criterion.h>

enum {
    BLOCKS = 4,
    VREGS = 5,
    OBJECTS = 3,
    SEEDS = 300
};

static uint32_t below(GRand *random, uint32_t limit) {
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static ff_instruction_t random_instruction(GRand *random, ff_function_t *function, uint32_t origin) {
    const ff_operand_t operands[] = {
        {.kind = FF_OPERAND_VREG,
         .value = below(random, VREGS),
         .flags = FF_OPERAND_DEF,
         .subreg = FF_SUBREG(2, 2)},
        {.kind = FF_OPERAND_IMMEDIATE, .value = INT64_MIN + g_rand_int(random)},
        {.kind = FF_OPERAND_OBJECT, .value = below(random, OBJECTS)},
        {.kind = FF_OPERAND_PHYSREG, .value = FF_EXEC, .flags = FF_OPERAND_IMPLICIT, .tied = 1},
    };
    const ff_access_t access = {.pointer_kind = FF_POINTER_OBJECT,
                                .pointer = below(random, OBJECTS),
                                .offset = -4,
                                .size = 4,
                                .base_alignment = 8,
                                .flags = FF_ACCESS_LOAD};
    return (ff_instruction_t){
        .opcode = ff_function_intern(function, origin == FF_NONE ? "NEW" : "OLD"),
        .operands = ff_function_add_operands(function, operands, below(random, 5)),
        .accesses = ff_function_add_accesses(function, &access, below(random, 2)),
        .origin = origin,
    };
}

static ff_function_t *random_function(GRand *random) {
    ff_function_t *function = ff_function_new();
    function->properties = (ff_properties_t){.gpu = "gfx1030", .wave_size = 32, .llvm_version = 22};
    for (uint32_t i = 0; i < VREGS; i++)
        arrput(function->vregs, ((ff_vreg_t){.class_name = ff_function_intern(function, "vreg_64")}));
    for (uint32_t i = 0; i < OBJECTS; i++)
        arrput(function->objects, ((ff_object_t){.id = i, .size = below(random, 99), .alignment = 4}));
    for (uint32_t i = 0; i < BLOCKS; i++) {
        ff_block_t block = {i, {FF_COUNT(function->instructions), below(random, 6)}, {i, 1}, {i, 1}};
        arrput(function->blocks, block);
        arrput(function->successors, below(random, BLOCKS));
        arrput(function->live_ins, ((ff_live_in_t){FF_VCC, UINT64_MAX}));
        for (uint32_t at = block.instructions.first; at < ff_range_end(block.instructions); at++)
            arrput(function->instructions, random_instruction(random, function, at));
    }
    return function;
}

static ff_function_t *random_rewrite(GRand *random, const ff_function_t *before) {
    ff_function_t *after = ff_function_copy(before);
    ff_splice_t splice = {0};
    for (uint32_t block = 0; block < BLOCKS; block++) {
        ff_range_t range = after->blocks[block].instructions;
        for (uint32_t at = range.first; at <= ff_range_end(range); at++) {
            if (at < ff_range_end(range) && below(random, 5) == 0)
                ff_splice_remove(&splice, block, at);
            uint32_t origin = at < ff_range_end(range) && below(random, 2) ? at : FF_NONE;
            if (below(random, 5) == 0)
                ff_splice_insert(&splice, block, at, random_instruction(random, after, origin));
        }
    }
    ff_splice_apply(&splice, after);
    after->objects[0].size++;
    return after;
}

static bool encode_alike(const ff_function_t *a, const ff_function_t *b) {
    g_autoptr(GBytes) a_body = ff_function_encode(a);
    g_autoptr(GBytes) b_body = ff_function_encode(b);
    return g_bytes_equal(a_body, b_body);
}

static GBytes *damaged(GRand *random, GBytes *bytes) {
    size_t size = 0;
    uint8_t *data = g_bytes_unref_to_data(g_bytes_ref(bytes), &size);
    data[below(random, (uint32_t)size)] ^= (uint8_t)(1 + below(random, 255));
    return g_bytes_new_take(data, size);
}

Test(codec, a_function_decodes_to_itself) {
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ff_function_t) function = random_function(random);
        g_autoptr(GBytes) body = ff_function_encode(function);
        g_autoptr(ff_function_t) decoded = ff_function_decode(body, NULL);
        cr_assert(decoded && encode_alike(function, decoded), "seed %u", seed);
        FF_EACH (instruction, decoded->instructions)
            cr_assert(ff_instructions_equal(decoded, instruction, function,
                                            &function->instructions[instruction->origin]));
    }
}

Test(codec, edits_rebuild_the_rewrite_with_its_origins) {
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ff_function_t) before = random_function(random);
        g_autoptr(ff_function_t) after = random_rewrite(random, before);
        g_autoptr(GBytes) edits = ff_edits_between(before, after);
        g_autoptr(ff_function_t) rebuilt = ff_edits_apply(before, edits, NULL);
        cr_assert(rebuilt && encode_alike(after, rebuilt), "seed %u", seed);
        for (uint32_t i = 0; i < FF_COUNT(after->instructions); i++)
            cr_assert_eq(rebuilt->instructions[i].origin, after->instructions[i].origin);
    }
}

Test(codec, only_an_unchanged_function_has_no_edits) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(ff_function_t) before = random_function(random);
    g_autoptr(ff_function_t) after = ff_function_copy(before);
    cr_assert_null(ff_edits_between(before, after));
    after->vregs[0].flags = FF_VREG_WHOLE_WAVE;
    g_autoptr(GBytes) edits = ff_edits_between(before, after);
    cr_assert_not_null(edits);
}

Test(codec, damaged_bytes_give_an_error_or_a_valid_function) {
    uint32_t refused = 0;
    for (uint32_t seed = 0; seed < 10 * SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(ff_function_t) before = random_function(random);
        g_autoptr(ff_function_t) after = random_rewrite(random, before);
        g_autoptr(GBytes) bytes = seed % 2 ? ff_function_encode(before) : ff_edits_between(before, after);
        g_autoptr(GBytes) bad = damaged(random, bytes);
        g_autoptr(GError) error = NULL;
        g_autoptr(ff_function_t) read =
            seed % 2 ? ff_function_decode(bad, &error) : ff_edits_apply(before, bad, &error);
        cr_assert(read ? ff_function_validate(read, NULL) : error != NULL, "seed %u", seed);
        refused += !read;
    }
    cr_assert_gt(refused, SEEDS);
}

Test(codec, a_message_in_thousands_of_pieces_is_refused) {
    g_autoptr(ff_result_t) result = ff_result_new();
    result->figures.saved[0].frame = 1;
    g_autoptr(GBytes) piece = ff_result_encode(result);
    g_autoptr(GByteArray) pieces = g_byte_array_new();
    for (int count = 1; count <= 5000; count++) {
        g_byte_array_append(pieces, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
        if (count == 2 || count == 5000) {
            g_autoptr(GBytes) bytes = g_bytes_new_static(pieces->data, pieces->len);
            g_autoptr(ff_result_t) merged = ff_result_decode(bytes, NULL);
            cr_assert_eq(merged != NULL, count == 2);
        }
    }
}

Test(codec, a_result_decodes_to_itself) {
    g_autoptr(ff_result_t) result = ff_result_new();
    result->figures = (ff_figures_t){1, 2, 3, 4, 5, 6, 7, {[FF_PASS_SLOT_COLORING] = {8, -9, 10}}};
    result->edits = g_bytes_new_static("edits", 5);
    ff_result_remark(result, 0, "left %s", "alone");
    g_autoptr(GBytes) bytes = ff_result_encode(result);
    g_autoptr(ff_result_t) decoded = ff_result_decode(bytes, NULL);
    cr_assert_arr_eq(&decoded->figures, &result->figures, sizeof result->figures);
    cr_assert(g_bytes_equal(decoded->edits, result->edits));
    cr_assert_null(decoded->failure.text);
    cr_assert_str_eq(decoded->remarks[0].text, "left alone");
    cr_assert_eq(decoded->remarks[0].object, 0);
    cr_assert_eq(decoded->remarks[0].instructions[0], FF_NONE);
}

Test(key, the_digest_is_sha256) {
    ff_digest_t digest = ff_digest("abc", 3);
    char text[FF_DIGEST_TEXT_SIZE];
    ff_digest_format(&digest, text);
    cr_assert_str_eq(text, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

Test(key, only_an_option_that_the_stage_reads_changes_it) {
    ff_digest_t body = ff_digest("body", 4);
    ff_recipe_t wanted = ff_recipe_default();
    wanted.options = FF_OPTION_LIVES_FROM_MARKERS;
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        ff_digest_t plain = ff_key(&body, ff_recipe_for_stage(ff_recipe_default(), stage));
        ff_digest_t with_option = ff_key(&body, ff_recipe_for_stage(wanted, stage));
        cr_expect_eq(ff_digest_equal(&plain, &with_option), stage != FF_STAGE_LOCALS);
    }
}
