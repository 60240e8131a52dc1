/* Adds up a kernel's scratch from its finished frames, by LLVM's rules. Nothing here looks at the object's
 * figure or at a frame's stated size, so a mistake shows as a difference. */
#include "mir/text_map.h"
#include "report/why/calls.h"
#include "report/why/variables.h"

enum {
    LEAF_ALIGNMENT = 4,
    STACK_ALIGNMENT = 16, /* of a frame that has more above it; and PAL's unit of scratch */
    /* Before code object version 5, the runtime does not learn that a stack is dynamic, so LLVM guesses. */
    FIRST_VERSION_WITH_DYNAMIC_STACKS = 500,
    ASSUMED_FOR_CALL = 16384,
    ASSUMED_FOR_ALLOCA = 4096,
};

typedef struct {
    const ff_why_module_t *input;
    const ff_module_t *module;
    const ff_finished_function_t *functions; /* the graph runs parallel to them */
    ff_call_node_t *graph;
    ff_text_map_t *indices;
    ff_arena_t arena;
    bool is_pal;
    uint64_t assumed_for_call;
    uint64_t assumed_for_alloca;
} account_t;

static uint64_t gap_to(uint64_t alignment, uint64_t offset) {
    return (alignment - offset % alignment) % alignment;
}

static uint64_t flag_or(char *const *flags, const char *name, uint64_t value) {
    for (char *const *flag = flags; flag && *flag; flag++) {
        const char *word = *flag + strspn(*flag, "-");
        if (g_str_has_prefix(word, name))
            value = g_ascii_strtoull(word + strlen(name), NULL, 10);
    }
    return value;
}

static void find_assumptions(account_t *account) {
    static const char key[] = "!\"amdhsa_code_object_version\", i32 ";
    char *const *flags = account->input->flags;
    ff_span_t ir = account->input->frames->ir;
    const char *stated = memmem(ir.begin, ff_span_length(ir), key, strlen(key));
    uint64_t version =
        100 * flag_or(flags, "amdhsa-code-object-version=", FIRST_VERSION_WITH_DYNAMIC_STACKS / 100);
    if (stated)
        version = g_ascii_strtoull(ff_span_show((ff_span_t){stated + strlen(key), ir.end}).text, NULL, 10);
    account->is_pal = strstr(ff_span_show(ff_module_triple(account->module)).text, "amdpal") != NULL;
    bool guesses = version < FIRST_VERSION_WITH_DYNAMIC_STACKS && !account->is_pal;
    account->assumed_for_call =
        flag_or(flags, "amdgpu-assume-external-call-stack-size=", guesses ? ASSUMED_FOR_CALL : 0);
    account->assumed_for_alloca =
        flag_or(flags, "amdgpu-assume-dynamic-stack-object-size=", guesses ? ASSUMED_FOR_ALLOCA : 0);
}

static bool has_attribute(const account_t *account, const char *function, const char *name) {
    return ff_module_attribute(account->module, function, name).begin != NULL;
}

/* The locals lie in one block, which is aligned as the most aligned of them. */
static bool is_aligned_up(uint64_t end, uint64_t offset, uint64_t max_alignment) {
    for (uint64_t alignment = max_alignment; alignment; alignment /= 2)
        if (end + gap_to(alignment, end) == offset)
            return true;
    return false;
}

static ff_why_frame_t lay_out(const account_t *account, const ff_finished_function_t *function) {
    ff_why_frame_t frame = {.name = function->name, .makes_calls = function->calls != NULL};
    uint64_t end = 0;
    FF_EACH (object, function->objects) {
        if (object->offset > end) {
            bool is_padding =
                is_aligned_up(end, object->offset, MAX(function->max_alignment, object->alignment));
            *(is_padding ? &frame.alignment_bytes : &frame.unused_bytes) += object->offset - end;
            end = object->offset;
        }
        /* The arguments of a tail call overlap the function's own. */
        uint64_t added = MAX(object->offset + object->size, end) - end;
        frame.bytes[object->holds] += added;
        end += added;
    }
    frame.bytes[FF_HOLDS_ARGUMENT] += function->call_frame_size;
    end += function->call_frame_size;
    bool is_realigned = !function->is_entry && !has_attribute(account, function->name, "no-realign-stack") &&
                        (function->max_alignment > STACK_ALIGNMENT ||
                         has_attribute(account, function->name, "stackrealign") ||
                         has_attribute(account, function->name, "alignstack"));
    bool has_more_above = function->adjusts_stack || function->has_dynamic_alloca || is_realigned;
    frame.alignment_bytes +=
        gap_to(MAX(has_more_above ? STACK_ALIGNMENT : LEAF_ALIGNMENT, function->max_alignment), end);
    if (is_realigned)
        frame.alignment_bytes += function->max_alignment;
    if (function->has_dynamic_alloca)
        frame.assumed_bytes = account->assumed_for_alloca;
    return frame;
}

static uint32_t index_of(const account_t *account, const char *name) {
    return name ? ff_text_map_find(account->indices, ff_span_of(name)) : FF_NONE;
}

/* An stb_ds array, which begins with `start`. With `only_counted`, it follows the graph, and not all calls.
 */
static uint32_t *reachable(const account_t *account, uint32_t start, bool only_counted) {
    g_autofree bool *is_seen = g_new0(bool, FF_COUNT(account->functions));
    uint32_t *found = NULL;
    arrput(found, start);
    is_seen[start] = true;
    for (uint32_t i = 0; i < FF_COUNT(found); i++) {
        const ff_call_t *calls = account->functions[found[i]].calls;
        const uint32_t *counted = account->graph[found[i]].callees;
        for (uint32_t j = 0; j < (only_counted ? FF_COUNT(counted) : FF_COUNT(calls)); j++) {
            uint32_t callee = only_counted ? counted[j] : index_of(account, calls[j].callee);
            if (callee != FF_NONE && !is_seen[callee]) {
                is_seen[callee] = true;
                arrput(found, callee);
            }
        }
    }
    return found;
}

static bool reaches(const account_t *account, uint32_t from, uint32_t to, bool only_counted) {
    uint32_t *found = reachable(account, from, only_counted);
    bool is_reached = false;
    FF_EACH (node, found)
        is_reached |= *node == to;
    arrfree(found);
    return is_reached;
}

/* LLVM 22 leaves out the call that closes a circle. LLVM 19 leaves out any to a function that comes later. */
static void link_calls(account_t *account, uint32_t index) {
    ff_call_node_t *node = &account->graph[index];
    bool is_llvm19 = ff_module_llvm_version(account->module) == 19;
    FF_EACH (call, account->functions[index].calls) {
        uint32_t callee = index_of(account, call->callee);
        bool may_recurse = callee == FF_NONE || !has_attribute(account, call->callee, "norecurse");
        bool is_unknown = callee == FF_NONE || (is_llvm19 && callee >= index);
        if (is_unknown || (may_recurse && !call->is_tail))
            node->assumed_bytes = account->assumed_for_call;
        if (!is_unknown && !reaches(account, callee, index, true))
            arrput(node->callees, callee);
    }
}

static void note_call(const account_t *account, uint32_t caller, const ff_call_t *call, ff_why_t *why) {
    uint32_t callee = index_of(account, call->callee);
    if (!call->callee)
        why->dynamic[FF_DYNAMIC_POINTER_CALL] = account->functions[caller].name;
    else if (callee == FF_NONE)
        why->dynamic[FF_DYNAMIC_EXTERNAL_CALL] = call->callee;
    else if (!has_attribute(account, call->callee, "norecurse"))
        why->dynamic[reaches(account, callee, caller, false) ? FF_DYNAMIC_RECURSION
                                                             : FF_DYNAMIC_MAY_RECURSE] = call->callee;
}

static void find_dynamic_causes(const account_t *account, uint32_t kernel, ff_why_t *why) {
    uint32_t *found = reachable(account, kernel, false);
    FF_EACH (node, found) {
        if (account->functions[*node].has_dynamic_alloca)
            why->dynamic[FF_DYNAMIC_ALLOCA] = account->functions[*node].name;
        FF_EACH (call, account->functions[*node].calls)
            note_call(account, *node, call, why);
    }
    arrfree(found);
    /* Any of the calls before it is why LLVM could not prove that. */
    for (int cause = 0; cause < FF_DYNAMIC_ALLOCA; cause++)
        if (why->dynamic[cause])
            why->dynamic[FF_DYNAMIC_MAY_RECURSE] = NULL;
}

/* A variable that the finished frame lacks has been merged into another. */
static void describe(account_t *account, uint32_t index, const ff_entry_t *kernel) {
    ff_why_frame_t *frame = &account->graph[index].frame;
    frame->terms = ff_limit_terms(account->module, frame->name, kernel->gpu, kernel->wave_size);
    const ff_mir_file_t *locals = account->input->locals;
    uint32_t entry = locals ? ff_mir_find(locals, frame->name) : FF_NONE;
    if (frame->variables || entry == FF_NONE || !ff_mir_entry(locals, entry)->function)
        return;
    g_autoptr(GBytes) names = ff_mir_variables(locals, entry);
    ff_why_list_variables(&account->arena, frame,
                          &(ff_why_captured_t){.name = frame->name,
                                               .function = ff_mir_entry(locals, entry)->function,
                                               .variables = names,
                                               .mir = locals,
                                               .index = entry});
    for (uint32_t i = 0; i < frame->variable_count; i++) {
        ff_why_variable_t *variable = &frame->variables[i];
        variable->is_merged = !variable->is_dynamic;
        FF_EACH (object, account->functions[index].objects)
            variable->is_merged &= object->holds != FF_HOLDS_LOCAL || object->id != variable->id;
    }
}

/* PAL's metadata may name a shader by its stage alone. */
static uint32_t find_kernel(const account_t *account, const char *name) {
    uint32_t index = index_of(account, name);
    for (uint32_t i = 0;
         index == FF_NONE && FF_COUNT(account->input->kernels) == 1 && i < FF_COUNT(account->functions); i++)
        if (account->functions[i].is_entry)
            index = i;
    return index;
}

static void show_kernel(account_t *account, const ff_entry_t *kernel, ff_why_fn show, void *context) {
    ff_why_t why = {FF_FROM_IR, account->input->file, kernel->gpu, .is_kernel = true, .entry = kernel};
    uint32_t index = find_kernel(account, kernel->function);
    if (index >= FF_COUNT(account->functions) || index >= FF_COUNT(account->graph)) {
        why.chain = (const ff_why_frame_t *[]){&(ff_why_frame_t){.name = kernel->function}};
        why.chain_length = 1;
        show(&why, context);
        return;
    }
    why.has_debug_information =
        ff_module_attribute(account->module, account->functions[index].name, "dbg").begin;
    uint32_t *chain = ff_why_find_chain(account->graph, index);
    if (account->is_pal)
        account->graph[index].frame.alignment_bytes += gap_to(STACK_ALIGNMENT, account->graph[index].depth);
    FF_EACH (node, chain)
        describe(account, *node, kernel);
    if (ff_why_figure(kernel, FF_MEASURE_DYNAMIC_STACK) || account->assumed_for_call ||
        account->assumed_for_alloca)
        find_dynamic_causes(account, index, &why);
    ff_why_show_chain(account->graph, chain, why, show, context);
    arrfree(chain);
}

void ff_why_from_ir(const ff_why_module_t *module, ff_why_fn show, void *context) {
    account_t account = {.input = module, .indices = ff_text_map_new()};
    if (module->frames) {
        account.module = module->frames->module;
        account.functions = module->frames->functions;
        find_assumptions(&account);
    }
    FF_EACH (function, account.functions) {
        ff_text_map_add(account.indices, ff_span_of(function->name), FF_COUNT(account.graph));
        arrput(account.graph, ((ff_call_node_t){.frame = lay_out(&account, function)}));
    }
    for (uint32_t i = 0; i < FF_COUNT(account.graph); i++)
        link_calls(&account, i);
    FF_EACH (kernel, module->kernels)
        show_kernel(&account, *kernel, show, context);
    ff_why_free_graph(account.graph);
    g_hash_table_unref(account.indices);
    ff_arena_clear(&account.arena);
}
