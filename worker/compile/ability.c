#include "proto/arena.h"
#include "proto/compile.pb-c.h"
#include "worker/compile/allowed.h"
#include "worker/compile/assembly.h"
#include "worker/compile/compiler.h"
#include "worker/compile/process.h"
#include "worker/compile/temporary.h"

#include <unistd.h>

/* The parameters are the arguments, each with a NUL after it. */
GBytes *ff_compile_job(const ff_compiler_t *compiler, char *const *arguments, const ff_digest_t *module) {
    GString *words = g_string_new(NULL);
    for (char *const *argument = arguments; *argument; argument++)
        g_string_append_len(words, *argument, (gssize)strlen(*argument) + 1);
    g_autoptr(GBytes) parameters = g_string_free_to_bytes(words);
    return ff_job_encode(FF_KIND_COMPILE, compiler->identity, parameters, module, 1);
}

/* What a job asks of us, and not of the compiler. */
typedef struct {
    uint32_t trial_seconds;
    bool wants_figures;
} own_options_t;

static GStrv command_for(const ff_compiler_t *compiler, const ff_attempt_t *attempt, own_options_t *own,
                         GError **error) {
    size_t size = 0;
    const char *words = g_bytes_get_data(attempt->parameters, &size);
    if (size == 0 || words[size - 1] != '\0' || attempt->input_count != 1 || attempt->seconds == 0) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT,
                    "a compile job has arguments, one module and a time limit");
        return NULL;
    }
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const char *word = words; word < words + size; word += strlen(word) + 1)
        g_ptr_array_add(arguments, (char *)word);
    if (compiler->is_confined &&
        !ff_options_are_allowed(compiler->is_clang, (char **)arguments->pdata, error))
        return NULL;
    g_strv_builder_add(command, compiler->path);
    for (char **word = (char **)arguments->pdata; *word; word++) {
        if (g_str_has_prefix(*word, FF_TRIAL_OPTION)) {
            own->trial_seconds = (uint32_t)g_ascii_strtoull(*word + strlen(FF_TRIAL_OPTION), NULL, 10);
        } else if (g_str_equal(*word, FF_FIGURES_OPTION)) {
            own->wants_figures = true;
            g_strv_builder_add(command, "-S");
        } else if (!g_str_has_prefix(*word, "-framefold-")) {
            g_strv_builder_add(command, *word);
        } else if (g_strcmp0(*word, compiler->plugin_option) == 0) {
            g_strv_builder_add_many(command, "-load", compiler->plugin, NULL);
        } else {
            g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "the worker %s",
                        g_str_has_prefix(*word, FF_PLUGIN_OPTION) ? "does not have this build of the plugin"
                                                                  : "is of another version");
            return NULL;
        }
    }
    g_strv_builder_add_many(command, "-o", "-", compiler->is_clang ? "-" : NULL, NULL);
    return g_strv_builder_end(command);
}

/* Our variables are not in a job's key, so they must not reach the plugin. */
static GStrv environment_for_jobs(void) {
    GStrv environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "FRAMEFOLD_"))
            environment = g_environ_unsetenv(environment, *name);
    return environment;
}

static bool run_confined(const ff_compiler_t *compiler, ff_process_t *process, GError **error) {
    g_auto(ff_temporary_t) temporary = {0};
    if (!ff_temporary_folder(&temporary, "framefold-job", error))
        return false;
    const char *folder = temporary.path;
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(process->environment), "TMPDIR", folder, TRUE);
    process->environment = environment;
    process->folder = folder;
    process->seconds = MIN(process->seconds, compiler->seconds);
    process->memory_bytes = compiler->memory_bytes;
    return ff_process_run(process, error);
}

static GBytes *run(const void *context, ff_attempt_t *attempt, GError **error) {
    const ff_compiler_t *compiler = context;
    own_options_t own = {0};
    g_auto(GStrv) command = command_for(compiler, attempt, &own, error);
    if (!command)
        return NULL;
    g_auto(GStrv) environment = environment_for_jobs();
    g_auto(ff_process_t) process = {command,
                                    environment,
                                    .input = attempt->inputs[0],
                                    .seconds = attempt->seconds,
                                    .cpu_seconds = own.trial_seconds,
                                    .is_cancelled = attempt->is_cancelled,
                                    .slots = compiler->slots};
    g_autoptr(GError) failure = NULL;
    attempt->has_failed = compiler->is_confined ? !run_confined(compiler, &process, &failure)
                                                : !ff_process_run(&process, &failure);
    if (!ff_compiler_is_unchanged(compiler)) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "the compiler has changed since the worker started");
        return NULL;
    }
    if (own.trial_seconds && (process.has_refused || process.has_crashed))
        attempt->has_failed = false;
    /* Any other end may be due to this machine or its limits, and says nothing of the module. */
    bool is_the_jobs_own =
        process.has_refused || (process.has_timed_out && process.seconds == attempt->seconds);
    if (attempt->has_failed && compiler->is_confined && !is_the_jobs_own) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    Framefold__Compiled compiled = FRAMEFOLD__COMPILED__INIT;
    g_autofree char *worker = g_strdup_printf("%s, process %d", g_get_host_name(), getpid());
    compiled.worker = worker;
    char *messages = failure ? failure->message : process.messages->str;
    compiled.messages = (ProtobufCBinaryData){strlen(messages), (uint8_t *)messages};
    g_autoptr(GBytes) figures = !failure && own.wants_figures ? ff_figures_of_assembly(process.output) : NULL;
    if (!failure)
        compiled.output = ff_data_of(figures ? figures : process.output);
    return ff_message_pack(&compiled.base);
}

ff_ability_t ff_compile_ability(const ff_compiler_t *compiler) {
    return (ff_ability_t){FF_KIND_COMPILE, compiler->identity, run, compiler};
}
