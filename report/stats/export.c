#include "report/stats/export.h"

#include "report/explain/names.h"

#include <inttypes.h>

#define HEADER "framefold-export"
#define UTF8_MARK "\xef\xbb\xbf"

enum {
    FORMAT = 2, /* raise it with any new field, since a reader refuses those that it does not know */
    UNTUNED_FORMAT = 1,
    NAME_FIELDS = 3,
    MAX_COMMENT_BYTES = 160,
};

static bool is_exported(ff_measure_t measure, ff_stage_t stage) {
    return ff_measure_is(measure, 1U << stage) && ff_measures[measure].source != FF_SOURCE_PER_WAVE;
}

static int64_t value_of(const ff_entry_t *entry, ff_measure_t measure) {
    if (entry->failed || !is_exported(measure, entry->stage))
        return FF_UNKNOWN;
    return ff_measures[measure].source == FF_SOURCE_FIGURE ? (int64_t)ff_figure(&entry->figures, measure)
                                                           : ff_entry_get(entry, measure);
}

static void set_value(ff_entry_t *entry, ff_measure_t measure, uint64_t value) {
    if (ff_measures[measure].source == FF_SOURCE_FIGURE)
        G_STRUCT_MEMBER(uint64_t, &entry->figures, ff_measures[measure].from) = value;
    else
        ff_entry_set(entry, measure, value);
}

GPtrArray *ff_export_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void ff_export_add(GPtrArray *entries, const ff_entry_t *entry, ff_stage_t stage) {
    ff_entry_t kept = {.module = entry->module,
                       .corpus = "",
                       .function = entry->function,
                       .gpu = entry->gpu,
                       .tuning = stage == FF_STAGE_FINAL ? entry->tuning : NULL,
                       .stage = stage,
                       .wave_size = entry->wave_size,
                       .failed = entry->failed && stage != FF_STAGE_FINAL};
    ff_entry_t whole = *entry;
    whole.stage = stage;
    whole.failed = kept.failed;
    FF_EACH_MEASURE (measure, 0)
        if (value_of(&whole, measure) != FF_UNKNOWN)
            set_value(&kept, measure, (uint64_t)value_of(&whole, measure));
    g_ptr_array_add(entries, ff_entry_copy(&kept));
}

static int compare_names(const ff_entry_t *a, const ff_entry_t *b) {
    int order = strcmp(a->function, b->function);
    order = order ? order : strcmp(a->gpu, b->gpu);
    order = order ? order : strcmp(a->module, b->module);
    return order ? order : FF_COMPARE(a->stage, b->stage);
}

static int by_line(gconstpointer first, gconstpointer second) {
    const ff_entry_t *a = *(ff_entry_t *const *)first;
    const ff_entry_t *b = *(ff_entry_t *const *)second;
    int order = compare_names(a, b);
    for (ff_measure_t measure = 0; !order && measure < FF_MEASURE_COUNT; measure++)
        order = FF_COMPARE(value_of(b, measure), value_of(a, measure));
    order = order ? order : g_strcmp0(a->tuning, b->tuning);
    return order ? order : FF_COMPARE(a->wave_size, b->wave_size);
}

void ff_export_finish(GPtrArray *entries) {
    g_ptr_array_sort(entries, by_line);
    for (guint i = 0, number = 0; i < entries->len; i++) {
        g_autofree ff_entry_t *entry = entries->pdata[i];
        number = i > 0 && compare_names(entries->pdata[i - 1], entry) == 0 ? number + 1 : 1;
        g_autofree char *corpus = g_strdup_printf("#%u", number);
        entry->corpus = corpus;
        entry->key = (ff_digest_t){0};
        g_autoptr(GBytes) encoded = ff_entry_encode(entry);
        entry->key = ff_digest_of(encoded);
        entries->pdata[i] = ff_entry_copy(entry);
    }
}

/* Writing ------------------------------------------------------------------------------------------------ */

/* As in a URL. The file is all ASCII, so it reads the same in whichever code page it is saved. */
static void add_name(GString *out, const char *name) {
    if (!*name || g_str_equal(name, "-"))
        g_string_append(out, *name ? "%2D" : "-");
    else
        g_string_append_uri_escaped(out, name, "/:+@$()[]", FALSE);
    g_string_append_c(out, ' ');
}

static void add_comment(GString *out, const char *function) {
    g_autofree char *name = ff_demangle(function);
    if (g_str_equal(name, function))
        return;
    g_string_append(out, " # ");
    for (size_t i = 0; name[i] && i < MAX_COMMENT_BYTES; i++)
        g_string_append_c(out, g_ascii_isgraph(name[i]) || name[i] == ' ' ? name[i] : '?');
    if (strlen(name) > MAX_COMMENT_BYTES)
        g_string_append(out, "...");
}

GString *ff_export_format(const GPtrArray *entries) {
    bool is_tuned = false;
    for (guint i = 0; i < entries->len; i++)
        is_tuned |= ((const ff_entry_t *)entries->pdata[i])->tuning != NULL;
    GString *out = g_string_new(NULL);
    g_string_printf(
        out,
        HEADER " %d\n# A baseline for `framefold diff`. Each line has a symbol, a GPU, a file and figures.\n",
        is_tuned ? FORMAT : UNTUNED_FORMAT);
    for (guint i = 0; i < entries->len; i++) {
        const ff_entry_t *entry = entries->pdata[i];
        add_name(out, entry->function);
        add_name(out, entry->gpu);
        add_name(out, entry->module);
        if (entry->stage != FF_STAGE_FINAL)
            g_string_append_printf(out, "stage=%s %s", ff_stage_name(entry->stage),
                                   entry->failed ? "failed=1 " : "");
        FF_EACH_MEASURE (measure, 0)
            if (value_of(entry, measure) != FF_UNKNOWN)
                g_string_append_printf(out, "%s=%" PRId64 " ", ff_measures[measure].name,
                                       value_of(entry, measure));
        if (entry->tuning)
            add_name(g_string_append(out, "tuning="), entry->tuning);
        g_string_append_printf(out, "wave_size=%" PRIu32, entry->wave_size);
        add_comment(out, entry->function);
        g_string_append_c(out, '\n');
    }
    return out;
}

/* Reading ------------------------------------------------------------------------------------------------ */

/* Windows PowerShell writes UTF-16 with `>`. */
static bool is_utf16(const char *start, size_t size) {
    return size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0);
}

/* NULL if the bytes are no text. */
static char *text_of(GBytes *bytes) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    bool is_wide = is_utf16(data, size);
    g_autofree char *converted =
        is_wide ? g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    if (is_wide && !converted)
        return NULL;
    data = converted ? converted : data;
    return size && memchr(data, 0, size) ? NULL : g_strndup(size ? data : "", size);
}

/* The words before a comment. They lie in `line`. */
static GPtrArray *words_of(char *line) {
    GPtrArray *words = g_ptr_array_new();
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t", &rest); word && *word != '#'; word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, word);
    return words;
}

static bool read_header(const GPtrArray *words, GError **error) {
    if (words->len != 2 || !g_str_equal(words->pdata[0], HEADER))
        return FF_FAIL(error, FF_ERROR_INPUT, "this is no export, which begins with '" HEADER " %d'",
                       UNTUNED_FORMAT);
    return g_ascii_string_to_unsigned(words->pdata[1], 10, 1, FORMAT, NULL, NULL) ||
           FF_FAIL(error, FF_ERROR_INPUT,
                   "the export has format %.20s, and this program reads %d: upgrade framefold",
                   (char *)words->pdata[1], FORMAT);
}

static bool read_number(const char *name, const char *text, uint64_t most, guint64 *number, GError **error) {
    return g_ascii_string_to_unsigned(text, 10, 0, most, number, NULL) ||
           FF_FAIL(error, FF_ERROR_INPUT, "%s takes a whole number from 0 to %" PRIu64 ", not '%.40s'", name,
                   most, text);
}

/* Removes a field from the table, and gives its value or NULL. */
static const char *take(GHashTable *fields, const char *name) {
    const char *text = g_hash_table_lookup(fields, name);
    g_hash_table_remove(fields, name);
    return text;
}

static bool read_measures(GHashTable *fields, ff_entry_t *entry, GError **error) {
    FF_EACH_MEASURE (measure, 0) {
        const ff_measure_info_t *info = &ff_measures[measure];
        if (!is_exported(measure, entry->stage))
            continue;
        const char *text = take(fields, info->name);
        guint64 value = 0;
        if (!text && (measure == FF_MEASURE_SCRATCH || info->source == FF_SOURCE_FIGURE))
            return FF_FAIL(error, FF_ERROR_INPUT, "the line lacks %s=", info->name);
        if (text &&
            !read_number(info->name, text, info->unit == FF_UNIT_FLAG ? 1 : FF_MAX_FIGURE, &value, error))
            return false;
        if (text)
            set_value(entry, measure, value);
    }
    return true;
}

static bool read_fields(GHashTable *fields, ff_entry_t *entry, GError **error) {
    const char *stage = take(fields, "stage");
    if (stage && !ff_stage_parse(stage, &entry->stage))
        return FF_FAIL(error, FF_ERROR_INPUT, "'%.40s' is no stage", stage);
    const char *failed = entry->stage == FF_STAGE_FINAL ? NULL : take(fields, "failed");
    guint64 number = 0;
    if (failed && !read_number("failed", failed, 1, &number, error))
        return false;
    entry->failed = number;
    if (!entry->failed && !read_measures(fields, entry, error))
        return false;
    /* It is written last, so a line that was cut short lacks it. */
    const char *wave_size = take(fields, "wave_size");
    if (!wave_size)
        return FF_FAIL(error, FF_ERROR_INPUT, "the line lacks wave_size=; was it cut short or wrapped?");
    if (!read_number("wave_size", wave_size, 64, &number, error))
        return false;
    entry->wave_size = (uint32_t)number;
    g_autofree gpointer *unknown = g_hash_table_get_keys_as_array(fields, NULL);
    return !*unknown || FF_FAIL(error, FF_ERROR_INPUT, "'%.40s' is no field of this line", (char *)*unknown);
}

static char *name_of(const char *word) {
    return g_str_equal(word, "-") ? g_strdup("") : g_uri_unescape_string(word, NULL);
}

static bool read_entry(const GPtrArray *words, GPtrArray *entries, GError **error) {
    char **word = (char **)words->pdata;
    if (g_str_has_prefix(word[0], "<<<<<<<"))
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "a merge conflict is unresolved; export the merged build again");
    if (words->len <= NAME_FIELDS || strchr(word[0], '=') || strchr(word[1], '=') || strchr(word[2], '='))
        return FF_FAIL(error, FF_ERROR_INPUT,
                       "a line has a symbol, a GPU, a file, and then figures such as scratch=0");
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = NAME_FIELDS; i < words->len; i++) {
        char *sign = strchr(word[i], '=');
        if (!sign)
            return FF_FAIL(error, FF_ERROR_INPUT, "'%.40s' is not NAME=VALUE; a space in a name is %%20",
                           word[i]);
        *sign = '\0';
        if (!g_hash_table_insert(fields, word[i], sign + 1))
            return FF_FAIL(error, FF_ERROR_INPUT, "the line has %.40s= twice", word[i]);
    }
    g_autofree char *function = name_of(word[0]);
    g_autofree char *gpu = name_of(word[1]);
    g_autofree char *module = name_of(word[2]);
    const char *options = take(fields, "tuning");
    g_autofree char *tuning = options ? name_of(options) : NULL;
    if (!function || !gpu || !module || (options && !tuning))
        return FF_FAIL(error, FF_ERROR_INPUT, "a %% in a name needs two hexadecimal digits, other than 00");
    ff_entry_t entry = {.module = module,
                        .corpus = "#4294967295",
                        .function = function,
                        .gpu = gpu,
                        .tuning = tuning,
                        .stage = FF_STAGE_FINAL};
    if (!read_fields(fields, &entry, error) || !ff_entry_check(&entry, error))
        return false;
    ff_export_add(entries, &entry, entry.stage);
    return true;
}

/* Ends the line at *rest, and moves on past its LF, CRLF or CR. */
static char *next_line(char **rest) {
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return g_str_has_prefix(line, UTF8_MARK) ? line + strlen(UTF8_MARK) : line;
}

static bool read_lines(const char *path, char *text, GPtrArray *entries, GError **error) {
    bool has_header = false;
    for (size_t number = 1; *text; number++) {
        g_autoptr(GPtrArray) words = words_of(next_line(&text));
        if (words->len == 0)
            continue;
        /* Exports may be joined with cat. */
        bool is_header = !has_header || (words->len == 2 && g_str_equal(words->pdata[0], HEADER));
        has_header = true;
        if (is_header ? !read_header(words, error) : !read_entry(words, entries, error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return false;
        }
    }
    return entries->len > 0 || FF_FAIL(error, FF_ERROR_INPUT, "%s: the file lists no kernel", path);
}

GPtrArray *ff_export_parse(const char *path, GBytes *bytes, GError **error) {
    g_autofree char *text = text_of(bytes);
    g_autoptr(GPtrArray) entries = ff_export_new();
    if (!text)
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "%s: this is no export: it is not text", path);
    if (!text || !read_lines(path, text, entries, error))
        return NULL;
    ff_export_finish(entries);
    return g_steal_pointer(&entries);
}
