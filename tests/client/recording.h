/* Short ways to write and read labels. Each fails the test if what it does fails. */
#pragma once

#include "broker/broker.h"
#include "client/labels.h"
#include "tests/store/scratch.h"

#include <criterion/criterion.h>

/* A broker with the scratch store, on TCP, and a session with it. */
extern ff_broker_t *broker;
extern ff_session_t *session;

void start_recording(void);
void stop_recording(void);

ff_session_t *connect_session(void);

/* Its frame does not shrink, and its key is that of body_of() the frame. It copies the name. */
ff_entry_t entry_of(const char *function, uint64_t frame);
ff_entry_t numbered_entry(uint32_t number, uint64_t frame);
GBytes *body_of(uint64_t frame);

void record(const char *label, const ff_entry_t *entries, size_t count);
void record_with_bodies(const char *label, const ff_entry_t *entries, size_t count);

/* Of ff_entry_t. It checks their order, and that the list of labels has their number. */
GPtrArray *read_label(const char *label);

/* The label's frames after, smallest first, are as in "8 16". */
void expect_frames(const char *label, const char *frames);

/* Clears the error. */
void expect_failure(GError **error, ff_error_code_t code, const char *cause);
