#include "worker/compile/compiler.h"

#include "worker/compile/process.h"

#include <sys/stat.h>
#include <xxhash.h>

enum {
    VERSION_SECONDS = 60,
};

/* What the program prints for --version, with `variable` set to 1 unless that is NULL. */
static char *ask_version(const char *path, const char *variable, GError **error) {
    g_auto(GStrv) environment = variable ? g_environ_setenv(g_get_environ(), variable, "1", TRUE) : NULL;
    g_auto(ff_process_t)
        process = {(char *[]){(char *)path, "--version", NULL}, environment, .seconds = VERSION_SECONDS};
    if (!ff_process_run(&process, error))
        return NULL;
    size_t size = 0;
    const char *text = g_bytes_get_data(process.output, &size);
    return g_strndup(size ? text : "", size);
}

static bool add_content(GString *identity, const char *path, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    XXH128_canonical_t sum;
    XXH128_canonicalFromHash(&sum,
                             XXH3_128bits(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)));
    g_string_append_len(identity, (const char *)sum.digest, sizeof sum.digest);
    return true;
}

/* A packaged compiler is a small program, and LLVM's shared libraries. The loader says which those are. */
static bool find_libraries(GPtrArray *files, const char *path, GError **error) {
    g_autofree char *listed = ask_version(path, "LD_TRACE_LOADED_OBJECTS", error);
    g_autoptr(GRegex) library =
        g_regex_new("^\\s*lib(?:LLVM|clang)\\S* => (/.*) \\(0x", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(library, listed ? listed : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(files, g_match_info_fetch(match, 1));
    return listed != NULL;
}

static char *stamps_of(const GPtrArray *files) {
    GString *stamps = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        struct stat status = {0};
        stat(files->pdata[i], &status);
        g_string_append_printf(stamps, "%ju %jd %jd.%ld\n", (uintmax_t)status.st_ino,
                               (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec);
    }
    return g_string_free(stamps, FALSE);
}

bool ff_compiler_is_unchanged(const ff_compiler_t *compiler) {
    g_autofree char *stamps = stamps_of(compiler->files);
    return g_str_equal(stamps, compiler->stamps);
}

/* Of what --version prints only the version counts, since the rest tells of this machine's processor. It is
 * all that shows of a compiler behind a wrapper script. */
static bool identify(ff_compiler_t *compiler, GError **error) {
    g_autofree char *said = ask_version(compiler->path, NULL, error);
    if (!said)
        return false;
    const char *version = strstr(said, "clang version ");
    compiler->is_clang = version != NULL;
    version = version ? version : strstr(said, "LLVM version ");
    if (!version)
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "%s is neither llc nor clang: its --version names no LLVM version", compiler->path);
    compiler->version = (uint32_t)g_ascii_strtoull(strpbrk(version, " ") + strlen(" version "), NULL, 10);
    g_autoptr(GString) identity = g_string_new_len(version, (gssize)strcspn(version, "\n"));
    g_ptr_array_add(compiler->files, g_strdup(compiler->path));
    if (!find_libraries(compiler->files, compiler->path, error))
        return false;
    compiler->stamps = stamps_of(compiler->files);
    for (guint i = 0; i < compiler->files->len; i++)
        if (!add_content(identity, compiler->files->pdata[i], error))
            return false;
    ff_digest_t digest = ff_digest(identity->str, identity->len);
    ff_digest_format(&digest, compiler->identity);
    return true;
}

bool ff_compiler_add_plugin(ff_compiler_t *compiler, const char *path, GError **error) {
    g_autofree char *plugin = g_canonicalize_filename(path, NULL);
    g_autofree char *core = g_strdup_printf("%.*s-core.so", (int)(strlen(plugin) - strlen(".so")), plugin);
    g_autoptr(GString) content = g_string_new(NULL);
    if (!add_content(content, plugin, error) || !add_content(content, core, error))
        return false;
    char identity[FF_DIGEST_TEXT_SIZE];
    ff_digest_t digest = ff_digest(content->str, content->len);
    ff_digest_format(&digest, identity);
    compiler->plugin = g_strdup(plugin);
    compiler->plugin_option = g_strconcat(FF_PLUGIN_OPTION, identity, NULL);
    g_ptr_array_add(compiler->files, g_steal_pointer(&plugin));
    g_ptr_array_add(compiler->files, g_steal_pointer(&core));
    g_free(compiler->stamps);
    compiler->stamps = stamps_of(compiler->files);
    return true;
}

ff_compiler_t *ff_compiler_find(const char *program, GError **error) {
    g_autoptr(ff_compiler_t) compiler = g_new0(ff_compiler_t, 1);
    compiler->files = g_ptr_array_new_with_free_func(g_free);
    compiler->path = g_find_program_in_path(program);
    if (!compiler->path)
        g_set_error(error, FF_ERROR, FF_ERROR_USAGE, "%s is no program", program);
    return compiler->path && identify(compiler, error) ? g_steal_pointer(&compiler) : NULL;
}

void ff_compiler_destroy(ff_compiler_t *compiler) {
    if (!compiler)
        return;
    g_ptr_array_unref(compiler->files);
    g_free(compiler->stamps);
    g_free(compiler->plugin);
    g_free(compiler->plugin_option);
    g_free(compiler->path);
    g_free(compiler);
}
