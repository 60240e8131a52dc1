#include "cli/recipe_flags.h"

#include "cli/options.h"

const GOptionEntry *ff_recipe_options(ff_recipe_flags_t *flags) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionArg none = G_OPTION_ARG_NONE;
    const GOptionEntry entries[FF_RECIPE_OPTIONS + 1] = {
        {"passes", 0, 0, value, &flags->passes, "Run only these passes", "A,B"},
        {"effort", 0, 0, value, &flags->effort, "How long to search for a smaller frame; 10 by default", "N"},
        {"no-sharing", 0, 0, none, &flags->no_sharing, "Let no two objects or slots share", NULL},
        {"lives-from-markers", 0, 0, none, &flags->lives_from_markers,
         "Begin a local's life at its marker, not its first use", NULL},
        {"protect-strays", 0, 0, none, &flags->protect_strays, "Leave alone a local used outside its markers",
         NULL},
    };
    return memcpy(flags->entries, entries, sizeof entries);
}

static bool refuse_pass(const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (ff_pass_t pass = 0; pass < FF_PASS_COUNT; pass++)
        g_string_append_printf(known, "%s%s", pass ? ", " : "", ff_pass_name(pass));
    return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is not a pass; there are %s", name, known->str);
}

static bool parse_passes(const char *text, uint32_t *passes, GError **error) {
    *passes = 0;
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++) {
        ff_pass_t pass;
        if (!ff_pass_parse(g_strstrip(*name), &pass))
            return refuse_pass(*name, error);
        *passes |= 1U << pass;
    }
    return true;
}

bool ff_recipe_resolve(const ff_recipe_flags_t *flags, ff_recipe_t *recipe, GError **error) {
    *recipe = ff_recipe_default();
    recipe->options = (flags->no_sharing ? FF_OPTION_NO_SHARING : 0) |
                      (flags->lives_from_markers ? FF_OPTION_LIVES_FROM_MARKERS : 0) |
                      (flags->protect_strays ? FF_OPTION_PROTECT_STRAYS : 0);
    uint64_t effort = recipe->effort;
    if (!ff_option_number("--effort", flags->effort, 0, FF_MAX_EFFORT, &effort, error))
        return false;
    recipe->effort = (uint32_t)effort;
    return !flags->passes || parse_passes(flags->passes, &recipe->passes, error);
}
