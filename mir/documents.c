#include "mir/documents.h"

#include "proto/array.h"

typedef struct {
    ff_document_t *documents;
    ff_document_t current;
    bool seen_end;
    uint32_t line;
    size_t key_indentation; /* of the current document's keys */
    ff_span_t *open_part;   /* the part of `current` to which deeper lines belong */
} splitter_t;

static bool is_marker(ff_span_t line, const char *marker) {
    return ff_span_starts(line, marker) && (ff_span_length(line) == 3 || ff_is_blank(line.begin[3]));
}

static bool is_blank_or_comment(ff_span_t trimmed) {
    return ff_span_is_empty(trimmed) || *trimmed.begin == '#';
}

/* What follows `key:`, or {0} if the line has another key. */
static ff_span_t value_of(ff_span_t content, const char *key) {
    if (!ff_span_starts(content, key))
        return (ff_span_t){0};
    ff_span_t rest = ff_span_trim_start((ff_span_t){content.begin + strlen(key), content.end});
    if (!ff_span_starts(rest, ":"))
        return (ff_span_t){0};
    return ff_span_trim_start((ff_span_t){rest.begin + 1, rest.end});
}

static void start_key(splitter_t *splitter, ff_span_t content) {
    ff_document_t *document = &splitter->current;
    ff_span_t body = value_of(content, "body");
    ff_span_t registers = value_of(content, "registers");
    splitter->open_part = NULL;
    if (ff_span_starts(body, "|") && !document->body.begin) {
        document->body = body;
        document->body_line = splitter->line;
        splitter->open_part = &document->body;
    } else if (registers.begin && is_blank_or_comment(registers) && !document->registers.begin) {
        document->registers = (ff_span_t){content.end, content.end};
        splitter->open_part = &document->registers;
    }
}

static void add_line(splitter_t *splitter, ff_span_t line) {
    ff_document_t *document = &splitter->current;
    ff_span_t content = ff_span_trim_start(line);
    if (is_blank_or_comment(content))
        return;
    size_t indentation = (size_t)(content.begin - line.begin);
    if (!document->first_content_line) {
        if (!document->has_marker && ff_span_starts(line, "%YAML"))
            return;
        document->first_content_line = splitter->line;
        document->is_module = *content.begin == '|';
        splitter->key_indentation = indentation;
    }
    /* A list may be indented no deeper than its key. */
    if (indentation <= splitter->key_indentation && *content.begin != '-')
        start_key(splitter, content);
    else if (splitter->open_part)
        splitter->open_part->end = line.end;
}

static void next_document(splitter_t *splitter, const char *end, const char *next_begin) {
    splitter->current.text.end = end;
    if (splitter->current.first_content_line)
        arrput(splitter->documents, splitter->current);
    splitter->current = (ff_document_t){.text.begin = next_begin, .line = splitter->line};
    splitter->open_part = NULL;
}

ff_document_t *ff_documents_split(ff_span_t text) {
    splitter_t splitter = {.current = {.text = text, .line = 1}};
    for (ff_span_t rest = text; !ff_span_is_empty(rest);) {
        ff_span_t line = ff_span_take_line(&rest);
        splitter.line++;
        if (is_marker(line, "---")) {
            next_document(&splitter, line.begin, line.begin + 3);
            splitter.current.has_marker = true;
            add_line(&splitter, (ff_span_t){line.begin + 3, line.end});
        } else if (is_marker(line, "...")) {
            splitter.current.has_end = splitter.seen_end = true;
            next_document(&splitter, line.begin, line.end);
        } else if (!splitter.current.is_module) {
            add_line(&splitter, line);
        }
    }
    splitter.current.may_be_cut = splitter.seen_end;
    next_document(&splitter, text.end, text.end);
    return splitter.documents;
}
