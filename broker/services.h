/* What a client may call a broker for, besides results. The numbers are on the wire. */
#pragma once

typedef enum {
    FF_SERVICE_STATUS = 1, /* takes nothing, and gives a Status of wire.proto */

    /* These take a LabelCall and give a LabelReply of label.proto. */
    FF_SERVICE_LABEL_WRITE,
    FF_SERVICE_LABEL_KEEP,
    FF_SERVICE_LABEL_REMOVE,
    FF_SERVICE_LABEL_LIST,
    FF_SERVICE_LABEL_PAGE,
    FF_SERVICE_LABEL_BODY,
} ff_service_t;
