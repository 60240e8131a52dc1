/* The few facts that we take from the embedded IR module. The rest of it is skipped unread. */
#pragma once

#include "mir/text.h"
#include "proto/function.h"

typedef struct {
    ff_convention_t convention;
    ff_span_t gpu;        /* "target-cpu" */
    uint32_t wave_size;   /* from "target-features"; 0 if they name none */
    uint32_t vgpr_count;  /* "amdgpu-num-vgpr"; 0 if absent */
    uint32_t least_waves; /* the first number of "amdgpu-waves-per-eu"; 0 if absent */
    bool is_naked;
    bool returns_twice;
    bool calls_returns_twice; /* only from ff_module_unnamed_facts() */
    ff_span_t definition;     /* from after `define` to the end of the module; empty if it is only declared */
} ff_ir_facts_t;

typedef struct ff_module ff_module_t;

/* Malformed IR gives fewer facts, never an error. */
ff_module_t *ff_module_scan(ff_span_t text);
void ff_module_destroy(ff_module_t *module);

ff_span_t ff_module_triple(const ff_module_t *module);

/* The LLVM version that prints this module's data layout; 0 if it is neither 19's nor 22's. */
uint32_t ff_module_llvm_version(const ff_module_t *module);

/* The first "target-cpu" in a group of attributes; empty if there is none. */
ff_span_t ff_module_gpu(const ff_module_t *module);

bool ff_module_defines_functions(const ff_module_t *module);

/* Whether it has a `source_filename`, as every module that llc prints has. */
bool ff_module_names_source(const ff_module_t *module);

/* What follows `!N =`; empty if the module has no such node. */
ff_span_t ff_module_node(const ff_module_t *module, ff_span_t number);

/* False if the module neither defines nor declares the function. */
bool ff_module_facts(const ff_module_t *module, const char *name, ff_ir_facts_t *facts);

/* llc prints every unnamed function as `name: ''`, and not in the module's order. So one is known only by
 * whether it is an entry point. If that singles it out, its name is its number in the IR, and otherwise
 * __unnamed_N, where N is `ordinal`. The caller frees it. `module` may be NULL. */
char *ff_module_name_unnamed(const ff_module_t *module, bool is_entry, uint32_t ordinal);

/* What holds for all that such a function may be. False if there is none, or they differ in their GPU or wave
 * size. */
bool ff_module_unnamed_facts(const ff_module_t *module, bool is_entry, ff_ir_facts_t *facts);

/* The value of a function's attribute, such as "amdgpu-lds-size" without its quotes. It is empty for one that
 * has none, such as norecurse, and {0} for one that is absent. */
ff_span_t ff_module_attribute(const ff_module_t *module, const char *function, const char *name);

/* Whether the definition calls a function that returns twice. MIR does not say so after GlobalISel. */
bool ff_module_calls_returns_twice(const ff_module_t *module, ff_span_t definition);

/* A word, a string with its quotes, or one other character. Empty at the end of the text. */
ff_span_t ff_ir_take_token(ff_span_t *rest);

/* Takes the name after an @ or a %, and unescapes it. The caller frees the result. */
GString *ff_ir_take_name(ff_span_t *rest);

/* Takes `!N =`, and returns the N. */
ff_span_t ff_ir_take_node_number(ff_span_t *rest);

/* IR writes a byte as \XX, and a backslash also as two. The caller frees the result. */
GString *ff_ir_unescape(ff_span_t name);
