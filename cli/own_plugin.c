#include "cli/own_plugin.h"

enum {
    PLUGIN_LLVM_VERSION = 22,
};

/* A build tree has it beside this program, and an installation in its folder of libraries. */
void ff_add_own_plugin(ff_compiler_t *compiler) {
    if (compiler->plugin || compiler->version != PLUGIN_LLVM_VERSION)
        return;
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *beside = g_build_filename(folder, FF_PLUGIN_FILE, NULL);
    g_autofree char *installed = g_build_filename(folder, FF_LIBRARIES_FROM_PROGRAMS, FF_PLUGIN_FILE, NULL);
    if (!ff_compiler_add_plugin(compiler, beside, NULL))
        ff_compiler_add_plugin(compiler, installed, NULL);
}
