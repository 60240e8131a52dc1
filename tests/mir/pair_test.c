#include "mir/pair.h"
#include "tests/mir/support.h"

// clang-format off
#define MODULE(body, rest) "--- |\n  @g = global i32 0\n" \
    "  define void @f(ptr addrspace(5) byval({ i32, i32 }) %arg, i1 %c) {\n" body "    ret void\n  }\n" rest "...\n"
#define LOAD(access) "    $vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0 :: (" access ")\n"
#define FROM(pointer) LOAD("load (s32) from " pointer)
// clang-format on

static ff_mir_pair_t pair_of(const char *before, const char *after) {
    g_autoptr(ff_mir_file_t) old = read_text(before);
    g_autoptr(GBytes) text = g_bytes_new_static(after, strlen(after));
    g_autoptr(ff_mir_file_t) new = ff_mir_read("t.mir", text, &(ff_mir_options_t){.like = old}, NULL);
    cr_assert(function_of(old, 0) && function_of(new, 0));
    ff_mir_pair_t pair = ff_mir_pair(old, 0, new, 0);
    cr_assert(ff_function_validate(pair.before, NULL) && ff_function_validate(pair.after, NULL));
    return pair;
}

static bool are_equal(const ff_mir_pair_t *pair, uint32_t old, uint32_t new) {
    return ff_instructions_equal(pair->before, &pair->before->instructions[old], pair->after,
                                 &pair->after->instructions[new]);
}

static bool look_equal(const char *before, const char *after) {
    g_auto(ff_mir_pair_t) pair = pair_of(before, after);
    bool equal = !pair.details_differ;
    for (uint32_t i = 0; i < FF_COUNT(pair.before->instructions); i++)
        equal = equal && are_equal(&pair, i, i);
    return equal;
}

// The texts below keep one line of IR or MIR to a line.
// clang-format off

#define LISTED(id) "  - { id: " #id ", class: vgpr_32 }\n"

Test(mir_pair, virtual_registers_agree_however_they_are_declared_or_numbered) {
    const char *before = FUNCTION("", "    %1:vgpr_32 = A\n    %0:vgpr_32 = B\n    %x:vgpr_32 = C %0, %1\n");
    cr_expect(look_equal(before, FUNCTION("registers:\n" LISTED(2),
        "    %1:vgpr_32 = A\n    %0:vgpr_32 = B\n    %x:vgpr_32 = C %0, %1\n")));
    cr_expect(look_equal(before, FUNCTION("registers:\n" LISTED(0) LISTED(1) LISTED(3),
        "    %0:vgpr_32 = A\n    %1:vgpr_32 = B\n    %x:vgpr_32 = C %1, %0\n")));
    cr_expect_not(look_equal(before, FUNCTION("", "    %1:vgpr_32 = A\n    %0:vgpr_32 = B\n    %x:vgpr_32 = C %1, %0\n")));
}

Test(mir_pair, names_and_symbols_agree_when_their_first_mentions_go) {
    g_auto(ff_mir_pair_t) pair = pair_of(
        FUNCTION("", "    A @a, $src_shared_base\n    B @b, $src_private_base, csr_amdgpu\n"),
        FUNCTION("", "    B @b, $src_private_base, csr_amdgpu\n    A @b, $src_shared_base\n"));
    cr_expect(are_equal(&pair, 1, 0));
    cr_expect_not(are_equal(&pair, 0, 1));
}

Test(mir_pair, unnamed_values_agree_when_allocas_move) {
#define ALLOCAS(a, b) "    %" #a " = alloca i32\n    %" #b " = alloca i32\n"
#define USES(a, b, p) "    store i32 0, ptr %" #a "\n    %" #p " = getelementptr i8, ptr %" #b ", i32 1\n"
    const char *before = MODULE(ALLOCAS(1, 2) USES(1, 2, 3), "") FUNCTION("", FROM("%ir.1") FROM("%ir.2") FROM("%ir.3"));
    cr_expect(look_equal(before,
        MODULE(ALLOCAS(4, 5) USES(5, 4, 6), "") FUNCTION("", FROM("%ir.5") FROM("%ir.4") FROM("%ir.6"))));
    cr_expect_not(look_equal(before,
        MODULE(ALLOCAS(1, 2) USES(2, 1, 3), "") FUNCTION("", FROM("%ir.1") FROM("%ir.2") FROM("%ir.3"))));
}

Test(mir_pair, metadata_is_compared_by_content) {
#define TYPED(n, name) MODULE("", "  !" #n " = !{!9" #n ", i64 0}\n  !9" #n " = !{!\"" name "\"}\n") \
                       FUNCTION("", LOAD("load (s32), !tbaa !" #n) "    INLINEASM &\"\", 1, !" #n "\n")
    cr_expect(look_equal(TYPED(1, "int"), TYPED(2, "int")));
    g_auto(ff_mir_pair_t) pair = pair_of(TYPED(1, "int"), TYPED(1, "float"));
    cr_expect(pair.details_differ);
    cr_expect_not(are_equal(&pair, 1, 1));
}

Test(mir_pair, scopes_that_look_alike_are_told_apart) {
#define SCOPED(a, b) MODULE("", "  !1 = distinct !{!1}\n  !2 = distinct !{!2}\n") \
                     FUNCTION("", LOAD("load (s32), !alias.scope !" #a) LOAD("load (s32), !noalias !" #b))
    cr_expect(look_equal(SCOPED(1, 2), SCOPED(2, 1)));
    cr_expect_not(look_equal(SCOPED(1, 2), SCOPED(1, 1)));
}

Test(mir_pair, what_a_function_does_not_record_is_still_compared) {
    cr_expect(look_equal(FUNCTION("", "    nuw A debug-location !1\n"), FUNCTION("", "    nuw  A debug-location !2\n")));
    cr_expect_not(look_equal(FUNCTION("", "    A\n"), FUNCTION("", "    nuw A\n")));
    cr_expect_not(look_equal(FUNCTION("", "    nsw A\n"), FUNCTION("", "    nuw A\n")));
    cr_expect_not(look_equal(FUNCTION("", "    A mmra !1\n"), FUNCTION("", "    A\n")));
    cr_expect_not(look_equal(FUNCTION("", LOAD("load acquire (s32)")), FUNCTION("", LOAD("load (s32)"))));
    cr_expect_not(look_equal(FUNCTION("", LOAD("load (s32)")), FUNCTION("", LOAD("dereferenceable load (s32)"))));
    cr_expect_not(look_equal(FUNCTION("", LOAD("load (s32)")), FUNCTION("", LOAD("load (s32), !range !1"))));
    g_auto(ff_mir_pair_t) weakened = pair_of(FUNCTION("", LOAD("dereferenceable invariant load (s32), !tbaa !1")),
                                             FUNCTION("", LOAD("dereferenceable load (s32)")));
    cr_expect_not(weakened.details_differ);
}

Test(mir_pair, roots_follow_pointers_to_their_allocas) {
    const char *text = MODULE(
        "    %a = alloca i32\n"
        "    %b = alloca i32\n"
        "    %field = getelementptr inbounds { i32, %T }, ptr addrspace(5) %a, i32 0, i32 %b\n"
        "    %flat = addrspacecast ptr addrspace(5) %field to ptr\n"
        "    %walk = phi ptr [ %flat, %x ], [ %next, %y ], [ poison, %z ]\n"
        "    %next = getelementptr i8, ptr %walk, i32 4\n"
        "    %same = select i1 %c, ptr %next, ptr %a, !prof !1\n"
        "    %either = select i1 %c, ptr %a, ptr %b\n"
        "    %mixed = phi ptr [ @g, %x ], [ %a, %y ]\n"
        "    %loaded = load ptr, ptr %a\n"
        "    %outside = select i1 %c, ptr getelementptr (i8, ptr @g, i32 1), ptr %arg\n", "")
        FUNCTION("", FROM("%ir.a") FROM("%ir.b") FROM("%ir.same")
                     FROM("%ir.either") FROM("%ir.mixed") FROM("%ir.loaded") FROM("%ir.absent")
                     FROM("`ptr inttoptr (i64 ptrtoint (ptr @g to i64) to ptr)`")
                     FROM("%ir.outside") FROM("%ir.arg") FROM("@g") FROM("`ptr getelementptr (i8, ptr @g, i32 1)`"));
    g_auto(ff_mir_pair_t) pair = pair_of(text, text);
    const ff_access_t *accesses = pair.after->accesses;
    for (size_t i = 0; i < 2; i++)
        cr_expect(accesses[i].ir_root != 0 && accesses[i].ir_root != FF_NONE);
    cr_expect_neq(accesses[0].ir_root, accesses[1].ir_root);
    cr_expect_eq(accesses[2].ir_root, accesses[0].ir_root);
    for (size_t i = 3; i < 12; i++)
        cr_expect_eq(accesses[i].ir_root, i < 8 ? 0 : FF_NONE, "access %zu", i);
}
