#include "compiler/launcher/launch.h"

#include "client/draft.h"
#include "compiler/launcher/options.h"
#include "worker/compile/process.h"

typedef struct {
    const ff_step_t *step;
    ff_builder_t *builder;
    GThread *thread;
    GString *messages;
    GError *error;
} run_t;

/* Messages wait until all has gone well, since otherwise the original command gives them. */
static bool run_program(run_t *run, char **command) {
    g_auto(ff_process_t)
        process = {command, .seconds = FF_UNLIMITED_SECONDS, .slots = run->builder->compiler->slots};
    g_autoptr(GError) failure = NULL;
    if (!ff_process_run(&process, &failure))
        return FF_REFUSE(&run->error, FF_COUNTER_MESSAGE, "%s", failure->message);
    if (g_bytes_get_size(process.output) > 0 || process.messages->len >= FF_KEPT_MESSAGE_BYTES)
        return FF_REFUSE(&run->error, FF_COUNTER_MESSAGE, "%s prints more than messages", command[0]);
    run->messages = g_steal_pointer(&process.messages);
    return true;
}

static void *run_device_step(void *data) {
    run_t *run = data;
    const ff_step_t *step = run->step;
    g_autofree char *path = g_strconcat(*step->output, ".bc", NULL);
    g_auto(GStrv) front_end = ff_front_end_command(step, path);
    g_autoptr(GMappedFile) file =
        run_program(run, front_end) ? g_mapped_file_new(path, FALSE, &run->error) : NULL;
    if (!file)
        return NULL;
    g_autoptr(GBytes) bitcode = g_mapped_file_get_bytes(file);
    char **gpu = ff_step_value(step, "-target-cpu");
    g_autofree char *name =
        g_strdup_printf("%s (%s)", step->words[g_strv_length(step->words) - 1], gpu ? *gpu : "amdgcn");
    g_autoptr(GError) failure = NULL;
    if (!ff_build_module(run->builder,
                         &(ff_device_module_t){name, bitcode, step->unit_options, *step->output}, &failure))
        g_set_error(&run->error, FF_PASS_THROUGH,
                    failure->domain == FF_ERROR ? FF_COUNTER_MESSAGE : FF_COUNTER_FAULT, "%s: %s", name,
                    failure->message);
    return NULL;
}

/* Device steps read only the source, so they all start at once. The others follow in the driver's order. */
static bool run_all(run_t *runs, GError **error) {
    FF_EACH (run, runs)
        if (run->step->is_device)
            run->thread = g_thread_new("ff-device", run_device_step, run);
    bool succeeded = true;
    FF_EACH (run, runs) {
        if (run->thread)
            g_thread_join(run->thread);
        else if (succeeded)
            run_program(run, run->step->words);
        if (run->error && succeeded) {
            g_propagate_error(error, g_steal_pointer(&run->error));
            succeeded = false;
        }
    }
    return succeeded;
}

bool ff_launch_prepare(ff_steps_t *steps, ff_compiler_t *compiler, GError **error) {
    FF_EACH (step, steps->list) {
        step->unit_options = step->is_device ? ff_back_end_options(step, compiler, error) : NULL;
        if (step->is_device && !step->unit_options)
            return false;
    }
    return true;
}

/* The last step writes into the private folder too, so that an interrupted one leaves nothing behind. */
bool ff_launch(ff_builder_t *builder, ff_steps_t *steps, const char *folder, GError **error) {
    ff_step_t *last = &arrlast(steps->list);
    g_autofree char *word = *last->output;
    *last->output = g_strdup_printf("%.*s%s/output", (int)last->prefix, word, folder);
    run_t *runs = NULL;
    FF_EACH (step, steps->list) {
        g_autofree char *parent = g_path_get_dirname(*step->output + step->prefix);
        g_mkdir_with_parents(parent, 0700);
        arrput(runs, ((run_t){.step = step, .builder = builder}));
    }
    bool succeeded =
        run_all(runs, error) && ff_file_install(*last->output + last->prefix, word + last->prefix, error);
    FF_EACH (run, runs) {
        g_autoptr(GString) messages = run->messages;
        g_string_append(steps->messages, messages ? messages->str : "");
        g_clear_error(&run->error);
    }
    arrfree(runs);
    return succeeded;
}
