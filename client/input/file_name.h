/* What the name of a file says of its content. */
#pragma once

#include "proto/function.h"

#define FF_BITCODE_MAGIC "BC\xc0\xde"

typedef enum {
    FF_CONTENT_UNKNOWN,
    FF_CONTENT_MIR,
    FF_CONTENT_IR, /* as text or as bitcode */
    FF_CONTENT_PACK,
} ff_content_t;

typedef struct {
    ff_content_t content;
    size_t plain_length; /* without .gz or .zst */
    size_t stem_length;  /* and also without .mir, .ll, .bc or .ffpack */
} ff_file_name_t;

ff_file_name_t ff_file_name(const char *path);
