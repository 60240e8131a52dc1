#include "report/stats/row.h"

#include "worker/frame/amdgpu/gpu.h"

static int64_t per_wave(const ff_rows_t *rows, const ff_entry_t *entry, int64_t bytes) {
    if (bytes <= 0)
        return bytes;
    if (!rows->granule || !entry->wave_size)
        return FF_UNKNOWN;
    return (int64_t)ff_wave_scratch((uint64_t)bytes, entry->wave_size, rows->granule);
}

/* The last of the entries that has the measure for the corpus of `entry`, or else `entry`. */
static const ff_entry_t *holder_of(ff_measure_t measure, const ff_entry_t *entry, const ff_entry_t *entries,
                                   size_t count) {
    while (count-- > 0)
        if (ff_entry_get(&entries[count], measure) != FF_UNKNOWN &&
            g_str_equal(entries[count].corpus, entry->corpus))
            return &entries[count];
    return entry;
}

static void add_row(ff_rows_t *rows, const ff_entry_t *entry, const ff_entry_t *entries, size_t count) {
    const ff_entry_t *kernel = holder_of(FF_MEASURE_SCRATCH, entry, entries, count);
    ff_row_t row = {.entry = entry, .tuning = entry->failed ? NULL : kernel->tuning};
    FF_EACH_MEASURE (measure, 0) {
        const ff_measure_info_t *info = &ff_measures[measure];
        bool is_final = ff_measure_is(measure, FF_AT_FINAL);
        if (entry->failed || !(is_final || ff_measure_is(measure, 1U << entry->stage)))
            row.values[measure] = FF_UNKNOWN;
        else if (measure == FF_MEASURE_SCRATCH_PLAIN)
            row.values[measure] = ff_entry_plain_scratch(kernel);
        else if (info->source == FF_SOURCE_FIGURE)
            row.values[measure] = (int64_t)ff_figure(&entry->figures, measure);
        else if (info->source == FF_SOURCE_PER_WAVE)
            row.values[measure] = per_wave(rows, entry, row.values[info->from]);
        else
            row.values[measure] =
                ff_entry_get(is_final ? holder_of(measure, entry, entries, count) : entry, measure);
    }
    arrput(rows->rows, row);
}

static bool has_row_of_corpus(const ff_rows_t *rows, const ff_entry_t *entry, ff_stage_t stage) {
    FF_EACH (row, rows->rows)
        if (row->entry->stage == stage && !row->entry->failed &&
            g_str_equal(row->entry->corpus, entry->corpus))
            return true;
    return false;
}

/* The plugin records a kernel's final scratch with its last frame. */
static void add_final_rows(ff_rows_t *rows, const ff_entry_t *entries, size_t count) {
    arrsetlen(rows->finals, count);
    for (size_t i = count; i-- > 0;) {
        if (entries[i].stage == FF_STAGE_FINAL ||
            ff_entry_get(&entries[i], FF_MEASURE_SCRATCH) == FF_UNKNOWN ||
            has_row_of_corpus(rows, &entries[i], FF_STAGE_FINAL))
            continue;
        rows->finals[i] = entries[i];
        rows->finals[i].stage = FF_STAGE_FINAL;
        rows->finals[i].failed = false;
        rows->finals[i].figures = (ff_figures_t){0};
        add_row(rows, &rows->finals[i], entries, count);
    }
}

void ff_rows_set(ff_rows_t *rows, const ff_entry_t *entries, size_t count) {
    if (count > 0 && g_strcmp0(rows->gpu, entries->gpu) != 0) {
        g_free(rows->gpu);
        rows->gpu = g_strdup(entries->gpu);
        g_autofree char *processor = g_strndup(rows->gpu, strcspn(rows->gpu, ":"));
        rows->granule = ff_gpu_describe(processor).scratch_granule;
    }
    arrsetlen(rows->rows, 0);
    ff_stage_t latest = FF_LABEL_STAGE_COUNT;
    for (size_t i = 0; i < count; i++) {
        const ff_entry_t *entry = &entries[i];
        if (rows->has_stage && entry->stage != rows->stage)
            continue;
        add_row(rows, entry, entries, count);
        latest = entry->failed || entry->stage == FF_STAGE_FINAL ? latest : entry->stage;
    }
    if (rows->has_stage && rows->stage == FF_STAGE_FINAL)
        add_final_rows(rows, entries, count);
    FF_EACH (row, rows->rows) {
        const ff_entry_t *entry = row->entry;
        row->is_latest =
            !entry->failed && (entry->stage == FF_STAGE_FINAL ? !has_row_of_corpus(rows, entry, latest)
                                                              : entry->stage == latest);
    }
}

void ff_rows_clear(ff_rows_t *rows) {
    arrfree(rows->rows);
    arrfree(rows->finals);
    g_free(rows->gpu);
}

const ff_entry_t *ff_final_entry(const ff_entry_t *entries, size_t count) {
    while (count-- > 0)
        if (ff_entry_get(&entries[count], FF_MEASURE_SCRATCH) != FF_UNKNOWN)
            return &entries[count];
    return NULL;
}

void ff_total_add(ff_measure_t measure, int64_t *total, uint64_t count, int64_t value) {
    if (count > 0 && ff_measures[measure].total == FF_TOTAL_SUM)
        ff_accumulate(total, value);
    else if (count == 0 || (ff_measures[measure].total == FF_TOTAL_MAXIMUM ? value > *total : value < *total))
        *total = value;
}
