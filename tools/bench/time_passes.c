/* Usage: time-passes FILE...
 * Prints the CPU seconds that the passes take on the functions of some MIR files: without reading, encoding
 * or checking, as llc's -time-passes counts its own. */
#include "mir/mir.h"
#include "worker/frame/pipeline.h"

#include <stdio.h>
#include <time.h>

static bool time_file(const char *path, clock_t *total, GError **error) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    g_autoptr(GBytes) text = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
    g_autoptr(ff_mir_file_t) file = text ? ff_mir_read(path, text, &(ff_mir_options_t){0}, error) : NULL;
    for (uint32_t i = 0; file && i < ff_mir_count(file); i++) {
        const ff_mir_entry_t *entry = ff_mir_entry(file, i);
        if (!entry->function)
            return FF_FAIL(error, FF_ERROR_INPUT, "%s", entry->error->message);
        g_autoptr(ff_function_t) function = ff_function_copy(entry->function);
        g_autoptr(ff_result_t) result = ff_result_new();
        clock_t start = clock();
        ff_run_passes(function, ff_recipe_default(), result);
        *total += clock() - start;
    }
    return file != NULL;
}

int main(int argc, char **argv) {
    clock_t total = 0;
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        if (!time_file(argv[i], &total, &error)) {
            fprintf(stderr, "%s\n", error->message);
            return 1;
        }
    }
    printf("%.4f\n", (double)total / CLOCKS_PER_SEC);
    return 0;
}
