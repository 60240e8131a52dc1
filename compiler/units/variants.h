/* Copies of one kernel of optimised IR with other limits, as if its author had written those in the source.
 */
#pragma once

#include "worker/compile/compiler.h"

typedef struct ff_variants ff_variants_t;

/* `ir` is text or bitcode. Fails if the compiler has no shared LLVM library, or that cannot read it. */
ff_variants_t *ff_variants_new(const ff_compiler_t *compiler, const char *ir, size_t size, GError **error);
void ff_variants_destroy(ff_variants_t *variants);

/* Says which kernel the next calls are about. If it is to be `alone`, their modules hold only what it
 * reaches. False if the module does not define it. */
bool ff_variants_choose(ff_variants_t *variants, const char *kernel, bool alone);

/* The module as text, with the kernel as it is. The caller unrefs it. */
GBytes *ff_variants_present(const ff_variants_t *variants);

/* Likewise, with these values of "amdgpu-flat-work-group-size" and "amdgpu-waves-per-eu", and without
 * "amdgpu-num-vgpr". NULL removes an attribute. Its callees inherit what they would. */
GBytes *ff_variants_limited(const ff_variants_t *variants, const char *size, const char *waves);
