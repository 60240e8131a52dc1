/* The services on labels, from the bytes of a call to those of its reply. */
#pragma once

#include "broker/services.h"
#include "store/store.h"

enum {
    FF_MAX_ENTRIES_PER_CALL = 8192,
    FF_MAX_LABEL_CALL_BYTES = 20 << 20,
};

bool ff_is_label_service(uint32_t service);
bool ff_label_service_writes(ff_service_t service);

/* Takes any bytes. It is thread-safe, and may wait for the disk. */
GBytes *ff_label_serve(ff_store_t *store, ff_service_t service, GBytes *payload, GError **error);
