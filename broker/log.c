#include "broker/log.h"

void ff_log(ff_log_fn log, const char *format, ...) {
    if (!log)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log(line);
}
