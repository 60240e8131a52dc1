#include "cli/kernel_output.h"

#include "report/explain/names.h"

static json_t *json_of_measure(const ff_entry_t *entry, ff_measure_t measure) {
    int64_t value =
        measure == FF_MEASURE_SCRATCH_PLAIN ? ff_entry_plain_scratch(entry) : ff_entry_get(entry, measure);
    if (value == FF_UNKNOWN)
        return json_null();
    return ff_measures[measure].unit == FF_UNIT_FLAG ? json_boolean(value) : json_integer(value);
}

static json_t *json_unless_zero(uint32_t value) {
    return value ? json_integer(value) : json_null();
}

static void print_json(const ff_built_kernel_t *kernel, json_t *more) {
    const ff_entry_t *entry = &kernel->entry;
    g_autofree char *demangled = ff_demangle(entry->function);
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(kernel->file));
    json_object_set_new(object, "module", ff_json_text(entry->module));
    json_object_set_new(object, "function", ff_json_text(entry->function));
    json_object_set_new(object, "demangled", ff_json_text(demangled));
    json_object_set_new(object, "gpu", ff_json_text(entry->gpu));
    FF_EACH_MEASURE (measure, FF_AT_FINAL)
        if (ff_measures[measure].source == FF_SOURCE_STORED)
            json_object_set_new(object, ff_measures[measure].name, json_of_measure(entry, measure));
    json_object_set_new(object, "tuning", ff_json_words(entry->tuning));
    json_object_set_new(object, "wave_size", json_unless_zero(entry->wave_size));
    json_object_set_new(object, "launch_bound", json_unless_zero(kernel->launch_bound));
    if (more)
        json_object_update(object, more);
    ff_json_print_line(object);
}

void ff_kernel_output_add(ff_kernel_output_t *output, const ff_built_kernel_t *kernel, json_t *more) {
    output->has_kernels = true;
    if (output->table)
        ff_scan_table_add(output->table, kernel);
    else
        print_json(kernel, more);
    if (output->label)
        ff_label_writer_add(output->label, &kernel->entry, NULL, NULL);
}

bool ff_kernel_output_finish(ff_kernel_output_t *output, GError **error) {
    if (output->has_kernels && output->table)
        ff_scan_table_print(output->table);
    if (!output->label || ff_label_writer_finish(output->label, error))
        return true;
    g_prefix_error(error, "the label is incomplete: ");
    return false;
}
