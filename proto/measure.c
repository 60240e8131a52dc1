#include "proto/measure.h"

#define FIGURE(name) FF_SOURCE_FIGURE, offsetof(ff_figures_t, name)
#define PER_WAVE(of) FF_SOURCE_PER_WAVE, FF_MEASURE_##of IGNORE
#define STORED(name) FF_SOURCE_STORED, 0
#define IGNORE(name)

// clang-format off
#define INFO(id, name, source, stages, unit, worse, total, uses, heading, words) \
    {#name, heading, words, source(name), FF_AT_##stages | (uses), FF_UNIT_##unit, FF_##worse##_IS_WORSE, \
     FF_TOTAL_##total},
// clang-format on

const ff_measure_info_t ff_measures[FF_MEASURE_COUNT] = {FF_MEASURE_TABLE(INFO)};
