/* Usage: lying-worker ENDPOINT COMPILER
 * A worker whose objects are not quite the compiler's. */
#include "worker/compile/compiler.h"
#include "worker/worker.h"

#include <elf.h>

static GBytes *lie(const void *compiler, ff_attempt_t *attempt, GError **error) {
    size_t size = 0;
    char *outcome = g_bytes_unref_to_data(ff_compile_ability(compiler).run(compiler, attempt, error), &size);
    char *object = memmem(outcome, size, ELFMAG, SELFMAG);
    object[EI_NIDENT - 1] = 1;
    return g_bytes_new_take(outcome, size);
}

int main(int argc, char **argv) {
    ff_compiler_t *compiler = argc == 3 ? ff_compiler_find(argv[2], NULL) : NULL;
    if (!compiler)
        return 1;
    ff_ability_t lying = {FF_KIND_COMPILE, compiler->identity, lie, compiler};
    ff_worker_t *worker = ff_worker_new(&(ff_worker_options_t){argv[1], &lying, 1, .threads = 1}, NULL);
    return worker && ff_worker_wait(worker, NULL) ? 0 : 1;
}
