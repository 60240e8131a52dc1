/* A stock compiler on this machine, and the compile jobs that it does. Such a job has the compiler's
 * arguments as its parameters, one module as its input, and a Compiled of compile.proto as its outcome. */
#pragma once

#include "proto/key.h"
#include "worker/ability.h"
#include "worker/compile/slots.h"

#define FF_KIND_COMPILE "compile"

/* A job asks for our plugin by this and its identity, and gets the copy that is on the worker's machine. */
#define FF_PLUGIN_OPTION "-framefold-plugin="
#define FF_PLUGIN_FILE "libframefold-llvm.so"

/* A job with this and a number of CPU seconds is a *trial*. If the compiler refuses it, crashes or takes
 * longer, that is an outcome like any other and is stored, so the job ends in the same way every time. */
#define FF_TRIAL_OPTION "-framefold-trial="

/* In place of clang's -emit-obj. The output is that of ff_figures_of_assembly(), and the number its version.
 */
#define FF_FIGURES_OPTION "-framefold-figures=2"

typedef struct {
    char *path;
    bool is_clang;                      /* or else llc */
    uint32_t version;                   /* LLVM's major one */
    char identity[FF_DIGEST_TEXT_SIZE]; /* the same on each machine that has this build of it */
    GPtrArray *files;                   /* that it was made from */
    char *stamps;                       /* of those, at that time */
    char *plugin;                       /* the path of our plugin, or NULL */
    char *plugin_option;                /* that asks for that build of it */
    ff_slots_t *slots;                  /* may be NULL */

    /* For the jobs of others, which then get only allowed options and a private folder. */
    bool is_confined;
    uint32_t seconds;
    uint64_t memory_bytes;
} ff_compiler_t;

/* `program` is a path, or a name in the PATH. Fails unless it names its LLVM version. */
ff_compiler_t *ff_compiler_find(const char *program, GError **error);
void ff_compiler_destroy(ff_compiler_t *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_compiler_t, ff_compiler_destroy)

/* Lets its jobs load our plugin from `path`. Fails if that, or the core beside it, cannot be read. */
bool ff_compiler_add_plugin(ff_compiler_t *compiler, const char *path, GError **error);

/* False once it has been upgraded or removed, and its outcomes would be stored as another's. */
bool ff_compiler_is_unchanged(const ff_compiler_t *compiler);

/* The module comes on standard input, and the output goes to standard output. `arguments` name neither. */
GBytes *ff_compile_job(const ff_compiler_t *compiler, char *const *arguments, const ff_digest_t *module);

/* It borrows the compiler. */
ff_ability_t ff_compile_ability(const ff_compiler_t *compiler);
