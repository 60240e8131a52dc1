#include "compiler/objects/bundle.h"

#include "compiler/objects/expander.h"

#include <inttypes.h>

#define COMPRESSED_MAGIC "CCOB"
#define OFFLOAD_BINARY_MAGIC "\x10\xff\x10\xad"

enum {
    WORD = sizeof(uint64_t),
    MAX_IMAGES = 4096,
    MAX_TARGET_BYTES = 1024,
    GIB_BITS = 30,
    MAX_EXPANDED_GIB = 16,      /* bounds the time that a small file can take */
    MAX_EXPANDED_IMAGE_GIB = 1, /* and the memory */
};

/* A plain bundle, read from front to back. */
typedef struct {
    const uint8_t *data; /* or else */
    ff_expander_t *expander;
    uint64_t size, position;
    uint8_t *buffer; /* of what was last expanded */
} source_t;

static void source_clear(source_t *source) {
    g_clear_pointer(&source->expander, ff_expander_free);
    g_free(source->buffer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source_t, source_clear)

/* Skips to `offset`, and takes bytes that last until the next call. With no `bytes`, it skips those too. */
static bool take(source_t *source, uint64_t offset, uint64_t size, const uint8_t **bytes, GError **error) {
    if (offset > source->size || size > source->size - offset)
        return FF_FAIL(error, FF_ERROR_INPUT, "an offload bundle is truncated");
    if (offset < source->position)
        return FF_FAIL(error, FF_ERROR_INPUT, "the parts of an offload bundle overlap");
    uint64_t gap = offset - source->position;
    source->position = offset + size;
    if (!source->expander) {
        if (bytes)
            *bytes = source->data + offset;
        return true;
    }
    if (!bytes)
        return ff_expander_read(source->expander, NULL, gap + size, error);
    if (size > (uint64_t)MAX_EXPANDED_IMAGE_GIB << GIB_BITS)
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "a compressed bundle states a code object of %" PRIu64 " bytes; the limit is %d GiB",
                       size, MAX_EXPANDED_IMAGE_GIB);
    g_free(source->buffer);
    if (!(*bytes = source->buffer = g_try_malloc(size + 1)))
        return FF_FAIL(error, FF_ERROR_INPUT, "no memory for a code object of %" PRIu64 " bytes", size);
    return ff_expander_read(source->expander, NULL, gap, error) &&
           ff_expander_read(source->expander, source->buffer, size, error);
}

static bool take_word(source_t *source, uint64_t *value, GError **error) {
    const uint8_t *bytes = NULL;
    if (!take(source, source->position, WORD, &bytes, error))
        return false;
    *value = ff_little_endian(bytes, WORD);
    return true;
}

typedef struct {
    uint64_t offset, size;
    char target[MAX_TARGET_BYTES + 1];
} image_t;

static int compare_offsets(gconstpointer left, gconstpointer right) {
    const image_t *a = left;
    const image_t *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool read_table(source_t *source, GArray *images, GError **error) {
    const uint8_t *bytes = NULL;
    uint64_t count = 0;
    if (!take(source, 0, strlen(FF_BUNDLE_MAGIC), &bytes, error))
        return false;
    if (memcmp(bytes, FF_BUNDLE_MAGIC, strlen(FF_BUNDLE_MAGIC)) != 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle holds something other than a bundle");
    if (!take_word(source, &count, error))
        return false;
    if (count > MAX_IMAGES)
        return FF_FAIL(error, FF_ERROR_INPUT, "an offload bundle states %" PRIu64 " targets; the limit is %d",
                       count, MAX_IMAGES);
    while (count-- > 0) {
        image_t image = {0};
        uint64_t length = 0;
        if (!take_word(source, &image.offset, error) || !take_word(source, &image.size, error) ||
            !take_word(source, &length, error))
            return false;
        if (length > MAX_TARGET_BYTES)
            return FF_FAIL(error, FF_ERROR_INPUT, "the name of a target in an offload bundle is too long");
        if (!take(source, source->position, length, &bytes, error))
            return false;
        memcpy(image.target, bytes, length);
        g_array_append_val(images, image);
    }
    g_array_sort(images, compare_offsets);
    return true;
}

static bool read_plain(source_t *source, ff_image_fn visit, void *context, GError **error) {
    g_autoptr(GArray) images = g_array_new(false, false, sizeof(image_t));
    if (!read_table(source, images, error))
        return false;
    for (guint i = 0; i < images->len; i++) {
        const image_t *image = &g_array_index(images, image_t, i);
        const uint8_t *bytes = NULL;
        bool is_ours = strstr(image->target, "amdgcn") != NULL;
        if (image->size && !take(source, image->offset, image->size, is_ours ? &bytes : NULL, error))
            return false;
        if (bytes)
            visit(image->target, (ff_slice_t){bytes, image->size}, context);
    }
    return true;
}

static bool read_compressed(ff_slice_t bytes, ff_image_fn visit, void *context, size_t *size,
                            GError **error) {
    /* After the magic come a version and a method, of two bytes each. The header ends with a hash. */
    static const struct {
        size_t size_offset, size_bytes, header_bytes;
    } versions[] = {[1] = {8, 4, 20}, [2] = {12, 4, 24}, [3] = {16, 8, 32}};
    if (bytes.size < WORD)
        return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle is truncated");
    unsigned version = (unsigned)ff_little_endian(bytes.data + strlen(COMPRESSED_MAGIC), 2);
    unsigned method = (unsigned)ff_little_endian(bytes.data + strlen(COMPRESSED_MAGIC) + 2, 2);
    if (version < 1 || version >= G_N_ELEMENTS(versions) || method > 1)
        return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle has the unknown version %u or method %u",
                       version, method);
    size_t header = versions[version].header_bytes;
    if (bytes.size < header)
        return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle is truncated");
    uint64_t stated =
        ff_little_endian(bytes.data + versions[version].size_offset, versions[version].size_bytes);
    if (stated > (uint64_t)MAX_EXPANDED_GIB << GIB_BITS)
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "a compressed bundle states a size of %" PRIu64 " bytes; the limit is %d GiB", stated,
                       MAX_EXPANDED_GIB);
    g_auto(source_t)
        source = {.expander = ff_expander_new(ff_slice_from(bytes, header), method == 1), .size = stated};
    if (!read_plain(&source, visit, context, error) || !take(&source, stated, 0, NULL, error) ||
        !ff_expander_finish(source.expander, size, error))
        return false;
    *size += header;
    return true;
}

static bool read_offload_binary(ff_slice_t bytes, ff_image_fn visit, void *context, size_t *size,
                                GError **error) {
    struct {
        uint32_t magic, version;
        uint64_t size, entry_offset, entry_size;
    } header;
    struct {
        uint64_t kinds, strings_offset, strings, image_offset, image_size;
    } entry;
    if (bytes.size < sizeof header)
        return FF_FAIL(error, FF_ERROR_INPUT, "an offload binary is truncated");
    memcpy(&header, bytes.data, sizeof header);
    if (header.version != 1)
        return FF_FAIL(error, FF_ERROR_INPUT, "an offload binary has the unknown version %u", header.version);
    ff_slice_t own = {bytes.data, header.size};
    if (own.size > bytes.size || !ff_slice_holds(own, header.entry_offset, sizeof entry))
        return FF_FAIL(error, FF_ERROR_INPUT, "an offload binary is truncated");
    memcpy(&entry, own.data + header.entry_offset, sizeof entry);
    if (!ff_slice_holds(own, entry.image_offset, entry.image_size))
        return FF_FAIL(error, FF_ERROR_INPUT, "the image of an offload binary lies past its end");
    visit(NULL, (ff_slice_t){own.data + entry.image_offset, entry.image_size}, context);
    *size = own.size;
    return true;
}

bool ff_is_bundle(ff_slice_t bytes) {
    /* Text may begin with CCOB too, but has no NUL where the version's high byte is. */
    size_t high_byte = strlen(COMPRESSED_MAGIC) + 1;
    return ff_slice_begins(bytes, FF_BUNDLE_MAGIC) || ff_slice_begins(bytes, OFFLOAD_BINARY_MAGIC) ||
           (ff_slice_begins(bytes, COMPRESSED_MAGIC) && (bytes.size <= high_byte || !bytes.data[high_byte]));
}

bool ff_bundle_read(ff_slice_t bytes, ff_image_fn visit, void *context, size_t *size, GError **error) {
    if (!ff_is_bundle(bytes))
        return FF_FAIL(error, FF_ERROR_INPUT, "its GPU code has bytes that are no offload bundle");
    if (ff_slice_begins(bytes, COMPRESSED_MAGIC))
        return read_compressed(bytes, visit, context, size, error);
    if (ff_slice_begins(bytes, OFFLOAD_BINARY_MAGIC))
        return read_offload_binary(bytes, visit, context, size, error);
    source_t source = {.data = bytes.data, .size = bytes.size};
    bool ok = read_plain(&source, visit, context, error);
    *size = source.position;
    return ok;
}
