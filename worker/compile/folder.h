#pragma once

/* Removes a private folder and all that is in it. It follows no link, and needs only libc. */
void ff_folder_remove(const char *path);
