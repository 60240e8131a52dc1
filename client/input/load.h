/* From an input of any kind to its functions. Threads may share a loader. */
#pragma once

#include "client/input/capture.h"
#include "client/input/inputs.h"
#include "client/session.h"
#include "mir/mir.h"

typedef struct {
    ff_mir_options_t reading;
    ff_capturer_t capturer; /* without an llc, IR fails */
    const char *why_no_llc; /* with this cause */
    ff_session_t *session;  /* only for ff_input_load() of IR */
} ff_loader_t;

/* The bytes of a file that is no pack, expanded. Fails with "PATH: cause". */
GBytes *ff_input_bytes(const ff_input_t *input, GError **error);

/* Never NULL: what goes wrong is in the parsed file. A pack's member is complete. MIR gives a *text, and IR a
 * request for one in *capture. The parsed file gets its functions from ff_parsed_read_text() of that text. */
ff_parsed_file_t *ff_input_open(const ff_input_t *input, const ff_loader_t *loader, GBytes **text,
                                ff_request_t *capture);

/* The text of an answered capture, which it clears. NULL if the parsed file got an error instead. */
GBytes *ff_parsed_take_capture(ff_parsed_file_t *parsed, ff_request_t *capture);

ff_mir_options_t ff_input_reading(const ff_input_t *input, const ff_loader_t *loader);

/* The entries of what it returns are the parsed file's functions. It is NULL if the parsed file got an error
 * instead. */
ff_mir_file_t *ff_parsed_read_text(ff_parsed_file_t *parsed, GBytes *text, ff_mir_options_t reading);

/* Opens, captures and parses. `mir` may be NULL. */
ff_parsed_file_t *ff_input_load(const ff_input_t *input, const ff_loader_t *loader, ff_mir_file_t **mir);

/* Each stage of an IR file that llc refuses has the same error, which is to be reported once. Call this for
 * every parsed file in order. `*previous` starts as NULL, and the caller frees it. */
bool ff_parsed_repeats_error(const ff_parsed_file_t *parsed, char **previous);
