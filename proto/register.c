#include "proto/register.h"

#include <string.h>

static const char *const file_prefixes[] = {
    [FF_FILE_SGPR] = "sgpr",
    [FF_FILE_VGPR] = "vgpr",
    [FF_FILE_AGPR] = "agpr",
    [FF_FILE_TTMP] = "ttmp",
};

#define HALF(number) FF_PHYSREG(FF_FILE_SPECIAL, number, 1)

static const struct {
    const char *name;
    ff_physreg_t reg;
} special_registers[] = {
    {"exec", FF_EXEC},         {"mode", FF_MODE},
    {"scc", FF_SCC},           {"exec_lo", FF_EXEC_LO},
    {"vcc", FF_VCC},           {"noreg", FF_NOREG},
    {"vcc_lo", FF_VCC_LO},     {"vcc_hi", FF_VCC_HI},
    {"exec_hi", FF_EXEC_HI},   {"m0", FF_M0},
    {"vcc_lo_lo16", HALF(0)},  {"vcc_lo_hi16", HALF(1)},
    {"vcc_hi_lo16", HALF(2)},  {"vcc_hi_hi16", HALF(3)},
    {"exec_lo_lo16", HALF(4)}, {"exec_lo_hi16", HALF(5)},
    {"exec_hi_lo16", HALF(6)}, {"exec_hi_hi16", HALF(7)},
    {"m0_lo16", HALF(8)},      {"m0_hi16", HALF(9)},
};

typedef struct {
    const char *at;
    const char *end;
} spelling_t;

static inline bool take_text(spelling_t *spelling, const char *text, size_t length) {
    if ((size_t)(spelling->end - spelling->at) < length || memcmp(spelling->at, text, length) != 0)
        return false;
    spelling->at += length;
    return true;
}

static inline bool take(spelling_t *spelling, const char *text) {
    return take_text(spelling, text, strlen(text));
}

static bool take_number(spelling_t *spelling, uint32_t *number) {
    const char *start = spelling->at;
    *number = 0;
    while (spelling->at < spelling->end && spelling->at - start < 4 && g_ascii_isdigit(*spelling->at))
        *number = *number * 10 + (uint32_t)(*spelling->at++ - '0');
    return spelling->at > start && (*start != '0' || spelling->at == start + 1);
}

/* Registers and subregister indices are spelt alike: "sub2_sub3", "vgpr2_vgpr3", "vgpr7_hi16". */
static inline bool parse_run(spelling_t spelling, const char *prefix, uint32_t *first, uint32_t *halves) {
    size_t prefix_length = strlen(prefix);
    uint32_t dword = 0;
    if (!take_text(&spelling, prefix, prefix_length) || !take_number(&spelling, &dword))
        return false;
    *first = 2 * dword;
    *halves = 2;
    bool high = take(&spelling, "_hi16");
    if (high || take(&spelling, "_lo16")) {
        *first += high;
        *halves = 1;
        return spelling.at == spelling.end;
    }
    for (; spelling.at < spelling.end; *halves += 2) {
        uint32_t next = 0;
        if (!take(&spelling, "_") || !take_text(&spelling, prefix, prefix_length) ||
            !take_number(&spelling, &next) || next != ++dword)
            return false;
    }
    return true;
}

void ff_append_number(GString *out, uint32_t number) {
    char digits[sizeof "4294967295"];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count)
        g_string_append_c(out, digits[--count]);
}

static void format_run(const char *prefix, uint32_t first, uint32_t halves, GString *out) {
    ff_append_number(g_string_append(out, prefix), first / 2);
    if (halves == 1)
        g_string_append(out, first % 2 ? "_hi16" : "_lo16");
    for (uint32_t half = first + 2; half < first + halves; half += 2)
        ff_append_number(g_string_append(g_string_append_c(out, '_'), prefix), half / 2);
}

static bool is_run(uint32_t first, uint32_t halves, uint32_t limit) {
    bool whole_dwords = halves > 0 && first % 2 == 0 && halves % 2 == 0;
    return (halves == 1 || whole_dwords) && halves <= FF_MAX_REGISTER_HALVES && first + halves <= limit;
}

static const char *special_name(ff_physreg_t reg) {
    for (size_t i = 0; i < G_N_ELEMENTS(special_registers); i++)
        if (special_registers[i].reg == reg)
            return special_registers[i].name;
    return NULL;
}

bool ff_physreg_parse(const char *name, size_t length, ff_physreg_t *reg) {
    if (length == 0)
        return false;
    for (uint32_t file = FF_FILE_SGPR; file <= FF_FILE_TTMP; file++) {
        uint32_t first = 0;
        uint32_t halves = 0;
        if (name[0] == file_prefixes[file][0] &&
            parse_run((spelling_t){name, name + length}, file_prefixes[file], &first, &halves)) {
            *reg = FF_PHYSREG(file, first, halves);
            return is_run(first, halves, FF_MAX_FILE_HALVES);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(special_registers); i++) {
        const char *special = special_registers[i].name;
        if (name[0] == special[0] && strlen(special) == length && memcmp(special, name, length) == 0) {
            *reg = special_registers[i].reg;
            return true;
        }
    }
    return false;
}

void ff_physreg_format(ff_physreg_t reg, char *const *names, GString *out) {
    ff_register_file_t file = ff_physreg_file(reg);
    if (file == FF_FILE_NAMED)
        g_string_append(out, names[ff_physreg_first(reg)]);
    else if (file >= FF_FILE_SGPR && file <= FF_FILE_TTMP)
        format_run(file_prefixes[file], ff_physreg_first(reg), ff_physreg_halves(reg), out);
    else
        g_string_append(out, special_name(reg));
}

bool ff_physreg_is_valid(ff_physreg_t reg, uint32_t name_count) {
    ff_register_file_t file = ff_physreg_file(reg);
    if (file == FF_FILE_NAMED)
        return ff_physreg_halves(reg) == 1 && ff_physreg_first(reg) < name_count;
    if (file >= FF_FILE_SGPR && file <= FF_FILE_TTMP)
        return is_run(ff_physreg_first(reg), ff_physreg_halves(reg), FF_MAX_FILE_HALVES);
    return special_name(reg) != NULL;
}

bool ff_subreg_parse(const char *name, size_t length, ff_subreg_t *subreg) {
    spelling_t spelling = {name, name + length};
    uint32_t first = 0;
    uint32_t halves = 1;
    /* The halves of sub0 go without its name. */
    if (length == 4 && take(&spelling, "hi16"))
        first = 1;
    else if (!(length == 4 && take(&spelling, "lo16")) &&
             (!parse_run(spelling, "sub", &first, &halves) || (halves == 1 && first < 2)))
        return false;
    *subreg = FF_SUBREG(first, halves);
    return is_run(first, halves, FF_MAX_REGISTER_HALVES);
}

void ff_subreg_format(ff_subreg_t subreg, char *const *names, GString *out) {
    if (subreg & FF_SUBREG_NAMED)
        g_string_append(out, names[subreg & ~FF_SUBREG_NAMED]);
    else if (ff_subreg_halves(subreg) == 1 && ff_subreg_first(subreg) < 2)
        g_string_append(out, ff_subreg_first(subreg) ? "hi16" : "lo16");
    else
        format_run("sub", ff_subreg_first(subreg), ff_subreg_halves(subreg), out);
}

bool ff_subreg_is_valid(ff_subreg_t subreg, uint32_t name_count) {
    if (subreg & FF_SUBREG_NAMED)
        return (uint32_t)(subreg & ~FF_SUBREG_NAMED) < name_count;
    return subreg == 0 || is_run(ff_subreg_first(subreg), ff_subreg_halves(subreg), FF_MAX_REGISTER_HALVES);
}
