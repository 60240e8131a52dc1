#pragma once

/* Removes a file, or a folder with all that it holds. It follows no link, needs only libc, and is safe in a
 * signal handler. */
void ff_folder_remove(const char *path);
