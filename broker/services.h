/* What a client may call a broker for, besides results. The numbers are on the wire. */
#pragma once

typedef enum {
    FF_SERVICE_STATUS = 1, /* takes nothing, and gives a Status of wire.proto */

    /* These take a LabelCall and give a LabelReply of label.proto. Any client may write or remove any label.
     * All but LIST take `label`. */

    /* Takes 1 to 8,192 `entries`, `have_bodies` and `variable_fingerprints`. Gives `wanted` once all are on
     * disk. If one is invalid, none is written. */
    FF_SERVICE_LABEL_WRITE,
    FF_SERVICE_LABEL_KEEP, /* takes `kept` for a wanted entry, whose key its body and recipe must have */
    FF_SERVICE_LABEL_REMOVE,
    FF_SERVICE_LABEL_LIST, /* gives `labels` */
    /* Takes `from` and `knows_final`. Gives about 1 MiB of `entries`, in whole functions by rising id, with
     * their `ids`, the label in `labels`, and `next`. */
    FF_SERVICE_LABEL_PAGE,
    FF_SERVICE_LABEL_BODY, /* takes `from`; gives one `kept`, if there is any, and `next` */
} ff_service_t;
