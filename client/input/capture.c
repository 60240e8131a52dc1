#include "client/input/capture.h"

#include "client/input/file_name.h"
#include "mir/encoding.h"
#include "mir/module.h"
#include "proto/compile.pb-c.h"

enum {
    FIRST_TO_COLOR_SGPR_SLOTS = 20, /* from this LLVM on, stack-slot-coloring runs twice */
};

const char *ff_capture_flag(const ff_capturer_t *capturer, ff_stage_t stage) {
    bool colors_twice = capturer->llc->version >= FIRST_TO_COLOR_SGPR_SLOTS;
    switch (stage) {
    case FF_STAGE_LOCALS:
        return "-stop-before=stack-coloring";
    case FF_STAGE_COPIES:
        return "-stop-before=register-coalescer";
    case FF_STAGE_SGPR_SPILLS:
        return colors_twice ? "-stop-before=stack-slot-coloring" : "-stop-before=si-lower-sgpr-spills";
    default:
        return colors_twice ? "-stop-before=stack-slot-coloring,1" : "-stop-before=stack-slot-coloring";
    }
}

/* Of two values of one flag llc takes the last, so the user's flags override our -O3 and -mcpu. */
static GStrv arguments_for(const ff_capturer_t *capturer, const char *flag_of_output) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, "-O3");
    if (capturer->gpu) {
        g_autofree char *flag = g_strconcat("-mcpu=", capturer->gpu, NULL);
        g_strv_builder_add(command, flag);
    }
    if (capturer->flags)
        g_strv_builder_addv(command, (const char **)capturer->flags);
    g_strv_builder_add(command, flag_of_output);
    return g_strv_builder_end(command);
}

static bool is_bitcode(ff_span_t ir) {
    return ff_span_starts(ir, FF_BITCODE_MAGIC);
}

/* llc calls the module <stdin>. From there on, its message is one of ours: FILE:LINE:COLUMN: cause. */
static void blame(const char *path, ff_span_t ir, const char *message, GError **error) {
    const char *place = strstr(message, "<stdin>:");
    g_autofree char *note = place && !is_bitcode(ir) ? ff_invisible_character_note(ir) : NULL;
    g_set_error(error, FF_ERROR, FF_ERROR_INPUT, place ? "%s:%s%s" : "%s: %s%s", path,
                place ? place + strlen("<stdin>:") : message, note ? note : "");
}

static bool flags_name_target(char **flags) {
    for (char **flag = flags; flag && *flag; flag++)
        if (strstr(*flag, "-mtriple") || strstr(*flag, "-march"))
            return true;
    return false;
}

/* llc would compile it for the host, and complain of anything but that. */
static bool check_target(const ff_capturer_t *capturer, const char *path, ff_span_t ir, GError **error) {
    if (is_bitcode(ir) || flags_name_target(capturer->flags))
        return true;
    /* A triple that is there, but cannot be read, is for llc to complain of. */
    if (!memmem(ir.begin, ff_span_length(ir), "triple", strlen("triple")))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s:1: there is no `target triple`; add one, or %s", path,
                       "an option such as --llc-flag=-mtriple=amdgcn-amd-amdhsa");
    ff_module_t *module = ff_module_scan(ir);
    ff_span_t triple = ff_module_triple(module);
    ff_module_destroy(module);
    return ff_span_is_empty(triple) || ff_span_starts(triple, "amdgcn") ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s:%u: the target is `%s`, not AMDGPU (amdgcn)", path,
                   1 + ff_count_newlines((ff_span_t){ir.begin, triple.begin}), ff_span_show(triple).text);
}

static ff_span_t span_of(GBytes *bytes) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size ? (ff_span_t){data, data + size} : ff_span_of("");
}

bool ff_capture_request(const ff_capturer_t *capturer, const char *path, GBytes *ir, const char *flag,
                        ff_request_t *request, GError **error) {
    ff_span_t text = ff_without_byte_order_mark(span_of(ir));
    if (ff_encoding_problem(text))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s:1: %s", path, ff_encoding_problem(text));
    if (!check_target(capturer, path, text, error))
        return false;
    size_t size = ff_span_length(text);
    g_autoptr(GBytes) module = g_bytes_new_from_bytes(ir, g_bytes_get_size(ir) - size, size);
    g_auto(GStrv) arguments = arguments_for(capturer, flag);
    g_autofree char *origin = g_canonicalize_filename(path, NULL);
    ff_digest_t digest = ff_digest_of(module);
    *request = ff_request_for(ff_compile_job(capturer->llc, arguments, &digest), module, &digest, origin,
                              capturer->mode);
    request->seconds = capturer->seconds;
    request->always_falls_back = true; /* no broker need have a worker with the user's llc */
    return true;
}

GBytes *ff_capture_text(const char *path, const ff_request_t *request, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    g_autoptr(GBytes) outcome = ff_answer_outcome(&request->answer, error);
    const Framefold__Compiled *compiled =
        outcome ? ff_message_unpack(&arena, &framefold__compiled__descriptor, outcome) : NULL;
    if (compiled && !request->answer.has_failed)
        return g_bytes_new(compiled->output.data, compiled->output.len);
    g_autofree char *message =
        compiled ? g_strndup((char *)compiled->messages.data, compiled->messages.len) : NULL;
    if (outcome)
        blame(path, span_of(request->inputs[0]), message ? message : "the worker's outcome is malformed",
              error);
    else
        g_prefix_error(error, "%s: ", path);
    return NULL;
}
