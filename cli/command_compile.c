#include "cli/kernel_output.h"
#include "cli/options.h"
#include "cli/own_plugin.h"
#include "cli/place.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "cli/tuning_settings.h"
#include "client/input/load.h"
#include "client/run/in_order.h"
#include "compiler/launcher/ir_file.h"
#include "compiler/objects/scan.h"
#include "mir/encoding.h"

enum {
    FILES_PER_THREAD = 4, /* most of them wait for their units */
    REMOTE_FILES = 64,
};

typedef struct {
    char **paths;
    char *output;
    char *threads;
    char *label;
    char *compiler;
    char *gpu;
    char **flags;
    gboolean tune;
    gboolean json;
    gboolean no_cache;
    ff_place_flags_t place;
} flags_t;

typedef struct {
    const flags_t *flags;
    ff_inputs_t inputs;
    ff_builder_t builder; /* each file has a copy */
    ff_kernel_output_t kernels;
    ff_progress_t progress;
    uint32_t errors;
} batch_t;

typedef struct {
    batch_t *batch;
    const ff_input_t *input;
    ff_builder_t builder;
    GBytes *object;
    GError *error;
} file_t;

static uint64_t size_of(uint32_t index, void *batch) {
    return ((const batch_t *)batch)->inputs.files[index].size;
}

static bool compile(file_t *file, GError **error) {
    const ff_input_t *input = file->input;
    g_autoptr(GBytes) bytes = ff_input_bytes(input, error);
    if (!bytes)
        return false;
    if (input->content != FF_CONTENT_IR)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: compile takes only LLVM IR, as .ll or .bc", input->path);
    ProtobufCBinaryData data = ff_data_of(bytes);
    ff_span_t text = ff_without_byte_order_mark(
        data.len ? (ff_span_t){(char *)data.data, (char *)data.data + data.len} : ff_span_of(""));
    if (ff_encoding_problem(text))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s:1: %s", input->path, ff_encoding_problem(text));
    g_autoptr(GBytes) ir = g_bytes_new_static(text.begin, ff_span_length(text));
    const flags_t *flags = file->batch->flags;
    file->object = ff_compile_ir_file(
        &file->builder, &(ff_ir_file_t){input->path, ir, flags->gpu, flags->flags, input->output}, error);
    return file->object != NULL;
}

static ff_request_t *step(uint32_t index, void **state, void *context) {
    batch_t *batch = context;
    const ff_builder_t *model = &batch->builder;
    file_t *file = *state = g_new(file_t, 1);
    *file =
        (file_t){batch, &batch->inputs.files[index],
                 .builder = {model->session, model->compiler, model->mode, .verified = model->verified,
                             .warn = model->warn, .tuning = model->tuning,
                             .hit_entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)}};
    compile(file, &file->error);
    return NULL;
}

/* A kernel goes by its source, so that two compilers' labels can be compared. */
static void on_kernel(const ff_built_kernel_t *built, void *context) {
    file_t *file = context;
    ff_built_kernel_t kernel = *built;
    kernel.file = file->input->path;
    kernel.entry.module = file->input->module;
    kernel.entry.corpus = file->input->corpus;
    bool cached =
        file->builder.misses == 0 || g_hash_table_contains(file->builder.hit_entries, kernel.entry.function);
    json_auto_t *more = json_pack("{s:o,s:b}", "output", ff_json_text(file->input->output), "cached", cached);
    ff_kernel_output_add(&file->batch->kernels, &kernel, more);
}

static void on_error(const GError *error, void *file) {
    ((file_t *)file)->batch->errors++;
    ff_print_error(error->message, NULL);
}

static bool take(G_GNUC_UNUSED uint32_t index, void *state, void *context) {
    g_autofree file_t *file = state;
    batch_t *batch = context;
    ff_progress_hide(&batch->progress);
    if (file->error)
        on_error(file->error, file);
    else
        ff_scan_bytes(file->input->output, g_bytes_get_data(file->object, NULL),
                      g_bytes_get_size(file->object),
                      &(ff_scan_visitor_t){on_kernel, on_error, ff_scan_ignore, file});
    ff_progress_advance(&batch->progress, file->input->size);
    batch->builder.hits += file->builder.hits;
    batch->builder.misses += file->builder.misses;
    g_hash_table_unref(file->builder.hit_entries);
    g_clear_error(&file->error);
    g_bytes_unref(file->object);
    return true;
}

static ff_exit_t compile_all(batch_t *batch, const ff_session_options_t *options, GError **error) {
    uint32_t count = FF_COUNT(batch->inputs.files);
    uint32_t threads = MAX(options->threads * FILES_PER_THREAD, options->broker ? REMOTE_FILES : 0);
    ff_progress_start(&batch->progress, count, batch->inputs.bytes);
    ff_in_order_run(&(ff_in_order_t){count, threads, .size = size_of, step, take, batch});
    ff_progress_hide(&batch->progress);
    bool is_recorded = ff_kernel_output_finish(&batch->kernels, error);
    fprintf(batch->flags->json ? stderr : stdout, "%u file%s, %u error%s; %u of %u units were hits\n", count,
            ff_plural(count), batch->errors, ff_plural(batch->errors), batch->builder.hits,
            batch->builder.hits + batch->builder.misses);
    return is_recorded && batch->errors == 0 ? FF_EXIT_OK : FF_EXIT_FAILED;
}

static ff_compiler_t *find_clang(const flags_t *flags, GError **error) {
    g_autofree char *usual = g_find_program_in_path("clang-22");
    const char *fallback = usual ? usual : "clang";
    g_autoptr(ff_compiler_t) compiler = ff_compiler_find(flags->compiler ? flags->compiler : fallback, error);
    if (compiler && !compiler->is_clang)
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "--compiler takes clang, not llc");
    if (!compiler || !compiler->is_clang)
        return NULL;
    /* Now, since threads share the compiler. */
    for (char **flag = flags->flags; flag && *flag; flag++)
        if (g_str_has_prefix(*flag, "-fplugin=") && g_str_has_suffix(*flag, FF_PLUGIN_FILE) &&
            !compiler->plugin && !ff_compiler_add_plugin(compiler, *flag + strlen("-fplugin="), error))
            return NULL;
    return g_steal_pointer(&compiler);
}

static ff_exit_t process(const flags_t *flags, GError **error) {
    const char *label = ff_option_label(flags->label);
    ff_session_options_t options = {.without_store = flags->no_cache && !label};
    if (!flags->output || g_str_equal(flags->output, "-"))
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "compile needs -o DIR");
    if (*error || !ff_option_threads(flags->threads, &options.threads, error) ||
        (label && !ff_label_check_name(label, error)) || !ff_place_resolve(&flags->place, &options, error))
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_tuning_t) tuning = flags->tune ? ff_tuning_settings_read(error) : NULL;
    if (flags->tune && !tuning)
        return FF_EXIT_TROUBLE;
    g_auto(ff_inputs_t) inputs = {0};
    ff_search_t search = {
        .output_folder = flags->output, .ir_suffix = ".hsaco", .has_stage = true, .stage = FF_STAGE_LOCALS};
    g_autoptr(ff_slots_t) slots = ff_slots_new(options.threads);
    g_autoptr(ff_compiler_t) compiler =
        ff_inputs_find(&inputs, flags->paths, search, error) ? find_clang(flags, error) : NULL;
    if (!compiler)
        return FF_EXIT_TROUBLE;
    if (tuning)
        ff_add_own_plugin(compiler);
    compiler->slots = slots;
    options.compiler = compiler;
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    if (!session)
        return FF_EXIT_TROUBLE;
    g_autoptr(ff_label_writer_t) writer = label ? ff_label_writer_new(session, label, NULL) : NULL;
    g_autoptr(ff_scan_table_t) table = flags->json ? NULL : ff_scan_table_new(FF_DEFAULT_TOP_KERNELS);
    batch_t batch = {flags,
                     inputs,
                     {session, compiler, flags->no_cache ? FF_MODE_NO_CACHE : FF_MODE_COMPUTE,
                      .verified = ff_share_to_verify(options.warn), .warn = options.warn, .tuning = tuning},
                     .kernels = {table, writer}};
    return compile_all(&batch, &options, error);
}

static ff_exit_t run(char **arguments, GError **error) {
    flags_t flags = {0};
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, value, &flags.output, "Write the code objects under DIR", "DIR"},
        {"compiler", 0, 0, value, &flags.compiler, "By default clang-22, or else clang", "PROGRAM"},
        {"flag", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags.flags, "Pass it to clang; may be repeated",
         "FLAG"},
        {"mcpu", 0, 0, value, &flags.gpu, "The GPU, for modules that name none", "GPU"},
        {"jobs", 'j', 0, value, &flags.threads, "Run N compilers; by default one per processor", "N"},
        {"label", 0, 0, value, &flags.label, "Record the kernels for stats and diff (FRAMEFOLD_LABEL)",
         "NAME"},
        {"tune", 0, 0, G_OPTION_ARG_NONE, &flags.tune, "Try other options on each kernel that has scratch",
         NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &flags.json, "Print a line of JSON for each kernel", NULL},
        {"no-cache", 0, 0, G_OPTION_ARG_NONE, &flags.no_cache, "Neither read nor write the store", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_place_options(&flags.place), NULL};
    return ff_options_parse(&ff_command_compile, arguments, tables, &flags.paths, error)
               ? process(&flags, error)
               : FF_EXIT_TROUBLE;
}

const ff_command_t ff_command_compile = {
    .name = "compile",
    .arguments = "PATH... -o DIR",
    .needs = "a file or a folder of LLVM IR",
    .purpose = "Compile LLVM IR to code objects, kernel by kernel and cached",
    .examples =
        "  framefold compile corpus -o old --compiler clang-19 --label old\n"
        "  framefold compile corpus -o new --compiler clang-22 --label new --broker tcp://127.0.0.1:5555",
    .run = run,
};
