#include "proto/error.h"

GQuark ff_error_quark(void) {
    return g_quark_from_static_string("framefold-error");
}

/* GLib 2.74 makes its C locale on first use. A thread that has to wait for that is left with errno set, which
 * g_ascii_string_to_unsigned() takes for a bad number. So it is made before there are threads, from this file
 * because every program links it. */
__attribute__((constructor)) static void make_c_locale(void) {
    g_ascii_strtoull("0", NULL, 10);
}
