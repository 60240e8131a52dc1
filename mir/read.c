/* A whole file: what holds for all of its functions, and each of them in turn. */
#include "mir/encoding.h"
#include "mir/fields.h"
#include "mir/module.h"
#include "mir/reader.h"
#include "mir/stage.h"

typedef struct {
    const char *path;
    const ff_mir_options_t *options;
    ff_document_t *documents;
    ff_module_t *module; /* NULL if the file has none */
    ff_register_forms_t register_forms;
    ff_text_map_t *function_names; /* the file's `indices` */
    uint32_t unnamed_count;
    char *note; /* for its errors; NULL until there is one */
} file_reader_t;

static void file_reader_clear(file_reader_t *reader) {
    arrfree(reader->documents);
    g_free(reader->note);
    g_clear_pointer(&reader->module, ff_module_destroy);
    ff_register_forms_clear(&reader->register_forms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(file_reader_t, file_reader_clear)

static bool refuse(const char *path, uint32_t line, const char *cause, GError **error) {
    return FF_FAIL(error, FF_ERROR_INPUT, "%s:%u: %s", path, line, cause);
}

static bool check_is_text(const char *path, ff_span_t text, GError **error) {
    if (ff_encoding_problem(text))
        return refuse(path, 1, ff_encoding_problem(text), error);
    const char *nul = memchr(text.begin, '\0', ff_span_length(text));
    if (nul)
        return refuse(path, 1 + ff_count_newlines((ff_span_t){text.begin, nul}),
                      "the file is binary, not MIR: it holds a NUL byte", error);
    if (!memchr(text.begin, '\n', ff_span_length(text)) && memchr(text.begin, '\r', ff_span_length(text)))
        return refuse(path, 1, "lines end with a bare CR; save the file with LF or CRLF", error);
    return true;
}

static bool read_module(file_reader_t *reader, GError **error) {
    const ff_document_t *document = &reader->documents[0];
    reader->module = ff_module_scan(document->text);
    ff_span_t triple = ff_module_triple(reader->module);
    if (FF_COUNT(reader->documents) == 1 && !document->has_end)
        return refuse(reader->path, ff_document_line(document, ff_span_trim_end(document->text).end),
                      "the file is truncated: it ends inside the IR module", error);
    if (!ff_span_is_empty(triple) && !ff_span_starts(triple, "amdgcn"))
        return FF_FAIL(error, FF_ERROR_INPUT, "%s:%u: the target is `%s`, not AMDGPU (amdgcn)", reader->path,
                       ff_document_line(document, triple.begin), ff_span_show(triple).text);
    if (FF_COUNT(reader->documents) == 1 && ff_module_defines_functions(reader->module))
        return refuse(reader->path, ff_document_line(document, document->text.end),
                      "no machine function follows the IR module; the file may be truncated", error);
    return true;
}

static bool read_outline(file_reader_t *reader, ff_span_t text, GError **error) {
    text = ff_without_byte_order_mark(text);
    if (!check_is_text(reader->path, text, error))
        return false;
    reader->documents = ff_documents_split(text);
    if (!reader->documents)
        return refuse(reader->path, 1, "the file holds no MIR", error);
    const ff_document_t *first = &reader->documents[0];
    if (FF_COUNT(reader->documents) == 1 && !first->has_marker && !first->body.begin)
        return refuse(reader->path, first->first_content_line, "not MIR: there is no `---` and no `body: |`",
                      error);
    /* llc writes a module, and `...` after each document. A file written by hand may well end with `---`. */
    const char *end = ff_span_trim_end(text).end;
    if (first->is_module && arrlast(reader->documents).has_end &&
        ff_span_starts((ff_span_t){end - 4, end}, "\n---"))
        return refuse(reader->path, 1 + ff_count_newlines((ff_span_t){text.begin, end}),
                      "the file is truncated: nothing follows `---`", error);
    return !first->is_module || read_module(reader, error);
}

static uint32_t default_wave_size(const char *gpu) {
    if (!*gpu)
        return 0;
    return g_str_has_prefix(gpu, "gfx1") ? 32 : 64;
}

static bool find_unnamed(file_reader_t *file, ff_reader_t *reader, ff_ir_facts_t *facts) {
    ff_source_t *source = reader->source;
    const ff_node_t *info = ff_node_find(&source->header.root, "machineFunctionInfo");
    bool is_entry = ff_value_is_true(ff_node_string(info, "isEntryFunction"));
    g_free(source->name);
    source->name = ff_module_name_unnamed(file->module, is_entry, ++file->unnamed_count);
    return !file->module || ff_module_unnamed_facts(file->module, is_entry, facts) ||
           FF_READER_FAIL(
               reader, source->header.root.text.begin,
               "the function has no name, and the IR module has no unnamed function or has them for "
               "several GPUs");
}

static bool read_ir_facts(file_reader_t *file, ff_reader_t *reader) {
    const ff_source_t *source = reader->source;
    const char *at = source->header.root.text.begin;
    ff_ir_facts_t facts = {0};
    bool is_named = *source->name;
    if (!is_named && !find_unnamed(file, reader, &facts))
        return false;
    ff_span_t name = ff_span_of(source->name);
    if (ff_text_map_find(file->function_names, name) != FF_NONE)
        return FF_READER_FAIL(reader, at, "the file already has a function `%s`", ff_span_show(name).text);
    if (is_named && file->module && !ff_module_facts(file->module, source->name, &facts))
        return FF_READER_FAIL(reader, at, "the IR module has no function `%s`", ff_span_show(name).text);
    if (ff_span_is_empty(facts.gpu) || ff_span_starts(facts.gpu, "generic"))
        facts.gpu = ff_span_of(file->options->gpu ? file->options->gpu : "");

    if (ff_span_length(facts.gpu) >= FF_GPU_NAME_SIZE || !ff_is_word(facts.gpu))
        return FF_READER_FAIL(reader, at, "`%s` is not the name of a GPU", ff_span_show(facts.gpu).text);
    ff_properties_t *properties = &reader->function->properties;
    memcpy(properties->gpu, facts.gpu.begin, ff_span_length(facts.gpu));
    properties->wave_size = facts.wave_size ? facts.wave_size : default_wave_size(properties->gpu);
    properties->convention = facts.convention;
    properties->vgpr_limit = ff_vgpr_limit(facts.vgpr_count, facts.least_waves);
    properties->flags |= facts.is_naked ? FF_FUNCTION_NAKED : 0;
    if (facts.calls_returns_twice ||
        (file->module && ff_module_calls_returns_twice(file->module, facts.definition)))
        properties->flags |= FF_FUNCTION_RETURNS_TWICE;
    return true;
}

static bool adopt_names(const ff_mir_file_t *like, ff_reader_t *reader) {
    uint32_t index = like ? ff_mir_find(like, reader->source->name) : FF_NONE;
    if (index == FF_NONE || !like->sources[index].function)
        return true;
    FF_EACH (name, like->sources[index].function->names)
        if (!ff_reader_name(reader, reader->source->document.text.begin, ff_span_of(*name), &index))
            return false;
    return true;
}

static bool validate(ff_reader_t *reader) {
    g_autoptr(GError) error = NULL;
    return ff_function_validate(reader->function, &error) ||
           FF_READER_FAIL(reader, reader->source->header.root.text.begin, "%s", error->message);
}

/* Frees all but what the entry shows. */
static void discard_function(ff_source_t *source) {
    g_clear_pointer(&source->function, ff_function_destroy);
    ff_tree_clear(&source->header);
    arrfree(source->instructions);
    arrfree(source->blocks);
    arrfree(source->vregs);
    arrfree(source->objects);
    arrfree(source->symbols);
    arrfree(source->live_in_lines);
    arrfree(source->header_vregs);
    arrfree(source->repairs);
}

static void read_function(file_reader_t *file, ff_source_t *source) {
    g_auto(ff_reader_t) reader = {
        .path = file->path,
        .trusts_classes = file->module && !ff_span_is_empty(ff_module_triple(file->module)),
        .is_from_llc = file->module && ff_module_names_source(file->module),
        .register_forms = &file->register_forms,
    };
    ff_reader_init(&reader, source);
    if (!(ff_parse_header(&reader) && read_ir_facts(file, &reader) &&
          adopt_names(file->options->like, &reader) && ff_read_header(&reader) && ff_read_body(&reader) &&
          ff_read_save_points(&reader) && validate(&reader)))
        discard_function(source);
    source->entry = (ff_mir_entry_t){
        .name = source->name ? source->name : "",
        .line = source->document.first_content_line,
        .function = source->function,
        .error = source->error,
    };
}

/* A function that shows no version takes that of the others, if they agree, or else the module's. */
static void share_version(ff_source_t *sources, const ff_module_t *module) {
    uint32_t shared = 0;
    FF_EACH (source, sources) {
        uint32_t version = source->function ? source->function->properties.llvm_version : 0;
        if (version && shared && version != shared)
            return;
        shared = version ? version : shared;
    }
    if (!shared && module)
        shared = ff_module_llvm_version(module);
    FF_EACH (source, sources) {
        if (source->function)
            source->function->properties.llvm_version = shared;
    }
}

static void add_note(file_reader_t *reader, ff_span_t text, GError *error) {
    if (!error)
        return;
    if (!reader->note)
        reader->note = ff_invisible_character_note(text);
    g_autofree char *bare = error->message;
    error->message = g_strconcat(bare, reader->note, NULL);
}

ff_mir_file_t *ff_mir_read(const char *path, GBytes *text, const ff_mir_options_t *options, GError **error) {
    g_autoptr(ff_mir_file_t) file = g_new0(ff_mir_file_t, 1);
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    file->bytes = g_bytes_ref(text);
    file->indices = ff_text_map_new();
    file->text = size ? (ff_span_t){data, data + size} : ff_span_of("");
    g_auto(file_reader_t) reader = {
        .path = path,
        .options = options ? options : &(const ff_mir_options_t){0},
        .register_forms.indices = ff_text_map_new(),
        .function_names = file->indices,
    };
    if (!read_outline(&reader, file->text, error)) {
        add_note(&reader, file->text, error ? *error : NULL);
        return NULL;
    }
    for (uint32_t i = reader.module ? 1 : 0; i < FF_COUNT(reader.documents); i++) {
        arrput(file->sources, (ff_source_t){.document = reader.documents[i]});
        read_function(&reader, &arrlast(file->sources));
        add_note(&reader, file->text, arrlast(file->sources).error);
        const char *name = arrlast(file->sources).entry.name;
        if (ff_mir_find(file, name) == FF_NONE)
            ff_text_map_add(file->indices, ff_span_of(name), FF_COUNT(file->sources) - 1);
    }
    file->module = g_steal_pointer(&reader.module);
    share_version(file->sources, file->module);
    if (!reader.options->has_stage)
        ff_recognise_stages(file->sources);
    FF_EACH (source, file->sources) {
        if (source->function && reader.options->has_stage)
            source->function->properties.stage = reader.options->stage;
    }
    return g_steal_pointer(&file);
}

void ff_mir_destroy(ff_mir_file_t *file) {
    if (!file)
        return;
    FF_EACH (source, file->sources) {
        discard_function(source);
        g_free(source->name);
        g_clear_error(&source->error);
    }
    arrfree(file->sources);
    g_clear_pointer(&file->module, ff_module_destroy);
    g_hash_table_unref(file->indices);
    g_bytes_unref(file->bytes);
    g_free(file);
}

const ff_module_t *ff_mir_module(const ff_mir_file_t *file) {
    return file->module;
}

uint32_t ff_mir_count(const ff_mir_file_t *file) {
    return FF_COUNT(file->sources);
}

const ff_mir_entry_t *ff_mir_entry(const ff_mir_file_t *file, uint32_t index) {
    return &file->sources[index].entry;
}

uint32_t ff_mir_find(const ff_mir_file_t *file, const char *name) {
    return ff_text_map_find(file->indices, ff_span_of(name));
}

uint32_t ff_mir_instruction_line(const ff_mir_file_t *file, uint32_t index, uint32_t instruction) {
    const ff_source_t *source = &file->sources[index];
    return instruction < FF_COUNT(source->instructions) ? source->instructions[instruction].line
                                                        : source->entry.line;
}
