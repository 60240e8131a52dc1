/* A packed corpus: parsed files, each compressed by itself so that threads can read them. See pack.proto. */
#pragma once

#include "client/draft.h"
#include "client/input/files.h"
#include "client/input/parsed.h"

/* What a search of a folder takes for a pack. A file that is named as an argument is known by its start. */
#define FF_PACK_SUFFIX ".ffpack"

/* Writing: begin, add any number of members, and end. ---------------------------------------------------- */

/* Levels of zstd. */
typedef enum {
    FF_PACK_FAST = 3, /* for a compiler that is waiting */
    FF_PACK_SMALL = 6,
} ff_pack_level_t;

/* The slow half of adding a parsed file, which any thread may do. */
GBytes *ff_pack_member(const ff_parsed_file_t *parsed, ff_pack_level_t level);

void ff_pack_begin(ff_draft_t *draft);
void ff_pack_add(ff_draft_t *draft, GBytes *member);
void ff_pack_end(ff_draft_t *draft);

/* Reading. Errors are bare causes. ----------------------------------------------------------------------- */

typedef struct {
    uint64_t offset;
    uint32_t size;
} ff_pack_place_t;

bool ff_pack_is_one(const char *path);
bool ff_pack_starts(GBytes *bytes);

/* Appends to the stb_ds array. If the pack is cut short it fails, but has listed the members before the cut.
 */
bool ff_pack_list(const char *path, ff_pack_place_t **members, GError **error);

ff_parsed_file_t *ff_pack_read(const char *path, ff_pack_place_t member, GError **error);
