/* Usage: fill-label LABEL COUNT [VARIANT]
 * Writes COUNT made-up entries to a label where FRAMEFOLD_STORE or FRAMEFOLD_BROKER says, for timing what
 * reads labels. They have no bodies. Against variant 0, any other has a hundredth of its functions changed,
 * and a thousandth renamed. */
#include "client/labels.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    FUNCTIONS_PER_MODULE = 8,
    NAME_SIZE = 96,
};

typedef struct {
    uint64_t function;
    uint64_t variant;
    uint64_t stage;
} seed_t;

/* The stage's own pass gets all of the saving. */
static ff_figures_t make_figures(ff_stage_t stage, const uint8_t dice[FF_DIGEST_SIZE]) {
    uint64_t frame = dice[0] < 128 ? 0 : (uint64_t)(dice[1] + 1) * 4 << __builtin_ctz(dice[2] | 0x100);
    uint64_t lanes = stage == FF_STAGE_SGPR_SPILLS ? dice[3] : 0;
    ff_figures_t figures = {frame, frame, frame, lanes, lanes, dice[4], dice[4], {{0}}};
    if (stage == FF_STAGE_COPIES) {
        figures.saved[FF_PASS_SUBRANGE_JOINING].copies = dice[4] / 2;
        figures.copies_after -= dice[4] / 2;
    } else if (stage == FF_STAGE_SGPR_SPILLS) {
        figures.saved[FF_PASS_SGPR_SPILL_LOWERING].lanes = (int64_t)lanes / 3;
        figures.lanes_after -= lanes / 3;
    } else {
        uint64_t saved = frame / 4 * dice[5] / 512 * 4;
        ff_pass_t pass = stage == FF_STAGE_LOCALS ? FF_PASS_LOCAL_STACK_ALLOCATION : FF_PASS_SLOT_COLORING;
        figures.saved[pass].frame = (int64_t)saved;
        figures.frame_after -= saved;
        figures.frame_bound = figures.frame_after - (frame > 0 && dice[6] < 16 ? 4 : 0);
    }
    return figures;
}

static void add_entry(ff_label_writer_t *writer, uint64_t index, uint64_t variant) {
    static const char *const gpus[] = {"gfx900", "gfx90a", "gfx1030", "gfx1100"};
    uint64_t function = index / FF_STAGE_COUNT;
    uint64_t module = function / FUNCTIONS_PER_MODULE;
    size_t gpu = module % G_N_ELEMENTS(gpus);
    ff_digest_t fate = ff_digest(&(seed_t){.function = function, .variant = variant}, sizeof(seed_t));
    unsigned lot = (fate.bytes[30] << 8 | fate.bytes[31]) % 1000;

    char module_name[NAME_SIZE];
    char function_name[NAME_SIZE];
    g_snprintf(module_name, NAME_SIZE, "program%" PRIu64 "/module%" PRIu64, module / 100, module);
    g_snprintf(function_name, NAME_SIZE, "_ZN6shader23kernel_%012" PRIu64 "_%03" PRIu64 "EPU3AS1fS1_i",
               function, lot == 0 ? variant : 0);
    seed_t seed = {function, lot <= 10 ? variant : 0, index % FF_STAGE_COUNT};
    ff_entry_t entry = {.module = module_name,
                        .corpus = "synthetic",
                        .function = function_name,
                        .gpu = gpus[gpu],
                        .stage = seed.stage,
                        .key = ff_digest(&seed, sizeof seed),
                        .wave_size = gpu < 2 ? 64 : 32};
    entry.figures = make_figures(entry.stage, entry.key.bytes);
    ff_label_writer_add(writer, &entry);
}

static bool fill(char **words, GError **error) {
    guint64 count = 0;
    guint64 variant = 0;
    if (!g_ascii_string_to_unsigned(words[1], 10, 1, G_MAXUINT32, &count, error) ||
        (words[2] && !g_ascii_string_to_unsigned(words[2], 10, 0, 999, &variant, error)))
        return false;
    ff_session_options_t options = {.without_worker = true};
    ff_session_options_add_environment(&options);
    g_autoptr(ff_session_t) session = ff_session_new(&options, error);
    g_autoptr(ff_label_writer_t) writer = session ? ff_label_writer_new(session, words[0], error) : NULL;
    for (uint64_t index = 0; writer && index < count; index++)
        add_entry(writer, index, variant);
    return writer && ff_label_writer_finish(writer, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if ((argc == 3 || argc == 4) && fill(argv + 1, &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: fill-label LABEL COUNT [VARIANT]");
    return 2;
}
