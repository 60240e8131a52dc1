#include "worker/frame/check/contents.h"

/* A register in one block: what it holds at the end, or its phis at the start. */
struct ff_site {
    uint32_t block;
    uint32_t row;      /* its first unit in `rows`; a unit is FF_NONE until it is written or asked for */
    uint32_t previous; /* site of the same register; phis are not listed */
    bool is_written;
    bool is_phi;
};

/* From `time` until the next stretch, `site` is the nearest that dominates; FF_NONE if none does. */
struct ff_stretch {
    uint32_t time;
    uint32_t site;
};

struct ff_register_state {
    uint32_t last_site; /* 0 if there is none */
    uint32_t units;
    ff_range_t stretches; /* empty until a proof asks */
    uint32_t floor;       /* the stretches lack the phis that are less deep in the dominator tree */
};

ff_contents_t ff_contents_new(const ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    uint32_t registers = FF_COUNT(before->vregs) + FF_COUNT(checker->after.function->vregs);
    ff_contents_t contents = {
        .tree = ff_check_dominators(&checker->graph, FF_COUNT(before->blocks)),
        .registers = g_new0(ff_register_state_t, registers + 1),
        .phi_marks = g_new0(uint32_t, FF_COUNT(before->blocks) + 1),
    };
    ff_contents_add(&contents, (ff_value_t){.kind = FF_VALUE_UNDEFINED, .block = FF_NONE});
    arrput(contents.sites, ((ff_site_t){.block = FF_NONE}));
    return contents;
}

void ff_contents_clear(ff_contents_t *contents) {
    ff_check_dominators_free(contents->tree);
    arrfree(contents->values);
    g_free(contents->registers);
    arrfree(contents->sites);
    arrfree(contents->rows);
    arrfree(contents->stretches);
    g_free(contents->phi_marks);
}

static uint32_t add_site(ff_contents_t *contents, ff_site_t site, uint32_t units) {
    site.row = FF_COUNT(contents->rows);
    for (uint32_t i = 0; i < units; i++)
        arrput(contents->rows, FF_NONE);
    arrput(contents->sites, site);
    return FF_COUNT(contents->sites) - 1;
}

static ff_site_t *current_site(ff_contents_t *contents, uint32_t block, ff_units_t units) {
    ff_register_state_t *state = &contents->registers[units.reg];
    if (contents->sites[state->last_site].block != block) {
        state->units = units.total;
        state->last_site =
            add_site(contents, (ff_site_t){.block = block, .previous = state->last_site}, units.total);
    }
    return &contents->sites[state->last_site];
}

static uint32_t value_at(ff_contents_t *contents, const ff_site_t *site, uint32_t reg, uint32_t unit) {
    uint32_t *value = &contents->rows[site->row + unit];
    if (*value == FF_NONE) {
        ff_value_kind_t kind = site->is_phi ? FF_VALUE_PHI : FF_VALUE_ON_ENTRY;
        *value = ff_contents_add(contents, (ff_value_t){kind, unit, site->block, reg, 0});
    }
    return *value;
}

void ff_contents_read(ff_contents_t *contents, uint32_t block, ff_units_t units, uint32_t *values) {
    const ff_site_t *site = current_site(contents, block, units);
    for (uint32_t i = 0; i < units.count; i++)
        values[i] = value_at(contents, site, units.reg, units.first + i);
}

void ff_contents_write(ff_contents_t *contents, uint32_t block, ff_units_t units, const uint32_t *values) {
    ff_site_t *site = current_site(contents, block, units);
    site->is_written = block == 0 || contents->tree[block].parent != FF_NONE; /* if it can be reached */
    for (uint32_t i = 0; i < units.count; i++)
        contents->rows[site->row + units.first + i] = values ? values[i] : FF_UNDEFINED;
}

static uint32_t start_time(const ff_contents_t *contents, uint32_t block) {
    return 2 * contents->tree[block].subtree.first;
}

/* The sites that write the register, and phis at their iterated dominance frontier down to the floor. */
static ff_stretch_t *find_definitions(ff_contents_t *contents, const ff_register_state_t *state) {
    ff_stretch_t *found = NULL;
    for (uint32_t site = state->last_site; site; site = contents->sites[site].previous)
        if (contents->sites[site].is_written)
            arrput(found, ((ff_stretch_t){start_time(contents, contents->sites[site].block) + 1, site}));
    contents->mark++;
    for (uint32_t i = 0; i < FF_COUNT(found); i++) {
        const uint32_t *frontier = contents->tree[contents->sites[found[i].site].block].frontier;
        FF_EACH (join, frontier) {
            if (contents->phi_marks[*join] == contents->mark || contents->tree[*join].depth < state->floor)
                continue;
            contents->phi_marks[*join] = contents->mark;
            uint32_t site = add_site(contents, (ff_site_t){.block = *join, .is_phi = true}, state->units);
            arrput(found, ((ff_stretch_t){start_time(contents, *join), site}));
        }
    }
    return found;
}

static int compare_times(const void *a, const void *b) {
    return FF_COMPARE(((const ff_stretch_t *)a)->time, ((const ff_stretch_t *)b)->time);
}

/* Ends the stretches of the open sites whose subtrees are over at `time`. */
static void close_sites(ff_contents_t *contents, uint32_t **open, uint32_t time) {
    while (arrlast(*open) != FF_NONE) {
        uint32_t end = 2 * ff_range_end(contents->tree[contents->sites[arrlast(*open)].block].subtree);
        if (end > time)
            return;
        (void)arrpop(*open);
        arrput(contents->stretches, ((ff_stretch_t){end, arrlast(*open)}));
    }
}

static void lay_out_stretches(ff_contents_t *contents, ff_register_state_t *state) {
    ff_stretch_t *definitions = find_definitions(contents, state);
    FF_SORT(definitions, compare_times);
    uint32_t *open = NULL;
    arrput(open, FF_NONE);
    state->stretches.first = FF_COUNT(contents->stretches);
    arrput(contents->stretches, ((ff_stretch_t){0, FF_NONE}));
    FF_EACH (definition, definitions) {
        close_sites(contents, &open, definition->time);
        arrput(contents->stretches, *definition);
        arrput(open, definition->site);
    }
    close_sites(contents, &open, UINT32_MAX);
    state->stretches.count = FF_COUNT(contents->stretches) - state->stretches.first;
    arrfree(open);
    arrfree(definitions);
}

static uint32_t site_at(const ff_contents_t *contents, ff_range_t range, uint32_t time) {
    while (range.count > 1) {
        uint32_t half = range.count / 2;
        range.first += contents->stretches[range.first + half].time <= time ? half : 0;
        range.count -= half;
    }
    return contents->stretches[range.first].site;
}

/* Phis above every block that names the register matter only if it may be read before it is written, so
 * they are left out until a search gets that far. No frontier is deeper than its block. */
static uint32_t reaching_value(ff_contents_t *contents, uint32_t reg, uint32_t unit, uint32_t time) {
    ff_register_state_t *state = &contents->registers[reg];
    if (!state->stretches.count) {
        state->floor = UINT32_MAX;
        for (uint32_t site = state->last_site; site; site = contents->sites[site].previous)
            state->floor = MIN(state->floor, contents->tree[contents->sites[site].block].depth);
        lay_out_stretches(contents, state);
    }
    uint32_t site = site_at(contents, state->stretches, time);
    if (site == FF_NONE && state->floor) {
        state->floor = 0;
        lay_out_stretches(contents, state);
        site = site_at(contents, state->stretches, time);
    }
    return site == FF_NONE ? FF_UNDEFINED : value_at(contents, &contents->sites[site], reg, unit);
}

uint32_t ff_contents_resolve(ff_contents_t *contents, uint32_t value) {
    uint32_t end = value;
    while (contents->values[end].kind >= FF_VALUE_ON_ENTRY) {
        ff_value_t step = contents->values[end];
        if (step.kind == FF_VALUE_ON_ENTRY) {
            step.source = reaching_value(contents, step.source, step.unit, start_time(contents, step.block));
            step.kind = FF_VALUE_ALIAS;
            contents->values[end] = step;
        }
        end = step.source;
    }
    while (value != end) {
        uint32_t next = contents->values[value].source;
        contents->values[value].source = end;
        value = next;
    }
    return end;
}

uint32_t ff_contents_phi_input(ff_contents_t *contents, ff_value_t phi, uint32_t predecessor) {
    uint32_t time = start_time(contents, predecessor) + 1;
    return ff_contents_resolve(contents, reaching_value(contents, phi.source, phi.unit, time));
}
