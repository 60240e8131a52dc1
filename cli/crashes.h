/* LMDB crashes on a damaged page, and GLib and libzmq when memory or threads run out. */
#pragma once

/* From now on, a crash that one of these explains gives a message and FF_EXIT_TROUBLE. Any other crash stays
 * one. */
void ff_explain_crashes(void);
