/* The names by which labels know a source file, wherever its project lies and wherever the compiler runs. */
#pragma once

/* As in proto/entry.h. The caller frees both. */
typedef struct {
    char *module;
    char *corpus;
} ff_module_name_t;

/* The module is `path` below `root`, without its extension. With no `root`, it is looked for: see
 * docs/plugin.md. */
ff_module_name_t ff_module_name_of(const char *path, const char *root);

/* The path that stands for the module with this identifier: in a linker, its output. The caller frees it. */
char *ff_module_path(const char *identifier);
