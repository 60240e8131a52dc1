/* The command lines of the compiler and of the drivers above it. They alone tell whether code will be
 * generated here, and what a link is for. This needs no GLib, since every compilation runs it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A command line is an array that ends with NULL, in which response files are expanded. */
char **ff_command_line_copy(char **arguments);
void ff_command_line_free(char **line);

/* NULL if /proc does not tell. */
char **ff_command_line_of(pid_t process);

/* 0 if /proc does not tell. */
pid_t ff_parent_of(pid_t process);

/* Without its folder. */
const char *ff_program_of(char **line);

/* The index of the last argument that matches `pattern`, as fnmatch() has it; 0 if none does. Write
 * alternatives as "@(-a|-b)". */
int ff_find_argument(char **line, const char *pattern);

/* What follows that argument; NULL if there is none. */
const char *ff_argument_after(char **line, const char *pattern);

bool ff_matches(const char *text, const char *pattern);
