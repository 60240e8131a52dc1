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

/* An input of the job target begins with these bytes. Zeros select a body, and every pass. */
enum {
    FF_FUZZ_FORM,
    FF_FUZZ_SKIPPED_PASSES,
    FF_FUZZ_OPTIONS, /* and the effort, in the top two bits */
    FF_FUZZ_PREFIX_BYTES,
};

/* What follows them. */
typedef enum {
    FF_FUZZ_BODY,
    FF_FUZZ_UNIT, /* a member of a pack, not compressed */
    FF_FUZZ_PACK,
} ff_fuzz_form_t;
