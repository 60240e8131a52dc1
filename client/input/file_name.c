#include "client/input/file_name.h"

#include "client/input/pack.h"

static bool drop_suffix(const char *path, size_t *length, const char *suffix) {
    size_t size = strlen(suffix);
    if (*length < size || g_ascii_strncasecmp(path + *length - size, suffix, size) != 0)
        return false;
    *length -= size;
    return true;
}

ff_file_name_t ff_file_name(const char *path) {
    ff_file_name_t name = {.plain_length = strlen(path)};
    if (!drop_suffix(path, &name.plain_length, ".zst"))
        drop_suffix(path, &name.plain_length, ".gz");
    name.stem_length = name.plain_length;
    if (drop_suffix(path, &name.stem_length, ".mir"))
        name.content = FF_CONTENT_MIR;
    else if (drop_suffix(path, &name.stem_length, ".ll") || drop_suffix(path, &name.stem_length, ".bc"))
        name.content = FF_CONTENT_IR;
    else if (drop_suffix(path, &name.stem_length, FF_PACK_SUFFIX))
        name.content = FF_CONTENT_PACK;
    return name;
}
