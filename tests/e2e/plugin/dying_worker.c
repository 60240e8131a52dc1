/* Usage: dying-worker ENDPOINT
 * A worker that ends, without a word to its broker, at its first job. */
#include "proto/key.h"
#include "worker/worker.h"

#include <unistd.h>

static GBytes *die(G_GNUC_UNUSED const void *context, G_GNUC_UNUSED ff_attempt_t *attempt,
                   G_GNUC_UNUSED GError **error) {
    _exit(0);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    ff_ability_t dying = {FF_KIND_FRAME, G_STRINGIFY(FF_ALGORITHM_VERSION), die, NULL};
    ff_worker_options_t options = {argv[1], &dying, 1, .threads = 1};
    ff_worker_t *worker = ff_worker_new(&options, NULL);
    if (worker)
        ff_worker_wait(worker, NULL);
    return 1;
}
