#include "broker/endpoint.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* NULL if the endpoint has another scheme. */
static const char *address_in(const char *endpoint, const char *scheme) {
    return g_str_has_prefix(endpoint, scheme) ? endpoint + strlen(scheme) : NULL;
}

static bool has_host_and_port(const char *address, bool listening) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address)
        return false;
    return (listening && g_str_equal(colon + 1, "*")) ||
           g_ascii_string_to_unsigned(colon + 1, 10, listening ? 0 : 1, G_MAXUINT16, NULL, NULL);
}

static bool check_form(const char *endpoint, bool listening, GError **error) {
    const char *tcp = address_in(endpoint, "tcp://");
    const char *ipc = address_in(endpoint, "ipc://");
    const char *name = ipc ? ipc : address_in(endpoint, "inproc://");
    if (tcp ? !has_host_and_port(tcp, listening) : !name || !*name)
        return FF_FAIL(error, FF_ERROR_USAGE, "'%s' is no endpoint: write tcp://HOST:PORT or ipc://PATH",
                       endpoint);
    struct sockaddr_un address;
    if (ipc && strlen(ipc) >= sizeof address.sun_path)
        return FF_FAIL(error, FF_ERROR_USAGE,
                       "the path in %s is longer than the %zu bytes that a socket allows", endpoint,
                       sizeof address.sun_path - 1);
    return true;
}

bool ff_endpoint_check(const char *endpoint, GError **error) {
    return check_form(endpoint, false, error);
}

static bool is_loopback(const char *address) {
    g_autofree char *host = g_strndup(address, strrchr(address, ':') - address);
    struct in_addr ipv4;
    if (inet_pton(AF_INET, host, &ipv4) == 1)
        return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return g_str_equal(host, "[::1]") || g_str_equal(host, "localhost");
}

static bool is_listened_on(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    bool connected = connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    close(fd);
    return connected;
}

bool ff_endpoint_check_listen(const char *endpoint, bool any_host, GError **error) {
    if (!check_form(endpoint, true, error))
        return false;
    const char *tcp = address_in(endpoint, "tcp://");
    if (tcp && !any_host && !is_loopback(tcp)) {
        return FF_FAIL(error, FF_ERROR_USAGE,
                       "%s is not a loopback address, and anyone who reached it could store wrong results; "
                       "give --key, --clients and --workers, or --insecure if you trust the network",
                       endpoint);
    }
    const char *path = address_in(endpoint, "ipc://");
    struct stat file;
    if (path && stat(path, &file) == 0 && (!S_ISSOCK(file.st_mode) || is_listened_on(path)))
        return FF_FAIL(error, FF_ERROR_UNAVAILABLE, "cannot listen on %s: %s", endpoint,
                       S_ISSOCK(file.st_mode) ? "it is in use" : "a file is in the way");
    return true;
}

char *ff_endpoint_new_inproc(void) {
    static int count;
    return g_strdup_printf("inproc://framefold-%d", g_atomic_int_add(&count, 1));
}

bool ff_endpoint_is_inproc(const char *endpoint) {
    return address_in(endpoint, "inproc://") != NULL;
}
