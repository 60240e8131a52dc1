/* Usage: fuzz_seeds DIR MIR...
 * Writes the first inputs of each target to DIR/mir, DIR/job and DIR/broker. */
#include "client/input/pack.h"
#include "mir/mir.h"
#include "proto/codec.h"
#include "tests/fuzz/fuzz.h"
#include "tests/oracle/generator/generator.h"
#include "tests/oracle/random.h"

#include <stdio.h>

enum {
    GENERATED_FUNCTIONS = 200,
    PACKS = 8,
    SCRIPTS = 50,
    SCRIPT_BYTES = 200,
    MAX_SEED_BYTES = 40 << 10, /* larger ones slow a fuzzer more than they teach it */
    MAX_PART_BYTES = 12 << 10,
};

static void save(const char *root, const char *target, const void *data, size_t size) {
    if (size > MAX_SEED_BYTES)
        return;
    g_autofree char *folder = g_build_filename(root, target, NULL);
    g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA1, data, size);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0777);
    g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, &error);
    g_assert_no_error(error);
}

/* Takes the content. */
static void save_form(const char *root, ff_fuzz_form_t form, GBytes *content) {
    const uint8_t prefix[FF_FUZZ_PREFIX_BYTES] = {[FF_FUZZ_FORM] = form, [FF_FUZZ_OPTIONS] = 1 << 6};
    g_autoptr(GByteArray) input = g_bytes_unref_to_array(content);
    g_byte_array_prepend(input, prefix, sizeof prefix);
    save(root, "job", input->data, input->len);
}

static void save_job(const char *root, const ff_function_t *function) {
    save_form(root, FF_FUZZ_BODY, ff_function_encode(function));
}

static void save_pack(const char *root, const ff_function_t *function) {
    g_autoptr(ff_parsed_file_t) parsed = ff_parsed_new("corpus/a.mir", "a", "corpus");
    ff_parsed_function_t *added = ff_parsed_add(parsed, "f", function);
    arrput(added->lines, 7);
    arrput(added->lines, 9);
    arrput(parsed->functions,
           ((ff_parsed_function_t){.name = g_strdup("g"), .error = g_strdup("a.mir:9: cut")}));
    save_form(root, FF_FUZZ_UNIT, ff_parsed_encode(parsed, true));

    g_autofree char *path = g_build_filename(root, "seed" FF_PACK_SUFFIX, NULL);
    g_autoptr(GBytes) member = ff_pack_member(parsed, FF_PACK_SMALL);
    g_auto(ff_draft_t) draft = {0};
    ff_draft_open(&draft, path);
    ff_pack_begin(&draft);
    ff_pack_add(&draft, member);
    ff_pack_add(&draft, member);
    ff_pack_end(&draft);
    g_autoptr(GError) error = NULL;
    GBytes *pack = ff_draft_publish(&draft, &error) ? ff_file_read(path, &error) : NULL;
    g_assert_no_error(error);
    save_form(root, FF_FUZZ_PACK, pack);
    remove(path);
}

/* Each function of a file that llc wrote, alone, and with the module if that is small. */
static void save_parts(const char *root, GBytes *file) {
    g_autofree char *text = g_strndup(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    g_auto(GStrv) documents = g_strsplit(text, "\n---\n", 0);
    for (char **function = documents + 1; *documents && *function; function++) {
        g_autofree char *part = g_strconcat(strlen(*documents) < MAX_PART_BYTES / 2 ? *documents : "",
                                            "\n---\n", *function, "\n", NULL);
        if (strlen(part) <= MAX_PART_BYTES)
            save(root, "mir", part, strlen(part));
    }
}

static void save_file(const char *root, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &error);
    g_assert_no_error(error);
    g_autoptr(GBytes) text = g_mapped_file_get_bytes(mapped);
    save(root, "mir", g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    save_parts(root, text);
    g_autoptr(ff_mir_file_t) file = ff_mir_read(path, text, &(ff_mir_options_t){0}, NULL);
    for (uint32_t i = 0; file && i < ff_mir_count(file); i++)
        if (ff_mir_entry(file, i)->function)
            save_job(root, ff_mir_entry(file, i)->function);
}

/* Any bytes are a script. Small ones choose the well-behaved actions, and few functions. */
static void save_script(const char *root, uint64_t seed) {
    ff_random_t random = {ff_mix(seed, 0)};
    uint8_t script[SCRIPT_BYTES];
    for (size_t i = 0; i < sizeof script; i++)
        script[i] = ff_below(&random, seed % 4 ? 10 + seed % 11 : 256);
    save(root, "broker", script, sizeof script);
}

static void save_exports(const char *root) {
    const char *const texts[] = {
        "framefold-export 1\n_Z1fPf gfx90a:xnack- a%20b.o scratch=416 dynamic_stack=0 vgprs=6 wave_size=64 # "
        "f\n",
        "framefold-export 2\nk - a.o scratch=0 scratch_plain=8 tuning=-a%20-b%3D1 wave_size=64\n",
        "framefold-export 1\r\nk - lib.so scratch=1 wave_size=0\r\nk - lib.so scratch=2 wave_size=32\r\n",
        "framefold-export 1\nf gfx900 a stage=locals failed=1 wave_size=64\nf gfx900 a stage=copies "
        "frame_before=8 "
        "frame_after=4 frame_bound=4 lanes_before=0 lanes_after=0 copies_before=2 copies_after=1 "
        "wave_size=64\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        size_t size = 0;
        g_autofree char *wide = g_convert(texts[i], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
        save(root, "export", texts[i], strlen(texts[i]));
        save(root, "export", wide, size);
    }
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: fuzz_seeds DIR MIR...\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++)
        save_file(argv[1], argv[i]);
    for (uint64_t seed = 0; seed < GENERATED_FUNCTIONS; seed++) {
        g_autoptr(ff_function_t) function = ff_generate(seed);
        save_job(argv[1], function);
        if (seed < PACKS)
            save_pack(argv[1], function);
    }
    for (uint64_t seed = 0; seed < SCRIPTS; seed++)
        save_script(argv[1], seed);
    save_exports(argv[1]);
    return 0;
}
