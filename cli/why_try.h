/* `why --try`: compiles a kernel of IR again under each limit that its author could write. */
#pragma once

#include "client/input/load.h"
#include "compiler/units/variants.h"
#include "report/why/trials.h"

/* For one module. Set all but the last field. */
typedef struct {
    const ff_loader_t *loader;
    GBytes *ir;
    bool lacks_metadata; /* its objects do, so the figures are llc's comments */
    ff_variants_t *variants;
} ff_trier_t;

/* An stb_ds array for the `trials` of that account, or NULL if any row fails. The caller frees it. */
ff_limit_trial_t *ff_try_kernel(ff_trier_t *trier, const ff_why_t *account, GError **error);

void ff_trier_clear(ff_trier_t *trier);
