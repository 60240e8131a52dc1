#include "cli/progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    BAR_WIDTH = 30,
    REDRAW_MICROSECONDS = 100000,
};

static int terminal_width(void) {
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void draw(ff_progress_t *progress) {
    int percent = progress->bytes ? (int)(100 * progress->bytes_done / progress->bytes) : 0;
    g_autofree char *bar = g_strnfill((size_t)(percent * BAR_WIDTH / 100), '#');
    g_autofree char *line = g_strdup_printf("%3d%% [%-*s] %u/%u files", percent, BAR_WIDTH, bar,
                                            progress->files_done, progress->files);
    /* A line that wrapped could not be erased. */
    fprintf(stderr, ERASE_LINE "%.*s", terminal_width() - 1, line);
    progress->visible = true;
    progress->drawn_at = g_get_monotonic_time();
}

void ff_progress_start(ff_progress_t *progress, uint32_t files, uint64_t bytes) {
    bool enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    *progress = (ff_progress_t){.enabled = enabled, .files = files, .bytes = bytes};
    if (enabled)
        draw(progress);
}

void ff_progress_advance(ff_progress_t *progress, uint64_t bytes) {
    progress->files_done++;
    progress->bytes_done += bytes;
    if (progress->enabled &&
        (!progress->visible || g_get_monotonic_time() - progress->drawn_at >= REDRAW_MICROSECONDS))
        draw(progress);
}

void ff_progress_hide(ff_progress_t *progress) {
    if (progress->visible)
        fputs(ERASE_LINE, stderr);
    progress->visible = false;
}
