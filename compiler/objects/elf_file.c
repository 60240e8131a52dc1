#include "compiler/objects/elf_file.h"

bool ff_elf_fail(GError **error) {
    return FF_FAIL(error, FF_ERROR_INPUT, "damaged ELF: %s", elf_errmsg(-1));
}

static bool check_headers(Elf *elf, GError **error) {
    GElf_Ehdr header;
    size_t sections = 0;
    if (!elf)
        return ff_elf_fail(error);
    if (elf_kind(elf) == ELF_K_AR)
        return true;
    if (!gelf_getehdr(elf, &header))
        return FF_FAIL(error, FF_ERROR_INPUT, "its ELF header is truncated or damaged");
    /* libelf shows a file whose section headers are cut off as one that has none. */
    if (elf_getshdrnum(elf, &sections) != 0 || (header.e_shoff && !sections))
        return FF_FAIL(error, FF_ERROR_INPUT, "it is truncated: its section headers lie past its end");
    return true;
}

Elf *ff_elf_open(ff_slice_t bytes, GError **error) {
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)bytes.data, bytes.size); /* it writes only when asked to */
    return check_headers(elf, error) ? g_steal_pointer(&elf) : NULL;
}

bool ff_elf_section_bytes(Elf *elf, const GElf_Shdr *section, ff_slice_t *bytes, GError **error) {
    ff_slice_t file = {0};
    file.data = (const uint8_t *)elf_rawfile(elf, &file.size);
    *bytes = (ff_slice_t){file.data, 0};
    if (section->sh_type == SHT_NOBITS)
        return true;
    if (!ff_slice_holds(file, section->sh_offset, section->sh_size))
        return FF_FAIL(error, FF_ERROR_INPUT, "it is truncated: a section lies past its end");
    *bytes = (ff_slice_t){file.data + section->sh_offset, section->sh_size};
    return true;
}
