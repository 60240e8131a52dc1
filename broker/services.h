/* What a client may call a broker for, besides results. The numbers are on the wire. */
#pragma once

typedef enum {
    FF_SERVICE_STATUS = 1, /* takes nothing, and gives a Status of wire.proto */
} ff_service_t;
