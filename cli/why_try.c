#include "cli/why_try.h"

#include "compiler/objects/scan.h"
#include "mir/encoding.h"
#include "report/why/sources.h"

static void take_kernel(const ff_built_kernel_t *kernel, void *context) {
    ff_entry_t ***kernels = context;
    arrput(*kernels, ff_entry_copy(&kernel->entry));
}

static bool read_figures(const ff_trier_t *trier, const ff_why_t *account, const ff_request_t *request,
                         ff_limit_trial_t *trial, GError **error) {
    g_autoptr(GBytes) output = ff_capture_text(account->file, request, error);
    if (!output)
        return false;
    ff_entry_t **kernels = NULL;
    if (trier->lacks_metadata)
        kernels = ff_why_kernels_of_assembly(output, account->gpu);
    else
        ff_scan_bytes(account->file, g_bytes_get_data(output, NULL), g_bytes_get_size(output),
                      &(ff_scan_visitor_t){take_kernel, ff_scan_ignore, NULL, (void *)&kernels});
    bool is_found = false;
    FF_EACH (kernel, kernels) {
        if (g_str_equal((*kernel)->function, account->entry->function)) {
            ff_limit_trial_measure(trial, *kernel);
            is_found = true;
        }
        g_free(*kernel);
    }
    arrfree(kernels);
    return is_found ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s: llc's output for --try lacks the kernel", account->file);
}

static bool measure(ff_trier_t *trier, const ff_why_t *account, bool alone, ff_limit_trial_t *trials,
                    GError **error) {
    if (!ff_variants_choose(trier->variants, account->chain[0]->name, alone))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s: --try finds no such function in the IR", account->file);
    const char *flag = trier->lacks_metadata ? "-filetype=asm" : "-filetype=obj";
    uint32_t count = FF_COUNT(trials);
    g_autofree ff_request_t *requests = g_new0(ff_request_t, count);
    bool is_done = true;
    for (uint32_t i = 0; is_done && i < count; i++) {
        const char *waves = *trials[i].waves_value ? trials[i].waves_value : NULL;
        g_autoptr(GBytes) module = i ? ff_variants_limited(trier->variants, trials[i].size_value, waves)
                                     : ff_variants_present(trier->variants);
        is_done =
            ff_capture_request(&trier->loader->capturer, account->file, module, flag, &requests[i], error);
    }
    if (is_done)
        ff_session_ask(trier->loader->session, requests, count);
    for (uint32_t i = 0; i < count; i++) {
        is_done = is_done && read_figures(trier, account, &requests[i], &trials[i], error);
        ff_request_clear(&requests[i]);
    }
    return is_done;
}

static bool read_module(ff_trier_t *trier, const char *path, GError **error) {
    const char *data = g_bytes_get_data(trier->ir, NULL);
    ff_span_t ir = ff_without_byte_order_mark((ff_span_t){data, data + g_bytes_get_size(trier->ir)});
    trier->variants = ff_variants_new(trier->loader->capturer.llc, ir.begin, ff_span_length(ir), error);
    if (!trier->variants)
        g_prefix_error(error, "%s: cannot --try: ", path);
    return trier->variants != NULL;
}

/* A kernel's figures can depend on the rest of its module: through a pointer it may call any function, and
 * kernels may share a layout of LDS. The first row tells, and then the rest must be compiled too. */
static bool measure_all(ff_trier_t *trier, const ff_why_t *account, ff_limit_trial_t *trials,
                        GError **error) {
    ff_limit_trial_t present = trials[0];
    if ((!trier->variants && !read_module(trier, account->file, error)) ||
        !measure(trier, account, true, trials, error))
        return false;
    return (trials->scratch == present.scratch && trials->vgprs == present.vgprs &&
            trials->occupancy == present.occupancy) ||
           measure(trier, account, false, trials, error);
}

ff_limit_trial_t *ff_try_kernel(ff_trier_t *trier, const ff_why_t *account, GError **error) {
    ff_limit_trial_t *trials = ff_limit_trials_plan(&account->chain[0]->terms);
    ff_limit_trial_measure(trials, account->entry);
    if (FF_COUNT(trials) > 1 && !measure_all(trier, account, trials, error))
        arrfree(trials);
    return trials;
}

void ff_trier_clear(ff_trier_t *trier) {
    g_clear_pointer(&trier->variants, ff_variants_destroy);
}
