/* Usage: dying-worker ENDPOINT
 * A worker that ends, without a word to its broker, at its first job. */
#include "worker/worker.h"

#include <unistd.h>

static ff_result_t *die(G_GNUC_UNUSED GBytes *body, G_GNUC_UNUSED ff_recipe_t recipe) {
    _exit(0);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 1;
    ff_worker_options_t options = {.endpoint = argv[1], .run_job = die, .threads = 1};
    ff_worker_t *worker = ff_worker_new(&options, NULL);
    if (worker)
        ff_worker_wait(worker, NULL);
    return 1;
}
