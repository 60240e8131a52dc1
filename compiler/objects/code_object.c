#include "compiler/objects/code_object.h"

#include "compiler/objects/metadata.h"
#include "compiler/objects/target_id.h"
#include "compiler/objects/tunings.h"
#include "worker/frame/amdgpu/occupancy.h"

enum {
    NOTE_METADATA = 32,           /* of the owner AMDGPU */
    NOTE_VERSION_2_METADATA = 10, /* this and the next are of the owner AMD */
    NOTE_LEGACY_PAL_METADATA = 12,

    DESCRIPTOR_BYTES = 64,
    RSRC1_OFFSET = 48, /* of COMPUTE_PGM_RSRC1 in a kernel descriptor */
    RSRC1_VGPR_BLOCKS = 0x3f,
    FIRST_RDNA = 10, /* the generation that brought a second wave size, and a second mode */
};

typedef struct symbol {
    GElf_Sym elf;
    struct symbol *namesake; /* the next of this name: static kernels of several files may share one */
} symbol_t;

typedef struct {
    Elf *elf;
    char *gpu;
    symbol_t *symbols;
    GHashTable *by_name; /* the first symbol of each name that no kernel has taken */
    GHashTable *tunings;
    ff_found_fn found;
    void *context;
} object_t;

static void object_clear(object_t *object) {
    g_free(object->gpu);
    g_free(object->symbols);
    g_hash_table_unref(object->by_name);
    g_clear_pointer(&object->tunings, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(object_t, object_clear)

static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header) {
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    return section;
}

static bool read_symbols(object_t *object, GError **error) {
    GElf_Shdr header;
    Elf_Scn *section = next_section(object->elf, NULL, SHT_SYMTAB, &header);
    if (!section && !(section = next_section(object->elf, NULL, SHT_DYNSYM, &header)))
        return true;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        return ff_elf_fail(error);
    size_t count = data->d_size / sizeof(Elf64_Sym);
    object->symbols = g_new(symbol_t, count);
    for (size_t i = count; i-- > 0;) {
        symbol_t *symbol = &object->symbols[i];
        if (!gelf_getsym(data, (int)i, &symbol->elf))
            return ff_elf_fail(error);
        int type = GELF_ST_TYPE(symbol->elf.st_info);
        if (symbol->elf.st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_OBJECT))
            continue;
        char *name = elf_strptr(object->elf, header.sh_link, symbol->elf.st_name);
        if (!name)
            return ff_elf_fail(error);
        symbol->namesake = g_hash_table_lookup(object->by_name, name);
        g_hash_table_insert(object->by_name, name, symbol);
    }
    return true;
}

/* If only some kernels of one name have a record, nothing says which. */
static gboolean is_ambiguous(gpointer name, gpointer records, gpointer by_name) {
    guint kernels = 0;
    for (const symbol_t *symbol = g_hash_table_lookup(by_name, name); symbol; symbol = symbol->namesake)
        kernels++;
    return kernels > g_queue_get_length(records);
}

/* A linker keeps notes and local symbols in the order of its inputs. */
static const GElf_Sym *take_symbol(object_t *object, const char *name) {
    const symbol_t *symbol = g_hash_table_lookup(object->by_name, name);
    if (symbol && symbol->namesake) /* this keeps the table's own key, and frees none */
        g_hash_table_insert(object->by_name, (char *)name, symbol->namesake);
    return symbol ? &symbol->elf : NULL;
}

static bool read_rsrc1(object_t *object, const char *function, uint32_t *rsrc1) {
    g_autofree char *name = g_strconcat(function, ".kd", NULL);
    const GElf_Sym *symbol = take_symbol(object, name);
    GElf_Shdr section;
    ff_slice_t bytes;
    if (!symbol || !gelf_getshdr(elf_getscn(object->elf, symbol->st_shndx), &section) ||
        !ff_elf_section_bytes(object->elf, &section, &bytes, NULL))
        return false;
    uint64_t offset = symbol->st_value - section.sh_addr;
    if (!ff_slice_holds(bytes, offset, DESCRIPTOR_BYTES))
        return false;
    *rsrc1 = (uint32_t)ff_little_endian(bytes.data + offset + RSRC1_OFFSET, sizeof *rsrc1);
    return true;
}

/* LLVM lowers occupancy to the maximum of amdgpu-waves-per-eu by reserving more VGPRs than the kernel uses.
 * Only the descriptor shows that, and before version 5 only it shows the mode. */
static void read_descriptor(object_t *object, ff_built_kernel_t *kernel) {
    uint32_t rsrc1 = 0;
    ff_capacity_t capacity;
    if (!read_rsrc1(object, kernel->entry.function, &rsrc1) ||
        !ff_capacity_of(kernel->entry.gpu, kernel->entry.wave_size, false, &capacity))
        return;
    kernel->reserved_vgprs = ((rsrc1 & RSRC1_VGPR_BLOCKS) + 1) * capacity.vgpr_block;
    kernel->cu_mode = capacity.generation >= FIRST_RDNA && !(rsrc1 & FF_RSRC1_WGP_MODE);
}

static void set_occupancy(ff_built_kernel_t *kernel) {
    ff_entry_t *entry = &kernel->entry;
    int64_t vgprs = ff_entry_get(entry, FF_MEASURE_VGPRS);
    int64_t sgprs = ff_entry_get(entry, FF_MEASURE_SGPRS);
    int64_t lds = MAX(ff_entry_get(entry, FF_MEASURE_LDS), 0);
    ff_capacity_t capacity;
    if (vgprs < 0 || sgprs < 0 || !ff_capacity_of(entry->gpu, entry->wave_size, kernel->cu_mode, &capacity))
        return;
    if (!entry->wave_size && capacity.generation >= FIRST_RDNA)
        return;
    uint32_t most = kernel->launch_bound ? kernel->launch_bound : FF_MAX_WORKGROUP_SIZE;
    uint32_t by_lds = ff_waves_with_lds(&capacity, (uint64_t)lds, kernel->size_is_required ? most : 1, most);
    uint32_t by_vgprs = ff_waves_with_vgprs(&capacity, MAX((uint64_t)vgprs, kernel->reserved_vgprs));
    uint32_t by_sgprs = ff_waves_with_sgprs(&capacity, (uint64_t)sgprs);
    ff_entry_set(entry, FF_MEASURE_OCCUPANCY, MIN(by_lds, MIN(by_vgprs, by_sgprs)));
}

static bool complete_kernel(ff_built_kernel_t *kernel, void *context, GError **error) {
    object_t *object = context;
    kernel->entry.stage = FF_STAGE_FINAL;
    if (!kernel->entry.gpu)
        kernel->entry.gpu = object->gpu;
    const GElf_Sym *code = take_symbol(object, kernel->entry.function);
    if (code)
        ff_entry_set(&kernel->entry, FF_MEASURE_CODE_BYTES, code->st_size);
    read_descriptor(object, kernel);
    set_occupancy(kernel);
    G_GNUC_UNUSED g_autofree void *record = ff_tunings_take(object->tunings, &kernel->entry);
    return object->found(kernel, object->context, error);
}

static bool is_owner(const GElf_Nhdr *note, const uint8_t *name, const char *owner) {
    return note->n_namesz == strlen(owner) + 1 && memcmp(name, owner, note->n_namesz) == 0;
}

static bool read_notes(object_t *object, Elf_Data *data, bool *has_metadata, GError **error) {
    if (!data)
        return ff_elf_fail(error);
    const uint8_t *bytes = data->d_buf;
    for (size_t offset = 0; offset < data->d_size;) {
        GElf_Nhdr note;
        size_t name = 0;
        size_t content = 0;
        if (!(offset = gelf_getnote(data, offset, &note, &name, &content)))
            return FF_FAIL(error, FF_ERROR_INPUT, "a note is truncated");
        if (note.n_type == NOTE_VERSION_2_METADATA && is_owner(&note, bytes + name, "AMD"))
            return FF_FAIL(error, FF_ERROR_INPUT,
                           "it is a code object of version 2; build version 3 or later");
        if (note.n_type == NOTE_LEGACY_PAL_METADATA && is_owner(&note, bytes + name, "AMD"))
            return FF_FAIL(error, FF_ERROR_INPUT,
                           "its PAL metadata is the legacy kind, which names no shader");
        if (note.n_type != NOTE_METADATA || !is_owner(&note, bytes + name, "AMDGPU"))
            continue;
        *has_metadata = true;
        if (!ff_metadata_read((ff_slice_t){bytes + content, note.n_descsz}, complete_kernel, object, error))
            return false;
    }
    return true;
}

/* Without it, an object that lost its note would look like one without kernels. */
static gboolean is_descriptor(gpointer name, gpointer symbol G_GNUC_UNUSED, gpointer unused G_GNUC_UNUSED) {
    return g_str_has_suffix(name, ".kd");
}

bool ff_code_object_read(Elf *elf, ff_found_fn found, void *context, GError **error) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return ff_elf_fail(error);
    if (!header.e_shoff)
        return FF_FAIL(error, FF_ERROR_INPUT, "its section headers were stripped");
    g_auto(object_t) object = {
        .elf = elf,
        .gpu = ff_target_id_of(&header),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .found = found,
        .context = context,
    };
    if (!read_symbols(&object, error) || !(object.tunings = ff_tunings_read(elf, error)))
        return false;
    g_hash_table_foreach_remove(object.tunings, is_ambiguous, object.by_name);
    bool has_metadata = false;
    GElf_Shdr notes;
    for (Elf_Scn *section = NULL; (section = next_section(elf, section, SHT_NOTE, &notes));)
        if (!read_notes(&object, elf_getdata(section, NULL), &has_metadata, error))
            return false;
    if (!has_metadata && g_hash_table_find(object.by_name, is_descriptor, NULL))
        return FF_FAIL(error, FF_ERROR_INPUT, "it has kernels, but no metadata note");
    return true;
}
