/* What the name of a register class says, and so what is known of the register behind an operand. */
#pragma once

#include "proto/function.h"

enum {
    FF_IN_SGPRS = 1 << 0,
    FF_IN_VGPRS = 1 << 1,
    FF_IN_AGPRS = 1 << 2,
};

typedef struct {
    uint8_t files;     /* FF_IN_*; 0 if the class is unknown */
    uint8_t halves;    /* an unknown class is taken to be the widest */
    uint8_t alignment; /* in halves */
    uint8_t excluded;  /* a bit for each group of registers that the class lacks */
} ff_check_class_t;

ff_check_class_t ff_check_class(const char *name);

/* The class of `halves` halves from half `first` of a known class. */
ff_check_class_t ff_check_class_part(ff_check_class_t whole, uint32_t first, uint32_t halves);

/* What a register of class `new` may lack that an instruction could ask of `old`; NULL if nothing. */
const char *ff_check_class_loss(ff_check_class_t old, ff_check_class_t new);
