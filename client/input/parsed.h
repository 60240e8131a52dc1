/* The functions of one file, encoded: all that a run needs of the file, unless it rewrites the text. */
#pragma once

#include "proto/key.h"

typedef struct {
    char *name;
    uint32_t line;
    char *error; /* "FILE:LINE: cause"; if it is set, nothing below is */
    ff_stage_t stage;
    char gpu[FF_GPU_NAME_SIZE];
    uint32_t wave_size;
    GBytes *body;      /* NULL if it was left out */
    GBytes *variables; /* as in proto/variables.h; NULL if there are none, or without a body */
    ff_digest_t digest;
    uint32_t *lines;     /* stb_ds array, by instruction; it may be short */
    int64_t *object_ids; /* likewise, by object; see ff_parsed_object_name() */
} ff_parsed_function_t;

/* It owns all that it points to. */
typedef struct {
    char *path;
    char *text_name; /* what lines are counted in: the path, or a capture of it */
    char *module;    /* this and the next are as in proto/entry.h */
    char *corpus;
    char *error;                     /* of the whole file; NULL if there is none */
    bool continues;                  /* it is a later stage of the same file as the one before */
    ff_parsed_function_t *functions; /* stb_ds array */
} ff_parsed_file_t;

ff_parsed_file_t *ff_parsed_new(const char *path, const char *module, const char *corpus);
void ff_parsed_destroy(ff_parsed_file_t *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ff_parsed_file_t, ff_parsed_destroy)

/* Encodes and appends a function, which has no lines yet. The pointer holds until the next is added. */
ff_parsed_function_t *ff_parsed_add(ff_parsed_file_t *parsed, const char *name,
                                    const ff_function_t *function);

/* Frees the functions, and keeps the names of the file. */
void ff_parsed_drop_functions(ff_parsed_file_t *parsed);

/* The function's own line if there is no such instruction. */
uint32_t ff_parsed_line(const ff_parsed_function_t *function, uint32_t instruction);

/* Such as "%stack.3"; NULL if there is no such object. The caller frees it. */
char *ff_parsed_object_name(const ff_parsed_function_t *function, uint32_t object);

/* A Unit message of proto/pack.proto. Without bodies, it holds their digests. */
GBytes *ff_parsed_encode(const ff_parsed_file_t *parsed, bool with_bodies);

/* Takes any bytes, and is NULL if they are no such message. It does not look into the bodies. */
ff_parsed_file_t *ff_parsed_decode(GBytes *bytes, bool with_bodies);
