/* Usage: fuzz_TARGET MUTANTS FILE...
 * Stands in for libFuzzer under any compiler: runs each file, then that many seeded mutants of the files. */
#include "proto/array.h"
#include "tests/fuzz/fuzz.h"
#include "tests/oracle/random.h"

#include <stdio.h>

enum {
    ROOM_TO_GROW = 4096,
};

static ff_random_t choices;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
    uint32_t place = ff_below(&choices, size + 1);
    if (place < size && ff_chance(&choices, 20)) {
        memmove(data + place, data + place + 1, size - place - 1);
        return size - 1;
    }
    if (size < max_size && (place == size || ff_chance(&choices, 20)))
        memmove(data + place + 1, data + place, size++ - place);
    if (place < size)
        data[place] = ff_below(&choices, 256);
    return size;
}

/* On a copy of the exact size, so that ASan sees a read past the end. */
static void run(const void *data, size_t size) {
    g_autofree uint8_t *copy = g_memdup2(data, size);
    LLVMFuzzerTestOneInput(copy, size);
}

static void run_mutant(GMappedFile *file, unsigned seed) {
    size_t size = g_mapped_file_get_length(file);
    size_t max_size = size + ROOM_TO_GROW;
    g_autofree uint8_t *data = g_realloc(g_memdup2(g_mapped_file_get_contents(file), size), max_size);
    for (unsigned step = 0; step <= seed % 4; step++)
        size = LLVMFuzzerCustomMutator(data, size, max_size, 4 * seed + step);
    run(data, size);
}

int main(int argc, char **argv) {
    guint64 mutants = 0;
    if (argc < 3 || !g_ascii_string_to_unsigned(argv[1], 10, 0, UINT32_MAX, &mutants, NULL)) {
        fprintf(stderr, "Usage: %s MUTANTS FILE...\n", argv[0]);
        return 2;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    for (int i = 2; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        GMappedFile *file = g_mapped_file_new(argv[i], false, &error);
        g_assert_no_error(error);
        g_ptr_array_add(files, file);
        run(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    }
    for (unsigned seed = 0; seed < mutants; seed++)
        run_mutant(files->pdata[seed % files->len], seed);
    printf("%u files and %u mutants, with no finding\n", files->len, (unsigned)mutants);
    return 0;
}
