#include "mir/changes.h"

bool ff_changes_fit(const ff_changes_t *changes, size_t size) {
    uint64_t passed = 0;
    uint64_t inserted = 0;
    FF_EACH (step, changes->steps) {
        passed += (uint64_t)step->kept + step->dropped;
        inserted += step->inserted;
    }
    return passed <= size && inserted <= arrlenu(changes->inserted);
}

void ff_changes_apply(const ff_changes_t *changes, GBytes *old,
                      void (*append)(const char *piece, size_t size, void *context), void *context) {
    size_t size = 0;
    const char *text = g_bytes_get_data(old, &size);
    size_t passed = 0;
    size_t inserted = 0;
    FF_EACH (step, changes->steps) {
        append(text + passed, step->kept, context);
        if (step->inserted)
            append(changes->inserted + inserted, step->inserted, context);
        passed += (size_t)step->kept + step->dropped;
        inserted += step->inserted;
    }
    append(text + passed, size - passed, context);
}

static void append_to_string(const char *piece, size_t size, void *string) {
    g_string_append_len(string, piece, (gssize)size);
}

GString *ff_changes_text(const ff_changes_t *changes, GBytes *old) {
    GString *text = g_string_sized_new(g_bytes_get_size(old));
    ff_changes_apply(changes, old, append_to_string, text);
    return text;
}

void ff_changes_clear(ff_changes_t *changes) {
    arrfree(changes->steps);
    arrfree(changes->inserted);
}
