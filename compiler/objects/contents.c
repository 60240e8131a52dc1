#include "compiler/objects/contents.h"

#include "compiler/objects/bundle.h"

#include <ar.h>

#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define BITCODE_MAGIC "BC\xc0\xde"
#define SPIRV_MAGIC "\x03\x02\x23\x07"

enum {
    MAX_DEPTH = 6 /* an archive, an object, an offload binary, a bundle and a code object make five */
};

static void report(ff_contents_t *contents, const char *target, const GError *error) {
    g_autofree char *cause = target ? g_strdup_printf("%s: %s", target, error->message) : NULL;
    contents->damaged(cause ? cause : error->message, contents->context);
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static bool search(ff_contents_t *contents, ff_slice_t bytes, GError **error);

static void search_image(const char *target, ff_slice_t image, void *context) {
    ff_contents_t *contents = context;
    g_autoptr(GError) error = NULL;
    if (ff_slice_begins(image, BITCODE_MAGIC) || ff_slice_begins(image, SPIRV_MAGIC))
        contents->hint = "its GPU code is bitcode or SPIR-V, which has no final figures yet; "
                         "with -fgpu-rdc, scan what the linker makes";
    else if (target && !ff_slice_begins(image, ELFMAG))
        g_set_error(&error, FF_ERROR, FF_ERROR_INPUT, "it is not a code object");
    else
        search(contents, image, &error);
    if (error)
        report(contents, target, error);
}

/* A linker joins the bundles of its inputs, with zeros between them. */
static void search_bundles(ff_contents_t *contents, ff_slice_t bytes) {
    bool is_lost = false; /* after damage, until the next bundle */
    for (size_t offset = 0, size = 0; offset < bytes.size; offset += size) {
        ff_slice_t rest = ff_slice_from(bytes, offset);
        size = 1;
        if (!*rest.data || (is_lost && !ff_is_bundle(rest)))
            continue;
        g_autoptr(GError) error = NULL;
        is_lost = !ff_bundle_read(rest, search_image, contents, &size, &error);
        if (is_lost)
            report(contents, NULL, error);
    }
}

static bool search_host(ff_contents_t *contents, Elf *elf, GError **error) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return ff_elf_fail(error);
    for (Elf_Scn *section = NULL; names != SHN_UNDEF && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            return ff_elf_fail(error);
        bool has_bundles = g_str_equal(name, ".hip_fatbin") || g_str_has_prefix(name, ".llvm.offloading");
        bool is_image = g_str_has_prefix(name, FF_BUNDLE_MAGIC) && strstr(name, "amdgcn");
        ff_slice_t bytes = {0};
        if ((has_bundles || is_image) && !ff_elf_section_bytes(elf, &header, &bytes, error))
            return false;
        if (has_bundles)
            search_bundles(contents, bytes);
        else if (bytes.size)
            search_image(name + strlen(FF_BUNDLE_MAGIC), bytes, contents);
    }
    return true;
}

static bool search_archive(ff_contents_t *contents, Elf *archive, ff_slice_t bytes, GError **error) {
    const char *outer = contents->member;
    size_t end = SARMAG;
    for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(-1, command, archive);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        if (!header)
            break;
        size_t start = (size_t)elf_getbase(member);
        if (start < end + sizeof(struct ar_hdr) || start > bytes.size)
            break;
        /* libelf cuts the size of a truncated member to what is left, so read what the header states. */
        const struct ar_hdr *raw = (const struct ar_hdr *)(bytes.data + start) - 1;
        g_autofree char *digits = g_strndup(raw->ar_size, sizeof raw->ar_size);
        uint64_t size = strtoull(digits, NULL, 10);
        if (!ff_slice_holds(bytes, start, size))
            return FF_FAIL(error, FF_ERROR_INPUT, "the archive is truncated in %s", header->ar_name);
        end = start + size;
        contents->member = header->ar_name;
        if (header->ar_name[0] != '/') /* the index and the table of long names */
            search_image(NULL, (ff_slice_t){bytes.data + start, size}, contents);
        contents->member = outer;
        command = elf_next(member);
    }
    return end + end % 2 >= bytes.size ||
           FF_FAIL(error, FF_ERROR_INPUT, "the archive is truncated or damaged after byte %zu", end);
}

static bool search_elf(ff_contents_t *contents, ff_slice_t bytes, GError **error) {
    g_autoptr(Elf) elf = ff_elf_open(bytes, error);
    GElf_Ehdr header;
    if (!elf)
        return false;
    if (!gelf_getehdr(elf, &header))
        return search_archive(contents, elf, bytes, error);
    if (header.e_machine == EM_AMDGPU)
        return ff_code_object_read(elf, contents->found, contents->context, error);
    return search_host(contents, elf, error);
}

static bool search(ff_contents_t *contents, ff_slice_t bytes, GError **error) {
    if (contents->depth == MAX_DEPTH)
        return FF_FAIL(error, FF_ERROR_INPUT, "archives and bundles are nested too deeply");
    bool ok = true;
    contents->depth++;
    if (ff_is_bundle(bytes))
        search_bundles(contents, bytes);
    else if (ff_slice_begins(bytes, THIN_ARCHIVE_MAGIC))
        contents->hint = "a thin archive only names its objects; scan those";
    else if (ff_has_contents(bytes))
        ok = search_elf(contents, bytes, error);
    contents->depth--;
    return ok;
}
// NOLINTEND(misc-no-recursion)

bool ff_has_contents(ff_slice_t bytes) {
    return ff_slice_begins(bytes, ELFMAG) || ff_slice_begins(bytes, ARMAG) ||
           ff_slice_begins(bytes, THIN_ARCHIVE_MAGIC) || ff_is_bundle(bytes);
}

void ff_contents_search(ff_contents_t *contents, ff_slice_t bytes) {
    search_image(NULL, bytes, contents);
}
