#include "report/stats/row.h"

#include "worker/frame/amdgpu/gpu.h"

const ff_measure_info_t ff_measures[FF_MEASURE_COUNT] = {
    [FF_MEASURE_FRAME_BEFORE] = {"frame_before", "frame_before_bytes", "frame bytes before the passes"},
    [FF_MEASURE_FRAME_AFTER] = {"frame_after", "frame_after_bytes", "frame bytes"},
    [FF_MEASURE_FRAME_BOUND] = {"frame_bound", "frame_bound_bytes", "bytes of the frame's bound"},
    [FF_MEASURE_WAVE_BEFORE] = {"wave_before", "wave_before_bytes", "frame bytes per wave before the passes"},
    [FF_MEASURE_WAVE_AFTER] = {"wave_after", "wave_after_bytes", "frame bytes per wave"},
    [FF_MEASURE_LANES_BEFORE] = {"lanes_before", "lanes_before", "SGPR spill lanes before the passes"},
    [FF_MEASURE_LANES_AFTER] = {"lanes_after", "lanes_after", "SGPR spill lanes"},
    [FF_MEASURE_COPIES_BEFORE] = {"copies_before", "copies_before", "copies before the passes"},
    [FF_MEASURE_COPIES_AFTER] = {"copies_after", "copies_after", "copies"},
    [FF_MEASURE_SCRATCH] = {"scratch", "scratch_bytes", "final scratch bytes"},
    [FF_MEASURE_WAVE_SCRATCH] = {"wave_scratch", "wave_scratch_bytes", "final scratch bytes per wave"},
};

static int64_t per_wave(const ff_rows_t *rows, const ff_entry_t *entry, int64_t bytes) {
    if (bytes <= 0)
        return bytes;
    if (!rows->granule || !entry->wave_size)
        return FF_UNKNOWN;
    return (int64_t)ff_wave_scratch((uint64_t)bytes, entry->wave_size, rows->granule);
}

/* The final size belongs to the kernel, whichever of its stages it was recorded with. */
static int64_t scratch_of(const ff_entry_t *entry, const ff_entry_t *entries, size_t count) {
    int64_t scratch = FF_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        if (entries[i].has_scratch && g_str_equal(entries[i].corpus, entry->corpus))
            scratch = (int64_t)entries[i].scratch;
    return scratch;
}

static void measure(const ff_rows_t *rows, ff_row_t *row, int64_t scratch) {
    const ff_figures_t *figures = &row->entry->figures;
    int64_t *values = row->values;
    values[FF_MEASURE_FRAME_BEFORE] = (int64_t)figures->frame_before;
    values[FF_MEASURE_FRAME_AFTER] = (int64_t)figures->frame_after;
    values[FF_MEASURE_FRAME_BOUND] = (int64_t)figures->frame_bound;
    values[FF_MEASURE_LANES_BEFORE] = (int64_t)figures->lanes_before;
    values[FF_MEASURE_LANES_AFTER] = (int64_t)figures->lanes_after;
    values[FF_MEASURE_COPIES_BEFORE] = (int64_t)figures->copies_before;
    values[FF_MEASURE_COPIES_AFTER] = (int64_t)figures->copies_after;
    values[FF_MEASURE_SCRATCH] = scratch;
    values[FF_MEASURE_WAVE_BEFORE] = per_wave(rows, row->entry, values[FF_MEASURE_FRAME_BEFORE]);
    values[FF_MEASURE_WAVE_AFTER] = per_wave(rows, row->entry, values[FF_MEASURE_FRAME_AFTER]);
    values[FF_MEASURE_WAVE_SCRATCH] = per_wave(rows, row->entry, scratch);
}

void ff_rows_set(ff_rows_t *rows, const ff_entry_t *entries, size_t count) {
    if (count > 0 && g_strcmp0(rows->gpu, entries->gpu) != 0) {
        g_free(rows->gpu);
        rows->gpu = g_strdup(entries->gpu);
        rows->granule = ff_gpu_describe(rows->gpu).scratch_granule;
    }
    arrsetlen(rows->rows, 0);
    ff_stage_t latest = FF_STAGE_COUNT;
    for (size_t i = 0; i < count; i++) {
        const ff_entry_t *entry = &entries[i];
        if (rows->has_stage && entry->stage != rows->stage)
            continue;
        ff_row_t row = {.entry = entry};
        if (entry->failed) {
            for (ff_measure_t each = 0; each < FF_MEASURE_COUNT; each++)
                row.values[each] = FF_UNKNOWN;
        } else {
            measure(rows, &row, scratch_of(entry, entries, count));
            latest = entry->stage;
        }
        arrput(rows->rows, row);
    }
    FF_EACH (row, rows->rows)
        row->is_latest = row->entry->stage == latest && !row->entry->failed;
}

void ff_rows_clear(ff_rows_t *rows) {
    arrfree(rows->rows);
    g_free(rows->gpu);
}
