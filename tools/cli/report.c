#include "tools/cli/report.h"

#include "tools/cli/json.h"
#include "tools/cli/text.h"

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

static void list(ff_listing_t listing, const ff_record_t *record) {
    if (listing == FF_LISTING_JSON) {
        ff_record_print_json(record, stdout);
    } else if (listing == FF_LISTING_HITS && record->status != FF_STATUS_ERROR) {
        ff_print_line(stdout, "%-4s  %-11s  %s (%s)%s%s", record->status == FF_STATUS_OK ? "hit" : "miss",
                      ff_stage_name(record->stage), record->function, record->file, record->miss ? ": " : "",
                      record->miss ? ff_miss_name(record->miss) : "");
    }
}

void ff_report_task(const ff_task_t *task, void *context) {
    ff_report_t *report = context;
    const ff_record_t *records =
        ff_unit_repeats_error(task->unit, &report->previous_error) ? NULL : task->records;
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
    report->summary.files += !task->unit->continues;
    ff_summary_add_records(&report->summary, records);
    ff_hazards_add_file(&report->hazards, task->input->output, task->output.hazards);
    ff_progress_advance(&report->progress, task->input->size);
}

bool ff_report_finish(ff_report_t *report) {
    ff_progress_hide(&report->progress);
    ff_hazards_warn(&report->hazards, stderr);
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
