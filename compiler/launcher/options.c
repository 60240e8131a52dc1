#include "compiler/launcher/options.h"

#include "worker/compile/allowed.h"

/* All that these do shows in the IR, or in the front end's messages and dependency file. */
static const char front_end_options[] =
    "-(?:o|x|D|U|I|F|MT|MQ|include|imacros|include-pch|i(?:system|quote|dirafter|sysroot|prefix|vfsoverlay)"
    "|internal-[a-z-]*isystem|(?:c|cxx|objc|objcxx)-isystem|resource-dir|main-file-name|dumpdir"
    "|dependency-file|source-date-epoch|mlink-builtin-bitcode|mlink-bitcode-file|function-alignment|ftabstop"
    "|aux-(?:triple|target-cpu|target-feature)|stack-protector|stack-protector-buffer-size|ferror-limit"
    "|fvisibility|dwarf-debug-flags|record-command-line) .*"
    "|-[DUI].+|-W(?![alp],).*"
    "|-(?:std|cl-std|cl-ext|cuid|complex-range|mprintf-kind|-gpu-max-threads-per-block"
    "|-(?:no-)?system-header-prefix|gsimple-template-names)=.*"
    "|-f(?:[a-z]+-compilation-dir|[a-z]+-prefix-map|visibility|gnuc-version|message-length"
    "|diagnostics-[a-z-]+|template-[a-z-]+|constexpr-[a-z-]+|bracket-depth|macro-backtrace-limit"
    "|fp-exception-behavior|fp-eval-method|gpu-default-stream|warn-stack-size|clang-abi-compat"
    "|strict-flex-arrays|trivial-auto-var-init|cf-protection|tls-model|new-alignment|pack-struct"
    "|max-type-align)=.*"
    "|-f(?:no-)?(?:color-diagnostics|diagnostics-[a-z-]+|caret-diagnostics|ansi-escape-codes"
    "|gpu-allow-device-init)"
    "|-(?:MP|MG|sys-header-deps|module-file-deps|pthread|pedantic(?:-errors)?|nogpulib|-no-offloadlib"
    "|no(?:std|builtin)[a-z+]*inc[+]*|undef|relaxed-aliasing|no-struct-path-tbaa|(?:no-)?pointer-tbaa"
    "|clear-ast-before-backend|discard-value-names|debug-info-macro|debug-forward-template-params"
    "|-?mrelax-relocations(?:=no)?)";

/* Without -O, clang optimises OpenCL but not IR. */
static bool is_optimised_by_default(const ff_step_t *step) {
    char **language = ff_step_value(step, "-x");
    for (char **word = step->words; *word; word++)
        if (g_str_has_prefix(*word, "-O") || g_str_equal(*word, "-cl-opt-disable"))
            return false;
    return language && (g_str_equal(*language, "cl") || g_str_equal(*language, "clcpp"));
}

static bool loads_our_plugin(char *const *words) {
    return g_str_equal(words[0], "-load") && words[1] && g_str_has_suffix(words[1], FF_PLUGIN_FILE);
}

/* Its other modes and its captures are about this run of the compiler, which a hit would skip. */
static bool take_plugin(ff_compiler_t *compiler, const char *path, GError **error) {
    const char *mode = g_getenv("FRAMEFOLD_MODE");
    const char *capture = g_getenv("FRAMEFOLD_CAPTURE");
    const char *effort = g_getenv("FRAMEFOLD_EFFORT");
    if ((mode && *mode && !g_str_equal(mode, "apply")) || (capture && *capture) || (effort && *effort))
        return FF_REFUSE(error, FF_COUNTER_UNKNOWN_OPTION,
                         "the plugin has FRAMEFOLD_MODE, FRAMEFOLD_CAPTURE or FRAMEFOLD_EFFORT");
    return compiler->plugin || ff_compiler_add_plugin(compiler, path, error);
}

GStrv ff_front_end_command(const ff_step_t *step, const char *output) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (char **word = step->words; *word; word++) {
        if (loads_our_plugin(word))
            word++;
        else if (g_str_equal(*word, "-emit-obj"))
            g_strv_builder_add_many(command, "-emit-llvm-bc", "-disable-llvm-passes", NULL);
        else
            g_strv_builder_add(command, word == step->output ? output : *word);
    }
    return g_strv_builder_end(command);
}

GStrv ff_back_end_options(const ff_step_t *step, ff_compiler_t *compiler, GError **error) {
    g_autoptr(GRegex) front_end = ff_option_pattern(front_end_options);
    g_autoptr(GRegex) back_end = ff_allowed_options(true);
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add(options, "-cc1");
    if (is_optimised_by_default(step))
        g_strv_builder_add(options, "-O2");
    /* The source is the last word. Of warnings a few belong to the back end, and of switches a few do not. */
    for (char **word = step->words + 2; word[0] && word[1];) {
        if (loads_our_plugin(word)) {
            if (!take_plugin(compiler, word[1], error))
                return NULL;
            g_strv_builder_add(options, compiler->plugin_option);
            word += 2;
            continue;
        }
        size_t dropped = ff_option_match(front_end, word);
        size_t kept = dropped && !g_str_has_prefix(*word, "-W") ? 0 : ff_option_match(back_end, word);
        if (!kept && !dropped) {
            g_set_error(error, FF_PASS_THROUGH, FF_COUNTER_UNKNOWN_OPTION, "%s %s", word[0],
                        word[1][0] != '-' || g_str_equal(*word, "-mllvm") ? word[1] : "");
            return NULL;
        }
        for (size_t i = 0; i < kept; i++)
            g_strv_builder_add(options, word[i]);
        word += kept ? kept : dropped;
    }
    g_strv_builder_add_many(options, "-x", "ir", NULL);
    return g_strv_builder_end(options);
}
