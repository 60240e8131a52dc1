#include "mir/writer.h"

/* By place, with an insertion before a replacement that starts there. */
static int compare_patches(const void *a_patch, const void *b_patch, G_GNUC_UNUSED void *context) {
    ff_span_t a = ((const ff_patch_t *)a_patch)->replaced;
    ff_span_t b = ((const ff_patch_t *)b_patch)->replaced;
    if (a.begin != b.begin)
        return a.begin < b.begin ? -1 : 1;
    return (a.end > b.end) - (a.end < b.end);
}

/* Adds the changes from `done` to the end of the last patch, and returns that place. */
static const char *order_patches(ff_mir_writer_t *writer, const char *done, ff_changes_t *changes) {
    uint32_t count = FF_COUNT(writer->patches);
    for (uint32_t i = 0; i < count; i++)
        writer->patches[i].text_end =
            i + 1 < count ? writer->patches[i + 1].text_begin : writer->patch_text->len;
    g_qsort_with_data(writer->patches, (int)count, sizeof *writer->patches, compare_patches, NULL);
    FF_EACH (patch, writer->patches) {
        /* A repair within an instruction that is replaced. */
        if (patch->replaced.begin < done)
            continue;
        ff_change_step_t step = {(uint32_t)(patch->replaced.begin - done),
                                 (uint32_t)ff_span_length(patch->replaced),
                                 (uint32_t)(patch->text_end - patch->text_begin)};
        arrput(changes->steps, step);
        FF_APPEND(changes->inserted, writer->patch_text->str + patch->text_begin, step.inserted);
        done = patch->replaced.end;
    }
    return done;
}

static void plan_vregs(ff_mir_writer_t *writer) {
    const ff_source_t *source = writer->source;
    uint32_t next_number = source->next_vreg_number;
    writer->vregs = g_new0(ff_vreg_plan_t, FF_COUNT(writer->after->vregs) + 1);
    for (uint32_t i = 0; i < FF_COUNT(source->vregs); i++) {
        const ff_vreg_t *before = &writer->before->vregs[i];
        const ff_vreg_t *after = &writer->after->vregs[i];
        ff_vreg_plan_t *plan = &writer->vregs[i];
        plan->number = source->vregs[i].name.begin ? FF_NONE : source->vregs[i].number;
        plan->is_respelt = before->class_name != after->class_name;
        plan->has_entry = source->vregs[i].entry.begin || before->flags != after->flags ||
                          before->preferred != after->preferred;
        /* Only a numbered register can have an entry. */
        if (plan->has_entry && plan->number == FF_NONE) {
            plan->number = next_number++;
            plan->is_respelt = true;
        }
    }
    for (uint32_t i = FF_COUNT(source->vregs); i < FF_COUNT(writer->after->vregs); i++)
        writer->vregs[i] = (ff_vreg_plan_t){.number = next_number++, .has_entry = true};
}

static const char *write_function(const ff_source_t *source, const ff_function_t *rewritten, const char *done,
                                  ff_changes_t *changes) {
    ff_span_t text = source->document.text;
    g_autoptr(GString) patch_text = g_string_new(NULL);
    ff_mir_writer_t writer = {
        .source = source,
        .before = source->function,
        .after = rewritten,
        .text = text,
        .line_end = *ff_line_end(text, source->document.body.begin) == '\r' ? "\r\n" : "\n",
        .patch_text = patch_text,
    };
    if (rewritten) {
        plan_vregs(&writer);
        ff_write_body(&writer);
        ff_write_header(&writer);
    }
    FF_EACH (repair, source->repairs)
        ff_patch(&writer, *repair, *repair + strlen("_lo"));
    done = order_patches(&writer, done, changes);
    ff_syntax_clear(&writer.origin);
    arrfree(writer.patches);
    g_free(writer.vregs);
    return done;
}

ff_changes_t ff_mir_changes(const ff_mir_file_t *file, ff_function_t *const *rewritten) {
    ff_changes_t changes = {0};
    const char *done = file->text.begin;
    for (uint32_t i = 0; i < FF_COUNT(file->sources); i++)
        if (file->sources[i].function)
            done = write_function(&file->sources[i], rewritten[i], done, &changes);
    return changes;
}
