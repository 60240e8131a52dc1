/* `pack`. What cannot be read is packed as its error, so that a pack gives the same records as its files. */
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/reading.h"
#include "cli/text.h"
#include "client/run/in_order.h"

#include <inttypes.h>
#include <sys/stat.h>

typedef struct {
    char **paths;
    char *output;
    char *threads;
    char *store;
    ff_reading_t reading;

    ff_draft_t *draft;
    ff_file_id_t replaced; /* an earlier pack at that path, which a search may have found */
    ff_progress_t progress;
    char *previous_error;
    size_t files;
    size_t functions;
    size_t errors;
    uint64_t bytes;
} packing_t;

typedef struct {
    ff_parsed_file_t *parsed;
    GBytes *bytes;
} member_t;

static void clear_packing(packing_t *packing) {
    g_free(packing->previous_error);
    ff_reading_clear(&packing->reading);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(packing_t, clear_packing)

static bool is_replaced(const packing_t *packing, const ff_input_t *input) {
    return packing->replaced.inode && ff_file_id_equal(&packing->replaced, &input->id);
}

static uint64_t size_of(uint32_t index, void *packing) {
    return ((const packing_t *)packing)->reading.inputs.files[index].size;
}

static ff_request_t *make_member(uint32_t index, void **state, void *context) {
    const packing_t *packing = context;
    const ff_input_t *input = &packing->reading.inputs.files[index];
    if (is_replaced(packing, input))
        return NULL;
    member_t *member = *state = g_new(member_t, 1);
    member->parsed = ff_input_load(input, &packing->reading.loader, NULL);
    member->bytes = ff_pack_member(member->parsed, FF_PACK_SMALL);
    FF_EACH (function, member->parsed->functions)
        g_clear_pointer(&function->body, g_bytes_unref);
    return NULL;
}

static void report_error(packing_t *packing, const char *error, const char *function) {
    packing->errors++;
    ff_progress_hide(&packing->progress);
    ff_print_error(error, function);
}

static bool add_member(uint32_t index, void *outcome, void *context) {
    packing_t *packing = context;
    g_autofree member_t *member = outcome;
    ff_progress_advance(&packing->progress, packing->reading.inputs.files[index].size);
    if (!member)
        return true;
    g_autoptr(ff_parsed_file_t) parsed = member->parsed;
    g_autoptr(GBytes) bytes = member->bytes;
    ff_pack_add(packing->draft, bytes);
    packing->bytes += g_bytes_get_size(bytes);
    packing->files += !parsed->continues;
    if (!ff_parsed_repeats_error(parsed, &packing->previous_error) && parsed->error)
        report_error(packing, parsed->error, NULL);
    FF_EACH (function, parsed->functions) {
        if (function->error)
            report_error(packing, function->error, function->name);
        else
            packing->functions++;
    }
    return true;
}

static bool check_output(const packing_t *packing, GError **error) {
    if (!packing->output || g_str_equal(packing->output, "-"))
        return FF_FAIL(error, FF_ERROR_USAGE, "pack needs -o FILE");
    ff_content_t content = ff_file_name(packing->output).content;
    if (content == FF_CONTENT_MIR || content == FF_CONTENT_IR)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s would be taken for LLVM's; end a pack's name with %s",
                       packing->output, FF_PACK_SUFFIX);
    for (char **path = packing->paths; *path; path++)
        if (!ff_output_spares(packing->output, *path, error))
            return false;
    return true;
}

static bool spares_found_files(const packing_t *packing, GError **error) {
    FF_EACH (input, packing->reading.inputs.files)
        if (input->content != FF_CONTENT_PACK && !ff_output_spares(packing->output, input->path, error))
            return false;
    return true;
}

static ff_exit_t write_pack(packing_t *packing, uint32_t threads, GError **error) {
    const ff_inputs_t *inputs = &packing->reading.inputs;
    struct stat status;
    if (stat(packing->output, &status) == 0)
        packing->replaced = (ff_file_id_t){status.st_dev, status.st_ino};
    g_auto(ff_draft_t) draft = {0};
    ff_draft_open(&draft, packing->output);
    packing->draft = &draft;
    ff_pack_begin(&draft);
    ff_progress_start(&packing->progress, FF_COUNT(inputs->files), inputs->bytes);
    if (!draft.failure)
        ff_in_order_run(&(ff_in_order_t){FF_COUNT(inputs->files), threads, .size = size_of, make_member,
                                         add_member, packing});
    ff_progress_hide(&packing->progress);
    ff_pack_end(&draft);
    packing->draft = NULL;
    if (!ff_draft_publish(&draft, error))
        return FF_EXIT_TROUBLE;
    ff_print_line(stdout, "%s: %zu function%s of %zu file%s in %" PRIu64 " KiB, %zu error%s", packing->output,
                  packing->functions, ff_plural(packing->functions), packing->files,
                  ff_plural(packing->files), (packing->bytes + 1023) / 1024, packing->errors,
                  ff_plural(packing->errors));
    return packing->errors ? FF_EXIT_FAILED : FF_EXIT_OK;
}

static ff_exit_t run(char **arguments, GError **error) {
    g_auto(packing_t) packing = {0};
    const GOptionArg value = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, value, &packing.output, "Write the pack to FILE", "FILE"},
        {"jobs", 'j', 0, value, &packing.threads, "Use N threads; by default one per processor", "N"},
        {"store", 0, 0, value, &packing.store, "Captures of IR are kept in DIR (FRAMEFOLD_STORE)", "DIR"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *tables[] = {entries, ff_reading_options(&packing.reading), NULL};
    if (!ff_options_parse(&ff_command_pack, arguments, tables, &packing.paths, error))
        return FF_EXIT_TROUBLE;
    uint32_t threads = 0;
    if (!check_output(&packing, error) || !ff_option_threads(packing.threads, &threads, error) ||
        !ff_reading_start(&packing.reading, packing.paths, NULL, error) ||
        !spares_found_files(&packing, error) ||
        !ff_reading_start_capturing(&packing.reading, packing.store, threads, error))
        return FF_EXIT_TROUBLE;
    return write_pack(&packing, threads, error);
}

const ff_command_t ff_command_pack = {
    .name = "pack",
    .arguments = "PATH... -o FILE",
    .needs = "a file, a folder or -",
    .purpose = "Save a corpus as compressed protobuf, which is read without parsing",
    .examples = "  framefold pack corpus -o corpus.ffpack\n"
                "  framefold run corpus.ffpack --label nightly",
    .run = run,
};
