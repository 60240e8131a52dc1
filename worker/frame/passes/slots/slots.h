/* The steps of slot colouring. */
#pragma once

#include "worker/frame/passes/coloring.h"

/* sharing.c: how often each member is saved and restored, weighted by loop depth. */
const uint64_t *ff_spill_weights(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives);

/* sharing.c: the smallest of three greedy colourings. */
ff_coloring_t ff_best_coloring(const ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *lives,
                               const uint64_t *weights);

/* sharing.c: for each colour, its place among the slots. llc lays them out in order, so the hottest lead. */
const uint32_t *ff_places_of_colors(const ff_job_t *job, const ff_lives_t *lives,
                                    const ff_coloring_t *coloring, const uint64_t *weights);

/* packing.c: splits the `slots` in memory into their separate lives, and packs those into new slots. Does
 * nothing, and returns false, unless that takes fewer bytes than `whole`, the colouring of the slots. */
bool ff_repack_slots(ff_job_t *job, const ff_spills_t *spills, const ff_lives_t *slots,
                     const ff_coloring_t *whole);

/* write_backs.c: a save goes if it only writes back what the restore just before it read. */
void ff_remove_write_backs(ff_job_t *job);

/* last_uses.c: a restore loses its mark as the last use if another may read the same value. */
void ff_clear_false_last_uses(ff_job_t *job);
