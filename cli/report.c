#include "cli/report.h"

#include "cli/text.h"
#include "proto/measure.h"
#include "report/text/json.h"

#include <inttypes.h>
#include <unistd.h>

void ff_report_start(ff_report_t *report, const ff_inputs_t *inputs) {
    report->lists_on_terminal = report->listing != FF_LISTING_NONE && isatty(STDOUT_FILENO);
    ff_progress_start(&report->progress, FF_COUNT(inputs->files), inputs->bytes);
}

static void check_budget(ff_report_t *report, const ff_record_t *record) {
    if (record->status != FF_STATUS_OK || record->figures.frame_after <= report->budget)
        return;
    report->summary.over_budget++;
    ff_progress_hide(&report->progress);
    ff_print_line(stderr, "%s: a frame of %" PRIu64 " bytes at %s is over the budget of %" PRIu64 " (in %s)",
                  record->file, record->figures.frame_after, ff_stage_name(record->stage), report->budget,
                  record->function);
}

/* A remark about no object says that a whole pass was not done, which nobody should have to ask for. */
static void print_remarks(ff_report_t *report, const ff_record_t *record) {
    FF_EACH (note, record->notes) {
        if (note->object && !report->show_remarks)
            continue;
        ff_progress_hide(&report->progress);
        ff_print_line(stderr, "%s:%u: %s: %s (in %s)", record->text_name, note->line,
                      note->object ? "remark" : "warning", note->text, record->function);
    }
}

static json_t *remarks_of(const ff_record_t *record) {
    json_t *remarks = json_array();
    FF_EACH (note, record->notes) {
        json_array_append_new(remarks,
                              json_pack("{sIsoso}", "line", (json_int_t)note->line, "object",
                                        ff_json_text(note->object), "text", ff_json_text(note->text)));
    }
    return remarks;
}

/* docs/frames.md describes the fields. */
static void print_json(const ff_record_t *record) {
    static const char *const statuses[] = {
        [FF_STATUS_OK] = "ok", [FF_STATUS_ERROR] = "error", [FF_STATUS_MISS] = "miss"};
    char hash[FF_DIGEST_TEXT_SIZE];
    ff_digest_format(&record->key, hash);

    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(record->file));
    json_object_set_new(object, "function", ff_json_text(record->function));
    json_object_set_new(object, "stage",
                        ff_json_text(record->was_read ? ff_stage_name(record->stage) : NULL));
    json_object_set_new(object, "hash", ff_json_text(record->was_read ? hash : NULL));
    json_object_set_new(object, "status", json_string(statuses[record->status]));
    json_object_set_new(object, "error", ff_json_text(record->error));
    json_object_set_new(object, "cached", json_boolean(record->cached));
    json_object_set_new(object, "miss", ff_json_text(record->miss ? ff_miss_name(record->miss) : NULL));
    FF_EACH_MEASURE (measure, 0) {
        if (ff_measures[measure].source != FF_SOURCE_FIGURE)
            continue;
        json_t *value = record->status == FF_STATUS_OK
                            ? json_integer((json_int_t)ff_figure(&record->figures, measure))
                            : json_null();
        json_object_set_new(object, ff_measures[measure].name, value);
    }
    json_object_set_new(object, "remarks", remarks_of(record));
    ff_json_print_line(object);
}

static void list(ff_listing_t listing, const ff_record_t *record) {
    if (listing == FF_LISTING_JSON) {
        print_json(record);
    } else if (listing == FF_LISTING_HITS && record->status != FF_STATUS_ERROR) {
        ff_print_line(stdout, "%-4s  %-11s  %s (%s)%s%s", record->status == FF_STATUS_OK ? "hit" : "miss",
                      ff_stage_name(record->stage), record->function, record->file, record->miss ? ": " : "",
                      record->miss ? ff_miss_name(record->miss) : "");
    }
}

static void add_hazards(ff_hazards_t *hazards, const char *path, uint32_t bits) {
    hazards->file_count += bits != 0;
    for (ff_hazard_t hazard = 0; hazard < FF_HAZARD_COUNT; hazard++)
        if (bits >> hazard & 1 && !hazards->first_files[hazard])
            hazards->first_files[hazard] = path;
}

/* About resuming llc from what the run wrote. */
static void warn_of_hazards(const ff_hazards_t *hazards) {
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
        stderr,
        "framefold: warning: resuming llc from %zu written file%s may give wrong code, since MIR loses %s. "
        "Use rewritten MIR to measure, compare and test, not to ship.",
        hazards->file_count, ff_plural(hazards->file_count), causes->str);
}

void ff_report_task(ff_report_t *report, const ff_task_t *task) {
    const ff_record_t *records =
        ff_parsed_repeats_error(task->parsed, &report->previous_error) ? NULL : task->records;
    FF_EACH (record, records) {
        if (record->error || report->lists_on_terminal)
            ff_progress_hide(&report->progress);
        if (record->error)
            ff_print_error(record->error, record->function);
        check_budget(report, record);
        print_remarks(report, record);
        list(report->listing, record);
    }
    /* Whoever reads a pipe, or merges it with standard error, gets whole lines and gets them now. */
    fflush(stdout);
    report->summary.files += !task->parsed->continues;
    ff_summary_add_records(&report->summary, records);
    add_hazards(&report->hazards, task->input->output, task->output.hazards);
    ff_progress_advance(&report->progress, task->input->size);
}

bool ff_report_finish(ff_report_t *report) {
    ff_progress_hide(&report->progress);
    warn_of_hazards(&report->hazards);
    if (report->listing == FF_LISTING_HITS)
        putchar('\n');
    ff_summary_print(&report->summary, report->listing == FF_LISTING_JSON ? stderr : stdout);
    return report->summary.errors == 0 && report->summary.misses == 0 && report->summary.over_budget == 0;
}

void ff_report_clear(ff_report_t *report) {
    ff_progress_hide(&report->progress);
    g_free(report->previous_error);
    ff_summary_clear(&report->summary);
}
