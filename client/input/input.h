/* An input is a MIR file, one stage of an IR file, or one member of a pack. */
#pragma once

#include "client/input/file_name.h"
#include "client/input/pack.h"

#include <sys/types.h>

/* What tells files apart, whatever their paths. */
typedef struct {
    dev_t device;
    ino_t inode;
} ff_file_id_t;

typedef struct {
    const char *path;    /* "-" is standard input */
    const char *output;  /* NULL if nothing is to be written */
    const char *problem; /* why it is known to be unreadable, or else NULL */
    const char *root;    /* the absolute path of the folder below which `module` lies */
    const char *module;  /* this and the next are as in proto/entry.h; a pack has its own */
    const char *corpus;
    uint64_t size;   /* 0 if unknown */
    ff_file_id_t id; /* zero if unknown */
    ff_content_t content;
    ff_stage_t stage;       /* of IR */
    bool continues;         /* it is a later stage of the input before */
    ff_pack_place_t member; /* of a pack */
    GBytes *bytes;          /* if it is in memory already, as standard input is */
} ff_input_t;

/* Declare it as `g_auto(ff_inputs_t) inputs = {0}`. */
typedef struct {
    ff_input_t *files; /* stb_ds array */
    uint64_t bytes;
    GStringChunk *strings;
    GBytes *standard_input;
} ff_inputs_t;
