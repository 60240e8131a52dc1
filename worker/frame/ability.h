/* Frame jobs, as proto/key.h describes them. The outcome is an encoded Result. */
#pragma once

#include "worker/ability.h"

ff_ability_t ff_frame_ability(void);
