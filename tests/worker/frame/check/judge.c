#include "tests/worker/frame/check/judge.h"

#include "mir/pair.h"

static GString *side_of(const char *text, bool is_after) {
    GString *out = g_string_new(NULL);
    if (strstr(text, "SI_WHOLE_WAVE_FUNC_RETURN"))
        g_string_append(out, "--- |\n  define amdgpu_gfx_whole_wave void @f(i1) {}\n...\n");
    g_string_append(out, "---\nname: f\ntracksRegLiveness: true\n");
    bool is_shown = true;
    bool in_body = false;
    for (const char *at = text; *at; at++) {
        if ((*at == '{' || *at == '}') && at[1] == *at) {
            at++;
        } else if (*at == '{' || *at == '|' || *at == '}') {
            is_shown = *at == '}' || is_after == (*at == '|');
            continue;
        }
        if (!is_shown)
            continue;
        if (*at == '\n' && g_str_has_suffix(out->str, "\nbody:")) {
            g_string_append(out, " |");
            in_body = true;
        }
        g_string_append_c(out, *at);
        if (*at == '\n' && in_body)
            g_string_append(out, "  ");
    }
    return g_string_append(out, "\n...\n");
}

static ff_mir_file_t *read_side(const char *gpu, const char *text, const ff_mir_file_t *before) {
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(side_of(text, before));
    g_autoptr(GError) error = NULL;
    ff_mir_file_t *file =
        ff_mir_read("test.mir", bytes, &(ff_mir_options_t){.gpu = gpu, .like = before}, &error);
    cr_assert_not_null(file, "%s", error->message);
    cr_assert_not_null(ff_mir_entry(file, 0)->function, "%s", ff_mir_entry(file, 0)->error->message);
    return file;
}

ff_verdict_t judge(const char *gpu, const char *text) {
    g_autoptr(ff_mir_file_t) before = read_side(gpu, text, NULL);
    g_autoptr(ff_mir_file_t) after = read_side(gpu, text, before);
    g_auto(ff_mir_pair_t) pair = ff_mir_pair(before, 0, after, 0);
    return ff_check(pair.before, pair.after);
}
