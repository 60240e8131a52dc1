#include "proto/array.h"
#include "worker/frame/amdgpu/classes.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>

static const uint32_t versions[] = {19, 22};

/* What llc prints after verifying and coalescing the functions; NULL if it refuses them. */
static char *coalesced(uint32_t version, const GString *functions) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("classes-XXXXXX.mir", &path, NULL), NULL);
    g_file_set_contents(path, functions->str, (gssize)functions->len, NULL);
    g_autofree char *llc = g_strdup_printf("llc-%u", version);
    char *command[] = {llc,
                       "-mtriple=amdgcn",
                       "-mcpu=gfx908",
                       "-run-pass=register-coalescer",
                       "-verify-machineinstrs",
                       "-simplify-mir",
                       "-o",
                       "-",
                       path,
                       NULL};
    g_autofree char *output = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                           &output, NULL, &status, NULL));
    g_unlink(path);
    return status == 0 ? g_steal_pointer(&output) : NULL;
}

static void add_copy(GString *functions, const char *outer, ff_subreg_t subreg, const char *inner) {
    g_autoptr(GString) part = g_string_new(subreg ? "." : "");
    if (subreg)
        ff_subreg_format(subreg, NULL, part);
    g_string_append_printf(functions,
                           "---\nname: f%zu\ntracksRegLiveness: true\nbody: |\n  bb.0:\n"
                           "    S_NOP 0, implicit-def %%0:%s\n    %%1:%s = COPY %%0%s\n"
                           "    S_ENDPGM 0, implicit %%1, implicit %%0\n...\n",
                           functions->len, outer, inner, part->str);
}

static void add_join(GString *functions, ff_class_t outer, ff_class_t inner, uint32_t offset) {
    ff_class_t joined;
    if (!ff_class_holding(outer, inner, offset, &joined))
        return;
    char names[2][FF_CLASS_NAME_SIZE];
    ff_class_format(joined, names[0]);
    ff_class_format(inner, names[1]);
    add_copy(functions, names[0], inner.halves == outer.halves ? 0 : FF_SUBREG(offset, inner.halves),
             names[1]);
}

Test(classes, llc_knows_every_class_and_makes_the_joins_that_the_table_allows) {
    for (size_t v = 0; v < G_N_ELEMENTS(versions); v++) {
        ff_class_t *classes = ff_all_classes(versions[v]);
        g_autoptr(GRand) random = g_rand_new_with_seed(versions[v]);
        g_autoptr(GString) functions = g_string_new(NULL);
        FF_EACH (outer, classes) {
            FF_EACH (inner, classes) {
                bool is_sampled = outer->halves <= 4 || inner == outer || g_rand_int_range(random, 0, 8) == 0;
                if (inner->halves <= outer->halves && is_sampled)
                    add_join(functions, *outer, *inner, outer->halves - inner->halves);
            }
        }
        arrfree(classes);
        g_autofree char *output = coalesced(versions[v], functions);
        cr_assert_not_null(output, "llc %u refuses a class or an index", versions[v]);
        cr_expect_gt(functions->len, 50000);
        const char *copy = strstr(output, "COPY");
        cr_expect_null(copy, "llc %u keeps: %.120s", versions[v], copy - 80);
    }
}

Test(classes, llc_has_indices_of_the_same_widths) {
    for (size_t v = 0; v < G_N_ELEMENTS(versions); v++) {
        for (uint32_t dwords = 6; dwords <= 12; dwords++) {
            g_autoptr(GString) function = g_string_new(NULL);
            g_autofree char *inner = g_strdup_printf("vreg_%u", 32 * dwords);
            add_copy(function, "vreg_1024", FF_SUBREG(2, 2 * dwords), inner);
            g_autofree char *output = coalesced(versions[v], function);
            cr_expect_eq(output != NULL, ff_subreg_width_exists(2 * dwords), "%u dwords", dwords);
        }
    }
}

Test(classes, llc_keeps_the_copies_that_the_table_refuses) {
    const struct {
        const char *outer;
        uint32_t offset;
        const char *inner;
    } refused[] = {
        {"sgpr_32", 0, "vgpr_32"},
        {"vgpr_32", 0, "agpr_32"},
        {"vreg_128_align2", 2, "vreg_64_align2"},
        {"ccr_sgpr_64", 0, "gfx_ccr_sgpr_64"},
        {"sgpr_128", 2, "vgpr_32"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        ff_class_t outer = ff_class_parse(refused[i].outer);
        ff_class_t inner = ff_class_parse(refused[i].inner);
        ff_class_t joined;
        cr_expect_not(ff_class_holding(outer, inner, refused[i].offset, &joined), "%s", refused[i].outer);
        g_autoptr(GString) function = g_string_new(NULL);
        add_copy(function, refused[i].outer,
                 inner.halves == outer.halves ? 0 : FF_SUBREG(refused[i].offset, inner.halves),
                 refused[i].inner);
        for (size_t v = 0; v < G_N_ELEMENTS(versions); v++) {
            g_autofree char *output = coalesced(versions[v], function);
            cr_expect(output && strstr(output, "COPY"), "%s in %s", refused[i].inner, refused[i].outer);
        }
    }
}

Test(classes, each_name_reads_back) {
    ff_class_t *classes = ff_all_classes(22);
    FF_EACH (class, classes) {
        char name[FF_CLASS_NAME_SIZE];
        ff_class_format(*class, name);
        ff_class_t read = ff_class_parse(name);
        cr_expect(read.family == class->family && read.halves == class->halves, "%s", name);
    }
    arrfree(classes);
    cr_expect_eq(ff_class_parse("vreg_416").halves, 0);
}
