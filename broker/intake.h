/* Bounds what libzmq holds of a message that is still arriving on a TCP connection. libzmq limits only the
 * size of a frame, and shows no part of a message until its last. Bytes on the wire are no measure either,
 * since an empty frame of 2 takes 64. So this watches glibc's heap.
 *
 * A message can pass the bound by what arrives before the first check and after the last, which is late while
 * the broker hashes a large input. Large payloads of protocol 1 that arrive together can be cut off too, and
 * their clients then ask again. */
#pragma once

#include <glib.h>

/* An accepted connection, which `intake` has by its descriptor. A message resets it to zeros. */
typedef struct {
    guint64 received;  /* at the first check since then */
    size_t least_heap; /* since it was found to have sent much more */
} ff_connection_t;

void ff_intake_note_message(GHashTable *intake, int descriptor);

/* Shuts down each connection during whose unfinished message the heap has grown too much. Gives their number.
 */
unsigned ff_intake_check(GHashTable *intake);
