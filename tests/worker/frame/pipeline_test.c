/* A rewrite that is not proved sound goes nowhere. */
#include "broker/broker.h"
#include "client/client.h"
#include "mir/mir.h"
#include "proto/codec.h"
#include "tests/store/scratch.h"
#include "tests/worker/frame/rewrite.h"
#include "tests/worker/frame/snippets.h"
#include "worker/frame/ability.h"
#include "worker/frame/pipeline.h"
#include "worker/worker.h"

#include <criterion/criterion.h>

// clang-format off
#define PUT(id) SAVE(V32, "$vgpr" #id, id)
#define GET(id) RESTORE(V32, "$vgpr" #id, id)
#define PROGRAM(spills) LAST_BLOCK(0) "liveins: $vgpr0, $vgpr1\n" spills "S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1\n"
#define IN_TURN PROGRAM(PUT(0) GET(0) PUT(1) GET(1))
#define TOGETHER PROGRAM(PUT(0) PUT(1) GET(0) GET(1))
// clang-format on

static ff_function_t *read_function(const char *body) {
    char *text = source_text((source_t){.header = STACK SLOT(0, 4) SLOT(1, 4), .body = body});
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    ff_mir_options_t options = {.gpu = "gfx900", .has_stage = true, .stage = FF_STAGE_VGPR_SPILLS};
    g_autoptr(ff_mir_file_t) file = ff_mir_read("test.mir", bytes, &options, NULL);
    return ff_function_copy(ff_mir_entry(file, 0)->function);
}

/* A pass that merges the two slots without looking at their lives. */
static ff_function_t *merge_blindly(const ff_function_t *before) {
    ff_function_t *after = ff_function_copy(before);
    FF_EACH (operand, after->operands)
        if (operand->kind == FF_OPERAND_OBJECT)
            operand->value = 0;
    FF_EACH (access, after->accesses)
        access->pointer = 0;
    after->objects[1].flags |= FF_OBJECT_REMOVED;
    return after;
}

static ff_result_t *blind_job(GBytes *body, G_GNUC_UNUSED ff_recipe_t recipe) {
    g_autoptr(ff_function_t) before = ff_function_decode(body, NULL);
    g_autoptr(ff_function_t) after = merge_blindly(before);
    ff_result_t *result = ff_result_new();
    ff_submit_rewrite(before, after, result);
    return result;
}

Test(pipeline, a_failure_names_both_places_in_the_input) {
    g_autoptr(ff_function_t) before = read_function(TOGETHER);
    g_autoptr(ff_function_t) after = merge_blindly(before);
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_submit_rewrite(before, after, result);
    cr_assert_null(result->edits);
    cr_expect(strstr(result->failure.text, "is unsound"), "%s", result->failure.text);
    const uint32_t *places = result->failure.instructions;
    cr_expect_eq(MIN(places[0], places[1]), 1, "the save that overwrites");
    cr_expect_eq(MAX(places[0], places[1]), 2, "the restore that reads it");
}

Test(pipeline, places_are_mapped_back_past_a_removed_instruction) {
    g_autoptr(ff_function_t) before = read_function(PROGRAM(PUT(0) PUT(0) PUT(1) GET(0) GET(1)));
    g_autoptr(ff_function_t) after = merge_blindly(before);
    arrdel(after->instructions, 0);
    after->blocks[0].instructions.count--;
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_submit_rewrite(before, after, result);
    const uint32_t *places = result->failure.instructions;
    cr_expect(MIN(places[0], places[1]) == 2 && MAX(places[0], places[1]) == 3, "%u and %u: %s", places[0],
              places[1], result->failure.text);
}

Test(pipeline, a_malformed_rewrite_is_refused) {
    g_autoptr(ff_function_t) before = read_function(IN_TURN);
    g_autoptr(ff_function_t) after = ff_function_copy(before);
    after->objects[1].flags |= FF_OBJECT_REMOVED;
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_submit_rewrite(before, after, result);
    cr_expect_null(result->edits);
    cr_expect(strstr(result->failure.text, "is malformed"));
}

static GBytes *run_blindly(G_GNUC_UNUSED const void *context, ff_attempt_t *attempt,
                           G_GNUC_UNUSED GError **error) {
    g_autoptr(ff_result_t) result = blind_job(attempt->inputs[0], ff_recipe_default());
    attempt->has_failed = result->failure.text != NULL;
    return ff_result_encode(result);
}

/* NULL for a miss. */
static ff_result_t *ask(ff_client_t *client, const char *program, ff_mode_t mode) {
    g_autoptr(ff_function_t) function = read_function(program);
    g_autoptr(GBytes) body = ff_function_encode(function);
    ff_digest_t digest = ff_digest_of(body);
    g_auto(ff_request_t) request =
        ff_request_for(ff_frame_job(&digest, ff_recipe_default()), body, &digest, "", mode);
    ff_client_ask(client, &request, 1);
    cr_assert_null(request.answer.error);
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request.answer, NULL);
    return outcome ? ff_result_decode(outcome, NULL) : NULL;
}

Test(pipeline, only_a_proved_rewrite_reaches_the_store, .init = scratch_create, .fini = scratch_remove) {
    g_autoptr(ff_broker_t) broker =
        ff_broker_new(&(ff_broker_options_t){.store = scratch_path("store")}, NULL);
    const char *endpoint = ff_broker_endpoint(broker);
    ff_ability_t blind = ff_frame_ability();
    blind.run = run_blindly;
    g_autoptr(ff_worker_t) worker =
        ff_worker_new(&(ff_worker_options_t){endpoint, &blind, 1, .threads = 1}, NULL);
    g_autoptr(ff_client_t) client = ff_client_new(endpoint, NULL, true, NULL);

    g_autoptr(ff_result_t) wrong = ask(client, TOGETHER, FF_MODE_COMPUTE);
    cr_expect(wrong->failure.text && !wrong->edits);
    cr_expect_neq(wrong->failure.instructions[1], FF_NONE);
    g_autoptr(ff_result_t) right = ask(client, IN_TURN, FF_MODE_COMPUTE);
    cr_expect(!right->failure.text && right->edits);

    g_autoptr(ff_result_t) miss = ask(client, TOGETHER, FF_MODE_LOOKUP);
    g_autoptr(ff_result_t) hit = ask(client, IN_TURN, FF_MODE_LOOKUP);
    cr_expect_null(miss);
    cr_expect_not_null(hit);
}

Test(pipeline, a_function_without_blocks_is_left_alone) {
    g_autoptr(ff_function_t) function = ff_function_new();
    arrput(function->objects, ((ff_object_t){.size = 8, .alignment = 4}));
    g_autoptr(GBytes) body = ff_function_encode(function);
    g_autoptr(ff_result_t) result = ff_run_job(body, ff_recipe_default());
    cr_expect(!result->failure.text && !result->edits);
    cr_expect_eq(result->figures.frame_after, 8);
}
