#include "report/stats/words.h"

#include "report/text/escape.h"

#include <inttypes.h>

G_GNUC_PRINTF(1, 2) static ff_phrase_t phrase_of(const char *format, ...) {
    ff_phrase_t phrase;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

ff_phrase_t ff_counted(uint64_t count, const char *noun) {
    return phrase_of("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

ff_phrase_t ff_percent_change(int64_t old, int64_t new) {
    if (old == FF_UNKNOWN || new == FF_UNKNOWN)
        return phrase_of("-");
    if (old == 0 && new != 0)
        return phrase_of("was 0");
    return old == new ? phrase_of("0.00%%") : phrase_of("%+.2f%%", 100 * (double)(new - old) / (double)old);
}

ff_phrase_t ff_percent_saved(int64_t before, int64_t after) {
    if (before == FF_UNKNOWN)
        return phrase_of("-");
    if (before == 0 && after != 0)
        return phrase_of("grew");
    return phrase_of("%.1f%%", before ? 100 * (double)(before - after) / (double)before : 0);
}

const char *ff_heading(ff_measure_t measure) {
    static const char *const longer[FF_MEASURE_COUNT] = {
        [FF_MEASURE_FRAME_BEFORE] = "frame before",
        [FF_MEASURE_WAVE_AFTER] = "frame of a wave",
        [FF_MEASURE_LANES_AFTER] = "SGPR spill space",
        [FF_MEASURE_COPIES_AFTER] = "register copies",
    };
    return longer[measure] ? longer[measure] : ff_measures[measure].heading;
}

const char *ff_unit_words(ff_measure_t measure) {
    static const char *const others[FF_MEASURE_COUNT] = {
        [FF_MEASURE_LANES_AFTER] = "VGPR lanes",   [FF_MEASURE_COPIES_AFTER] = "instructions",
        [FF_MEASURE_LDS] = "bytes per workgroup",  [FF_MEASURE_CODE_BYTES] = "bytes",
        [FF_MEASURE_OCCUPANCY] = "waves per SIMD",
    };
    static const char *const usual[] = {
        [FF_UNIT_BYTES] = "bytes per lane", [FF_UNIT_COUNT] = "registers", [FF_UNIT_FLAG] = "kernels"};
    if (ff_measures[measure].source == FF_SOURCE_PER_WAVE)
        return "bytes per wave";
    return others[measure] ? others[measure] : usual[ff_measures[measure].unit];
}

ff_phrase_t ff_total_words(ff_measure_t measure) {
    const char *const totals[] = {[FF_TOTAL_SUM] = "total", "maximum", "minimum"};
    return phrase_of("%s %s", totals[ff_measures[measure].total], ff_measures[measure].words);
}

ff_phrase_t ff_scope(const ff_query_t *query, const char *latest) {
    return query->has_stage ? phrase_of("at the stage %s", ff_stage_name(query->stage))
                            : phrase_of("at its %s stage", latest);
}

static ff_phrase_t unjudged(uint64_t failed) {
    return failed ? phrase_of(", and %s failed and cannot be judged", ff_counted(failed, "record").text)
                  : (ff_phrase_t){""};
}

ff_phrase_t ff_stats_outcome(const ff_stats_t *stats) {
    uint64_t over = stats->lists[FF_LIST_OVER_BUDGET].count;
    return phrase_of("%s: %s over the budget of %s%s", ff_stats_within_budget(stats) ? "Passed" : "FAILED",
                     over ? ff_counted(over, "function").text : "no function",
                     ff_counted((uint64_t)stats->query.gate, "byte").text,
                     unjudged(stats->lists[FF_LIST_FAILED].count).text);
}

ff_phrase_t ff_diff_outcome(const ff_diff_t *diff) {
    const ff_query_t *query = &diff->query;
    uint64_t grown = diff->lists[FF_DIFF_GROWN].count;
    uint64_t missing = diff->lists[FF_DIFF_MISSING].count;
    uint64_t broke = diff->lists[FF_DIFF_BROKE].count;
    bool is_in_bytes = true;
    FF_EACH_MEASURE (measure, 0)
        is_in_bytes &= !(query->measures >> measure & 1) || ff_measures[measure].unit != FF_UNIT_COUNT;
    bool is_dynamic = false;
    FF_EACH (item, diff->lists[FF_DIFF_GROWN].items)
        is_dynamic |= item->measure == FF_MEASURE_DYNAMIC_STACK;
    ff_phrase_t limit =
        is_in_bytes ? ff_counted((uint64_t)query->gate, "byte") : phrase_of("%" PRId64, query->gate);
    ff_phrase_t growth =
        phrase_of("%s %s by more than %s%s%s", grown ? ff_counted(grown, "function").text : "no function",
                  is_in_bytes ? "grew" : "got worse", limit.text,
                  is_dynamic ? " or gained a dynamic stack" : "", query->fails_on_missing ? ", and " : "");
    ff_phrase_t loss = phrase_of("%s went", missing ? ff_counted(missing, "function").text : "no function");
    return phrase_of("%s: %s%s%s", ff_diff_passes_gate(diff) ? "Passed" : "FAILED",
                     ff_gates_growth(query) ? growth.text : "", query->fails_on_missing ? loss.text : "",
                     unjudged(broke).text);
}

void ff_append_line(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ff_append_printable(out, text);
    g_string_append_c(out, '\n');
}
