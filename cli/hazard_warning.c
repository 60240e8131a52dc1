#include "cli/hazard_warning.h"

#include "cli/text.h"

void ff_hazards_add_file(ff_hazards_t *hazards, const char *path, uint32_t bits) {
    hazards->file_count += bits != 0;
    for (ff_hazard_t hazard = 0; hazard < FF_HAZARD_COUNT; hazard++)
        if (bits >> hazard & 1 && !hazards->first_files[hazard])
            hazards->first_files[hazard] = path;
}

void ff_hazards_warn(const ff_hazards_t *hazards, FILE *out) {
    static const char *const losses[FF_HAZARD_COUNT] = {
        [FF_HAZARD_LOCAL_BLOCK] = "the layout of the local block, on which base registers may depend",
        [FF_HAZARD_WHOLE_WAVE_VREG] = "which of LLVM 19's virtual VGPRs are whole-wave",
    };
    if (hazards->file_count == 0)
        return;
    g_autoptr(GString) causes = g_string_new(NULL);
    for (ff_hazard_t hazard = 0; hazard < FF_HAZARD_COUNT; hazard++)
        if (hazards->first_files[hazard])
            g_string_append_printf(causes, "%s%s (first in %s)", causes->len ? ", and " : "", losses[hazard],
                                   hazards->first_files[hazard]);
    ff_print_line(
        out,
        "framefold: warning: resuming llc from %zu written file%s may give wrong code, since MIR loses %s. "
        "Use rewritten MIR to measure, compare and test, not to ship.",
        hazards->file_count, ff_plural(hazards->file_count), causes->str);
}
