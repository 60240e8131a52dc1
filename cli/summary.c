#include "cli/summary.h"

#include "cli/text.h"

#include <inttypes.h>

static void rank_saving(ff_summary_t *summary, const ff_record_t *record) {
    uint64_t before = record->figures.frame_before;
    uint64_t after = record->figures.frame_after;
    if (after >= before)
        return;
    uint32_t rank = 0;
    while (rank < FF_COUNT(summary->savings) && summary->savings[rank].bytes >= before - after)
        rank++;
    if (rank == FF_SAVINGS_SHOWN)
        return;
    ff_gain_t saving = {
        .bytes = before - after,
        .line = g_strdup_printf("%8" PRIu64 " -> %-6" PRIu64 " %s (%s)", before, after, record->function,
                                record->file),
    };
    arrins(summary->savings, rank, saving);
    if (FF_COUNT(summary->savings) > FF_SAVINGS_SHOWN)
        g_free(arrpop(summary->savings).line);
}

static void add_to_stage(ff_stage_total_t *total, const ff_record_t *record) {
    total->functions++;
    total->hits += record->cached;
    total->figures.frame_before += record->figures.frame_before;
    total->figures.frame_after += record->figures.frame_after;
    total->figures.lanes_before += record->figures.lanes_before;
    total->figures.lanes_after += record->figures.lanes_after;
}

void ff_summary_add_records(ff_summary_t *summary, const ff_record_t *records) {
    FF_EACH (record, records) {
        summary->errors += record->status == FF_STATUS_ERROR;
        summary->misses += record->status == FF_STATUS_MISS;
        summary->causes[record->miss]++;
        if (record->status == FF_STATUS_OK) {
            add_to_stage(&summary->stages[record->stage], record);
            rank_saving(summary, record);
        }
    }
}

static void print_stage(ff_stage_t stage, const ff_stage_total_t *total, FILE *out) {
    const ff_figures_t *sum = &total->figures;
    double saved = sum->frame_before ? 100 - 100 * (double)sum->frame_after / (double)sum->frame_before : 0;
    fprintf(out, "%-12s %9" PRIu64 " %7" PRIu64, ff_stage_name(stage), total->functions, total->hits);
    fprintf(out, " %13" PRIu64 " %8" PRIu64 " %5.1f%%", sum->frame_before, sum->frame_after, saved);
    fprintf(out, " %13" PRIu64 " %6" PRIu64 "\n", sum->lanes_before, sum->lanes_after);
}

void ff_misses_print(const uint64_t counts[FF_MISS_COUNT], FILE *out) {
    bool any = false;
    for (ff_miss_t miss = FF_MISS_NONE + 1; miss < FF_MISS_COUNT; miss++) {
        if (counts[miss] > 0)
            fprintf(out, "%s%" PRIu64 " %s", any ? ", " : "Misses: ", counts[miss], ff_miss_name(miss));
        any |= counts[miss] > 0;
    }
    if (any)
        fputc('\n', out);
}

void ff_summary_print(const ff_summary_t *summary, FILE *out) {
    bool has_table = false;
    for (ff_stage_t stage = 0; stage < FF_STAGE_COUNT; stage++) {
        if (summary->stages[stage].functions == 0)
            continue;
        if (!has_table)
            fputs("stage        functions    hits  bytes before    after  saved  lanes before  after\n", out);
        has_table = true;
        print_stage(stage, &summary->stages[stage], out);
    }
    if (summary->savings)
        fputs("\nLargest savings, in bytes of frame per lane:\n", out);
    FF_EACH (saving, summary->savings)
        ff_print_line(out, "%s", saving->line);
    if (has_table)
        fputc('\n', out);
    ff_misses_print(summary->causes, out);
    fprintf(out, "%" PRIu64 " file%s, %" PRIu64 " error%s", summary->files, ff_plural(summary->files),
            summary->errors, ff_plural(summary->errors));
    if (summary->misses)
        fprintf(out, ", %" PRIu64 " not cached", summary->misses);
    if (summary->over_budget)
        fprintf(out, ", %" PRIu64 " over the budget", summary->over_budget);
    fputc('\n', out);
}

void ff_summary_clear(ff_summary_t *summary) {
    FF_EACH (saving, summary->savings)
        g_free(saving->line);
    arrfree(summary->savings);
}
