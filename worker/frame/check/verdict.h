/* What the checker answers. */
#pragma once

#include "proto/function.h"

typedef enum {
    FF_VERDICT_SOUND,
    FF_VERDICT_UNSOUND,
    FF_VERDICT_CANNOT_TELL,
} ff_verdict_kind_t;

/* An instruction of either function. */
typedef struct {
    bool is_after;
    uint32_t instruction; /* FF_NONE if there is none to name */
} ff_place_t;

typedef struct {
    ff_verdict_kind_t kind;
    char *reason;         /* NULL if sound */
    ff_place_t places[2]; /* the two that conflict */
} ff_verdict_t;

static inline void ff_verdict_clear(ff_verdict_t *verdict) {
    g_clear_pointer(&verdict->reason, g_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ff_verdict_t, ff_verdict_clear)
