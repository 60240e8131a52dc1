/* The measures of a label's entries. Storage, `diff` and every report walk this one table. */
#pragma once

#include "proto/result.h"

/* A row is: the constant, the name in JSON, CSV and Prometheus, the source, the stages, the unit, which way
 * is worse, the total, the uses, a column's heading, and the words for a sentence.
 *
 * To add a measure, add a row at the end. A row's place is its number in stored entries and its order in CSV,
 * so no row is ever moved or removed. */
// clang-format off
#define FF_MEASURE_TABLE(ROW) \
    ROW(FRAME_BEFORE, frame_before, FIGURE, FRAMES, BYTES, MORE, SUM, FF_SHOWN | FF_WITH_PERCENTILES, \
        "before", "frame bytes before the passes") \
    ROW(FRAME_AFTER, frame_after, FIGURE, FRAMES, BYTES, MORE, SUM, FF_GATED | FF_WITH_PERCENTILES, \
        "frame", "frame bytes") \
    ROW(FRAME_BOUND, frame_bound, FIGURE, FRAMES, BYTES, MORE, SUM, 0, "bound", "bytes of the frame's bound") \
    ROW(WAVE_BEFORE, wave_before, PER_WAVE(FRAME_BEFORE), FRAMES, BYTES, MORE, SUM, 0, \
        "per wave before", "frame bytes per wave before the passes") \
    ROW(WAVE_AFTER, wave_after, PER_WAVE(FRAME_AFTER), FRAMES, BYTES, MORE, SUM, FF_SHOWN, \
        "per wave", "frame bytes per wave") \
    ROW(LANES_BEFORE, lanes_before, FIGURE, FRAMES, COUNT, MORE, SUM, 0, \
        "lanes before", "SGPR spill lanes before the passes") \
    ROW(LANES_AFTER, lanes_after, FIGURE, FRAMES, COUNT, MORE, SUM, FF_LISTED, \
        "spill lanes", "SGPR spill lanes") \
    ROW(COPIES_BEFORE, copies_before, FIGURE, FRAMES, COUNT, MORE, SUM, 0, \
        "copies before", "copies before the passes") \
    ROW(COPIES_AFTER, copies_after, FIGURE, FRAMES, COUNT, MORE, SUM, FF_LISTED, "copies", "copies") \
    ROW(SCRATCH, scratch, STORED, FINAL, BYTES, MORE, SUM, FF_GATED | FF_WITH_PERCENTILES, \
        "final scratch", "final scratch bytes") \
    ROW(WAVE_SCRATCH, wave_scratch, PER_WAVE(SCRATCH), FINAL, BYTES, MORE, SUM, 0, \
        "scratch per wave", "final scratch bytes per wave") \
    ROW(DYNAMIC_STACK, dynamic_stack, STORED, FINAL, FLAG, MORE, SUM, FF_LISTED, \
        "dynamic stack", "dynamic stacks") \
    ROW(VGPRS, vgprs, STORED, FINAL, COUNT, MORE, MAXIMUM, FF_LISTED, "VGPRs", "VGPRs") \
    ROW(AGPRS, agprs, STORED, FINAL, COUNT, MORE, MAXIMUM, FF_LISTED, "AGPRs", "AGPRs") \
    ROW(SGPRS, sgprs, STORED, FINAL, COUNT, MORE, MAXIMUM, FF_LISTED, "SGPRs", "SGPRs") \
    ROW(VGPR_SPILLS, vgpr_spills, STORED, FINAL, COUNT, MORE, SUM, FF_LISTED, "VGPR spills", "VGPR spills") \
    ROW(SGPR_SPILLS, sgpr_spills, STORED, FINAL, COUNT, MORE, SUM, FF_LISTED, "SGPR spills", "SGPR spills") \
    ROW(LDS, lds, STORED, FINAL, BYTES, MORE, MAXIMUM, FF_LISTED, "LDS", "LDS bytes") \
    ROW(CODE_BYTES, code_bytes, STORED, FINAL, BYTES, MORE, SUM, FF_LISTED, "code", "code bytes") \
    ROW(OCCUPANCY, occupancy, STORED, FINAL, COUNT, LESS, MINIMUM, FF_LISTED, "occupancy", "waves per SIMD") \
    ROW(SCRATCH_PLAIN, scratch_plain, STORED, FINAL, BYTES, MORE, SUM, 0, \
        "plain scratch", "final scratch bytes without tuning")

#define FF_MEASURE_CONSTANT(id, ...) FF_MEASURE_##id,
typedef enum { FF_MEASURE_TABLE(FF_MEASURE_CONSTANT) FF_MEASURE_COUNT } ff_measure_t;
// clang-format on

enum {
    FF_UNKNOWN = -1, /* the value of a measure that is absent */

    /* A measure's traits: the stages at which it exists, and its uses. JSON, CSV and Prometheus have all. */
    FF_AT_FINAL = 1 << FF_STAGE_FINAL,
    FF_AT_FRAMES = FF_AT_FINAL - 1,
    FF_SHOWN = 1 << 8,              /* in text and on the page */
    FF_LISTED = 1 << 9 | FF_SHOWN,  /* `diff` lists the functions that it helped and hurt */
    FF_GATED = 1 << 10 | FF_LISTED, /* --budget and --fail-on-growth check it */
    FF_WITH_PERCENTILES = 1 << 11,
};

typedef struct {
    const char *name;
    const char *heading;
    const char *words;
    /* A field of ff_figures_t; what a wave takes of another measure; or what ff_entry_set() was given. */
    enum {
        FF_SOURCE_FIGURE,
        FF_SOURCE_PER_WAVE,
        FF_SOURCE_STORED
    } source;
    size_t from; /* that field's offset, or that measure */
    unsigned traits;
    enum {
        FF_UNIT_BYTES,
        FF_UNIT_COUNT,
        FF_UNIT_FLAG
    } unit;
    enum {
        FF_LESS_IS_WORSE = -1,
        FF_MORE_IS_WORSE = 1
    } worse;
    enum {
        FF_TOTAL_SUM,
        FF_TOTAL_MAXIMUM,
        FF_TOTAL_MINIMUM
    } total;
} ff_measure_info_t;

extern const ff_measure_info_t ff_measures[FF_MEASURE_COUNT];

static inline bool ff_measure_is(ff_measure_t measure, unsigned traits) {
    return (ff_measures[measure].traits & traits) == traits;
}

/* Those that have all of the traits, in the table's order. */
#define FF_EACH_MEASURE(measure, traits)                                                                     \
    for (ff_measure_t measure = 0; (measure) < FF_MEASURE_COUNT; (measure)++)                                \
        if (ff_measure_is(measure, traits))

/* Of a measure whose source is FF_SOURCE_FIGURE. */
static inline uint64_t ff_figure(const ff_figures_t *figures, ff_measure_t measure) {
    return G_STRUCT_MEMBER(uint64_t, figures, ff_measures[measure].from);
}
