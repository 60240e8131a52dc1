#include "cli/comparison.h"

#include "client/input/load.h"
#include "mir/pair.h"

typedef struct {
    const char *path;
    const ff_mir_file_t *mir;
    uint32_t index;
} side_t;

static void add_error(ff_comparison_t *comparison, const char *function, char *reason) {
    arrput(comparison->findings, ((ff_finding_t){.kind = FF_FINDING_ERROR, .function = g_strdup(function)}));
    arrlast(comparison->findings).reason = reason;
}

static ff_mir_file_t *read_file(ff_comparison_t *comparison, const ff_input_t *input,
                                const ff_mir_options_t *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = ff_input_bytes(input, &error);
    ff_mir_file_t *mir = text ? ff_mir_read(input->path, text, options, &error) : NULL;
    if (!mir)
        add_error(comparison, NULL, g_strdup(error->message));
    return mir;
}

static ff_location_t locate(side_t side, uint32_t instruction) {
    return (ff_location_t){side.path, ff_mir_instruction_line(side.mir, side.index, instruction)};
}

static ff_verdict_t judge(const ff_mir_pair_t *pair) {
    ff_verdict_t verdict = ff_check(pair->before, pair->after);
    if (verdict.kind != FF_VERDICT_SOUND || !pair->details_differ)
        return verdict;
    return (ff_verdict_t){
        .kind = FF_VERDICT_CANNOT_TELL,
        .reason = g_strdup("a memory operand has other metadata, flags or ordering than it had"),
        .places = {{true, pair->differing[1]}, {false, pair->differing[0]}},
    };
}

static ff_finding_t check_function(side_t before, side_t after) {
    g_auto(ff_mir_pair_t) pair = ff_mir_pair(before.mir, before.index, after.mir, after.index);
    g_auto(ff_verdict_t) verdict = judge(&pair);
    ff_finding_t finding = {
        .kind = (ff_finding_kind_t)verdict.kind,
        .function = g_strdup(ff_mir_entry(before.mir, before.index)->name),
        .stage = ff_stage_name(pair.before->properties.stage),
        .reason = g_strdup(verdict.reason),
    };
    if (verdict.kind == FF_VERDICT_SOUND)
        return finding;
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(verdict.places); i++)
        if (verdict.places[i].instruction != FF_NONE)
            finding.places[count++] =
                locate(verdict.places[i].is_after ? after : before, verdict.places[i].instruction);
    if (count == 0)
        finding.places[count++] = locate(after, FF_NONE);
    if (count == 1)
        finding.places[count] = locate(finding.places[0].file == after.path ? before : after, FF_NONE);
    return finding;
}

/* Reports the entry if it is unreadable, or if the other file has none of its name. */
static bool find_partner(ff_comparison_t *comparison, side_t side, side_t *other) {
    const ff_mir_entry_t *entry = ff_mir_entry(side.mir, side.index);
    other->index = ff_mir_find(other->mir, entry->name);
    if (entry->error)
        add_error(comparison, entry->name, g_strdup(entry->error->message));
    else if (other->index == FF_NONE)
        add_error(comparison, entry->name,
                  g_strdup_printf("%s:%u: %s has no such function", side.path, entry->line, other->path));
    return !entry->error && other->index != FF_NONE && ff_mir_entry(other->mir, other->index)->function;
}

void ff_comparison_run(ff_comparison_t *comparison, const ff_mir_options_t *reading) {
    if (!comparison->before || !comparison->after) {
        const ff_input_t *input = comparison->before ? comparison->before : comparison->after;
        add_error(
            comparison, NULL,
            g_strdup_printf("%s: %s has no such file", input->path, comparison->before ? "AFTER" : "BEFORE"));
        return;
    }
    ff_mir_options_t options = *reading;
    g_autoptr(ff_mir_file_t) old = read_file(comparison, comparison->before, &options);
    options.like = old;
    g_autoptr(ff_mir_file_t) new = read_file(comparison, comparison->after, &options);
    if (!old || !new)
        return;
    side_t before = {comparison->before->path, old, 0};
    side_t after = {comparison->after->path, new, 0};
    for (before.index = 0; before.index < ff_mir_count(old); before.index++)
        if (find_partner(comparison, before, &after))
            arrput(comparison->findings, check_function(before, after));
    for (after.index = 0; after.index < ff_mir_count(new); after.index++)
        find_partner(comparison, after, &before);
}

void ff_comparison_clear(ff_comparison_t *comparison) {
    FF_EACH (finding, comparison->findings) {
        g_free(finding->function);
        g_free(finding->reason);
    }
    arrfree(comparison->findings);
}
