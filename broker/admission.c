#include "broker/admission.h"

const ff_admission_t ff_admission_open = {.as_client = true, .as_worker = true};
