/* Puts two functions, written as MIR, before the checker. */
#pragma once

#include "worker/frame/check/check.h"

#include <criterion/criterion.h>

/* In `text`, "{old|new}" stands for what each side has; "{{" and "}}" are plain braces. The body follows a
 * line "body:", and needs no indenting. */
ff_verdict_t judge(const char *gpu, const char *text);

#define EXPECT_VERDICT(wanted, words, gpu, text)                                                             \
    do {                                                                                                     \
        g_auto(ff_verdict_t) verdict = judge(gpu, text);                                                     \
        const char *reason = verdict.reason ? verdict.reason : "sound";                                      \
        cr_expect(verdict.kind == (wanted) && strstr(reason, words), "%s", reason);                          \
    } while (0)

#define SOUND(text) EXPECT_VERDICT(FF_VERDICT_SOUND, "sound", "gfx900", text)
#define UNSOUND(words, text) EXPECT_VERDICT(FF_VERDICT_UNSOUND, words, "gfx900", text)
#define CANNOT_TELL(words, text) EXPECT_VERDICT(FF_VERDICT_CANNOT_TELL, words, "gfx900", text)

#define OBJECT(id, fields) "  - {{ id: " id ", " fields " }}\n"
#define SLOT(id) OBJECT(id, "type: spill-slot, size: 4, alignment: 4")
