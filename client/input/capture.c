#include "client/input/capture.h"

#include "client/input/compression.h"
#include "client/input/file_name.h"
#include "client/input/files.h"
#include "client/input/process.h"
#include "mir/encoding.h"
#include "mir/module.h"

enum {
    FORMAT_VERSION = 1,
    COMPRESSION_LEVEL = 3,
    VERSION_SECONDS = 60,
    FIRST_TO_COLOR_SGPR_SLOTS = 20, /* from this LLVM on, stack-slot-coloring runs twice */
};

typedef struct {
    ff_digest_t module; /* first, since it is the table's key */
    ff_stage_t stage;
    char *message;
} failure_t;

struct ff_capturer {
    ff_capture_options_t options;
    char *llc;
    char *identity; /* changes when llc does */
    uint32_t version;
    GMutex lock;
    GHashTable *failures;
};

static void destroy_failure(void *failure) {
    g_free(((failure_t *)failure)->message);
    g_free(failure);
}

static char *find_llc(const char *wanted, GError **error) {
    char *path = g_find_program_in_path(wanted ? wanted : "llc-22");
    if (!path && !wanted)
        path = g_find_program_in_path("llc");
    if (!path)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "LLVM IR needs llc, but %s; name it with --llc",
                    wanted ? "the one given is no program" : "neither llc-22 nor llc is in the PATH");
    return path;
}

/* A nightly build has the version of the night before, so the file's size and time count too. */
static bool identify(ff_capturer_t *capturer, GError **error) {
    g_autoptr(GBytes) said =
        ff_process_filter((char *[]){capturer->llc, "--version", NULL}, NULL, VERSION_SECONDS, error);
    if (!said)
        return false;
    g_autofree char *text = g_strndup(g_bytes_get_data(said, NULL), g_bytes_get_size(said));
    const char *version = text ? strstr(text, "LLVM version ") : NULL;
    struct stat status;
    if (!version || stat(capturer->llc, &status) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s is no llc: its --version names no LLVM version",
                       capturer->llc);
    capturer->version = (uint32_t)g_ascii_strtoull(version + strlen("LLVM version "), NULL, 10);
    g_autofree char *stamp = ff_file_stamp(&status);
    capturer->identity = g_strdup_printf("capture %d\n%s\n%s", FORMAT_VERSION, text, stamp);
    return true;
}

ff_capturer_t *ff_capturer_new(const ff_capture_options_t *options, GError **error) {
    ff_capturer_t *capturer = g_new0(ff_capturer_t, 1);
    capturer->options = *options;
    capturer->failures = g_hash_table_new_full(ff_digest_hash, ff_digest_equal, destroy_failure, NULL);
    g_mutex_init(&capturer->lock);
    capturer->llc = find_llc(options->llc, error);
    if (capturer->llc && identify(capturer, error))
        return capturer;
    ff_capturer_destroy(capturer);
    return NULL;
}

void ff_capturer_destroy(ff_capturer_t *capturer) {
    g_hash_table_unref(capturer->failures);
    g_mutex_clear(&capturer->lock);
    g_free(capturer->identity);
    g_free(capturer->llc);
    g_free(capturer);
}

static const char *stop_flag(uint32_t version, ff_stage_t stage) {
    bool colors_twice = version >= FIRST_TO_COLOR_SGPR_SLOTS;
    switch (stage) {
    case FF_STAGE_LOCALS:
        return "-stop-before=stack-coloring";
    case FF_STAGE_COPIES:
        return "-stop-before=register-coalescer";
    case FF_STAGE_SGPR_SPILLS:
        return colors_twice ? "-stop-before=stack-slot-coloring" : "-stop-before=si-lower-sgpr-spills";
    default:
        return colors_twice ? "-stop-before=stack-slot-coloring,1" : "-stop-before=stack-slot-coloring";
    }
}

/* Of two values of one flag llc takes the last, so the user's flags override our -O3 and -mcpu. */
static GStrv command_for(const ff_capturer_t *capturer, ff_stage_t stage) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, capturer->llc, "-O3", NULL);
    if (capturer->options.gpu) {
        g_autofree char *flag = g_strconcat("-mcpu=", capturer->options.gpu, NULL);
        g_strv_builder_add(command, flag);
    }
    if (capturer->options.flags)
        g_strv_builder_addv(command, (const char **)capturer->options.flags);
    g_strv_builder_add_many(command, stop_flag(capturer->version, stage), "-o", "-", NULL);
    return g_strv_builder_end(command);
}

static ff_digest_t key_for(const ff_capturer_t *capturer, const ff_digest_t *module, char **command) {
    g_autoptr(GString) text = g_string_new(capturer->identity);
    g_string_append_len(text, (const char *)module->bytes, sizeof module->bytes);
    for (char **word = command + 1; *word; word++)
        g_string_append_len(text, *word, (gssize)strlen(*word) + 1);
    return ff_digest(text->str, text->len);
}

static GBytes *recall(const ff_capturer_t *capturer, const ff_digest_t *key) {
    g_autoptr(GBytes) kept = capturer->options.store ? ff_store_get(capturer->options.store, key) : NULL;
    return kept ? ff_zstd_expand(kept, NULL) : NULL;
}

static void keep(const ff_capturer_t *capturer, const ff_digest_t *key, GBytes *mir) {
    if (!capturer->options.store)
        return;
    g_autoptr(GBytes) compressed = ff_zstd_compress(mir, COMPRESSION_LEVEL);
    ff_store_put(capturer->options.store, key, compressed);
}

/* Only an earlier stage speaks for this one, or the outcome would depend on which thread was faster. */
static bool check_not_failed(ff_capturer_t *capturer, const ff_digest_t *module, ff_stage_t stage,
                             GError **error) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capturer->lock);
    const failure_t *failure = g_hash_table_lookup(capturer->failures, module);
    return !failure || failure->stage > stage || FF_FAIL(error, FF_ERROR_INPUT, "%s", failure->message);
}

static GBytes *compile(ff_capturer_t *capturer, char **command, GBytes *ir, failure_t attempt,
                       GError **error) {
    if (!check_not_failed(capturer, &attempt.module, attempt.stage, error))
        return NULL;
    GBytes *mir = ff_process_filter(command, ir, capturer->options.seconds, error);
    if (!mir) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capturer->lock);
        attempt.message = g_strdup((*error)->message);
        g_hash_table_add(capturer->failures, g_memdup2(&attempt, sizeof attempt));
    }
    return mir;
}

static bool is_bitcode(ff_span_t ir) {
    return ff_span_starts(ir, FF_BITCODE_MAGIC);
}

/* llc calls the module <stdin>. From there on, its message is one of ours: FILE:LINE:COLUMN: cause. */
static void blame(const char *path, ff_span_t ir, const char *message, GError **error) {
    const char *place = strstr(message, "<stdin>:");
    g_autofree char *note = place && !is_bitcode(ir) ? ff_invisible_character_note(ir) : NULL;
    g_set_error(error, FF_ERROR, FF_ERROR_INPUT, place ? "%s:%s%s" : "%s: %s%s", path,
                place ? place + strlen("<stdin>:") : message, note ? note : "");
}

static bool flags_name_target(char **flags) {
    for (char **flag = flags; flag && *flag; flag++)
        if (strstr(*flag, "-mtriple") || strstr(*flag, "-march"))
            return true;
    return false;
}

/* llc would compile it for the host, and complain of anything but that. */
static bool check_target(const ff_capturer_t *capturer, const char *path, ff_span_t ir, GError **error) {
    if (is_bitcode(ir) || flags_name_target(capturer->options.flags))
        return true;
    /* A triple that is there, but cannot be read, is for llc to complain of. */
    if (!memmem(ir.begin, ff_span_length(ir), "triple", strlen("triple")))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s:1: there is no `target triple`; add one, or %s", path,
                       "an option such as --llc-flag=-mtriple=amdgcn-amd-amdhsa");
    ff_module_t *module = ff_module_scan(ir);
    ff_span_t triple = ff_module_triple(module);
    ff_module_destroy(module);
    return ff_span_is_empty(triple) || ff_span_starts(triple, "amdgcn") ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s:%u: the target is `%s`, not AMDGPU (amdgcn)", path,
                   1 + ff_count_newlines((ff_span_t){ir.begin, triple.begin}), ff_span_show(triple).text);
}

GBytes *ff_capture(ff_capturer_t *capturer, const char *path, GBytes *ir, ff_stage_t stage, GError **error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(ir, &size);
    ff_span_t text = ff_without_byte_order_mark(size ? (ff_span_t){data, data + size} : ff_span_of(""));
    if (ff_encoding_problem(text)) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s:1: %s", path, ff_encoding_problem(text));
        return NULL;
    }
    g_autoptr(GBytes) plain = g_bytes_new_static(text.begin, ff_span_length(text));
    g_auto(GStrv) command = command_for(capturer, stage);
    ff_digest_t module = ff_digest_of(plain);
    ff_digest_t key = key_for(capturer, &module, command);
    GBytes *mir = recall(capturer, &key);
    if (mir || !check_target(capturer, path, text, error))
        return mir;
    g_autoptr(GError) cause = NULL;
    mir = compile(capturer, command, plain, (failure_t){module, stage, NULL}, &cause);
    if (mir)
        keep(capturer, &key, mir);
    else
        blame(path, text, cause->message, error);
    return mir;
}
