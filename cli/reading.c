#include "cli/reading.h"

#include "cli/options.h"
#include "cli/text.h"
#include "compiler/objects/scan.h"

enum {
    DEFAULT_LLC_SECONDS = 600,
    MOST_LLC_SECONDS = 7 * 24 * 3600,
};

const GOptionEntry *ff_reading_options(ff_reading_t *reading) {
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[FF_READING_OPTIONS + 1] = {
        {"stage", 0, 0, value, &reading->stage, "locals, copies, sgpr-spills or vgpr-spills", "NAME"},
        {"mcpu", 0, 0, value, &reading->gpu, "The GPU, for functions that name none", "GPU"},
        {"llc", 0, 0, value, &reading->llc, "Capture IR with this; by default llc-22, or else llc",
         "PROGRAM"},
        {"llc-flag", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reading->llc_flags,
         "Pass it to llc; may be repeated", "FLAG"},
        {"llc-timeout", 0, 0, value, &reading->llc_timeout, "End llc after this long; 600 by default",
         "SECONDS"},
    };
    return memcpy(reading->entries, entries, sizeof entries);
}

static void warn_of_store(const char *message) {
    ff_print_line(stderr, "framefold: warning: captures of IR are not kept: %s", message);
}

static bool has_only_ir(const ff_inputs_t *inputs) {
    return !ff_inputs_first(inputs, FF_CONTENT_MIR) && !ff_inputs_first(inputs, FF_CONTENT_PACK);
}

static ff_compiler_t *find_llc(const char *wanted, GError **error) {
    g_autofree char *path = g_find_program_in_path(wanted ? wanted : "llc-22");
    if (!path && !wanted)
        path = g_find_program_in_path("llc");
    if (!path)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "LLVM IR needs llc, but %s; name it with --llc",
                    wanted ? "the one given is no program" : "neither llc-22 nor llc is in the PATH");
    return path ? ff_compiler_find(path, error) : NULL;
}

/* Without llc, the inputs that are not IR can still be done. */
static bool start_capturer(ff_reading_t *reading, uint32_t seconds, GError **error) {
    reading->compiler = find_llc(reading->llc, &reading->no_llc);
    reading->loader.capturer =
        (ff_capturer_t){reading->compiler, reading->llc_flags, reading->gpu, seconds, FF_MODE_COMPUTE};
    if (reading->compiler)
        return true;
    reading->loader.why_no_llc = reading->no_llc->message;
    return !has_only_ir(&reading->inputs) || FF_FAIL(error, FF_ERROR_INPUT, "%s", reading->no_llc->message);
}

static bool check_packs_need_nothing(const ff_reading_t *reading, GError **error) {
    const ff_input_t *pack = ff_inputs_first(&reading->inputs, FF_CONTENT_PACK);
    if (pack && (reading->stage || reading->gpu))
        return FF_FAIL(error, FF_ERROR_USAGE,
                       "%s is a pack, whose stages and GPUs were settled by `pack`; %s", pack->path,
                       "leave out --stage and --mcpu");
    return true;
}

static bool is_built(const ff_input_t *input) {
    if (input->bytes)
        return ff_is_built(g_bytes_get_data(input->bytes, NULL), g_bytes_get_size(input->bytes));
    return ff_file_name(input->path).content == FF_CONTENT_UNKNOWN && ff_is_built_file(input->path);
}

static void refuse_built_files(ff_inputs_t *inputs) {
    FF_EACH (input, inputs->files)
        if (!input->problem && is_built(input))
            input->problem = "it is a built file, not MIR or IR; 'framefold scan' lists its kernels";
}

bool ff_reading_start(ff_reading_t *reading, char *const *paths, const char *output_folder, GError **error) {
    ff_mir_options_t *mir = &reading->loader.reading;
    uint64_t seconds = DEFAULT_LLC_SECONDS;
    if (!ff_option_mir(reading->stage, reading->gpu, mir, error) ||
        !ff_option_number("--llc-timeout", reading->llc_timeout, 1, MOST_LLC_SECONDS, &seconds, error))
        return false;
    ff_search_t search = {.output_folder = output_folder, .has_stage = mir->has_stage, .stage = mir->stage};
    if (!ff_inputs_find(&reading->inputs, paths, search, error))
        return false;
    refuse_built_files(&reading->inputs);
    return check_packs_need_nothing(reading, error) && (!ff_inputs_first(&reading->inputs, FF_CONTENT_IR) ||
                                                        start_capturer(reading, (uint32_t)seconds, error));
}

bool ff_reading_start_capturing(ff_reading_t *reading, const char *store, uint32_t threads, GError **error) {
    if (!reading->compiler)
        return true;
    ff_session_options_t options = {
        .store = store, .threads = threads, .compiler = reading->compiler, .warn = warn_of_store};
    ff_session_options_add_environment(&options);
    options.broker = NULL;
    g_autoptr(GError) no_store = NULL;
    reading->loader.session = ff_session_new(&options, &no_store);
    if (no_store) {
        warn_of_store(no_store->message);
        options.without_store = true;
        reading->loader.session = ff_session_new(&options, error);
    }
    return reading->loader.session != NULL;
}

void ff_reading_clear(ff_reading_t *reading) {
    ff_session_destroy(reading->loader.session);
    ff_compiler_destroy(reading->compiler);
    g_clear_error(&reading->no_llc);
    ff_inputs_clear(&reading->inputs);
}
