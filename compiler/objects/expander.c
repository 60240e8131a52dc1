#include "compiler/objects/expander.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    STEP_BYTES = 1 << 17
};

struct ff_expander {
    ZSTD_inBuffer in;
    ZSTD_DCtx *zstd; /* NULL for zlib. By default it refuses a window above 128 MiB */
    z_stream zlib;
    bool ended;
    uint8_t dropped[STEP_BYTES];
};

ff_expander_t *ff_expander_new(ff_slice_t compressed, bool is_zstd) {
    ff_expander_t *expander = g_new0(ff_expander_t, 1);
    expander->in = (ZSTD_inBuffer){compressed.data, compressed.size, 0};
    if (is_zstd ? !(expander->zstd = ZSTD_createDCtx()) : inflateInit(&expander->zlib) != Z_OK)
        g_error("out of memory");
    return expander;
}

void ff_expander_free(ff_expander_t *expander) {
    if (expander->zstd)
        ZSTD_freeDCtx(expander->zstd);
    else
        inflateEnd(&expander->zlib);
    g_free(expander);
}

/* Each is NULL, or the cause of its failure. */
static const char *step_zstd(ff_expander_t *expander, ZSTD_outBuffer *out) {
    size_t wanted = ZSTD_decompressStream(expander->zstd, out, &expander->in);
    expander->ended = wanted == 0;
    return ZSTD_isError(wanted) ? ZSTD_getErrorName(wanted) : NULL;
}

static const char *step_zlib(ff_expander_t *expander, ZSTD_outBuffer *out) {
    z_stream *stream = &expander->zlib;
    stream->next_in = (const uint8_t *)expander->in.src + expander->in.pos;
    stream->avail_in = (uInt)MIN(expander->in.size - expander->in.pos, STEP_BYTES);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int status = inflate(stream, Z_NO_FLUSH);
    expander->in.pos = (size_t)(stream->next_in - (const uint8_t *)expander->in.src);
    out->pos = out->size - stream->avail_out;
    expander->ended = status == Z_STREAM_END;
    return status == Z_OK || status == Z_BUF_ERROR || expander->ended ? NULL : zError(status);
}

static bool step(ff_expander_t *expander, ZSTD_outBuffer *out, GError **error) {
    size_t before = expander->in.pos;
    const char *cause = expander->zstd ? step_zstd(expander, out) : step_zlib(expander, out);
    if (!cause && !expander->ended && !out->pos && expander->in.pos == before)
        cause = "it is truncated";
    return !cause || FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle cannot be expanded: %s", cause);
}

bool ff_expander_read(ff_expander_t *expander, void *buffer, uint64_t size, GError **error) {
    for (uint64_t done = 0; done < size;) {
        ZSTD_outBuffer out = {buffer ? (uint8_t *)buffer + done : expander->dropped,
                              MIN(size - done, STEP_BYTES), 0};
        if (expander->ended)
            return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle holds less than it states");
        if (!step(expander, &out, error))
            return false;
        done += out.pos;
    }
    return true;
}

bool ff_expander_finish(ff_expander_t *expander, size_t *used, GError **error) {
    while (!expander->ended) {
        ZSTD_outBuffer out = {expander->dropped, 1, 0};
        if (!step(expander, &out, error))
            return false;
        if (out.pos)
            return FF_FAIL(error, FF_ERROR_INPUT, "a compressed bundle holds more than it states");
    }
    *used = expander->in.pos;
    return true;
}
