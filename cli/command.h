/* A command of the program. To add one, define it in a file of its own, and list it here and in main.c. */
#pragma once

#include "proto/error.h"

typedef enum {
    FF_EXIT_OK,
    FF_EXIT_FAILED,  /* some of the work failed, or a lookup missed */
    FF_EXIT_TROUBLE, /* wrong usage, or the work could not be done at all */
} ff_exit_t;

/* The domain of the error with which --help ends a command. Its message is the help, and main.c prints it. */
#define FF_HELP g_quark_from_static_string("framefold-help")

typedef struct {
    const char *name;
    const char *arguments; /* for the usage line */
    const char *needs;     /* its operands, for the message if there are none; NULL if it takes none */
    const char *purpose;   /* one line */
    const char *examples;
    /* `arguments` end with NULL, and begin with the command's name. FF_EXIT_TROUBLE comes with an error. */
    ff_exit_t (*run)(char **arguments, GError **error);
} ff_command_t;

extern const ff_command_t ff_command_scan;
extern const ff_command_t ff_command_run;
extern const ff_command_t ff_command_lookup;
extern const ff_command_t ff_command_check;
extern const ff_command_t ff_command_explain;
extern const ff_command_t ff_command_why;
extern const ff_command_t ff_command_pack;
extern const ff_command_t ff_command_broker;
extern const ff_command_t ff_command_worker;
extern const ff_command_t ff_command_keygen;
extern const ff_command_t ff_command_status;
extern const ff_command_t ff_command_stats;
extern const ff_command_t ff_command_diff;
extern const ff_command_t ff_command_export;
extern const ff_command_t ff_command_import;
extern const ff_command_t ff_command_cache;
extern const ff_command_t ff_command_label;
extern const ff_command_t ff_command_record;
extern const ff_command_t ff_command_cc;
extern const ff_command_t ff_command_compile;
