#include "tests/mir/support.h"

#include "proto/codec.h"
#include "tests/mir/written.h"

#include <glib/gstdio.h>

char *load_fixture(const char *name) {
    g_autofree char *path = g_build_filename(FF_TESTS_DIR, "mir", name, NULL);
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

char *replace_all(const char *text, const char *old, const char *replacement) {
    GString *result = g_string_new(text);
    cr_assert(g_string_replace(result, old, replacement, 0) > 0, "no `%s` in:\n%s", old, text);
    return g_string_free(result, false);
}

ff_mir_file_t *try_read(const char *text, size_t length, GError **error) {
    /* A copy of the exact size, so that ASan sees any read past the end. */
    g_autoptr(GBytes) bytes = g_bytes_new(text, length);
    return ff_mir_read("t.mir", bytes, &(ff_mir_options_t){0}, error);
}

ff_mir_file_t *read_text(const char *text) {
    g_autoptr(GError) error = NULL;
    ff_mir_file_t *file = try_read(text, strlen(text), &error);
    cr_assert(file, "%s", error ? error->message : "");
    return file;
}

const ff_function_t *function_of(const ff_mir_file_t *file, uint32_t index) {
    cr_assert_lt(index, ff_mir_count(file));
    const ff_mir_entry_t *entry = ff_mir_entry(file, index);
    cr_assert(entry->function, "%s", entry->error ? entry->error->message : "");
    return entry->function;
}

GBytes *encode_text(const char *text, uint32_t index) {
    g_autoptr(ff_mir_file_t) file = read_text(text);
    return ff_function_encode(function_of(file, index));
}

char *write_one(const ff_mir_file_t *file, uint32_t index, ff_function_t *rewritten) {
    g_autoptr(GError) error = NULL;
    cr_assert(!rewritten || ff_function_validate(rewritten, &error), "%s", error ? error->message : "");
    g_autofree ff_function_t **functions = g_new0(ff_function_t *, ff_mir_count(file) + 1);
    functions[index] = rewritten;
    GString *out = written_text(file, functions);
    return g_string_free(out, false);
}

char *run_llc(unsigned version, const char *arguments, const char *input) {
    g_autofree char *path = NULL;
    cr_assert(g_close(g_file_open_tmp("framefold-XXXXXX", &path, NULL), NULL));
    cr_assert(g_file_set_contents_full(path, input, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autofree char *quoted = g_shell_quote(path);
    g_autofree char *command = g_strdup_printf("llc-%u %s -o - %s", version, arguments, quoted);
    char *output = NULL;
    g_autofree char *messages = NULL;
    int status = 0;
    bool has_run = g_spawn_command_line_sync(command, &output, &messages, &status, NULL);
    g_unlink(path);
    cr_assert(has_run, "cannot run llc-%u", version);
    /* The verifier prints the whole function before its complaint. */
    const char *complaint = strstr(messages, "*** Bad");
    cr_assert_eq(status, 0, "%s:\n%.3000s", command, complaint ? complaint : messages);
    return output;
}

char *capture(unsigned version, ff_stage_t stage, bool simplify) {
    static const char *const passes[FF_STAGE_COUNT][2] = {
        {"stack-coloring", "stack-coloring"},
        {"register-coalescer", "register-coalescer"},
        {"si-lower-sgpr-spills", "stack-slot-coloring"},
        {"stack-slot-coloring", "stack-slot-coloring,1"},
    };
    g_autofree char *program = load_fixture("program.ll");
    g_autofree char *arguments =
        g_strdup_printf("-stop-before=%s %s", passes[stage][version == 22], simplify ? "-simplify-mir" : "");
    return run_llc(version, arguments, program);
}
