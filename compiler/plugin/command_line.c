#include "compiler/plugin/command_line.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>

/* A pipe has been read already, and to open it again could block. */
static bool can_expand(char **line) {
    struct stat status;
    for (; *line; line++)
        if (**line == '@' && stat(*line + 1, &status) == 0 && !S_ISREG(status.st_mode))
            return false;
    return true;
}

char **ff_command_line_copy(char **arguments) {
    char **line = arguments;
    int count = countargv(line);
    if (can_expand(line))
        expandargv(&count, &line);
    return line == arguments ? dupargv(line) : line;
}

void ff_command_line_free(char **line) {
    freeargv(line);
}

static FILE *open_entry(pid_t process, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return fopen(path, "re");
}

char **ff_command_line_of(pid_t process) {
    FILE *file = open_entry(process, "cmdline");
    if (!file)
        return NULL;
    char **arguments = xcalloc(1, sizeof *arguments);
    char *argument = NULL;
    for (size_t count = 0, room = 0; getdelim(&argument, &room, '\0', file) > 0; count++) {
        arguments = xrealloc(arguments, (count + 2) * sizeof *arguments);
        arguments[count] = xstrdup(argument);
        arguments[count + 1] = NULL;
    }
    free(argument);
    fclose(file);
    char **line = arguments[0] ? ff_command_line_copy(arguments) : NULL;
    freeargv(arguments);
    return line;
}

pid_t ff_parent_of(pid_t process) {
    static const char field[] = "PPid:";
    FILE *file = open_entry(process, "status");
    if (!file)
        return 0;
    pid_t parent = 0;
    for (char text[256]; !parent && fgets(text, sizeof text, file);)
        if (strncmp(text, field, strlen(field)) == 0)
            parent = (pid_t)strtol(text + strlen(field), NULL, 10);
    fclose(file);
    return parent;
}

const char *ff_program_of(char **line) {
    return basename(line[0]);
}

bool ff_matches(const char *text, const char *pattern) {
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

int ff_find_argument(char **line, const char *pattern) {
    int index = countargv(line) - 1;
    while (index > 0 && !ff_matches(line[index], pattern))
        index--;
    return index;
}

const char *ff_argument_after(char **line, const char *pattern) {
    int index = ff_find_argument(line, pattern);
    return index ? line[index + 1] : NULL;
}
