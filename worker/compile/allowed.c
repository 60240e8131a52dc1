#include "worker/compile/allowed.h"

/* The families of options whose names are open take only numbers and truth values, since a few of their
 * members would take any other word as a file's name. */
#define LLVM_OPTIONS                                                                                         \
    "--?(?:global-isel|verify-machineinstrs|no-stack-coloring|no-stack-slot-sharing"                         \
    "|treat-scalable-fixed-error-as-warning"                                                                 \
    "|(?:amdgpu|amdhsa|enable|disable|unroll|pragma-unroll|inline|misched|greedy|sink|lsr)-[a-z0-9-]+)"      \
    "(?:=(?:[0-9]+|true|false))?"                                                                            \
    "|--?(?:amdgpu-sched-strategy|misched-prera-direction)=[a-z-]+"

static const char llc_options[] =
    LLVM_OPTIONS "|--?(?:O=?[0-3]|mcpu=[a-z0-9-]+|mattr=[a-z0-9,+-]+|march=amdgcn"
                 "|mtriple=amdgcn[a-z0-9-]*|stop-before=[a-z-]+(?:,[0-9])?)";

static const char clang_options[] =
    "-mllvm (?:" LLVM_OPTIONS
    ")|-emit-(?:obj|llvm|llvm-uselists)|-framefold-(?:plugin|trial|figures)=[0-9a-f]+"
    "|-x ir|-O[0-4sgz]?|-Ofast"
    "|-triple amdgcn[a-z0-9-]*|-target-(?:cpu|feature) [a-z0-9+-]+|-mrelocation-model [a-z-]+|-pic-level "
    "[0-2]"
    "|-disable-(?:free|llvm-verifier|llvm-passes)|-vectorize-(?:loops|slp)|-pic-is-pie|-cl-(?!std|ext)[a-z-]+"
    "|-(?:debug-info-kind|dwarf-version|debugger-tuning|mframe-pointer|mcode-object-version|ffp-contract)=[a-"
    "z0-9-]+"
    "|-fdenormal-fp-math(?:-f32)?=[a-z,-]+|-g(?:no-)?(?:column-info|strict-dwarf|key-instructions|pubnames|"
    "gnu-pubnames)"
    "|-funwind-tables=[0-2]|-falign-loops=[0-9]+|--compress-debug-sections=[a-z]+|-w"
    "|-W(?:no-|error=)?(?:pass-failed|frame-larger-than|inline-asm|attribute-warning|backend-plugin"
    "|everything)"
    /* Switches, but for those that make other files or steps. */
    "|-f(?!time-|syntax|profile|sanitize|lto|coverage|openmp|module|embed|gpu-rdc)[a-z0-9+-]+"
    "|-m(?!llvm|link|ain-file|odule|relocation)[a-z0-9-]+";

GRegex *ff_option_pattern(const char *alternatives) {
    g_autofree char *whole = g_strdup_printf("\\A(?:%s)\\z", alternatives);
    return g_regex_new(whole, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

size_t ff_option_match(const GRegex *pattern, char *const *words) {
    g_autofree char *pair =
        words[1] && !strchr(words[0], ' ') ? g_strjoin(" ", words[0], words[1], NULL) : NULL;
    if (g_regex_match(pattern, words[0], 0, NULL))
        return 1;
    return pair && g_regex_match(pattern, pair, 0, NULL) ? 2 : 0;
}

GRegex *ff_allowed_options(bool is_clang) {
    return ff_option_pattern(is_clang ? clang_options : llc_options);
}

bool ff_options_are_allowed(bool is_clang, char *const *arguments, GError **error) {
    /* Without it, clang is a driver that runs other programs. */
    if (is_clang && !g_str_equal(*arguments++, "-cc1"))
        return FF_FAIL(error, FF_ERROR_INPUT, "workers run clang only with -cc1");
    g_autoptr(GRegex) pattern = ff_allowed_options(is_clang);
    for (size_t words = 0; *arguments; arguments += words)
        if ((words = ff_option_match(pattern, arguments)) == 0)
            return FF_FAIL(error, FF_ERROR_INPUT, "workers do not take the option %.200s",
                           arguments[g_str_equal(*arguments, "-mllvm") && arguments[1]]);
    return true;
}
