/* The broker target's calls on labels. */
#pragma once

#include "store/store.h"
#include "tests/fuzz/script.h"

/* A LabelCall that suits every service on labels. Some are malformed. */
GBytes *ff_label_call_from(ff_script_t *script);

/* Aborts unless every label reads back whole, and can be removed. */
void ff_labels_verify_and_remove(ff_store_t *store);
