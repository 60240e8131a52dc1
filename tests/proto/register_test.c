#include "proto/register.h"

#include <criterion/criterion.h>

Test(registers, every_valid_register_reads_back_from_its_name) {
    g_autoptr(GString) name = g_string_new(NULL);
    uint32_t valid = 0;
    for (ff_physreg_t reg = 0; reg < FF_PHYSREG(0, FF_MAX_FILE_HALVES, 0); reg += reg < 1 << 16 ? 1 : 37) {
        if (!ff_physreg_is_valid(reg, 0))
            continue;
        valid++;
        ff_physreg_format(reg, NULL, g_string_truncate(name, 0));
        ff_physreg_t read = 0;
        if (!ff_physreg_parse(name->str, name->len, &read) || read != reg)
            cr_assert_fail("%s", name->str);
    }
    cr_assert_gt(valid, 4000);
}

Test(registers, every_valid_subregister_reads_back_from_its_name) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t subreg = 1; subreg < FF_SUBREG_NAMED; subreg++) {
        if (!ff_subreg_is_valid((ff_subreg_t)subreg, 0))
            continue;
        ff_subreg_format((ff_subreg_t)subreg, NULL, g_string_truncate(name, 0));
        ff_subreg_t read = 0;
        cr_assert(ff_subreg_parse(name->str, name->len, &read) && read == subreg, "%s", name->str);
    }
}

Test(registers, names_that_only_look_like_tuples_are_refused) {
    const char *const names[] = {"vgpr1_vgpr3", "vgpr1_sgpr2", "vgpr", "vgpr01",
                                 "vgpr1_",      "vgpr1024",    "vccz"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ff_physreg_t reg = 0;
        cr_expect_not(ff_physreg_parse(names[i], strlen(names[i]), &reg), "%s", names[i]);
    }
}

Test(registers, a_tuple_overlaps_its_parts_and_nothing_else) {
    ff_physreg_t pair = FF_PHYSREG(FF_FILE_VGPR, 4, 4);
    cr_expect(ff_physregs_overlap(pair, FF_PHYSREG(FF_FILE_VGPR, 7, 1)));
    cr_expect(ff_physregs_overlap(FF_VCC, FF_VCC_HI));
    cr_expect_not(ff_physregs_overlap(pair, FF_PHYSREG(FF_FILE_VGPR, 8, 2)));
    cr_expect_not(ff_physregs_overlap(pair, FF_PHYSREG(FF_FILE_SGPR, 4, 4)));
    cr_expect_not(ff_physregs_overlap(FF_VCC_LO, FF_VCC_HI));
}
