#include "client/input/pack.h"

#include "proto/compression.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    FORMAT_VERSION = 1,
};

static const char magic[16] = "framefold pack\n";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void write_number(ff_draft_t *draft, uint32_t number) {
    uint32_t little = GUINT32_TO_LE(number);
    ff_draft_write(draft, &little, sizeof little);
}

GBytes *ff_pack_member(const ff_parsed_file_t *parsed, ff_pack_level_t level) {
    g_autoptr(GBytes) message = ff_parsed_encode(parsed, true);
    return ff_zstd_compress(message, level);
}

void ff_pack_begin(ff_draft_t *draft) {
    ff_draft_write(draft, magic, sizeof magic);
    write_number(draft, FORMAT_VERSION);
}

void ff_pack_add(ff_draft_t *draft, GBytes *member) {
    write_number(draft, (uint32_t)g_bytes_get_size(member));
    ff_draft_write(draft, g_bytes_get_data(member, NULL), g_bytes_get_size(member));
}

void ff_pack_end(ff_draft_t *draft) {
    write_number(draft, 0);
}

static bool read_number(FILE *file, uint32_t *number) {
    uint32_t little = 0;
    bool was_read = fread(&little, sizeof little, 1, file) == 1;
    *number = GUINT32_FROM_LE(little);
    return was_read;
}

static bool read_magic(FILE *file) {
    char start[sizeof magic];
    return fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
}

bool ff_pack_is_one(const char *path) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    return file && read_magic(file);
}

bool ff_pack_starts(GBytes *bytes) {
    const void *start = g_bytes_get_region(bytes, 1, 0, sizeof magic);
    return start && memcmp(start, magic, sizeof magic) == 0;
}

bool ff_pack_list(const char *path, ff_pack_place_t **members, GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "%s", g_strerror(errno));
    uint32_t version = 0;
    if (!read_magic(file) || !read_number(file, &version))
        return FF_FAIL(error, FF_ERROR_INPUT, "it does not start as a pack does");
    if (version != FORMAT_VERSION)
        return FF_FAIL(error, FF_ERROR_INPUT, "the pack has format %u, and this framefold reads format %d",
                       version, FORMAT_VERSION);
    for (uint32_t size = 0; read_number(file, &size) && size <= status.st_size - ftello(file);) {
        if (size == 0)
            return ftello(file) == status.st_size ||
                   FF_FAIL(error, FF_ERROR_INPUT,
                           "bytes follow the end of the pack; give each pack by itself");
        arrput(*members, ((ff_pack_place_t){(uint64_t)ftello(file), size}));
        fseeko(file, size, SEEK_CUR);
    }
    return FF_FAIL(error, FF_ERROR_INPUT, "the pack is truncated after %u of its members",
                   FF_COUNT(*members));
}

static GBytes *read_member(const char *path, ff_pack_place_t member, GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (!file || fseeko(file, (off_t)member.offset, SEEK_SET) != 0) {
        g_set_error_literal(error, FF_ERROR, FF_ERROR_INPUT, g_strerror(errno));
        return NULL;
    }
    void *data = g_malloc(member.size);
    g_autoptr(GBytes) compressed = g_bytes_new_take(data, fread(data, 1, member.size, file));
    return ff_zstd_expand(compressed, error);
}

ff_parsed_file_t *ff_pack_read(const char *path, ff_pack_place_t member, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) message = read_member(path, member, &cause);
    ff_parsed_file_t *parsed = message ? ff_parsed_decode(message, true) : NULL;
    if (!parsed)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "the member at byte %" PRIu64 " is damaged: %s",
                    member.offset, cause ? cause->message : "it is no Unit message");
    return parsed;
}
