#include "worker/frame/check/classes.h"

enum {
    NO_M0 = 1 << 0,
    NO_EXEC_LO = 1 << 1,
    NO_EXEC_HI = 1 << 2,
    NO_NULL = 1 << 3,
    NO_OTHER_SPECIAL = 1 << 4, /* vcc, trap registers and the like */
    NO_CALLEE_SAVED = 1 << 5,
    NONE_FROM_128 = 1 << 6,
    NONE_FROM_256 = 1 << 7,
    NO_SPECIAL = NO_M0 | NO_EXEC_LO | NO_EXEC_HI | NO_NULL | NO_OTHER_SPECIAL,
};

static const struct {
    const char *text;
    uint8_t files;
    uint8_t excluded;
} prefixes[] = {
    {"sreg_", FF_IN_SGPRS, 0},
    {"sgpr_", FF_IN_SGPRS, NO_SPECIAL},
    {"ccr_sgpr_", FF_IN_SGPRS, NO_SPECIAL | NO_CALLEE_SAVED},
    {"vgpr_", FF_IN_VGPRS, 0},
    {"vreg_", FF_IN_VGPRS, 0},
    {"agpr_", FF_IN_AGPRS, 0},
    {"areg_", FF_IN_AGPRS, 0},
    {"av_", FF_IN_VGPRS | FF_IN_AGPRS, 0},
};

/* Each may appear once, in this order. */
static const struct {
    const char *text;
    uint8_t excluded;
} suffixes[] = {
    {"_xm0", NO_M0},
    {"_xexec_hi", NO_EXEC_HI},
    {"_xexec", NO_EXEC_LO | NO_EXEC_HI},
    {"_xnull", NO_NULL},
    {"_lo128", NONE_FROM_128 | NONE_FROM_256},
    {"_lo256", NONE_FROM_256},
};

static bool take(const char **text, const char *prefix) {
    bool found = g_str_has_prefix(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* The most that any instruction asks of an operand of this width. */
static uint32_t strictest_alignment(uint32_t files, uint32_t halves) {
    if (halves <= 2)
        return 2;
    return files == FF_IN_SGPRS && halves > 4 ? 8 : 4;
}

static bool take_class(const char **text, ff_check_class_t *class) {
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(prefixes) && !take(text, prefixes[kind].text))
        kind++;
    if (kind == G_N_ELEMENTS(prefixes))
        return false;
    char *rest = NULL;
    uint64_t bits = g_ascii_strtoull(*text, &rest, 10);
    *text = rest;
    if (bits == 0 || bits > 1024 || (bits != 16 && bits % 32 != 0))
        return false;
    *class = (ff_check_class_t){prefixes[kind].files, bits / 16, MIN(bits / 16, 2), prefixes[kind].excluded};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        class->excluded |= take(text, suffixes[i].text) ? suffixes[i].excluded : 0;
    if (take(text, "_align2") || class->files == FF_IN_SGPRS)
        class->alignment = strictest_alignment(class->files, class->halves);
    if (class->files == FF_IN_SGPRS && class->halves > 2)
        class->excluded |= NO_M0;
    return true;
}

ff_check_class_t ff_check_class(const char *name) {
    ff_check_class_t class = {0};
    bool is_known = take_class(&name, &class);
    while (is_known && take(&name, "_and_")) {
        ff_check_class_t other = {0};
        is_known = take_class(&name, &other) && other.files == class.files && other.halves == class.halves;
        class.alignment = MAX(class.alignment, other.alignment);
        class.excluded |= other.excluded;
    }
    ff_check_class_t unknown = {.halves = FF_MAX_REGISTER_HALVES};
    return is_known && !*name ? class : unknown;
}

ff_check_class_t ff_check_class_part(ff_check_class_t whole, uint32_t first, uint32_t halves) {
    ff_check_class_t part = whole;
    uint32_t bits = whole.alignment | first | strictest_alignment(whole.files, halves);
    part.halves = halves;
    part.alignment = bits & -bits;
    if (whole.files == FF_IN_SGPRS && whole.halves == 4 && halves == 2)
        part.excluded |= first ? NO_EXEC_LO : NO_EXEC_HI;
    return part;
}

const char *ff_check_class_loss(ff_check_class_t old, ff_check_class_t new) {
    if (new.halves != old.halves)
        return "width";
    if (new.files & ~old.files)
        return "bank";
    if (new.alignment < old.alignment)
        return "alignment";
    return old.excluded & ~new.excluded ? "class's exclusions" : NULL;
}
