/* Looks up a MIR file's functions, submits it if any is missing, and prints their frames.
 *
 *     cc lookup_or_submit.c $(pkg-config --cflags --libs framefold) -o lookup_or_submit
 *     ./lookup_or_submit kernel.mir [rewritten.mir]
 */
#include <framefold.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* MIR holds no NUL, so this reads all of it. */
static char *read_text(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (file)
        fclose(file);
    *size = length < 0 ? 0 : (size_t)length;
    return text;
}

static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return true;
    perror(path);
    return false;
}

static bool has_miss(const framefold_reply_t *reply) {
    const framefold_function_t *function;
    for (size_t i = 0; (function = framefold_reply_function(reply, i)); i++)
        if (function->status == FRAMEFOLD_MISS)
            return true;
    return false;
}

static bool print_frames(const framefold_reply_t *reply) {
    bool all_well = true;
    const framefold_function_t *function;
    for (size_t i = 0; (function = framefold_reply_function(reply, i)); i++) {
        if (function->status == FRAMEFOLD_OK)
            printf("%s: %" PRIu64 " -> %" PRIu64 " bytes (%s)\n", function->name, function->frame_before,
                   function->frame_after, function->cached ? "cached" : "computed");
        else
            fprintf(stderr, "%s\n", function->error);
        all_well = all_well && function->status == FRAMEFOLD_OK;
    }
    return all_well;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("Usage: lookup_or_submit FILE [OUTPUT]\n", stderr);
        return 2;
    }
    const char *path = argv[1];
    const char *output = argv[2];
    size_t size = 0;
    char *mir = read_text(path, &size);
    if (!mir) {
        perror(path);
        return 2;
    }

    char *error = NULL;
    framefold_client_t *client = framefold_client_new(NULL, &error);
    framefold_reply_t *reply = client ? framefold_lookup(client, path, mir, size, &error) : NULL;
    if (reply && (has_miss(reply) || output)) {
        framefold_reply_destroy(reply);
        reply = framefold_submit(client, path, mir, size, &error);
    }
    if (!reply)
        fprintf(stderr, "%s\n", error);
    bool all_well = reply && print_frames(reply);
    if (reply && output)
        all_well = write_text(output, framefold_reply_mir(reply, NULL)) && all_well;

    framefold_reply_destroy(reply);
    framefold_client_destroy(client);
    free(error);
    free(mir);
    return all_well ? 0 : 1;
}
