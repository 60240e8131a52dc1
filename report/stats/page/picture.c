#include "proto/codec.h"
#include "report/explain/names.h"
#include "report/stats/page/html.h"
#include "report/stats/words.h"

#include <inttypes.h>

#define NOTE "class='note'"

enum {
    MOST_PICTURE_BYTES = 512 << 10, /* some thousands of objects */
};

const ff_picture_t *ff_picture_find(const ff_picture_t *pictures, const ff_entry_t *entry, uint64_t frame) {
    const ff_picture_t *first = NULL;
    FF_EACH (picture, pictures) {
        const ff_entry_t *kept = picture->entry;
        if (kept->figures.frame_after == frame && g_str_equal(kept->function, entry->function) &&
            g_str_equal(kept->module, entry->module) && g_str_equal(kept->gpu, entry->gpu) &&
            (!first || kept->stage < first->entry->stage))
            first = picture;
    }
    return first;
}

void ff_html_begin_picture(GString *out, const ff_entry_t *entry, const char *figures, bool is_open) {
    g_autofree char *name = ff_demangle(entry->function);
    g_string_append_printf(out, "<details%s><summary><b>", is_open ? " open" : "");
    ff_html_figures(out, figures);
    g_string_append(out, "</b><span class='function'>");
    ff_html_name(out, name);
    g_string_append(out, "</span><span class='faint'>");
    ff_html_name(out, entry->module);
    g_string_append(out, " &middot; ");
    ff_html_name(out, ff_gpu_title(entry->gpu));
    g_string_append_printf(out, " &middot; %s</span></summary>\n", ff_stage_name(entry->stage));
}

static void refuse(GString *out, const char *cause) {
    ff_html_element(out, "p", NOTE, "This frame cannot be drawn: %s", cause);
}

void ff_html_picture(GString *out, const ff_picture_t *picture) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ff_function_t) function = ff_function_decode(picture->body, &error);
    if (!function) {
        refuse(out, error->message);
        return;
    }
    g_autoptr(ff_explanation_t) explanation =
        ff_explain(picture->entry->function, function, picture->recipe, picture->variables);
    if (explanation->result->failure.text) {
        refuse(out, explanation->result->failure.text);
        return;
    }
    g_autofree char *svg = ff_explanation_svg(explanation);
    if (strlen(svg) > MOST_PICTURE_BYTES) {
        ff_html_element(out, "p", NOTE,
                        "Its %u objects are too many for this page; explain --svg draws them.",
                        FF_COUNT(explanation->pieces));
        return;
    }
    uint64_t recorded = picture->entry->figures.frame_after;
    if (explanation->result->figures.frame_after != recorded) {
        ff_html_element(out, "p", NOTE,
                        "The label recorded %" PRIu64
                        " bytes. This is the frame that this version of framefold makes.",
                        recorded);
    }
    g_string_append(out, svg);
}
