#include "report/why/sources.h"

void ff_why_from_built(const ff_built_kernel_t *kernel, ff_why_fn show, void *context) {
    const ff_entry_t *entry = &kernel->entry;
    ff_why_frame_t frame = {.name = entry->function};
    frame.terms = (ff_limit_terms_t){.least_threads = kernel->size_is_required ? kernel->launch_bound : 1,
                                     .launch_bound = kernel->launch_bound,
                                     .lds = (uint32_t)ff_why_figure(entry, FF_MEASURE_LDS)};
    if (!ff_capacity_of(entry->gpu, entry->wave_size, kernel->cu_mode, &frame.terms.capacity))
        frame.terms = (ff_limit_terms_t){0};
    show(&(ff_why_t){FF_FROM_BUILT_FILE, kernel->file, entry->gpu, .is_kernel = true, .entry = entry,
                     .chain = (const ff_why_frame_t *[]){&frame}, .chain_length = 1},
         context);
}
