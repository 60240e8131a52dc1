/* `why`. It sorts the inputs by kind, and has llc compile those that are IR. */
#include "cli/options.h"
#include "cli/reading.h"
#include "cli/text.h"
#include "cli/why_try.h"
#include "compiler/objects/scan.h"
#include "proto/codec.h"
#include "report/explain/names.h"
#include "report/why/sources.h"

#include <inttypes.h>

typedef struct {
    uint64_t scratch;
    uint32_t order;
    GStrv lines;
} screen_t;

typedef struct {
    char **operands;
    char *store;
    ff_reading_t reading;
    gboolean json;
    gboolean tries;

    const char *wanted; /* NULL for every kernel */
    screen_t *screens;
    uint32_t found;
    uint32_t without_scratch;
    uint32_t without_frame; /* in captures */
    bool failed;
    bool has_asked_for_ir;
    ff_shown_t gpu; /* this and what follows are of the module of IR at hand */
    ff_entry_t **kernels;
    bool lacks_metadata;
    ff_trier_t trier;
} why_t;

static void clear_why(why_t *why) {
    FF_EACH (screen, why->screens)
        g_strfreev(screen->lines);
    arrfree(why->screens);
    ff_reading_clear(&why->reading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(why_t, clear_why)

static bool parse(why_t *why, char **arguments, GError **error) {
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &why->json, "Print a line of JSON for each kernel", NULL},
        {"try", 0, 0, G_OPTION_ARG_NONE, &why->tries,
         "Measure scratch at each lower occupancy and launch bound; needs IR", NULL},
        {"store", 0, 0, G_OPTION_ARG_FILENAME, &why->store, "llc's output is kept in DIR (FRAMEFOLD_STORE)",
         "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_reading_options(&why->reading), NULL};
    if (!ff_options_parse(&ff_command_why, arguments, tables, &why->operands, error))
        return false;
    if (g_strv_length(why->operands) > 2)
        return FF_FAIL(error, FF_ERROR_USAGE, "unexpected argument '%s'", why->operands[2]);
    why->wanted = why->operands[1];
    return true;
}

static void fail(why_t *why, const char *message, const char *function) {
    ff_print_error(message, function);
    why->failed = true;
}

/* The name of a template stands for all of its instances. */
static bool is_wanted(const why_t *why, const char *symbol) {
    if (!why->wanted || ff_name_matches(symbol, why->wanted))
        return true;
    g_autofree char *name = ff_demangle_bare(symbol);
    return g_str_has_prefix(name, why->wanted) && name[strlen(why->wanted)] == '<';
}

static ff_limit_trial_t *try_limits(why_t *why, const ff_why_t *account) {
    g_autoptr(GError) error = NULL;
    ff_limit_trial_t *trials = NULL;
    if (account->basis == FF_FROM_IR && ff_why_scratch(account)) {
        trials = ff_try_kernel(&why->trier, account, &error);
    } else if (account->basis != FF_FROM_IR && !why->has_asked_for_ir) {
        why->has_asked_for_ir = true;
        g_set_error(&error, FF_ERROR, FF_ERROR_INPUT,
                    "%s: --try needs LLVM IR, and this is a %s. " FF_HOW_TO_GET_IR, account->file,
                    account->basis == FF_FROM_CAPTURE ? "capture" : "built file");
    }
    if (error)
        fail(why, error->message, account->basis == FF_FROM_IR ? account->chain[0]->name : NULL);
    return trials;
}

static void report(why_t *why, const ff_why_t *account) {
    why->found++;
    if (!ff_why_adds_up(account)) {
        g_autofree char *message =
            g_strdup_printf("%s: the parts add up to %" PRIu64 " bytes, but the object has %" PRIu64
                            "; this llc lays out frames in a way that framefold does not know",
                            account->file, ff_why_parts(account).sum, ff_why_scratch(account));
        fail(why, message, account->chain[0]->name);
    }
    if (why->json) {
        g_autofree char *line = ff_why_json(account);
        puts(line);
    } else if (ff_why_has_scratch(account)) {
        arrput(why->screens, ((screen_t){ff_why_scratch(account), why->found, ff_why_lines(account)}));
    } else {
        ++*(account->entry ? &why->without_scratch : &why->without_frame);
    }
}

static void show(const ff_why_t *account, void *context) {
    why_t *why = context;
    if (!is_wanted(why, account->chain[0]->name))
        return;
    ff_limit_trial_t *trials = why->tries ? try_limits(why, account) : NULL;
    ff_why_t tried = *account;
    tried.trials = trials;
    report(why, &tried);
    arrfree(trials);
}

static void take_error(const GError *error, void *context) {
    fail(context, error->message, NULL);
}

static void take_built(const ff_built_kernel_t *kernel, void *context) {
    ff_why_from_built(kernel, show, context);
}

static void take_compiled(const ff_built_kernel_t *kernel, void *context) {
    why_t *why = context;
    if (is_wanted(why, kernel->entry.function))
        arrput(why->kernels, ff_entry_copy(&kernel->entry));
}

/* Runs llc once for each flag, at the same time. An output is NULL only if there is an error. */
static bool compile(why_t *why, const char *path, GBytes *ir, const char *const *flags, GBytes **outputs,
                    size_t count, GError **error) {
    const ff_loader_t *loader = &why->reading.loader;
    if (!loader->capturer.llc)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: cannot read: %s", path, loader->why_no_llc);
    g_autofree ff_request_t *requests = g_new0(ff_request_t, count);
    bool is_done = true;
    for (size_t i = 0; is_done && i < count; i++)
        is_done = ff_capture_request(&loader->capturer, path, ir, flags[i], &requests[i], error);
    if (is_done)
        ff_session_ask(loader->session, requests, count);
    for (size_t i = 0; i < count; i++) {
        is_done = is_done && (outputs[i] = ff_capture_text(path, &requests[i], error));
        ff_request_clear(&requests[i]);
    }
    return is_done;
}

static bool explain_frames(why_t *why, ff_why_module_t module, GBytes *ir, GError **error) {
    const char *flags[] = {FF_STOP_WHEN_FINISHED,
                           ff_capture_flag(&why->reading.loader.capturer, FF_STAGE_LOCALS)};
    GBytes *outputs[G_N_ELEMENTS(flags)] = {0};
    bool is_compiled = compile(why, module.file, ir, flags, outputs, G_N_ELEMENTS(flags), error);
    g_autoptr(GBytes) late = outputs[0];
    g_autoptr(GBytes) early = outputs[1];
    g_auto(ff_finished_t) frames = {0};
    if (!is_compiled)
        return false;
    if (!ff_finished_read(&frames, late, error)) {
        g_prefix_error(error, "%s: ", module.file);
        return false;
    }
    ff_mir_options_t options = {.gpu = why->reading.gpu, .has_stage = true, .stage = FF_STAGE_LOCALS};
    g_autoptr(ff_mir_file_t) locals = ff_mir_read(module.file, early, &options, error);
    module.frames = &frames;
    module.locals = locals;
    if (locals)
        ff_why_from_ir(&module, show, why);
    return locals != NULL;
}

/* llc takes an object's target from -mcpu alone, whatever its functions say. Bitcode is first made text. */
static bool name_gpu(why_t *why, const char *path, GBytes *ir, GError **error) {
    ff_capturer_t *capturer = &why->reading.loader.capturer;
    capturer->gpu = why->reading.gpu;
    g_autoptr(GBytes) text = NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(ir, &size);
    if (size == 0)
        return true;
    if (ff_span_starts((ff_span_t){data, data + size}, FF_BITCODE_MAGIC)) {
        if (!compile(why, path, ir, (const char *[]){"-stop-before=pre-isel-intrinsic-lowering"}, &text, 1,
                     error))
            return false;
        data = g_bytes_get_data(text, &size);
    }
    ff_module_t *module = ff_module_scan((ff_span_t){data, data + size});
    why->gpu = ff_span_show(ff_module_gpu(module));
    ff_module_destroy(module);
    if (*why->gpu.text)
        capturer->gpu = why->gpu.text;
    return true;
}

static void take_empty(G_GNUC_UNUSED const GError *reason, void *context) {
    ((why_t *)context)->lacks_metadata = true;
}

static bool find_kernels(why_t *why, const char *path, GBytes *ir, GError **error) {
    g_autoptr(GBytes) object = NULL;
    if (!name_gpu(why, path, ir, error) ||
        !compile(why, path, ir, (const char *[]){"-filetype=obj"}, &object, 1, error))
        return false;
    why->lacks_metadata = false;
    ff_scan_bytes(path, g_bytes_get_data(object, NULL), g_bytes_get_size(object),
                  &(ff_scan_visitor_t){take_compiled, take_error, take_empty, why});
    if (!why->lacks_metadata)
        return true;
    g_autoptr(GBytes) assembly = NULL;
    if (!compile(why, path, ir, (const char *[]){"-filetype=asm"}, &assembly, 1, error))
        return false;
    const char *gpu = why->reading.loader.capturer.gpu;
    why->kernels = ff_why_kernels_of_assembly(assembly, gpu ? gpu : "");
    return true;
}

/* The object comes first, since most modules have no scratch and need no more. */
static bool explain_ir(why_t *why, const ff_input_t *input, GError **error) {
    g_autoptr(GBytes) ir = ff_input_bytes(input, error);
    if (!ir || !find_kernels(why, input->path, ir, error))
        return false;
    bool has_scratch = false;
    FF_EACH (kernel, why->kernels)
        has_scratch |=
            ff_why_figure(*kernel, FF_MEASURE_SCRATCH) || ff_why_figure(*kernel, FF_MEASURE_DYNAMIC_STACK);
    ff_why_module_t module = {.file = input->path, .flags = why->reading.llc_flags, .kernels = why->kernels};
    why->trier = (ff_trier_t){&why->reading.loader, ir, .lacks_metadata = why->lacks_metadata};
    bool is_explained = !has_scratch || explain_frames(why, module, ir, error);
    ff_trier_clear(&why->trier);
    if (!has_scratch)
        ff_why_from_ir(&module, show, why);
    FF_EACH (kernel, why->kernels)
        g_free(*kernel);
    arrfree(why->kernels);
    return is_explained;
}

static void gather_capture(why_t *why, const ff_input_t *input, ff_why_captures_t *captures) {
    g_autoptr(ff_mir_file_t) mir = NULL;
    g_autoptr(ff_parsed_file_t) parsed = ff_input_load(input, &why->reading.loader, &mir);
    if (parsed->error)
        fail(why, parsed->error, NULL);
    for (uint32_t i = 0; i < FF_COUNT(parsed->functions); i++) {
        const ff_parsed_function_t *packed = &parsed->functions[i];
        g_autoptr(GError) error = NULL;
        g_autoptr(ff_function_t) function = packed->error ? NULL : ff_function_decode(packed->body, &error);
        g_prefix_error(&error, "%s: ", input->path);
        if (function)
            ff_why_captures_add(captures, &(ff_why_captured_t){parsed->path, parsed->module, packed->name,
                                                               function, packed->variables, mir, i});
        else
            fail(why, error ? error->message : packed->error, packed->name);
    }
}

static void explain_inputs(why_t *why) {
    g_autoptr(ff_why_captures_t) captures = ff_why_captures_new();
    FF_EACH (input, why->reading.inputs.files) {
        g_autoptr(GError) error = NULL;
        size_t size = 0;
        const void *data = input->bytes ? g_bytes_get_data(input->bytes, &size) : NULL;
        if (data && ff_is_built(data, size))
            ff_scan_bytes(input->path, data, size, &(ff_scan_visitor_t){take_built, take_error, NULL, why});
        else if (input->content != FF_CONTENT_IR)
            gather_capture(why, input, captures);
        else if (!input->continues && !explain_ir(why, input, &error))
            fail(why, error->message, NULL);
    }
    ff_why_captures_show(captures, show, why);
}

/* A folder stands for the IR and captures in it, or if it has none, for its built files. */
static bool explain_path(why_t *why, char *path, GError **error) {
    bool is_built = ff_is_built_file(path);
    g_autoptr(GError) failure = NULL;
    if (!is_built && ff_reading_start(&why->reading, (char *[]){path, NULL}, NULL, &failure) &&
        ff_reading_start_capturing(&why->reading, why->store, why->tries ? 0 : 2, &failure)) {
        explain_inputs(why);
    } else if (is_built || (g_file_test(path, G_FILE_TEST_IS_DIR) && !why->reading.inputs.files &&
                            failure->code != FF_ERROR_USAGE)) {
        ff_scan_path(path, &(ff_scan_visitor_t){take_built, take_error, NULL, why});
    } else {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

static int worst_first(const void *left, const void *right) {
    const screen_t *a = left;
    const screen_t *b = right;
    return a->scratch != b->scratch ? FF_COMPARE(b->scratch, a->scratch) : FF_COMPARE(a->order, b->order);
}

static void print_screens(why_t *why) {
    FF_SORT(why->screens, worst_first);
    FF_EACH (screen, why->screens) {
        for (char **line = screen->lines; *line; line++)
            ff_print_line(stdout, "%s", *line);
        if (screen + 1 != screen_end || why->without_scratch || why->without_frame)
            putchar('\n');
    }
    if (why->without_scratch)
        ff_print_line(stdout, "%u kernel%s no scratch.", why->without_scratch,
                      why->without_scratch == 1 ? " has" : "s have");
    if (why->without_frame)
        ff_print_line(stdout, "%u kernel%s no frame so far. A capture does not give the final scratch.",
                      why->without_frame, why->without_frame == 1 ? " has" : "s have");
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(why_t) why = {0};
    if (!parse(&why, arguments, error) || !explain_path(&why, why.operands[0], error))
        return FF_EXIT_TROUBLE;
    if (!why.found && !why.failed) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s has no kernel%s%s", why.operands[0],
                    why.wanted ? " named " : "", why.wanted ? why.wanted : "");
        return FF_EXIT_TROUBLE;
    }
    print_screens(&why);
    return why.failed ? FF_EXIT_FAILED : FF_EXIT_OK;
}

const ff_command_t ff_command_why = {
    .name = "why",
    .arguments = "PATH [KERNEL]",
    .needs = "IR, a capture or a built file",
    .purpose = "Say why a kernel has scratch, and what to try",
    .examples = "  framefold why kernel.ll\n"
                "  framefold why gla.ll 'gated_linear_attn_f32<128>' --try\n"
                "  framefold why libkernels.so --json | jq 'select(.scratch > 0) | .limit'",
    .run = run,
};
