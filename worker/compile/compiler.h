/* A stock compiler on this machine, and the compile jobs that it does. Such a job has the compiler's
 * arguments as its parameters, one module as its input, and a Compiled of compile.proto as its outcome. */
#pragma once

#include "proto/key.h"
#include "worker/ability.h"

#define FF_KIND_COMPILE "compile"

typedef struct {
    char *path;
    uint32_t version;                   /* LLVM's major one */
    char identity[FF_DIGEST_TEXT_SIZE]; /* the same on each machine that has this build of it */
    GPtrArray *files;                   /* that it was made from */
    char *stamps;                       /* of those, at that time */

    /* For the jobs of others, which then get only allowed options and a private folder. */
    bool is_confined;
    uint32_t seconds;
    uint64_t memory_bytes;
} ff_compiler_t;

/* `program` is a path, or a name in the PATH. Fails unless it names its LLVM version. */
ff_compiler_t *ff_compiler_find(const char *program, GError **error);
void ff_compiler_destroy(ff_compiler_t *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_compiler_t, ff_compiler_destroy)

/* False once it has been upgraded or removed, and its outcomes would be stored as another's. */
bool ff_compiler_is_unchanged(const ff_compiler_t *compiler);

/* The module comes on standard input, and the output goes to standard output. `arguments` name neither. */
GBytes *ff_compile_job(const ff_compiler_t *compiler, char *const *arguments, const ff_digest_t *module);

/* It borrows the compiler. */
ff_ability_t ff_compile_ability(const ff_compiler_t *compiler);
