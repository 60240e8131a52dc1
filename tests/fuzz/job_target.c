/* An input is a recipe with a body, or with a pack of bodies. Each goes through validation, the passes and
 * the checker, as on a worker. Then its rewrite is spoilt, for the checker and for a client to refuse.
 * Each result must decode, its edits must apply, and a verdict must name a real instruction. */
#include "client/input/pack.h"
#include "proto/codec.h"
#include "proto/edits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/mutate_function.h"
#include "worker/frame/check/check.h"
#include "worker/frame/pipeline.h"

#include <sys/mman.h>
#include <unistd.h>

static GBytes *content_of(const uint8_t *data, size_t size) {
    return g_bytes_new_static(data + FF_FUZZ_PREFIX_BYTES, size - FF_FUZZ_PREFIX_BYTES);
}

static void judge(const ff_function_t *before, const ff_function_t *after) {
    g_auto(ff_verdict_t) verdict = ff_check(before, after);
    g_assert_true((verdict.kind == FF_VERDICT_SOUND) == (verdict.reason == NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(verdict.places); i++) {
        ff_place_t place = verdict.places[i];
        if (place.instruction != FF_NONE)
            g_assert_cmpuint(place.instruction, <, FF_COUNT((place.is_after ? after : before)->instructions));
    }
}

static void judge_mistake(const ff_function_t *before, const ff_function_t *after, ff_random_t *random) {
    g_autoptr(ff_function_t) mistaken = ff_function_copy(after);
    ff_mutate_function(mistaken, random);
    if (ff_function_validate(mistaken, NULL))
        judge(before, mistaken);
}

static void apply_damaged(const ff_function_t *before, GBytes *edits, ff_random_t *random) {
    size_t size = 0;
    uint8_t *data = g_bytes_unref_to_data(g_bytes_ref(edits), &size);
    uint32_t place = ff_below(random, size);
    data[place] ^= 1 << ff_below(random, 8);
    g_autoptr(GBytes) damaged = g_bytes_new_take(data, size);
    g_autoptr(ff_function_t) after = ff_edits_apply(before, damaged, NULL);
    if (after)
        judge(before, after);
}

static void run_body(GBytes *body, ff_recipe_t recipe) {
    g_autoptr(ff_result_t) result = ff_run_job(body, recipe);

    /* The broker drops a worker whose result it cannot decode. */
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) encoded = ff_result_encode(result);
    g_autoptr(ff_result_t) received = ff_result_decode(encoded, &error);
    g_assert_no_error(error);
    g_autoptr(ff_function_t) function = ff_function_decode(body, NULL);
    if (function) {
        g_auto(ff_verdict_t) itself = ff_check(function, function);
        g_assert_cmpstr(itself.reason, ==, NULL);
    }
    if (!received->edits)
        return;
    g_assert_nonnull(function);
    g_autoptr(ff_function_t) rewritten = ff_edits_apply(function, received->edits, &error);
    g_assert_no_error(error);
    ff_random_t random = {g_bytes_hash(body)};
    judge_mistake(function, rewritten, &random);
    apply_damaged(function, received->edits, &random);
}

/* Takes the parsed file, which may be NULL. What was read can be packed again. */
static void run_unit(ff_parsed_file_t *parsed, ff_recipe_t recipe) {
    if (!parsed)
        return;
    FF_EACH (function, parsed->functions) {
        g_free(ff_parsed_object_name(function, 0));
        if (!function->error)
            run_body(function->body, recipe);
    }
    g_autoptr(GBytes) encoded = ff_parsed_encode(parsed, true);
    g_autoptr(ff_parsed_file_t) again = ff_parsed_decode(encoded, true);
    g_assert_nonnull(again);
    g_assert_cmpuint(FF_COUNT(again->functions), ==, FF_COUNT(parsed->functions));
    ff_parsed_destroy(parsed);
}

static void run_pack(GBytes *pack, ff_recipe_t recipe) {
    int file = memfd_create("pack", MFD_CLOEXEC);
    ssize_t written = write(file, g_bytes_get_data(pack, NULL), g_bytes_get_size(pack));
    g_assert_cmpint(written, ==, g_bytes_get_size(pack));
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    ff_pack_place_t *members = NULL;
    ff_pack_list(path, &members, NULL);
    FF_EACH (member, members)
        run_unit(ff_pack_read(path, *member, NULL), recipe);
    arrfree(members);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < FF_FUZZ_PREFIX_BYTES)
        return 0;
    ff_recipe_t recipe = {FF_ALGORITHM_VERSION, FF_ALL_PASSES & ~data[FF_FUZZ_SKIPPED_PASSES],
                          data[FF_FUZZ_OPTIONS] & 7, data[FF_FUZZ_OPTIONS] >> 6};
    g_autoptr(GBytes) content = content_of(data, size);
    if (data[FF_FUZZ_FORM] == FF_FUZZ_PACK)
        run_pack(content, recipe);
    else if (data[FF_FUZZ_FORM] == FF_FUZZ_UNIT)
        run_unit(ff_parsed_decode(content, true), recipe);
    else
        run_body(content, recipe);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    ff_random_t random = {ff_mix(seed, 0)};
    if (size < FF_FUZZ_PREFIX_BYTES || data[FF_FUZZ_FORM] != FF_FUZZ_BODY || ff_chance(&random, 10))
        return LLVMFuzzerMutate(data, size, max_size);
    g_autoptr(GBytes) body = content_of(data, size);
    g_autoptr(ff_function_t) function = ff_function_decode(body, NULL);
    if (!function)
        return LLVMFuzzerMutate(data, size, max_size);
    if (ff_chance(&random, 10)) {
        uint32_t byte = ff_chance(&random, 50) ? FF_FUZZ_SKIPPED_PASSES : FF_FUZZ_OPTIONS;
        data[byte] ^= 1 << ff_below(&random, 8);
    }
    do
        ff_mutate_function(function, &random);
    while (ff_chance(&random, 50));
    g_autoptr(GBytes) mutant = ff_function_encode(function);
    size_t length = g_bytes_get_size(mutant);
    if (length > max_size - FF_FUZZ_PREFIX_BYTES)
        return size;
    memcpy(data + FF_FUZZ_PREFIX_BYTES, g_bytes_get_data(mutant, NULL), length);
    return FF_FUZZ_PREFIX_BYTES + length;
}
