/* A kind of job whose outcome shows its input, and short ways to start a fleet around it. */
#pragma once

#include "broker/broker.h"
#include "client/client.h"
#include "tests/store/scratch.h"
#include "worker/worker.h"

#include <stdatomic.h>

#define ANY_PORT "tcp://127.0.0.1:*"

/* What these jobs have done in this process. */
extern atomic_int jobs_started;
extern atomic_int jobs_cancelled;
extern _Atomic(const void *) last_body_seen;

/* Its outcome is its input. The input "fail" fails, "decline" is declined, "kill" kills the process, and one
 * that begins with "hold" waits until it is cancelled, or for release_held_jobs(). "hold on" ignores a
 * cancellation. */
extern const ff_ability_t echo_ability;
void release_held_jobs(void);
void await_jobs_started(int count);

ff_broker_t *start_broker(ff_broker_options_t options);
ff_worker_t *start_worker(const char *endpoint, uint32_t threads);
ff_client_t *start_client(const char *endpoint);

/* For echo_ability. Its job and its input live until the test ends. */
ff_request_t request_for(const char *text, ff_mode_t mode);

/* These check an answer and free it. The first returns whether it was cached. */
bool expect_echo(ff_request_t *request);
void expect_error(ff_request_t *request, ff_error_code_t code, const char *cause);

/* So many characters that do not compress to less than half. The caller frees them. */
char *noise(size_t length);

bool ask_for_echo(ff_client_t *client, const char *text, ff_mode_t mode);
bool is_stored(ff_client_t *client, const char *text);

/* Submits. Popping the queue waits for the answers. */
GAsyncQueue *submit(ff_client_t *client, ff_request_t *requests, size_t count);
