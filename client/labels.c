#include "client/labels.h"

#include "client/label_call.h"
#include "proto/variables.h"

#include <string.h>

static void free_info(void *data) {
    ff_label_info_t *info = data;
    g_free(info->name);
    g_free(info);
}

GPtrArray *ff_labels_list(ff_session_t *session, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__LabelCall call = FRAMEFOLD__LABEL_CALL__INIT;
    const Framefold__LabelReply *reply = ff_label_ask(session, FF_SERVICE_LABEL_LIST, &call, &arena, error);
    if (!reply)
        return NULL;
    GPtrArray *infos = g_ptr_array_new_with_free_func(free_info);
    for (size_t i = 0; i < reply->n_labels; i++) {
        const Framefold__Label *label = reply->labels[i];
        ff_label_info_t info = {
            .name = g_strndup(label->name.len > 0 ? (const char *)label->name.data : "", label->name.len),
            .entries = label->entries,
            .written = (int64_t)label->written,
            .damaged = label->damaged,
        };
        g_ptr_array_add(infos, g_memdup2(&info, sizeof info));
    }
    return infos;
}

bool ff_label_remove(ff_session_t *session, const char *label, GError **error) {
    g_auto(ff_arena_t) arena = {0};
    Framefold__LabelCall call = ff_label_call(label);
    return ff_label_check_name(label, error) &&
           ff_label_ask(session, FF_SERVICE_LABEL_REMOVE, &call, &arena, error);
}

static void free_kept_body(void *data) {
    ff_kept_body_t *kept = data;
    g_free(kept->entry);
    g_bytes_unref(kept->body);
    g_bytes_unref(kept->variables);
    g_free(kept);
}

static bool add_kept_body(GPtrArray *bodies, ff_arena_t *arena, const Framefold__KeptBody *message,
                          GError **error) {
    ff_entry_t entry;
    if (!message->recipe || !ff_entry_decode(arena, message->entry, &entry, NULL))
        return ff_label_refuse_reply(error);
    ff_kept_body_t kept = {ff_entry_copy(&entry), g_bytes_new(message->body.data, message->body.len),
                           ff_recipe_from_message(message->recipe),
                           ff_variables_of_field(message->variables)};
    g_ptr_array_add(bodies, g_memdup2(&kept, sizeof kept));
    return true;
}

static int largest_first(const void *a, const void *b) {
    return ff_frame_compare(&(*(ff_kept_body_t *const *)b)->entry->figures,
                            &(*(ff_kept_body_t *const *)a)->entry->figures);
}

GPtrArray *ff_label_kept_bodies(ff_session_t *session, const char *label, GError **error) {
    if (!ff_label_check_name(label, error))
        return NULL;
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(free_kept_body);
    g_autoptr(GBytes) next = NULL;
    Framefold__LabelCall call = ff_label_call(label);
    do {
        g_auto(ff_arena_t) arena = {0};
        const Framefold__LabelReply *reply =
            ff_label_ask(session, FF_SERVICE_LABEL_BODY, &call, &arena, error);
        if (!reply || (reply->kept && !add_kept_body(bodies, &arena, reply->kept, error)))
            return NULL;
        g_bytes_unref(next);
        next = g_bytes_new(reply->next.data, reply->next.len);
        call.from = ff_data_of(next);
    } while (call.from.len > 0);
    g_ptr_array_sort(bodies, largest_first);
    return g_steal_pointer(&bodies);
}
