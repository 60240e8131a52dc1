/* libFuzzer's interface. A target defines the first two; libFuzzer or replay.c defines the third. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define FF_FUZZ_ENTRY __attribute__((visibility("default")))

/* Aborts on a finding. */
FF_FUZZ_ENTRY int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Both change `data` in place, and return its new size. The second knows only bytes. */
FF_FUZZ_ENTRY size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum {
    FF_FUZZ_RECIPE_BYTES = 2, /* before the body, in an input of the job target; zeros select every pass */
};
