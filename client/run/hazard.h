/* State that MIR does not carry and without which a resumed llc may compile wrong code. */
#pragma once

#include "proto/function.h"

typedef enum {
    FF_HAZARD_LOCAL_BLOCK,
    FF_HAZARD_WHOLE_WAVE_VREG,
    FF_HAZARD_COUNT,
} ff_hazard_t;

/* A bit for each hazard of a function that is written. */
uint32_t ff_hazards_of(const ff_function_t *function);
