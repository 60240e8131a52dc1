#include "proto/compression.h"

#include "proto/limits.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    USUAL_RATIO = 16,
    CREDIBLE_RATIO = 1024, /* a damaged frame may state any size, so room beyond this is made as needed */
    GZIP_WINDOW = 16 + MAX_WBITS, /* how zlib is asked for the gzip wrapper */
};

static const char *const truncated = "the compressed data is truncated";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

GBytes *ff_zstd_compress(GBytes *plain, int level) {
    size_t size = 0;
    const void *data = g_bytes_get_data(plain, &size);
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    void *frame = g_malloc(ZSTD_compressBound(size));
    size = ZSTD_compress2(context, frame, ZSTD_compressBound(size), data, size);
    if (ZSTD_isError(size))
        g_error("cannot compress: %s", ZSTD_getErrorName(size));
    return g_bytes_new_take(g_realloc(frame, size), size);
}

GBytes *ff_zstd_expand_to(GBytes *compressed, size_t size) {
    g_autofree void *plain = g_malloc(size);
    size_t given =
        ZSTD_decompress(plain, size, g_bytes_get_data(compressed, NULL), g_bytes_get_size(compressed));
    return given == size ? g_bytes_new_take(g_steal_pointer(&plain), size) : NULL;
}

/* Makes room after the `used` bytes, if there is none. `plain->len` is the capacity. */
static bool make_room(GByteArray *plain, size_t used, size_t guess, GError **error) {
    if (used > FF_MAX_FILE_BYTES)
        return FF_FAIL(error, FF_ERROR_INPUT, "a file must expand to less than 2 GiB");
    if (used == plain->len)
        g_byte_array_set_size(plain, (guint)MIN(MAX(2 * used, guess) + 1, FF_MAX_FILE_BYTES + 1));
    return true;
}

static GBytes *take(GByteArray **plain, size_t used) {
    return g_byte_array_free_to_bytes(g_byte_array_set_size(g_steal_pointer(plain), (guint)used));
}

static GBytes *refuse(const char *cause, GError **error) {
    g_set_error_literal(error, FF_ERROR, FF_ERROR_INPUT, cause);
    return NULL;
}

GBytes *ff_zstd_expand(GBytes *compressed, GError **error) {
    ZSTD_inBuffer in = {g_bytes_get_data(compressed, NULL), g_bytes_get_size(compressed), 0};
    unsigned long long stated = ZSTD_getFrameContentSize(in.src, in.size);
    size_t guess =
        stated <= FF_MAX_FILE_BYTES ? MIN(stated, CREDIBLE_RATIO * in.size) : USUAL_RATIO * in.size;
    g_autoptr(ZSTD_DCtx) context = ZSTD_createDCtx();
    g_autoptr(GByteArray) plain = g_byte_array_new();
    for (size_t used = 0; make_room(plain, used, guess, error);) {
        ZSTD_outBuffer out = {plain->data, plain->len, used};
        size_t wanted = ZSTD_decompressStream(context, &out, &in);
        used = out.pos;
        if (ZSTD_isError(wanted))
            return refuse(ZSTD_getErrorName(wanted), error);
        if (in.pos == in.size && wanted == 0)
            return take(&plain, used);
        if (in.pos == in.size && used < out.size)
            return refuse(truncated, error);
    }
    return NULL;
}

static GBytes *expand_gzip(GBytes *compressed, GError **error) {
    size_t size = 0;
    g_auto(z_stream) stream = {.next_in = g_bytes_get_data(compressed, &size)};
    stream.avail_in = (uInt)size;
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return refuse("out of memory", error);
    g_autoptr(GByteArray) plain = g_byte_array_new();
    for (size_t used = 0; make_room(plain, used, USUAL_RATIO * size, error);) {
        stream.next_out = plain->data + used;
        stream.avail_out = (uInt)(plain->len - used);
        int status = inflate(&stream, Z_NO_FLUSH);
        used = plain->len - stream.avail_out;
        if (status == Z_STREAM_END && stream.avail_in == 0)
            return take(&plain, used);
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        else if (status != Z_OK)
            return refuse(stream.msg ? stream.msg : truncated, error);
    }
    return NULL;
}

static bool has_at(GBytes *bytes, size_t offset, const char *magic) {
    const void *data = g_bytes_get_region(bytes, 1, offset, strlen(magic));
    return data && memcmp(data, magic, strlen(magic)) == 0;
}

GBytes *ff_expand(GBytes *stored, GError **error) {
    static const char *const others[][2] = {
        {"\3757zXZ", "xz"}, {"BZh", "bzip2"}, {"\x04\x22\x4d\x18", "LZ4"}, {"PK\x03\x04", "zip"}};
    if (has_at(stored, 0, "\x1f\x8b"))
        return expand_gzip(stored, error);
    /* The second is a frame to skip, with which pzstd begins. */
    if (has_at(stored, 0, "\x28\xb5\x2f\xfd") || has_at(stored, 1, "\x2a\x4d\x18"))
        return ff_zstd_expand(stored, error);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (has_at(stored, 0, others[i][0])) {
            g_set_error(error, FF_ERROR, FF_ERROR_INPUT,
                        "it is compressed with %s; only gzip and Zstandard are read", others[i][1]);
            return NULL;
        }
    }
    return g_bytes_ref(stored);
}
