/* AMDGPU physical registers and subregister indices, as numbers.
 *
 * Both are counted in *halves* of 16 bits, the smallest part that has a name. So $vgpr2_vgpr3 is four
 * halves from half 4 of the VGPR file, and sub1_hi16 is one half from half 3. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FF_FILE_NONE, /* $noreg */
    FF_FILE_SGPR,
    FF_FILE_VGPR,
    FF_FILE_AGPR,
    FF_FILE_TTMP,
    FF_FILE_SPECIAL, /* vcc, exec, m0 and the like, whose parts overlap */
    FF_FILE_NAMED,   /* any other: `first` is an index into the function's names */
} ff_register_file_t;

enum {
    FF_MAX_REGISTER_HALVES = 64, /* the widest tuple */
    FF_MAX_FILE_HALVES = 2048,   /* the largest file */
};

typedef uint32_t ff_physreg_t;

#define FF_PHYSREG(file, first, halves) ((ff_physreg_t)(first) << 10 | (ff_physreg_t)(halves) << 3 | (file))

enum {
    FF_NOREG = 0,
    FF_VCC = FF_PHYSREG(FF_FILE_SPECIAL, 0, 4),
    FF_VCC_LO = FF_PHYSREG(FF_FILE_SPECIAL, 0, 2),
    FF_VCC_HI = FF_PHYSREG(FF_FILE_SPECIAL, 2, 2),
    FF_EXEC = FF_PHYSREG(FF_FILE_SPECIAL, 4, 4),
    FF_EXEC_LO = FF_PHYSREG(FF_FILE_SPECIAL, 4, 2),
    FF_EXEC_HI = FF_PHYSREG(FF_FILE_SPECIAL, 6, 2),
    FF_M0 = FF_PHYSREG(FF_FILE_SPECIAL, 8, 2),
    FF_SCC = FF_PHYSREG(FF_FILE_SPECIAL, 10, 2),
    FF_MODE = FF_PHYSREG(FF_FILE_SPECIAL, 12, 2),
};

static inline ff_register_file_t ff_physreg_file(ff_physreg_t reg) {
    return (ff_register_file_t)(reg & 7);
}

static inline uint32_t ff_physreg_first(ff_physreg_t reg) {
    return reg >> 10;
}

static inline uint32_t ff_physreg_halves(ff_physreg_t reg) {
    return reg >> 3 & 127;
}

/* The 32-bit register at position `dword` of a tuple. */
static inline ff_physreg_t ff_physreg_dword(ff_physreg_t tuple, uint32_t dword) {
    return FF_PHYSREG(ff_physreg_file(tuple), ff_physreg_first(tuple) + 2 * dword, 2);
}

static inline bool ff_physregs_overlap(ff_physreg_t a, ff_physreg_t b) {
    return ff_physreg_file(a) == ff_physreg_file(b) &&
           ff_physreg_first(a) < ff_physreg_first(b) + ff_physreg_halves(b) &&
           ff_physreg_first(b) < ff_physreg_first(a) + ff_physreg_halves(a);
}

/* The register that has only a name, such as $src_private_base. */
static inline ff_physreg_t ff_physreg_named(uint32_t name) {
    return FF_PHYSREG(FF_FILE_NAMED, name, 1);
}

/* Reads a name without its `$`. False if it is none of the numbered or special registers. */
bool ff_physreg_parse(const char *name, size_t length, ff_physreg_t *reg);

/* Appends the name without its `$`. `names` are those of the register's function. */
void ff_physreg_format(ff_physreg_t reg, char *const *names, GString *out);

/* Whether `reg` can be spelt, in a function with `name_count` names. */
bool ff_physreg_is_valid(ff_physreg_t reg, uint32_t name_count);

/* A subregister index: 0 for the whole register, a run of halves, or FF_SUBREG_NAMED with the index of a
 * name that we do not know. */
typedef uint16_t ff_subreg_t;

enum {
    FF_SUBREG_NAMED = 0x8000,
};

#define FF_SUBREG(first, halves) ((ff_subreg_t)((halves) << 6 | (first)))

static inline uint32_t ff_subreg_first(ff_subreg_t subreg) {
    return subreg & 63;
}

static inline uint32_t ff_subreg_halves(ff_subreg_t subreg) {
    return subreg >> 6;
}

bool ff_subreg_parse(const char *name, size_t length, ff_subreg_t *subreg);
void ff_subreg_format(ff_subreg_t subreg, char *const *names, GString *out);
bool ff_subreg_is_valid(ff_subreg_t subreg, uint32_t name_count);

/* For the numbers in registers' names, where printf() would take longer than all the rest of a line. */
void ff_append_number(GString *out, uint32_t number);
