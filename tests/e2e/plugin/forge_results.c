/* Usage: forge-results overlapping|fixed|garbled|failed PACK STORE
 * Stores, for each function that the plugin captured, a result that no worker of ours would give it. */
#include "proto/codec.h"
#include "proto/edits.h"
#include "store/store.h"
#include "tools/input/pack.h"
#include "tools/plugin/rewrite.h"
#include "worker/pipeline.h"

/* All locals lie at one offset, and all spills of a stack ID go to one slot. */
static void overlap_everything(ff_function_t *function) {
    if (function->properties.stage == FF_STAGE_LOCALS) {
        FF_EACH (object, function->objects)
            object->offset = 0;
        return;
    }
    int64_t slot = -1;
    FF_EACH (operand, function->operands) {
        if (operand->kind == FF_OPERAND_OBJECT &&
            function->objects[operand->value].type == FF_OBJECT_SPILL_SLOT)
            slot = operand->value = slot < 0 ? operand->value : slot;
    }
}

static GBytes *forge(const char *kind, const ff_function_t *before) {
    g_autoptr(ff_result_t) result = ff_result_new();
    g_autoptr(ff_function_t) after = ff_function_copy(before);
    ff_recipe_t recipe = ff_plugin_recipe();
    if (g_str_equal(kind, "fixed"))
        recipe.options = 0;
    ff_run_passes(after, recipe, result);
    if (g_str_equal(kind, "overlapping"))
        overlap_everything(after);
    if (g_str_equal(kind, "failed"))
        result->failure.text = g_strdup("the worker gave up");
    else
        result->edits =
            g_str_equal(kind, "garbled") ? g_bytes_new("\xff\xff", 2) : ff_edits_between(before, after);
    return ff_result_encode(result);
}

int main(int argc, char **argv) {
    g_assert(argc == 4);
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_store_t) store = ff_store_open(argv[3], &error);
    g_assert_no_error(error);
    ff_pack_place_t *members = NULL;
    ff_pack_list(argv[2], &members, &error);
    FF_EACH (member, members) {
        g_autoptr(ff_unit_t) unit = ff_pack_read(argv[2], *member, &error);
        g_assert_no_error(error);
        FF_EACH (captured, unit->functions) {
            g_autoptr(ff_function_t) function = ff_function_decode(captured->body, NULL);
            g_autoptr(GBytes) result = forge(argv[1], function);
            ff_digest_t key =
                ff_key(&captured->digest, ff_recipe_for_stage(ff_plugin_recipe(), captured->stage));
            ff_store_put(store, &key, result);
        }
    }
    arrfree(members);
    g_assert_no_error(error);
    return 0;
}
