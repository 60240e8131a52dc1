#include "compiler/launcher/ir_file.h"

#include "client/draft.h"
#include "compiler/launcher/launch.h"
#include "compiler/units/target.h"
#include "worker/compile/process.h"

/* A shader is used as the object that it compiles to, and only a kernel's is linked. */
static GStrv command_for(const ff_compiler_t *compiler, const ff_ir_file_t *file, const char *copy,
                         const char *built, GError **error) {
    g_autofree char *triple = NULL;
    g_autofree char *gpu = NULL;
    g_autofree char *features = NULL;
    ff_ir_target(compiler, file->ir, &triple, &gpu, &features);
    if (!triple || !g_str_has_prefix(triple, "amdgcn") || (!gpu && !file->gpu)) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s:1: %s", file->path,
                    triple && g_str_has_prefix(triple, "amdgcn")
                        ? "no function names a GPU; give --mcpu"
                        : "it is no LLVM IR with an AMDGPU (amdgcn) `target triple`");
        return NULL;
    }
    g_autofree char *processor = g_strconcat("-mcpu=", gpu ? gpu : file->gpu, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, compiler->path, "-target", triple, processor, "-nogpulib", "-O3",
                            "-fno-color-diagnostics", "-fno-crash-diagnostics", "-Wno-override-module", NULL);
    /* LLVM takes these from the functions, but not in a unit that has none, or has assembly outside them. */
    g_auto(GStrv) list = g_strsplit(features ? features : "", ",", -1);
    for (char **feature = list; *feature; feature++)
        if (g_str_has_suffix(*feature, "xnack") || g_str_has_suffix(*feature, "sramecc"))
            g_strv_builder_add_many(words, "-Xclang", "-target-feature", "-Xclang", *feature, NULL);
    if (!strstr(triple, "amdhsa"))
        g_strv_builder_add(words, "-c");
    if (file->flags)
        g_strv_builder_addv(words, (const char **)file->flags);
    g_strv_builder_add_many(words, "-x", "ir", copy, "-o", built, NULL);
    return g_strv_builder_end(words);
}

static bool compile_by_unit(ff_builder_t *builder, char **command, const char *folder, GError **obstacle) {
    g_auto(ff_steps_t) steps = {0};
    return ff_steps_read(command, folder, &steps, obstacle) &&
           ff_launch_prepare(&steps, builder->compiler, obstacle) &&
           ff_launch(builder, &steps, folder, obstacle);
}

static bool compile_whole(ff_builder_t *builder, char **command, const char *folder, const char *copy,
                          const char *path, GError **error) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, TRUE);
    g_auto(ff_process_t)
        process = {command, environment, .seconds = FF_UNLIMITED_SECONDS, .slots = builder->compiler->slots};
    g_autoptr(GError) failure = NULL;
    builder->misses++;
    g_hash_table_remove_all(builder->hit_entries);
    if (ff_process_run(&process, &failure)) {
        g_string_replace(process.messages, copy, path, 0);
        if (process.messages->len > 0)
            ff_log(builder->warn, "%s: %s", path, g_strchomp(process.messages->str));
        return true;
    }
    const char *place = strstr(failure->message, copy);
    return FF_FAIL(error, FF_ERROR_INPUT, place ? "%s%s" : "%s: %s", path,
                   place ? place + strlen(copy) : failure->message);
}

GBytes *ff_compile_ir_file(ff_builder_t *builder, const ff_ir_file_t *file, GError **error) {
    g_auto(ff_temporary_t) temporary = {0};
    if (!ff_temporary_folder(&temporary, "framefold-compile", error))
        return NULL;
    const char *folder = temporary.path;
    g_autofree char *copy = g_build_filename(folder, "module", NULL);
    g_autofree char *built = g_build_filename(folder, "built", NULL);
    g_auto(GStrv) command = command_for(builder->compiler, file, copy, built, error);
    g_autoptr(GError) obstacle = NULL;
    bool succeeded =
        command &&
        g_file_set_contents_full(copy, g_bytes_get_data(file->ir, NULL), (gssize)g_bytes_get_size(file->ir),
                                 G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        (compile_by_unit(builder, command, folder, &obstacle) ||
         compile_whole(builder, command, folder, copy, file->path, error)) &&
        ff_file_install(built, file->output, error);
    if (succeeded && obstacle && builder->tuning) {
        g_autoptr(GString) cause = g_string_new(obstacle->message);
        g_string_replace(cause, copy, file->path, 0);
        ff_log(builder->warn, "%s: is compiled whole, and not tuned: %s", file->path, cause->str);
    }
    g_autoptr(GMappedFile) object = succeeded ? g_mapped_file_new(built, FALSE, error) : NULL;
    /* A copy, since thousands may wait for their turn, and mappings are few. */
    return object ? g_bytes_new(g_mapped_file_get_contents(object), g_mapped_file_get_length(object)) : NULL;
}
