#include "report/stats/matching.h"

#include "report/explain/names.h"

#include <inttypes.h>

enum {
    MAX_OVERLOADS = 256, /* more of one name, all with new parameters, are not guessed at */
};

/* A kernel of one corpus that waits for its match. */
typedef struct {
    ff_diff_side_t side;
    ff_entry_t *entries;     /* stb_ds array */
    const ff_entry_t *final; /* the one with the final figures, or else the last */
    uint64_t fingerprint;
    char *name; /* without parameters */
    char *key;  /* in this round */
    bool is_done;
} kernel_t;

struct ff_matcher {
    ff_query_t query;
    ff_pairs_fn take;
    void *context;
    ff_rows_t rows[FF_SIDES];
    ff_row_pair_t *pairs; /* this and the next two are stb_ds arrays */
    kernel_t *waiting;
    uint64_t *matched[FF_SIDES]; /* fingerprints */
    GStringChunk *names;
};

/* What two kernels must share in a round, beside their name and processor. */
typedef enum {
    SAME_CORPUS = 1 << 0,
    SAME_MODULE = 1 << 1,
    SAME_FILE_NAME = 1 << 2, /* without folders and extensions */
    SAME_FIGURES = 1 << 3,
    SAME_SYMBOL = 1 << 4,
    SAME_FEATURES = 1 << 5, /* without it, one of them must state none */
} shared_t;

ff_matcher_t *ff_matcher_new(const ff_query_t *query, ff_pairs_fn take, void *context) {
    ff_matcher_t *matcher = g_new(ff_matcher_t, 1);
    *matcher = (ff_matcher_t){*query, take, context, .names = g_string_chunk_new(1 << 16)};
    return matcher;
}

uint64_t ff_kernel_fingerprint(const ff_entry_t *entry) {
    g_autoptr(GString) text = g_string_new(entry->function);
    g_string_append(g_string_append_c(text, '\0'), entry->gpu);
    g_string_append_len(text, (const char *)entry->stored, sizeof entry->stored);
    ff_digest_t digest = ff_digest(text->str, text->len);
    uint64_t fingerprint = 0;
    memcpy(&fingerprint, &digest, sizeof fingerprint);
    return fingerprint;
}

static bool has_frames(ff_entries_t function) {
    return function.count > 0 && function.entries[0].stage != FF_STAGE_FINAL;
}

static void pass_on(ff_matcher_t *matcher, ff_entries_t a, ff_entries_t b) {
    const ff_entries_t sides[] = {a, b};
    const ff_entry_t *finals[] = {ff_final_entry(a.entries, a.count), ff_final_entry(b.entries, b.count)};
    bool are_kernels = finals[FF_SIDE_A] && finals[FF_SIDE_B];
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        ff_rows_t *rows = &matcher->rows[side];
        /* The plugin's kernel and a scanned one have no other stage in common. */
        rows->has_stage = matcher->query.has_stage || (are_kernels && has_frames(a) != has_frames(b));
        rows->stage = matcher->query.has_stage ? matcher->query.stage : FF_STAGE_FINAL;
        ff_rows_set(rows, sides[side].entries, sides[side].count);
        if (are_kernels)
            arrput(matcher->matched[side], ff_kernel_fingerprint(finals[side]));
    }
    ff_pair_rows(matcher->rows[FF_SIDE_A].rows, matcher->rows[FF_SIDE_B].rows, &matcher->pairs);
    matcher->take(matcher->pairs, matcher->context);
}

static bool has_one_corpus(ff_entries_t function) {
    for (size_t i = 1; i < function.count; i++)
        if (!g_str_equal(function.entries[i].corpus, function.entries[0].corpus))
            return false;
    return true;
}

static void hold(ff_matcher_t *matcher, ff_diff_side_t side, ff_entries_t function) {
    uint32_t first = FF_COUNT(matcher->waiting);
    for (size_t i = 0; i < function.count; i++) {
        ff_entry_t entry = function.entries[i];
        const char **names[] = {&entry.module, &entry.corpus, &entry.function, &entry.gpu};
        for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
            *names[name] = g_string_chunk_insert_const(matcher->names, *names[name]);
        uint32_t at = first;
        while (at < FF_COUNT(matcher->waiting) && matcher->waiting[at].entries->corpus != entry.corpus)
            at++;
        if (at == FF_COUNT(matcher->waiting))
            arrput(matcher->waiting, (kernel_t){.side = side});
        arrput(matcher->waiting[at].entries, entry);
    }
}

void ff_matcher_add(ff_matcher_t *matcher, ff_entries_t a, ff_entries_t b) {
    bool is_clear = a.count > 0 && b.count > 0 && has_one_corpus(a) && has_one_corpus(b);
    if (is_clear || (a.count > 0 && !ff_final_entry(a.entries, a.count)) ||
        (b.count > 0 && !ff_final_entry(b.entries, b.count))) {
        pass_on(matcher, a, b);
        return;
    }
    hold(matcher, FF_SIDE_A, a);
    hold(matcher, FF_SIDE_B, b);
}

/* Either may be NULL. */
static void settle(ff_matcher_t *matcher, kernel_t *a, kernel_t *b) {
    kernel_t *kernels[] = {a, b};
    ff_entries_t sides[FF_SIDES] = {0};
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        if (kernels[side]) {
            sides[side] = (ff_entries_t){kernels[side]->entries, FF_COUNT(kernels[side]->entries)};
            kernels[side]->is_done = true;
        }
    }
    pass_on(matcher, sides[FF_SIDE_A], sides[FF_SIDE_B]);
}

static void add_part(GString *key, const char *text, size_t size) {
    g_string_append_printf(key, "%zu:", size);
    g_string_append_len(key, text, (gssize)size);
}

/* NULL if the kernel sits the round out. */
static char *key_of(const kernel_t *kernel, shared_t shared) {
    const ff_entry_t *entry = kernel->final;
    /* The corpora of an export only number its lines. */
    if (shared & SAME_CORPUS && entry->corpus[0] == '#')
        return NULL;
    GString *key = g_string_new(NULL);
    const char *name = shared & SAME_SYMBOL ? entry->function : kernel->name;
    const char *file = entry->module + strlen(entry->module);
    while (file > entry->module && !strchr("/(", file[-1])) /* as in lib.a(member.o) */
        file--;
    add_part(key, name, strlen(name));
    add_part(key, entry->gpu, strcspn(entry->gpu, shared & SAME_FEATURES ? "" : ":"));
    add_part(key, entry->corpus, shared & SAME_CORPUS ? strlen(entry->corpus) : 0);
    add_part(key, entry->module, shared & SAME_MODULE ? strlen(entry->module) : 0);
    add_part(key, file, shared & SAME_FILE_NAME ? strcspn(file, ".") : 0);
    if (shared & SAME_FIGURES)
        g_string_append_printf(key, "%" PRIx64, kernel->fingerprint);
    return g_string_free(key, FALSE);
}

/* Within a key, the old side is first, and on each side the largest. */
static int by_key(const void *first, const void *second) {
    const kernel_t *a = first;
    const kernel_t *b = second;
    int order = g_strcmp0(a->key, b->key);
    order = order ? order : FF_COMPARE(a->side, b->side);
    FF_EACH_MEASURE (measure, FF_AT_FINAL)
        order = order ? order : FF_COMPARE(b->final->stored[measure], a->final->stored[measure]);
    order = order ? order : strcmp(a->final->function, b->final->function);
    order = order ? order : strcmp(a->final->module, b->final->module);
    order = order ? order : strcmp(a->final->gpu, b->final->gpu);
    return order ? order : strcmp(a->final->corpus, b->final->corpus);
}

static bool may_match(const kernel_t *a, const kernel_t *b) {
    const char *gpus[] = {a->final->gpu, b->final->gpu};
    return !a->is_done && !b->is_done &&
           (g_str_equal(gpus[0], gpus[1]) || !strchr(gpus[0], ':') || !strchr(gpus[1], ':'));
}

/* The bytes that two symbols share at their start and end. */
static size_t likeness(const char *a, const char *b) {
    size_t sizes[] = {strlen(a), strlen(b)};
    size_t most = MIN(sizes[0], sizes[1]);
    size_t start = 0;
    size_t end = 0;
    while (start < most && a[start] == b[start])
        start++;
    while (start + end < most && a[sizes[0] - end - 1] == b[sizes[1] - end - 1])
        end++;
    return start + end;
}

typedef struct {
    size_t likeness;
    kernel_t *a;
    kernel_t *b;
} candidate_t;

static int by_likeness(const void *first, const void *second) {
    const candidate_t *x = first;
    const candidate_t *y = second;
    int order = FF_COMPARE(y->likeness, x->likeness);
    order = order ? order : FF_COMPARE(x->a, y->a);
    return order ? order : FF_COMPARE(x->b, y->b);
}

/* The old kernels of one key are from `old` to `new`, and the new ones from there to `end`. */
static void match_overloads(ff_matcher_t *matcher, kernel_t *old, kernel_t *new, const kernel_t *end) {
    if (MAX(new - old, end - new) > MAX_OVERLOADS)
        return;
    candidate_t *candidates = NULL;
    for (kernel_t *a = old; a < new; a++)
        for (kernel_t *b = new; b < end; b++)
            arrput(candidates, ((candidate_t){likeness(a->final->function, b->final->function), a, b}));
    FF_SORT(candidates, by_likeness);
    FF_EACH (candidate, candidates)
        if (may_match(candidate->a, candidate->b))
            settle(matcher, candidate->a, candidate->b);
    arrfree(candidates);
}

static void match_by_size(ff_matcher_t *matcher, kernel_t *old, kernel_t *new, const kernel_t *end) {
    for (kernel_t *a = old, *b = new; a < new &&b < end; a++, b++)
        if (may_match(a, b))
            settle(matcher, a, b);
}

static void remove_done(ff_matcher_t *matcher) {
    uint32_t kept = 0;
    FF_EACH (kernel, matcher->waiting) {
        g_clear_pointer(&kernel->key, g_free);
        if (!kernel->is_done) {
            matcher->waiting[kept++] = *kernel;
            continue;
        }
        arrfree(kernel->entries);
        g_free(kernel->name);
    }
    arrsetlen(matcher->waiting, kept);
}

static void match_round(ff_matcher_t *matcher, shared_t shared) {
    FF_EACH (kernel, matcher->waiting)
        kernel->key = key_of(kernel, shared);
    FF_SORT(matcher->waiting, by_key);
    for (uint32_t first = 0, end = 0; first < FF_COUNT(matcher->waiting); first = end) {
        kernel_t *old = &matcher->waiting[first];
        kernel_t *new = old;
        for (; end < FF_COUNT(matcher->waiting) && g_strcmp0(matcher->waiting[end].key, old->key) == 0; end++)
            new += matcher->waiting[end].side == FF_SIDE_A;
        if (old->key)
            (shared & SAME_SYMBOL ? match_by_size : match_overloads)(matcher, old, new,
                                                                     matcher->waiting + end);
    }
    remove_done(matcher);
}

static int by_value(const void *a, const void *b) {
    return FF_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* One more copy of a kernel that has its match neither came nor went. */
static void drop_copies(ff_matcher_t *matcher) {
    for (ff_diff_side_t side = 0; side < FF_SIDES && FF_COUNT(matcher->waiting) > 0; side++)
        FF_SORT(matcher->matched[side], by_value);
    FF_EACH (kernel, matcher->waiting) {
        const uint64_t *matched = matcher->matched[kernel->side];
        kernel->is_done =
            matched && bsearch(&kernel->fingerprint, matched, arrlenu(matched), sizeof *matched, by_value);
    }
    remove_done(matcher);
}

void ff_matcher_finish(ff_matcher_t *matcher) {
    FF_EACH (kernel, matcher->waiting) {
        kernel->final = ff_final_entry(kernel->entries, FF_COUNT(kernel->entries));
        kernel->final = kernel->final ? kernel->final : &arrlast(kernel->entries);
        kernel->fingerprint = ff_kernel_fingerprint(kernel->final);
    }
    const shared_t by_symbol[] = {
        SAME_MODULE | SAME_CORPUS, SAME_MODULE | SAME_FIGURES, SAME_MODULE, SAME_FILE_NAME, SAME_FIGURES, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(by_symbol); i++)
        match_round(matcher, by_symbol[i] | SAME_SYMBOL | SAME_FEATURES);
    match_round(matcher, SAME_SYMBOL | SAME_FILE_NAME);
    match_round(matcher, SAME_SYMBOL);
    drop_copies(matcher);

    FF_EACH (kernel, matcher->waiting)
        kernel->name = ff_demangle_bare(kernel->final->function);
    const shared_t by_name[] = {SAME_FEATURES | SAME_MODULE, SAME_FEATURES | SAME_FILE_NAME, SAME_FEATURES,
                                SAME_FILE_NAME, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
        match_round(matcher, by_name[i]);
    drop_copies(matcher);

    FF_EACH (kernel, matcher->waiting)
        settle(matcher, kernel->side == FF_SIDE_A ? kernel : NULL, kernel->side == FF_SIDE_B ? kernel : NULL);
}

void ff_matcher_destroy(ff_matcher_t *matcher) {
    FF_EACH (kernel, matcher->waiting)
        kernel->is_done = true;
    remove_done(matcher);
    for (ff_diff_side_t side = 0; side < FF_SIDES; side++) {
        ff_rows_clear(&matcher->rows[side]);
        arrfree(matcher->matched[side]);
    }
    arrfree(matcher->waiting);
    arrfree(matcher->pairs);
    g_string_chunk_free(matcher->names);
    g_free(matcher);
}
