/* How a broker or a worker tells of peers that come, go or misbehave. */
#pragma once

#include <glib.h>

/* Gets one line without its newline, on a thread of the broker or worker. */
typedef void (*ff_log_fn)(const char *line);

/* Does nothing if `log` is NULL. */
G_GNUC_PRINTF(2, 3) void ff_log(ff_log_fn log, const char *format, ...);
