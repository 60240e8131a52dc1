#include "tools/cli/task.h"

#include "proto/edits.h"
#include "tools/cli/files.h"
#include "tools/cli/hazards.h"

static void fail(ff_record_t *record, char *message) {
    record->status = FF_STATUS_ERROR;
    record->error = message;
}

static void fail_file(ff_task_t *task, char *message) {
    arrput(task->records, (ff_record_t){.file = task->input->path});
    fail(&arrlast(task->records), message);
}

static void add_function(ff_task_t *task, const char *file, const ff_mir_entry_t *entry,
                         const ff_plan_t *plan) {
    ff_record_t record = {.file = task->input->path, .function = g_strdup(entry->name)};
    if (entry->function) {
        arrput(task->requests,
               ff_request_for(entry->function, (ff_origin_t){file, entry->name}, plan->recipe, plan->mode));
        record.was_read = true;
        record.stage = entry->function->properties.stage;
        record.key = arrlast(task->requests).key;
    } else {
        fail(&record, g_strdup(entry->error->message));
    }
    arrput(task->records, record);
}

void ff_task_prepare(ff_task_t *task, const ff_plan_t *plan) {
    const ff_input_t *input = task->input;
    if (input->problem) {
        fail_file(task, g_strdup_printf("%s: cannot read: %s", input->path, input->problem));
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = ff_file_read(input->path, &error);
    task->mir = text ? ff_mir_read(input->path, text, &plan->reading, &error) : NULL;
    if (!task->mir) {
        fail_file(task, g_strdup(error->message));
        return;
    }
    task->text_size = g_bytes_get_size(text);
    g_autofree char *file = g_canonicalize_filename(input->path, NULL);
    for (uint32_t i = 0; i < ff_mir_count(task->mir); i++)
        add_function(task, file, ff_mir_entry(task->mir, i), plan);
}

/* Results come from other processes, so their indices are checked here. */
static ff_note_t place_remark(const ff_mir_file_t *mir, uint32_t index, const ff_remark_t *remark) {
    const ff_function_t *function = ff_mir_entry(mir, index)->function;
    ff_note_t note = {.line = ff_mir_instruction_line(mir, index, remark->instructions[0])};
    if (remark->object < FF_COUNT(function->objects)) {
        const ff_object_t *object = &function->objects[remark->object];
        note.object =
            g_strdup_printf("%%%sstack.%u", object->flags & FF_OBJECT_FIXED ? "fixed-" : "", object->id);
    }
    if (remark->instructions[1] < FF_COUNT(function->instructions)) {
        uint32_t other = ff_mir_instruction_line(mir, index, remark->instructions[1]);
        note.text = g_strdup_printf("%s (see also line %u)", remark->text, other);
    } else {
        note.text = g_strdup(remark->text);
    }
    return note;
}

static void clear_note(ff_note_t *note) {
    g_free(note->object);
    g_free(note->text);
}

static void fail_function(ff_task_t *task, uint32_t index, const ff_remark_t *failure) {
    ff_note_t note = place_remark(task->mir, index, failure);
    fail(&task->records[index],
         g_strdup_printf("%s:%u: %s%s%s", task->input->path, note.line, note.object ? note.object : "",
                         note.object ? ": " : "", note.text));
    clear_note(&note);
}

static void fail_with_error(ff_task_t *task, uint32_t index, const GError *error) {
    fail_function(task, index, &(ff_remark_t){error->message, FF_NONE, {FF_NONE, FF_NONE}});
}

/* Returns the rewritten function, or NULL if the text is to stay as it is. */
static ff_function_t *take_result(ff_task_t *task, uint32_t index, const ff_result_t *result) {
    ff_record_t *record = &task->records[index];
    record->figures = result->figures;
    FF_EACH (remark, result->remarks)
        arrput(record->notes, place_remark(task->mir, index, remark));
    if (!result->edits || !task->input->output)
        return NULL;
    g_autoptr(GError) error = NULL;
    ff_function_t *rewritten =
        ff_edits_apply(ff_mir_entry(task->mir, index)->function, result->edits, &error);
    if (!rewritten)
        fail_with_error(task, index, error);
    return rewritten;
}

static ff_function_t *take_answer(ff_task_t *task, uint32_t index, ff_answer_t *answer) {
    task->records[index].cached = answer->cached;
    task->records[index].miss = answer->miss;
    if (g_error_matches(answer->error, FF_ERROR, FF_ERROR_UNAVAILABLE)) {
        if (!task->outage)
            task->outage = g_steal_pointer(&answer->error);
    } else if (answer->error) {
        fail_with_error(task, index, answer->error);
    } else if (!answer->result) {
        task->records[index].status = FF_STATUS_MISS;
    } else if (answer->result->failure.text) {
        fail_function(task, index, &answer->result->failure);
    } else {
        return take_result(task, index, answer->result);
    }
    return NULL;
}

static void write_output(ff_task_t *task, ff_function_t *const *rewritten) {
    g_autoptr(GString) text = g_string_sized_new(task->text_size);
    ff_mir_write(task->mir, rewritten, text);
    g_autoptr(GError) error = NULL;
    if (!ff_file_replace(task->input->output, text, &error)) {
        fail_file(task, g_strdup(error->message));
        return;
    }
    for (uint32_t i = 0; i < ff_mir_count(task->mir); i++) {
        const ff_function_t *written = rewritten[i] ? rewritten[i] : ff_mir_entry(task->mir, i)->function;
        task->records[i].hazards = written ? ff_hazards_of(written) : 0;
    }
}

void ff_task_finish(ff_task_t *task) {
    if (!task->mir)
        return;
    uint32_t count = ff_mir_count(task->mir);
    g_autofree ff_function_t **rewritten = g_new0(ff_function_t *, count);
    ff_request_t *request = task->requests;
    for (uint32_t i = 0; i < count; i++) {
        if (!task->records[i].was_read)
            continue;
        rewritten[i] = take_answer(task, i, &request->answer);
        ff_request_clear(request++);
    }
    if (task->input->output && !task->outage)
        write_output(task, rewritten);
    for (uint32_t i = 0; i < count; i++)
        if (rewritten[i])
            ff_function_destroy(rewritten[i]);
    arrfree(task->requests);
    g_clear_pointer(&task->mir, ff_mir_destroy);
}

void ff_task_clear(ff_task_t *task) {
    FF_EACH (record, task->records) {
        FF_EACH (note, record->notes)
            clear_note(note);
        arrfree(record->notes);
        g_free(record->function);
        g_free(record->error);
    }
    arrfree(task->records);
    g_clear_error(&task->outage);
}
