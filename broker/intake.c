#include "broker/intake.h"

#include <linux/tcp.h>
#include <malloc.h>
#include <netinet/in.h>
#include <sys/socket.h>

enum {
    WATCHED_BYTES = 1 << 20,    /* on the wire, which is more than any message of protocol 2 */
    MAX_GROWTH_BYTES = 1 << 30, /* room for the largest payloads of several peers of protocol 1 */
};

void ff_intake_note_message(GHashTable *intake, int descriptor) {
    ff_connection_t *connection = g_hash_table_lookup(intake, GINT_TO_POINTER(descriptor));
    if (connection)
        *connection = (ff_connection_t){0};
}

static gboolean shut_down_if_over(void *descriptor, void *value, G_GNUC_UNUSED void *context) {
    ff_connection_t *connection = value;
    struct tcp_info info = {0};
    getsockopt(GPOINTER_TO_INT(descriptor), IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    connection->received = connection->received ? connection->received : info.tcpi_bytes_received;
    if (info.tcpi_bytes_received < connection->received + WATCHED_BYTES)
        return FALSE;
    struct mallinfo2 usage = mallinfo2();
    size_t heap = usage.uordblks + usage.hblkhd;
    connection->least_heap = connection->least_heap ? MIN(connection->least_heap, heap) : heap;
    return heap - connection->least_heap > MAX_GROWTH_BYTES &&
           shutdown(GPOINTER_TO_INT(descriptor), SHUT_RDWR) == 0;
}

unsigned ff_intake_check(GHashTable *intake) {
    return g_hash_table_foreach_remove(intake, shut_down_if_over, NULL);
}
