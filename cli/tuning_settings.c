#include "cli/tuning_settings.h"

#include "cli/options.h"
#include "mir/encoding.h"
#include "report/explain/names.h"
#include "worker/compile/allowed.h"

enum {
    MOST_EFFORT = 1000,
};

typedef struct {
    char *pattern;
    char *options; /* NULL to exclude */
} rule_t;

static char *without_spacing(char *name) {
    char *end = name;
    for (const char *next = name; *next; next++)
        if (!strchr(" \t\"'", *next))
            *end++ = *next;
    *end = '\0';
    return name;
}

/* The name of a template stands for all of its instances, and the namespaces may be left out. */
static bool matches(const char *pattern, const char *symbol) {
    g_autofree char *whole = without_spacing(ff_demangle(symbol));
    g_autofree char *bare = without_spacing(ff_demangle_bare(symbol));
    g_autofree char *template = g_strndup(bare, strcspn(bare, "<"));
    const char *colon = strrchr(template, ':');
    size_t scope = colon ? colon + 1 - template : 0;
    const char *names[] = {symbol, whole, bare, template, bare + scope, template + scope};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        found |= g_pattern_match_simple(pattern, names[i]);
    return found;
}

static ff_tuning_rule_t rule_for(const char *symbol, const void *context) {
    const rule_t *rules = context;
    FF_EACH (rule, rules)
        if (matches(rule->pattern, symbol))
            return (ff_tuning_rule_t){!rule->options, rule->options};
    return (ff_tuning_rule_t){0};
}

static bool check_options(char **options, GError **error) {
    g_autoptr(GRegex) allowed = ff_allowed_options(true);
    for (char **option = options; *option; option++) {
        if (!g_str_equal(*option, FF_TUNING_PLUGIN) &&
            !ff_option_match(allowed, (char *[]){"-mllvm", *option, NULL}))
            return FF_FAIL(error, FF_ERROR_USAGE, "%.100s is no option of LLVM's that may be pinned",
                           *option);
    }
    return true;
}

/* A name may hold spaces and negative numbers, so the options begin at the first word like -x or --x. */
static bool read_rule(const char *line, rule_t **rules, GError **error) {
    if (!g_str_is_ascii(line))
        return FF_FAIL(error, FF_ERROR_USAGE, "a character is not ASCII; is it a no-break space, or a dash?");
    g_auto(GStrv) parts = g_regex_split_simple("^(exclude|pin)\\s+(?!--?[a-z])(.+?)(?:\\s+(--?[a-z].*))?$",
                                               line, G_REGEX_RAW, 0);
    guint count = g_strv_length(parts);
    if (count < 3)
        return FF_FAIL(error, FF_ERROR_USAGE, "expected 'exclude KERNEL' or 'pin KERNEL OPTION...'");
    if (strpbrk(parts[2], " \t,") && !strpbrk(parts[2], "<>()"))
        return FF_FAIL(error, FF_ERROR_USAGE, "a rule takes one name, and options begin with -");
    bool is_pin = g_str_equal(parts[1], "pin");
    g_auto(GStrv) options = g_regex_split_simple("\\s+", count > 3 ? parts[3] : "", G_REGEX_RAW, 0);
    if (is_pin != (*options != NULL))
        return FF_FAIL(error, FF_ERROR_USAGE, is_pin ? "pin needs options" : "exclude takes no options");
    if (!check_options(options, error))
        return false;
    arrput(*rules, ((rule_t){without_spacing(g_strdup(parts[2])), is_pin ? g_strjoinv(" ", options) : NULL}));
    return true;
}

static bool read_rules(const char *path, rule_t **rules, GError **error) {
    g_autofree char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, error))
        return false;
    ff_span_t rest = ff_without_byte_order_mark((ff_span_t){data, data + size});
    if (!ff_span_is_empty(rest) && ff_encoding_problem(rest))
        return FF_FAIL(error, FF_ERROR_USAGE, "%s:1: %s", path, ff_encoding_problem(rest));
    /* A comment goes with the end of its line. But the name of a lambda has a sign too, as in {lambda()#1}.
     */
    g_auto(GStrv) lines =
        g_regex_split_simple("(?:#(?![0-9]+})[^\r\n]*)?(?:\r\n?|\n|\\z)", rest.begin, G_REGEX_RAW, 0);
    for (uint32_t i = 0; lines[i]; i++) {
        if (*g_strstrip(lines[i]) && !read_rule(lines[i], rules, error)) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return false;
        }
    }
    return true;
}

ff_tuning_t *ff_tuning_settings_read(GError **error) {
    const char *path = g_getenv("FRAMEFOLD_TUNE_RULES");
    const char *text = g_getenv("FRAMEFOLD_TUNE_EFFORT");
    uint64_t effort = FF_DEFAULT_TUNING_EFFORT;
    rule_t *rules = NULL;
    bool is_read = ff_option_number("FRAMEFOLD_TUNE_EFFORT", text && *text ? text : NULL, 0, MOST_EFFORT,
                                    &effort, error) &&
                   (!path || !*path || read_rules(path, &rules, error));
    g_autoptr(ff_tuning_t) settings = g_new(ff_tuning_t, 1);
    *settings = (ff_tuning_t){effort, ff_option_is_on("FRAMEFOLD_TUNE_MORE_ACCESSES"), rule_for, rules};
    return is_read ? g_steal_pointer(&settings) : NULL;
}

void ff_tuning_settings_free(ff_tuning_t *settings) {
    rule_t *rules = (rule_t *)settings->context;
    FF_EACH (rule, rules) {
        g_free(rule->pattern);
        g_free(rule->options);
    }
    arrfree(rules);
    g_free(settings);
}
