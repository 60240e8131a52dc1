/* Works on items on a pool of threads, and takes the outcomes in the items' order. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t count;
    uint32_t threads;
    void *(*work)(uint32_t index, void *context);               /* on any thread */
    void (*take)(uint32_t index, void *outcome, void *context); /* on the caller's */
    void *context;
} ff_in_order_t;

/* Only a bounded number of outcomes wait to be taken. */
void ff_in_order_run(const ff_in_order_t *items);
