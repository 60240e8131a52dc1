#include "proto/recipe.h"

enum {
    OPTIONS_FOR_LOCALS = FF_OPTION_NO_SHARING | FF_OPTION_LIVES_FROM_MARKERS | FF_OPTION_PROTECT_STRAYS,
};

static const struct {
    const char *name;
    uint32_t stages;  /* a bit for each stage at which the pass is sound */
    uint32_t options; /* those that it reads */
    bool packs;       /* and so reads the effort */
} passes[FF_PASS_COUNT] = {
    [FF_PASS_STACK_COLORING] = {"stack-coloring", 1 << FF_STAGE_LOCALS, OPTIONS_FOR_LOCALS, false},
    [FF_PASS_SLOT_COLORING] = {"slot-coloring", 1 << FF_STAGE_SGPR_SPILLS | 1 << FF_STAGE_VGPR_SPILLS,
                               FF_OPTION_NO_SHARING, true},
    [FF_PASS_SGPR_SPILL_LOWERING] = {"sgpr-spill-lowering", 1 << FF_STAGE_SGPR_SPILLS, FF_OPTION_NO_SHARING,
                                     false},
    [FF_PASS_SUBRANGE_JOINING] = {"subrange-joining", 1 << FF_STAGE_COPIES, 0, false},
    [FF_PASS_LOCAL_STACK_ALLOCATION] = {"local-stack-allocation", 1 << FF_STAGE_LOCALS,
                                        OPTIONS_FOR_LOCALS | FF_OPTION_LOOSE_LOCALS |
                                            FF_OPTION_ONLY_IF_BETTER,
                                        true},
};

ff_recipe_t ff_recipe_default(void) {
    return (ff_recipe_t){
        .algorithm_version = FF_ALGORITHM_VERSION, .passes = FF_ALL_PASSES, .effort = FF_DEFAULT_EFFORT};
}

ff_recipe_t ff_recipe_of_plugin(void) {
    ff_recipe_t recipe = ff_recipe_default();
    recipe.passes =
        1 << FF_PASS_LOCAL_STACK_ALLOCATION | 1 << FF_PASS_STACK_COLORING | 1 << FF_PASS_SLOT_COLORING;
    recipe.options = FF_OPTION_LOOSE_LOCALS | FF_OPTION_ONLY_IF_BETTER;
    return recipe;
}

ff_recipe_t ff_recipe_for_stage(ff_recipe_t wanted, ff_stage_t stage) {
    ff_recipe_t recipe = {.algorithm_version = wanted.algorithm_version};
    for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++) {
        if ((wanted.passes >> pass & 1) && (passes[pass].stages >> stage & 1)) {
            recipe.passes |= 1U << pass;
            recipe.options |= wanted.options & passes[pass].options;
            if (passes[pass].packs)
                recipe.effort = MIN(wanted.effort, FF_MAX_EFFORT);
        }
    }
    return recipe;
}

Framefold__Recipe ff_recipe_to_message(ff_recipe_t recipe) {
    Framefold__Recipe message = FRAMEFOLD__RECIPE__INIT;
    message.algorithm_version = recipe.algorithm_version;
    message.passes = recipe.passes;
    message.options = recipe.options;
    message.effort = recipe.effort;
    return message;
}

ff_recipe_t ff_recipe_from_message(const Framefold__Recipe *message) {
    return (ff_recipe_t){message->algorithm_version, message->passes, message->options, message->effort};
}

const char *ff_pass_name(ff_pass_t pass) {
    return passes[pass].name;
}

bool ff_pass_parse(const char *name, ff_pass_t *pass) {
    for (*pass = 0; *pass < FF_PASS_COUNT; ++*pass)
        if (g_str_equal(passes[*pass].name, name))
            return true;
    return false;
}
