/* An input is a code object, a bundle, a host object or an archive. A scan must give a kernel or a message,
 * each message must name the file, and each entry must be valid. */
#include "compiler/objects/scan.h"
#include "tests/fuzz/fuzz.h"

#define PATH "folder/input"

/* msgpack-c asks for as much memory as an array states, and copes with a refusal. Without ASan it never
 * touches that memory, but ASan would. */
FF_FUZZ_ENTRY const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier,cert-*)
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

static void on_kernel(const ff_built_kernel_t *kernel, void *calls) {
    ++*(size_t *)calls;
    g_assert_true(g_str_has_prefix(kernel->file, PATH));
    g_assert_true(kernel->entry.stage == FF_STAGE_FINAL && ff_entry_check(&kernel->entry, NULL));
    g_assert_cmpint(ff_entry_get(&kernel->entry, FF_MEASURE_SCRATCH), >=, 0);
    g_assert_cmpint(ff_entry_get(&kernel->entry, FF_MEASURE_OCCUPANCY), !=, 0);
}

static void on_error(const GError *error, void *calls) {
    ++*(size_t *)calls;
    g_assert_true(g_str_has_prefix(error->message, PATH));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t calls = 0;
    ff_scan_bytes(PATH, data, size, &(ff_scan_visitor_t){on_kernel, on_error, NULL, &calls});
    g_assert_cmpuint(calls, >, 0);
    return 0;
}

/* A change of length moves all that the file's offsets point to, so most mutants keep theirs. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    enum {
        WINDOW = 8,
        ONE_IN = 7
    };
    if (size < WINDOW || seed % ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    LLVMFuzzerMutate(data + seed / ONE_IN % (size - WINDOW + 1), WINDOW, WINDOW);
    return size;
}
