/* What the tuner leaves in a code object: a section that is not loaded, and that linkers concatenate.
 *
 * It has a record for each kernel that a candidate won: VERSION, the plain compile's scratch in decimal, the
 * options with single spaces between them, and the kernel's symbol without ".kd". Tabs separate the four, and
 * one or more NULs end the record. */
#pragma once

#define FF_TUNING_SECTION ".framefold.tuning"
#define FF_TUNING_VERSION "1"
