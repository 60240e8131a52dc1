#include "cli/kernel_output.h"

#include "report/explain/names.h"

static void print_json(const ff_built_kernel_t *kernel, json_t *more) {
    const ff_entry_t *entry = &kernel->entry;
    g_autofree char *demangled = ff_demangle(entry->function);
    json_auto_t *object = ff_json_object();
    json_object_set_new(object, "file", ff_json_text(kernel->file));
    json_object_set_new(object, "module", ff_json_text(entry->module));
    json_object_set_new(object, "function", ff_json_text(entry->function));
    json_object_set_new(object, "demangled", ff_json_text(demangled));
    json_object_set_new(object, "gpu", ff_json_text(entry->gpu));
    ff_json_set_figures(object, entry);
    json_object_set_new(object, "launch_bound",
                        kernel->launch_bound ? json_integer(kernel->launch_bound) : json_null());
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
        ff_label_writer_add(output->label, &kernel->entry);
}

bool ff_kernel_output_finish(ff_kernel_output_t *output, GError **error) {
    if (output->has_kernels && output->table)
        ff_scan_table_print(output->table);
    if (!output->label || ff_label_writer_finish(output->label, error))
        return true;
    g_prefix_error(error, "the label is incomplete: ");
    return false;
}
