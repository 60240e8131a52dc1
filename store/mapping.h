/* Pages of data.mdb that were read count as the process's memory until it lets go of them, and a store can be
 * far larger than all else that it holds. Private to store/. */
#pragma once

/* Lets go of the shared mapping that holds `address`, if any does. Its pages stay in the kernel's cache, and
 * pointers into it stay valid. */
void ff_mapping_let_go(const void *address);
