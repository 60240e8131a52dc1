/* Cuts a file into its YAML documents, and finds in each the parts that are too big to give to libyaml. */
#pragma once

#include "mir/text.h"

typedef struct {
    ff_span_t text; /* without the `---` and `...` around it */
    uint32_t line;  /* of text.begin */
    uint32_t first_content_line;
    bool is_module;  /* one literal block, which holds the IR */
    bool has_marker; /* opens with `---` */
    bool has_end;    /* closes with `...` */
    bool may_be_cut; /* runs into the end of a file in which an earlier document closes with `...` */
    ff_span_t body;  /* from the `|` after `body:` to the end of its last line */
    uint32_t body_line;
    ff_span_t registers; /* the lines under `registers:`, from the end of that line */
} ff_document_t;

/* An stb_ds array. Documents that hold only comments are left out. */
ff_document_t *ff_documents_split(ff_span_t text);

static inline uint32_t ff_document_line(const ff_document_t *document, const char *at) {
    return document->line + ff_count_newlines((ff_span_t){document->text.begin, at});
}
