#include "client/run/task.h"

#include "client/run/hazard.h"
#include "proto/edits.h"

static void fail(ff_record_t *record, char *message) {
    record->status = FF_STATUS_ERROR;
    record->error = message;
}

static ff_record_t *add_record(ff_task_t *task) {
    arrput(task->records, ((ff_record_t){.file = task->parsed->path, .text_name = task->parsed->text_name}));
    return &arrlast(task->records);
}

static void add_function(ff_task_t *task, const char *file, const ff_parsed_function_t *function) {
    ff_record_t *record = add_record(task);
    record->function = g_strdup(function->name);
    if (function->error) {
        fail(record, g_strdup(function->error));
        return;
    }
    ff_mode_t mode = task->is_recalled ? FF_MODE_LOOKUP : task->plan->mode;
    GBytes *job = ff_frame_job(&function->digest, ff_recipe_for_stage(task->plan->recipe, function->stage));
    g_autofree char *origin =
        g_strjoin("\n", file, function->name, function->gpu, ff_stage_name(function->stage), NULL);
    arrput(task->requests, ff_request_for(job, function->body, &function->digest, origin, mode));
    record->was_read = true;
    record->stage = function->stage;
    record->key = arrlast(task->requests).key;
}

static void make_requests(ff_task_t *task) {
    g_autofree char *file = g_canonicalize_filename(task->parsed->path, NULL);
    FF_EACH (function, task->parsed->functions)
        add_function(task, file, function);
    if (task->parsed->error)
        fail(add_record(task), g_strdup(task->parsed->error));
}

static bool wants_output(const ff_task_t *task) {
    return task->input->output || task->plan->keeps_text;
}

static void parse(ff_task_t *task) {
    task->mir =
        ff_parsed_read_text(task->parsed, task->text, ff_input_reading(task->input, task->plan->loader));
    if (!wants_output(task))
        ff_mir_destroy(g_steal_pointer(&task->mir));
}

static bool recall(ff_task_t *task) {
    const ff_plan_t *plan = task->plan;
    if (!plan->memos || g_bytes_get_size(task->text) == 0)
        return false;
    ff_mir_options_t reading = ff_input_reading(task->input, plan->loader);
    task->memo_key = ff_memo_key(plan->memos, task->text, &reading);
    return ff_memo_recall(plan->memos, &task->memo_key, task->text, task->parsed,
                          wants_output(task) ? &task->output : NULL);
}

static void read_text(ff_task_t *task) {
    task->is_recalled = task->text && recall(task);
    if (task->text && !task->is_recalled)
        parse(task);
    make_requests(task);
}

/* Results come from other processes, so their indices may name nothing. */
static ff_note_t place_remark(const ff_parsed_function_t *function, const ff_remark_t *remark) {
    ff_note_t note = {.line = ff_parsed_line(function, remark->instructions[0]),
                      .object = ff_parsed_object_name(function, remark->object)};
    if (remark->instructions[1] < FF_COUNT(function->lines))
        note.text =
            g_strdup_printf("%s (see also line %u)", remark->text, function->lines[remark->instructions[1]]);
    else
        note.text = g_strdup(remark->text);
    return note;
}

static void clear_note(ff_note_t *note) {
    g_free(note->object);
    g_free(note->text);
}

static void fail_function(ff_task_t *task, uint32_t index, const ff_remark_t *failure) {
    ff_note_t note = place_remark(&task->parsed->functions[index], failure);
    fail(&task->records[index],
         g_strdup_printf("%s:%u: %s%s%s", task->parsed->text_name, note.line, note.object ? note.object : "",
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
        arrput(record->notes, place_remark(&task->parsed->functions[index], remark));
    if (!result->edits || !task->mir)
        return NULL;
    g_autoptr(GError) error = NULL;
    ff_function_t *rewritten =
        ff_edits_apply(ff_mir_entry(task->mir, index)->function, result->edits, &error);
    if (!rewritten)
        fail_with_error(task, index, error);
    return rewritten;
}

static ff_function_t *take_answer(ff_task_t *task, uint32_t index, const ff_answer_t *answer) {
    task->records[index].cached = answer->cached;
    task->records[index].miss = answer->miss;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) outcome = ff_answer_outcome(answer, &error);
    g_autoptr(ff_result_t) result = outcome ? ff_result_decode(outcome, &error) : NULL;
    if (g_error_matches(error, FF_ERROR, FF_ERROR_UNAVAILABLE)) {
        if (!task->outage)
            task->outage = g_steal_pointer(&error);
    } else if (error) {
        fail_with_error(task, index, error);
    } else if (!result) {
        task->records[index].status = FF_STATUS_MISS;
    } else if (result->failure.text) {
        fail_function(task, index, &result->failure);
    } else {
        return take_result(task, index, result);
    }
    return NULL;
}

static void work_out_output(ff_task_t *task, ff_function_t *const *rewritten) {
    task->output = (ff_output_t){.is_known = true, .changes = ff_mir_changes(task->mir, rewritten)};
    for (uint32_t i = 0; i < ff_mir_count(task->mir); i++) {
        const ff_function_t *written = rewritten[i] ? rewritten[i] : ff_mir_entry(task->mir, i)->function;
        task->output.hazards |= written ? ff_hazards_of(written) : 0;
    }
}

static void append_to_draft(const char *piece, size_t size, void *draft) {
    ff_draft_write(draft, piece, size);
}

static void write_output(ff_task_t *task) {
    if (task->plan->keeps_text) {
        task->rewritten_text = ff_changes_text(&task->output.changes, task->text);
        return;
    }
    g_auto(ff_draft_t) draft = {0};
    ff_draft_open(&draft, task->input->output);
    ff_changes_apply(&task->output.changes, task->text, append_to_draft, &draft);
    g_autoptr(GError) error = NULL;
    if (!ff_draft_publish(&draft, &error)) {
        fail(add_record(task), g_strdup(error->message));
        task->output.hazards = 0;
    }
}

static void add_to_label(const ff_task_t *task, uint32_t index, const ff_request_t *request) {
    const ff_parsed_function_t *function = &task->parsed->functions[index];
    const ff_record_t *record = &task->records[index];
    ff_entry_t entry = {
        .module = task->parsed->module,
        .corpus = task->parsed->corpus,
        .function = function->name,
        .gpu = function->gpu,
        .stage = function->stage,
        .key = request->key,
        .wave_size = function->wave_size,
        .failed = record->status != FF_STATUS_OK,
        .figures = record->status == FF_STATUS_OK ? record->figures : (ff_figures_t){0},
    };
    ff_recipe_t recipe = ff_recipe_for_stage(task->plan->recipe, function->stage);
    ff_label_writer_add_with_body(task->plan->label, &entry, request->inputs[0], &recipe,
                                  function->variables);
}

static void take_answers(ff_task_t *task) {
    uint32_t count = FF_COUNT(task->parsed->functions);
    g_autofree ff_function_t **rewritten = g_new0(ff_function_t *, count);
    ff_request_t *request = task->requests;
    for (uint32_t i = 0; i < count; i++) {
        if (!task->records[i].was_read)
            continue;
        rewritten[i] = take_answer(task, i, &request->answer);
        if (task->plan->label && !task->outage)
            add_to_label(task, i, request);
        request++;
    }
    if (task->mir && !task->outage)
        work_out_output(task, rewritten);
    for (uint32_t i = 0; i < count; i++)
        if (rewritten[i])
            ff_function_destroy(rewritten[i]);
}

static bool has_every_result(const ff_task_t *task) {
    FF_EACH (request, task->requests)
        if (!request->answer.outcome)
            return false;
    return true;
}

static bool has_succeeded(const ff_task_t *task) {
    FF_EACH (record, task->records)
        if (record->status != FF_STATUS_OK)
            return false;
    return !task->outage;
}

static void drop_work(ff_task_t *task) {
    FF_EACH (request, task->requests)
        ff_request_clear(request);
    arrfree(task->requests);
    ff_parsed_drop_functions(task->parsed);
    ff_changes_clear(&task->output.changes);
    g_clear_pointer(&task->mir, ff_mir_destroy);
}

static void drop_records(ff_task_t *task) {
    FF_EACH (record, task->records) {
        FF_EACH (note, record->notes)
            clear_note(note);
        arrfree(record->notes);
        g_free(record->function);
        g_free(record->error);
    }
    arrfree(task->records);
}

static void start_over_without_memo(ff_task_t *task) {
    drop_work(task);
    drop_records(task);
    task->is_recalled = false;
    task->output = (ff_output_t){0};
    parse(task);
    make_requests(task);
}

static void finish(ff_task_t *task) {
    bool computes = task->plan->mode == FF_MODE_COMPUTE;
    take_answers(task);
    if (task->plan->memos && task->text && computes && !task->is_recalled && has_succeeded(task))
        ff_memo_keep(task->plan->memos, &task->memo_key, task->parsed, &task->output);
    if (task->output.is_known && !task->outage)
        write_output(task);
    drop_work(task);
    g_clear_pointer(&task->text, g_bytes_unref);
}

static void open_input(ff_task_t *task) {
    ff_request_t capture = {0};
    task->parsed = ff_input_open(task->input, task->plan->loader, &task->text, &capture);
    task->is_capturing = capture.job != NULL;
    if (task->is_capturing)
        arrput(task->requests, capture);
    else
        read_text(task);
}

static void take_capture(ff_task_t *task) {
    task->text = ff_parsed_take_capture(task->parsed, task->requests);
    task->is_capturing = false;
    arrfree(task->requests);
    read_text(task);
}

ff_request_t *ff_task_step(ff_task_t *task) {
    bool has_more = true;
    if (!task->parsed)
        open_input(task);
    else if (task->is_capturing)
        take_capture(task);
    else if (task->is_recalled && task->plan->mode == FF_MODE_COMPUTE && !has_every_result(task))
        start_over_without_memo(task);
    else
        has_more = false;
    if (!has_more || !task->requests)
        finish(task);
    return task->requests;
}

void ff_task_clear(ff_task_t *task) {
    drop_records(task);
    ff_parsed_destroy(task->parsed);
    if (task->rewritten_text)
        g_string_free(task->rewritten_text, TRUE);
    g_clear_error(&task->outage);
}
