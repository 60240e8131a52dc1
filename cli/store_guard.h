/* LMDB trusts its page headers, and crashes on a damaged one. */
#pragma once

/* From now on, a crash that a damaged store explains gives a message and FF_EXIT_TROUBLE. Any other crash
 * stays one. */
void ff_guard_stores(void);
