#include "compiler/plugin/audit.h"

#include "worker/frame/check/check.h"

static const char *work_at(ff_stage_t stage) {
    if (stage == FF_STAGE_LOCALS)
        return "layout of the locals";
    return stage == FF_STAGE_SGPR_SPILLS ? "colouring of the SGPR spill slots"
                                         : "colouring of the VGPR spill slots";
}

char *ff_audit(const char *path, const char *name, const ff_function_t *before, const ff_function_t *after) {
    const char *work = work_at(before->properties.stage);
    g_autoptr(GError) error = NULL;
    if (!ff_function_validate(before, &error) || !ff_function_validate(after, &error))
        return g_strdup_printf("note: %s: %s: LLVM's %s is not checked: %s", path, name, work,
                               error->message);
    g_auto(ff_verdict_t) verdict = ff_check(before, after);
    if (verdict.kind == FF_VERDICT_SOUND)
        return NULL;
    bool is_unsound = verdict.kind == FF_VERDICT_UNSOUND;
    return g_strdup_printf("%s: %s: %s: LLVM's %s %s: %s", is_unsound ? "warning" : "note", path, name, work,
                           is_unsound ? "is unsound" : "cannot be proved", verdict.reason);
}
