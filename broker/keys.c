#include "broker/keys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

/* The first word of a key's line. ZeroMQ's bare Z85 would not tell a secret from a public key, nor either
 * from a comment: its alphabet has '#'. */
#define PUBLIC_TAG "framefold-public-1"
#define SECRET_TAG "framefold-secret-1"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    Z85_KEY_SIZE = 41,
};

/* Where the keys of one kind go. */
typedef struct {
    bool secret;
    ff_key_visitor_fn visit;
    void *context;
    size_t count;
} reader_t;

char *ff_curve_key_text(const ff_curve_key_t *key) {
    return g_base64_encode(key->bytes, sizeof key->bytes);
}

static bool decode_key(const char *text, ff_curve_key_t *key) {
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    if (size != sizeof key->bytes)
        return false;
    memcpy(key->bytes, bytes, size);
    /* GLib skips what is not Base64. */
    g_autofree char *canonical = ff_curve_key_text(key);
    return g_str_equal(canonical, text);
}

/* Cuts the first word off *rest. */
static const char *take_word(char **rest) {
    char *word = *rest;
    char *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

static bool read_line(reader_t *reader, char *line, GError **error) {
    /* On any line, because lists are made with cat. */
    if (g_str_has_prefix(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    g_strstrip(line);
    if (!*line || *line == '#')
        return true;
    const char *wanted = reader->secret ? SECRET_TAG : PUBLIC_TAG;
    const char *tag = take_word(&line);
    if (g_str_equal(tag, reader->secret ? PUBLIC_TAG : SECRET_TAG))
        return FF_FAIL(error, FF_ERROR_USAGE, "%s",
                       reader->secret ? "this is a public key; give the secret one, NAME.key"
                                      : "this is a secret key; give the public one, NAME.pub");
    if (!g_str_equal(tag, wanted))
        return FF_FAIL(error, FF_ERROR_USAGE, "expected '%s KEY', as framefold keygen writes it", wanted);
    ff_curve_key_t key;
    if (!decode_key(take_word(&line), &key))
        return FF_FAIL(error, FF_ERROR_USAGE, "the key is damaged: it must be %d bytes in Base64",
                       FF_CURVE_KEY_BYTES);
    g_autofree char *label = g_utf8_make_valid(line + strspn(line, "#" BLANKS), -1);
    reader->visit(&key, label, reader->context);
    reader->count++;
    return true;
}

/* g_file_get_contents() has no limit. */
static bool load_text(const char *path, GString *text, GError **error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FF_FAIL(error, FF_ERROR_USAGE, "cannot read the key file %s: %s", path, g_strerror(errno));
    char block[BUFSIZ];
    while (text->len <= FF_MAX_KEY_FILE_BYTES && !feof(file) && !ferror(file))
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return FF_FAIL(error, FF_ERROR_USAGE, "cannot read the key file %s: %s", path, g_strerror(cause));
    if (text->len > FF_MAX_KEY_FILE_BYTES)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s is larger than the %d MiB that a key file may have", path,
                       FF_MAX_KEY_FILE_BYTES >> 20);
    if (strlen(text->str) != text->len)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s is binary or UTF-16, and a key file is UTF-8", path);
    return true;
}

static bool read_file(reader_t *reader, const char *path, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (!load_text(path, text, error))
        return false;
    char *rest = text->str;
    for (size_t number = 1; rest; number++) {
        if (!read_line(reader, strsep(&rest, "\n"), error)) {
            g_prefix_error(error, "%s:%zu: ", path, number);
            return false;
        }
    }
    return true;
}

static bool read_folder(reader_t *reader, const char *path, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
    if (!folder)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s", cause->message);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (*name != '.' && g_str_has_suffix(name, ".pub") && !read_file(reader, file, error))
            return false;
    }
    return true;
}

bool ff_key_list_read(const char *path, ff_key_visitor_fn visit, void *context, GError **error) {
    reader_t reader = {.visit = visit, .context = context};
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    if (!(is_folder ? read_folder : read_file)(&reader, path, error))
        return false;
    if (reader.count == 0)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s holds no key%s", path, is_folder ? " in a .pub file" : "");
    return true;
}

static void copy_key(const ff_curve_key_t *key, G_GNUC_UNUSED const char *label, void *copy) {
    *(ff_curve_key_t *)copy = *key;
}

static bool read_only_key(const char *path, bool secret, ff_curve_key_t *key, GError **error) {
    reader_t reader = {.secret = secret, .visit = copy_key, .context = key};
    if (!read_file(&reader, path, error))
        return false;
    if (reader.count != 1)
        return FF_FAIL(error, FF_ERROR_USAGE, "%s must hold one key, and holds %zu", path, reader.count);
    return true;
}

bool ff_secret_key_read(const char *path, ff_curve_key_t *key, GError **error) {
    if (!read_only_key(path, true, key, error))
        return false;
    struct stat file;
    if (stat(path, &file) == 0 && (file.st_mode & S_IROTH))
        return FF_FAIL(error, FF_ERROR_USAGE, "every user may read the secret key %s; give it mode 600",
                       path);
    return true;
}

static bool derive_public_key(const ff_curve_key_t *secret, ff_curve_key_t *public, GError **error) {
    char secret_z85[Z85_KEY_SIZE];
    char public_z85[Z85_KEY_SIZE];
    zmq_z85_encode(secret_z85, secret->bytes, sizeof secret->bytes);
    if (zmq_curve_public(public_z85, secret_z85) != 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot use a CURVE key: %s", zmq_strerror(errno));
    zmq_z85_decode(public->bytes, public_z85);
    return true;
}

bool ff_credentials_read(const ff_key_files_t *files, ff_credentials_t *credentials, GError **error) {
    if (!files->key)
        return FF_FAIL(error, FF_ERROR_USAGE, "the broker's key is given, but not --key or FRAMEFOLD_KEY");
    if (!files->broker_key)
        return FF_FAIL(error, FF_ERROR_USAGE, "a key is given, but not --broker-key or FRAMEFOLD_BROKER_KEY");
    return ff_secret_key_read(files->key, &credentials->secret, error) &&
           derive_public_key(&credentials->secret, &credentials->public, error) &&
           read_only_key(files->broker_key, false, &credentials->broker, error);
}

static bool write_key(const char *path, bool secret, const char *z85, const char *label, GError **error) {
    ff_curve_key_t key;
    zmq_z85_decode(key.bytes, z85);
    g_autofree char *text = ff_curve_key_text(&key);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, secret ? 0600 : 0644);
    if (fd < 0)
        return FF_FAIL(error, FF_ERROR_INPUT, "cannot create %s: %s", path, g_strerror(errno));
    bool written =
        dprintf(fd, "%s %s %s\n", secret ? SECRET_TAG : PUBLIC_TAG, text, label) > 0 && fsync(fd) == 0;
    if (!written) {
        g_set_error(error, FF_ERROR, FF_ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
        unlink(path);
    }
    close(fd);
    return written;
}

bool ff_key_pair_create(const char *stem, GError **error) {
    g_autofree char *label = g_path_get_basename(stem);
    /* A line break in the label would add a line to every list that the key is put in. */
    if (!*stem || g_str_has_suffix(stem, "/") || strpbrk(label, "\r\n"))
        return FF_FAIL(error, FF_ERROR_USAGE, "'%s' cannot name a key: write NAME or FOLDER/NAME", stem);
    char public[Z85_KEY_SIZE];
    char secret[Z85_KEY_SIZE];
    if (zmq_curve_keypair(public, secret) != 0)
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot make a CURVE key: %s", zmq_strerror(errno));
    g_autofree char *secret_path = g_strconcat(stem, ".key", NULL);
    g_autofree char *public_path = g_strconcat(stem, ".pub", NULL);
    if (!write_key(secret_path, true, secret, label, error))
        return false;
    if (write_key(public_path, false, public, label, error))
        return true;
    unlink(secret_path);
    return false;
}
