#include "worker/frame/ability.h"

#include "proto/arena.h"
#include "proto/key.h"
#include "worker/frame/pipeline.h"

static GBytes *run(G_GNUC_UNUSED const void *context, ff_attempt_t *attempt, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Recipe *recipe =
        ff_message_unpack(&arena, &framefold__recipe__descriptor, attempt->parameters);
    if (!recipe || recipe->algorithm_version != FF_ALGORITHM_VERSION || attempt->input_count != 1) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "a frame job has a recipe and one function");
        return NULL;
    }
    g_autoptr(ff_result_t) result = ff_run_job(attempt->inputs[0], ff_recipe_from_message(recipe));
    attempt->has_failed = result->failure.text != NULL;
    return ff_result_encode(result);
}

ff_ability_t ff_frame_ability(void) {
    return (ff_ability_t){FF_KIND_FRAME, G_STRINGIFY(FF_ALGORITHM_VERSION), run, NULL};
}
