#include "proto/result.h"

#include "proto/arena.h"
#include "proto/job.pb-c.h"

// clang-format off
#define FIGURES(DO) \
    DO(frame_before) DO(frame_after) DO(frame_bound) DO(lanes_before) DO(lanes_after) \
    DO(copies_before) DO(copies_after)
// clang-format on

G_STATIC_ASSERT(sizeof(ff_saving_t[FF_PASS_COUNT]) == sizeof(int64_t[FF_SAVING_COUNT]));

Framefold__Figures ff_figures_to_message(const ff_figures_t *figures, int64_t savings[FF_SAVING_COUNT]) {
    Framefold__Figures message = FRAMEFOLD__FIGURES__INIT;
#define ENCODE(figure) message.figure = figures->figure;
    FIGURES(ENCODE)
    message.savings = memcpy(savings, figures->saved, sizeof figures->saved);
    message.n_savings = FF_SAVING_COUNT;
    while (message.n_savings > 0 && savings[message.n_savings - 1] == 0)
        message.n_savings--;
    return message;
}

ff_figures_t ff_figures_from_message(const Framefold__Figures *message) {
    ff_figures_t figures = {0};
#define DECODE(figure) figures.figure = message->figure;
    FIGURES(DECODE)
    if (message->n_savings > 0)
        memcpy(figures.saved, message->savings, MIN(message->n_savings, FF_SAVING_COUNT) * sizeof(int64_t));
    return figures;
}

static const ff_remark_t nowhere = {.object = FF_NONE, .instructions = {FF_NONE, FF_NONE}};

ff_result_t *ff_result_new(void) {
    ff_result_t *result = g_new0(ff_result_t, 1);
    result->failure = nowhere;
    return result;
}

void ff_result_destroy(ff_result_t *result) {
    if (!result)
        return;
    g_free(result->failure.text);
    FF_EACH (remark, result->remarks)
        g_free(remark->text);
    arrfree(result->remarks);
    g_bytes_unref(result->edits);
    g_free(result);
}

void ff_result_remark(ff_result_t *result, uint32_t object, const char *format, ...) {
    ff_remark_t remark = nowhere;
    remark.object = object;
    va_list arguments;
    va_start(arguments, format);
    remark.text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    arrput(result->remarks, remark);
}

static Framefold__Remark *remark_to_message(ff_arena_t *arena, const ff_remark_t *remark) {
    Framefold__Remark *message = FF_NEW(arena, Framefold__Remark, 1);
    framefold__remark__init(message);
    message->text = remark->text;
    message->object = remark->object + 1;
    message->instruction = remark->instructions[0] + 1;
    message->other_instruction = remark->instructions[1] + 1;
    return message;
}

static ff_remark_t remark_from_message(const Framefold__Remark *message) {
    return (ff_remark_t){
        .text = g_utf8_make_valid(message->text, -1),
        .object = message->object - 1,
        .instructions = {message->instruction - 1, message->other_instruction - 1},
    };
}

GBytes *ff_result_encode_failure(const char *message) {
    g_autoptr(ff_result_t) result = ff_result_new();
    result->failure.text = g_strdup(message);
    return ff_result_encode(result);
}

GBytes *ff_result_encode(const ff_result_t *result) {
    g_auto(ff_arena_t) arena = {0};
    int64_t savings[FF_SAVING_COUNT];
    Framefold__Figures figures = ff_figures_to_message(&result->figures, savings);

    Framefold__Result message = FRAMEFOLD__RESULT__INIT;
    message.figures = &figures;
    if (result->failure.text)
        message.failure = remark_to_message(&arena, &result->failure);
    message.remarks = FF_NEW(&arena, Framefold__Remark *, arrlenu(result->remarks));
    FF_EACH (remark, result->remarks)
        message.remarks[message.n_remarks++] = remark_to_message(&arena, remark);
    if (result->edits)
        message.edits.data = (uint8_t *)g_bytes_get_data(result->edits, &message.edits.len);
    return ff_message_pack(&message.base);
}

ff_result_t *ff_result_decode(GBytes *bytes, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    const Framefold__Result *message = ff_message_unpack(&arena, &framefold__result__descriptor, bytes);
    if (!message || !message->figures) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "the bytes are no encoded result");
        return NULL;
    }
    ff_result_t *result = ff_result_new();
    result->figures = ff_figures_from_message(message->figures);
    if (message->failure)
        result->failure = remark_from_message(message->failure);
    else if (message->edits.len > 0)
        result->edits = g_bytes_new(message->edits.data, message->edits.len);
    for (size_t i = 0; i < message->n_remarks; i++)
        arrput(result->remarks, remark_from_message(message->remarks[i]));
    return result;
}
