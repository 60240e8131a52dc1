#include "report/why/sources.h"

/* A figure that depends on a function of another file is a formula, and stays absent. */
static void read_figure(ff_entry_t *entry, ff_span_t line) {
    static const struct {
        const char *start;
        ff_measure_t measure;
    } comments[] = {{"; ScratchSize: ", FF_MEASURE_SCRATCH},
                    {"; NumVgprs: ", FF_MEASURE_VGPRS},
                    {"; TotalNumVgprs: ", FF_MEASURE_VGPRS},
                    {"; Occupancy: ", FF_MEASURE_OCCUPANCY}};
    for (size_t i = 0; i < G_N_ELEMENTS(comments); i++) {
        guint64 value = 0;
        if (ff_span_starts(line, comments[i].start) &&
            g_ascii_string_to_unsigned(ff_span_show(line).text + strlen(comments[i].start), 10, 0, UINT32_MAX,
                                       &value, NULL))
            ff_entry_set(entry, comments[i].measure, value);
    }
}

ff_entry_t **ff_why_kernels_of_assembly(GBytes *assembly, const char *gpu) {
    static const char opening[] = "; -- Begin function ";
    size_t size = 0;
    const char *data = g_bytes_get_data(assembly, &size);
    ff_entry_t **kernels = NULL;
    ff_entry_t *kernel = NULL;
    g_autoptr(GString) name = g_string_new(NULL);
    for (ff_span_t rest = size ? (ff_span_t){data, data + size} : ff_span_of(""); !ff_span_is_empty(rest);) {
        ff_span_t line = ff_span_take_line(&rest);
        const char *begin = memmem(line.begin, ff_span_length(line), opening, strlen(opening));
        if (begin) {
            ff_span_append(g_string_truncate(name, 0), (ff_span_t){begin + strlen(opening), line.end});
            kernel = NULL;
        } else if (ff_span_is(line, "; Kernel info:")) {
            kernel = ff_entry_copy(&(ff_entry_t){"", "", name->str, gpu, .stage = FF_STAGE_FINAL});
            arrput(kernels, kernel);
        } else if (kernel) {
            read_figure(kernel, line);
        }
    }
    return kernels;
}
