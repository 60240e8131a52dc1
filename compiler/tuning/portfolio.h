/* The options that tuning tries. A candidate is a set of them, with a bit for each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t ff_candidate_t;

typedef struct {
    const char *text;
    enum {
        FF_OPTION_BACK_END,
        FF_OPTION_SCHEDULER, /* a candidate has at most one of these */
        FF_OPTION_OPTIMISER,
        FF_OPTION_PLUGIN,
    } kind;
} ff_tuning_option_t;

enum {
    FF_PORTFOLIO_SIZE = 12,
    FF_PORTFOLIO_PLUGIN = FF_PORTFOLIO_SIZE - 1,
};

/* In the order in which they are first tried. */
extern const ff_tuning_option_t ff_portfolio[FF_PORTFOLIO_SIZE];

ff_candidate_t ff_candidate_with(ff_candidate_t candidate, uint32_t option);

/* Candidates that agree in this share the optimiser's work. */
ff_candidate_t ff_candidate_for_optimiser(ff_candidate_t candidate);

/* Its options, with a space between them. The caller frees it. */
char *ff_candidate_text(ff_candidate_t candidate);
