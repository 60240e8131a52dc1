#include "compiler/objects/tunings.h"

#include "compiler/objects/tuning_record.h"

typedef struct {
    guint64 plain_scratch;
    char options[];
} record_t;

static void free_records(gpointer records) {
    g_queue_free_full(records, g_free);
}

/* `text` is what follows the version and its tab. */
static bool add_record(GHashTable *tunings, const char *text, GError **error) {
    const char *options = strchr(text, '\t');
    const char *symbol = options ? strchr(++options, '\t') : NULL;
    if (!symbol || !symbol[1])
        return FF_FAIL(error, FF_ERROR_INPUT, "a tuning record lacks a field");
    size_t length = (size_t)(symbol++ - options);
    g_autofree char *digits = g_strndup(text, (size_t)(options - 1 - text));
    g_autofree record_t *record = g_malloc0(sizeof *record + length + 1);
    memcpy(record->options, options, length);
    if (!g_ascii_string_to_unsigned(digits, 10, 0, FF_MAX_FIGURE, &record->plain_scratch, NULL))
        return FF_FAIL(error, FF_ERROR_INPUT, "the tuning record of %.80s has '%.40s' for a size", symbol,
                       digits);
    GQueue *records = g_hash_table_lookup(tunings, symbol);
    if (!records)
        g_hash_table_insert(tunings, (char *)symbol, records = g_queue_new());
    g_queue_push_tail(records, g_steal_pointer(&record));
    return true;
}

static bool add_section(GHashTable *tunings, ff_slice_t bytes, GError **error) {
    static const char prefix[] = FF_TUNING_VERSION "\t";
    if (bytes.size && bytes.data[bytes.size - 1])
        return FF_FAIL(error, FF_ERROR_INPUT, "a tuning record is truncated");
    for (size_t offset = 0; offset < bytes.size;) {
        const char *text = (const char *)bytes.data + offset;
        if (g_str_has_prefix(text, prefix) && !add_record(tunings, text + strlen(prefix), error))
            return false;
        offset += strlen(text) + 1;
    }
    return true;
}

GHashTable *ff_tunings_read(Elf *elf, GError **error) {
    g_autoptr(GHashTable) tunings = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_records);
    size_t names = SHN_UNDEF;
    size_t unread = 0; /* sections that overlap could make a small file take very long */
    elf_getshdrstrndx(elf, &names);
    elf_rawfile(elf, &unread);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        ff_slice_t bytes;
        if (!gelf_getshdr(section, &header) ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), FF_TUNING_SECTION) != 0)
            continue;
        if (!ff_elf_section_bytes(elf, &header, &bytes, error) || !add_section(tunings, bytes, error))
            return NULL;
        if (__builtin_sub_overflow(unread, bytes.size, &unread)) {
            g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "its tuning sections overlap");
            return NULL;
        }
    }
    return g_steal_pointer(&tunings);
}

void *ff_tunings_take(GHashTable *tunings, ff_entry_t *entry) {
    GQueue *records = g_hash_table_lookup(tunings, entry->function);
    record_t *record = records ? g_queue_pop_head(records) : NULL;
    if (record && *record->options && ff_entry_get(entry, FF_MEASURE_SCRATCH) != FF_UNKNOWN) {
        ff_entry_set(entry, FF_MEASURE_SCRATCH_PLAIN, record->plain_scratch);
        entry->tuning = record->options;
    }
    return record;
}
