#include "tests/mir/support.h"

#include "proto/limits.h"

static void expect_message(const char *text, size_t length, const char *expected) {
    g_autoptr(GError) file_error = NULL;
    g_autoptr(ff_mir_file_t) file = try_read(text, length, &file_error);
    const GError *error = file ? ff_mir_entry(file, 0)->error : file_error;
    cr_assert(error, "no error, expected %s", expected);
    cr_expect(g_str_has_prefix(error->message, expected), "%s\nexpected %s", error->message, expected);
}

Test(mir_bad_input, names_the_line_and_the_cause) {
    static const char *const cases[][2] = {
        {"", "t.mir:1: the file is empty"},
        {"# nothing\n", "t.mir:1: the file holds no MIR"},
        {"\xff\xfe-", "t.mir:1: the file is UTF-16"},
        {"---\rname: f\r", "t.mir:1: lines end with a bare CR"},
        {"\ndefine void @f() {\n", "t.mir:2: not MIR"},
        {"--- |\n  target triple = \"x86_64-pc\"\n...\n", "t.mir:2: the target is `x86_64-pc`"},
        {"--- |\n  define void @f() {\n", "t.mir:2: the file is truncated"},
        {"--- |\n  define void @f() {}\n...\n" FUNCTION("", "") "---\n", "t.mir:9: the file is truncated"},
        {"--- |\n  define void @g() {}\n...\n" FUNCTION("", ""),
         "t.mir:5: the IR module has no function `f`"},
        {FUNCTION("", "    $eax = MOV32ri 1\n"), "t.mir:5: `$eax` is not an AMDGPU register"},
        {FUNCTION("", "    %0:gr32 = MOV32ri 1\n"), "t.mir:5: `gr32` is not an AMDGPU register class"},
        {FUNCTION("", "    S_NOP 0\n    S_BRANCH %bb.3\n"), "t.mir:6: %bb.3 is not defined"},
        {FUNCTION("", "    successors: %bb.3\n"), "t.mir:5: %bb.3 is not defined"},
        {FUNCTION("", "  bb.0:\n"), "t.mir:5: bb.0 is defined twice"},
        {FUNCTION("", "    A %stack.1\n"), "t.mir:5: %stack.1 is not listed"},
        {FUNCTION("", "    A :: (load (s32) from %fixed-stack.0)\n"),
         "t.mir:5: %fixed-stack.0 is not listed"},
        {FUNCTION("", "    A :: (load (s32), align 3)\n"), "t.mir:5: expected a power of two at `3)`"},
        {FUNCTION("", "    A 1,,\n"), "t.mir:5: expected an operand at `,`"},
        {FUNCTION("", "    A CustomRegMask(,)\n"), "t.mir:5: expected a list of physical registers"},
        {"---\nbody: |\n  bb.0:\n", "t.mir:2: expected a machine function, which has a `name:`"},
        {FUNCTION("", "    A 1 2\n"), "t.mir:5: expected `,` or the end of the line at `2`"},
        {FUNCTION("", "    A 18446744073709551616\n"), "t.mir:5: expected a number of at most 64 bits"},
        {FUNCTION("", "    A $vgpr0(tied-def 4)\n"), "t.mir:5: `tied-def 4` names no definition"},
        {FUNCTION("", "    A $vgpr0_vgpr2\n"), "t.mir:5: `$vgpr0_vgpr2` is not an AMDGPU register"},
        {FUNCTION("", "    A\n    B %x\n"), "t.mir:6: %x has no register class"},
        {FUNCTION("", "    %0:vgpr_32 = A %0:sreg_32\n"), "t.mir:5: the register's class is `vgpr_32`"},
        {FUNCTION("", "    BUNDLE {\n      A\n"), "t.mir:5: the bundle has no `}`"},
        {FUNCTION("", "    A\n    liveins: $vgpr0\n"), "t.mir:6: successors and live-ins must come before"},
        {FUNCTION("stack:\n  - { id: 0, size: -4 }\n", ""), "t.mir:4: `size` must be a number from 0 to"},
        {FUNCTION("stack:\n  - { id: 0, size: 4, align: 8 }\n", ""),
         "t.mir:4: a frame object has no key `align`"},
        {FUNCTION("stack:\n  - { id: 0, size: 4, alignment: 3 }\n", ""),
         "t.mir:4: `alignment` must be a power of two"},
        {FUNCTION("stack:\n  - { id: 0, size: 4 }\n  - { id: 0, size: 4 }\n", ""),
         "t.mir:5: %stack.0 is listed twice"},
        {FUNCTION("registers:\n  - { id: 0, class: vgpr_32 }\n  - { id: 1, class: '' }\n", ""),
         "t.mir:5: a register needs a `class:`"},
        {FUNCTION("registers:\n  - { id: 0, class: vgpr_32 }\nstack: ]\n", ""), "t.mir:5: bad YAML"},
        {FUNCTION("frameInfo:\r  hasCalls: true\n", ""),
         "t.mir:3: bad YAML: a line must end with LF or CRLF"},
        {FUNCTION("name: g\n", ""), "t.mir:3: bad YAML: this key appears twice"},
        {FUNCTION("stack: &list\n  - { id: 0, size: 4 }\n", ""), "t.mir:3: bad YAML: MIR has no anchors"},
        {"---\nname: f\nbody: 'bb.0:'\n", "t.mir:3: the body must be a literal block"},
        {"---\nname: f\nalignment: 1\n", "t.mir:3: the function has no `body:`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_message(cases[i][0], strlen(cases[i][0]), cases[i][1]);
    expect_message("\177ELF\n\0", 6, "t.mir:2: the file is binary");
}

static void expect_repeated(const char *head, const char *item, uint32_t count, const char *tail,
                            const char *expected) {
    g_autoptr(GString) text = g_string_new(head);
    g_auto(GStrv) halves = g_strsplit(item, "N", 2);
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%u%s", halves[0], i, halves[1]);
    g_string_append(text, tail);
    expect_message(text->str, text->len, expected);
}

Test(mir_bad_input, limits) {
    const char *block = "name: f\nbody: |\n  bb.0:\n    A 0";
    const char *body = "body: |\n  bb.0:\n";
    expect_repeated("name: f\nstack: ", "[N, ", 100000, "\nbody: |\n",
                    "t.mir:2: bad YAML: the nesting is too deep");
    expect_repeated("name: f\n", "kN: 0\n", 1000, body, "t.mir:257: bad YAML: a mapping has too many keys");
    expect_repeated(block, ", N", 65535, "\n", "t.mir:4: expected at most 65535 operands");
    expect_repeated(block, "\n    AN", FF_MAX_NAMES, "\n", "t.mir:32769: more than 32768 distinct opcodes");
    expect_repeated("name: f\nfixedStack:\n", "- id: N\n", FF_MAX_OBJECTS + 1, body,
                    "t.mir:65539: more than 65536 frame objects");
}

Test(mir_bad_input, a_bad_function_spoils_no_other_and_is_written_as_it_was) {
    g_autofree char *good = load_fixture("handwritten.mir");
    g_autofree char *text = replace_all(good, "implicit %base", "implicit %stack.9");
    g_autoptr(ff_mir_file_t) file = read_text(text);
    cr_assert(ff_mir_entry(file, 0)->error);
    cr_expect_str_eq(ff_mir_entry(file, 0)->name, "mixed styles");
    g_autoptr(ff_function_t) second = ff_function_copy(function_of(file, 1));
    second->operands[0].value = 7;
    g_autofree char *written = write_one(file, 1, second);
    g_autofree char *expected = replace_all(text, "S_NOP 0", "S_NOP 7");
    cr_expect_str_eq(written, expected);
}

/* A cut is invisible only between functions. Otherwise no function may be read short. */
Test(mir_bad_input, a_cut_anywhere_gives_an_error_or_whole_functions) {
    g_autofree char *text = capture(22, FF_STAGE_VGPR_SPILLS, true);
    g_autoptr(ff_mir_file_t) whole = read_text(text);
    uint32_t errors = 0;
    for (size_t length = 0; text[length]; length++) {
        if (length % 13 != 0 && text[length] != '\n' && text[length - 1] != '\n')
            continue;
        g_autoptr(ff_mir_file_t) file = try_read(text, length, NULL);
        cr_assert(!file || ff_mir_count(file) > 0, "cut at %zu", length);
        uint32_t last = file ? ff_mir_count(file) - 1 : 0;
        if (!file || ff_mir_entry(file, last)->error) {
            errors++;
            cr_assert(!file || strstr(ff_mir_entry(file, last)->error->message, "truncated"), "cut at %zu",
                      length);
            continue;
        }
        g_autofree char *cut = g_strndup(text + length - 5, 5);
        g_autofree char *actual = describe(function_of(file, last));
        g_autofree char *expected = describe(function_of(whole, last));
        cr_assert_str_eq(actual, expected, "cut at %zu", length);
        cr_assert(!g_regex_match_simple("\n-+\n?\\z", cut, 0, 0), "cut at %zu", length);
    }
    cr_assert_gt(errors, 1000);
}
