#include "tests/oracle/trial.h"

#include "tests/oracle/dump.h"
#include "tests/oracle/generator/generator.h"
#include "tests/oracle/interpreter/interpreter.h"
#include "worker/frame/check/check.h"
#include "worker/frame/pipeline.h"

#include <inttypes.h>

enum {
    INPUTS = 3,
};

typedef struct {
    uint64_t seed;
    ff_random_t random;
    ff_recipe_t recipe;
    const ff_function_t *original;
    ff_run_t runs[INPUTS];
    ff_tally_t *tally;
} trial_t;

const char *ff_tally_name(ff_tally_kind_t kind) {
    static const char *const names[FF_TALLY_COUNT] = {
        [FF_TALLY_FUNCTIONS] = "functions",
        [FF_TALLY_CHANGED] = "changed by the passes",
        [FF_TALLY_SHARED_LOCALS] = "have locals merged into one",
        [FF_TALLY_SHARED_SLOTS] = "share a spill slot",
        [FF_TALLY_HOSTED_AT_OFFSET] = "have a local at an offset in its host",
        [FF_TALLY_PLUGIN_HOSTED] = "have that from the plugin's recipe",
        [FF_TALLY_PLUGIN_BEAT_LLVM] = "had locals changed because that beats LLVM",
        [FF_TALLY_PLUGIN_LEFT_TO_LLVM] = "had locals left to LLVM",
        [FF_TALLY_PLUGIN_SHARED_SLOTS] = "share a spill slot by the plugin's recipe",
        [FF_TALLY_LAST_USE_CLEARED] = "had a last-use mark cleared",
        [FF_TALLY_SCALAR_BASE] = "got a scalar base register",
        [FF_TALLY_VECTOR_BASE] = "got a vector base register",
        [FF_TALLY_SPILL_OFFSET] = "have a spill at an offset in its slot",
        [FF_TALLY_LOWERED] = "had SGPR spills lowered",
        [FF_TALLY_SEVERAL_LANE_VGPRS] = "got several virtual lane VGPRs",
        [FF_TALLY_SAVED_SGPRS] = "got saves of callee-saved SGPRs",
        [FF_TALLY_JOINED] = "lost copies",
        [FF_TALLY_JOINED_INTO_PART] = "had a register joined into a part of another",
        [FF_TALLY_CONSTANT_COPIED] = "had a copy turned into a constant",
        [FF_TALLY_LOCATION_LOST] = "had a debug value lose its register",
        [FF_TALLY_DIVERGED] = "diverged in a run",
        [FF_TALLY_RETURNED] = "returned within the step bound",
    };
    return names[kind];
}

static char *report(const trial_t *trial, const ff_function_t *rewrite, const char *what, const char *why) {
    GString *out = g_string_new(NULL);
    g_string_printf(out, "seed %" PRIu64 " (passes %#x, options %#x): %s: %s\n\nOriginal: ", trial->seed,
                    trial->recipe.passes, trial->recipe.options, what, why);
    ff_dump(trial->original, out);
    if (rewrite)
        ff_dump(rewrite, g_string_append(out, "\nRewrite: "));
    return g_string_free(out, false);
}

static char *run_original(trial_t *trial) {
    g_autoptr(GError) error = NULL;
    if (!ff_function_validate(trial->original, &error))
        return report(trial, NULL, "the generated function is invalid", error->message);
    bool has_diverged = false;
    bool has_returned = false;
    for (uint32_t input = 0; input < INPUTS; input++) {
        ff_run_t *run = &trial->runs[input];
        *run = ff_interpret(trial->original, trial->original, ff_mix(trial->seed, input));
        if (run->fault)
            return report(trial, NULL, "the generated function faults", run->fault);
        has_diverged |= run->has_diverged;
        has_returned |= run->has_returned;
        trial->tally->values += FF_COUNT(run->trace);
        FF_EACH (event, run->trace)
            trial->tally->defined_values += event->value != 0;
    }
    trial->tally->functions[FF_TALLY_DIVERGED] += has_diverged;
    trial->tally->functions[FF_TALLY_RETURNED] += has_returned;
    return NULL;
}

/* What the interpreter finds wrong, or NULL. */
static char *difference_of(const trial_t *trial, const ff_function_t *rewrite, bool with_debug_values) {
    char *difference = NULL;
    for (uint32_t input = 0; input < INPUTS && !difference; input++) {
        g_auto(ff_run_t) run = ff_interpret(rewrite, trial->original, ff_mix(trial->seed, input));
        difference = ff_run_difference(&trial->runs[input], &run, with_debug_values);
    }
    return difference;
}

/* Whether the rewrite names one object where the original named two of that type. */
static bool shares(const ff_function_t *original, const ff_function_t *rewrite, ff_object_type_t type) {
    g_autofree int64_t *first_users = g_new0(int64_t, FF_COUNT(rewrite->objects) + 1); /* each index + 1 */
    FF_EACH (instruction, rewrite->instructions) {
        if (instruction->origin == FF_NONE || instruction->accesses.count == 0)
            continue;
        const ff_operand_t *now = ff_operand_at(rewrite, instruction, 1);
        const ff_operand_t *was = ff_operand_at(original, &original->instructions[instruction->origin], 1);
        if (now->kind != FF_OPERAND_OBJECT || was->kind != FF_OPERAND_OBJECT ||
            original->objects[was->value].type != type)
            continue;
        if (first_users[now->value] && first_users[now->value] != was->value + 1)
            return true;
        first_users[now->value] = was->value + 1;
    }
    return false;
}

static bool differs(const ff_function_t *a, const ff_function_t *b) {
    if (FF_COUNT(a->instructions) != FF_COUNT(b->instructions))
        return true;
    for (uint32_t i = 0; i < FF_COUNT(a->instructions); i++)
        if (!ff_instructions_equal(a, &a->instructions[i], b, &b->instructions[i]))
            return true;
    return false;
}

static bool has_opcode(const ff_function_t *function, const ff_instruction_t *instruction, const char *part) {
    return strstr(function->names[instruction->opcode], part);
}

static uint32_t count_copies(const ff_function_t *function) {
    uint32_t count = 0;
    FF_EACH (instruction, function->instructions)
        count += has_opcode(function, instruction, "COPY");
    return count;
}

static void tally_joins(const trial_t *trial, const ff_function_t *rewrite) {
    const ff_function_t *original = trial->original;
    bool has_part = false;
    bool has_constant = false;
    bool has_lost_location = false;
    FF_EACH (now, rewrite->instructions) {
        if (now->origin == FF_NONE)
            continue;
        const ff_instruction_t *was = &original->instructions[now->origin];
        const ff_operand_t *first = ff_operand_at(rewrite, now, 0);
        has_part |= now->operands.count && first->subreg && !ff_operand_at(original, was, 0)->subreg;
        has_constant |= has_opcode(original, was, "COPY") && has_opcode(rewrite, now, "_MOV_B");
        has_lost_location |= has_opcode(rewrite, now, "DBG_VALUE") && first->kind != FF_OPERAND_VREG;
    }
    ff_tally_t *tally = trial->tally;
    tally->copies_before += count_copies(original);
    tally->copies_after += count_copies(rewrite);
    tally->functions[FF_TALLY_JOINED] += count_copies(rewrite) < count_copies(original);
    tally->functions[FF_TALLY_JOINED_INTO_PART] += has_part;
    tally->functions[FF_TALLY_CONSTANT_COPIED] += has_constant;
    tally->functions[FF_TALLY_LOCATION_LOST] += has_lost_location;
}

static bool has_local_at_offset(const ff_function_t *function) {
    FF_EACH (object, function->objects)
        if (object->host && object->offset != 0)
            return true;
    return false;
}

static bool has_cleared_last_use(const ff_function_t *original, const ff_function_t *rewrite) {
    FF_EACH (now, rewrite->instructions)
        if (now->origin != FF_NONE && now->accesses.count > 0 &&
            (original->accesses[original->instructions[now->origin].accesses.first].flags &
             ~rewrite->accesses[now->accesses.first].flags & FF_ACCESS_LAST_USE))
            return true;
    return false;
}

static bool has_new(const ff_function_t *rewrite, const char *opcode) {
    FF_EACH (instruction, rewrite->instructions)
        if (instruction->origin == FF_NONE && has_opcode(rewrite, instruction, opcode))
            return true;
    return false;
}

static bool has_spill_offset(const ff_function_t *function) {
    FF_EACH (instruction, function->instructions)
        if (has_opcode(function, instruction, "SI_SPILL_V") &&
            ff_operand_at(function, instruction, 3)->value != 0)
            return true;
    return false;
}

static void tally_rewrite(const trial_t *trial, const ff_function_t *rewrite) {
    const ff_function_t *original = trial->original;
    uint64_t *counts = trial->tally->functions;
    uint32_t lane_vgprs = FF_COUNT(rewrite->vregs) - FF_COUNT(original->vregs);
    counts[FF_TALLY_CHANGED] += differs(original, rewrite);
    if (original->properties.stage == FF_STAGE_COPIES) {
        tally_joins(trial, rewrite);
        return;
    }
    bool is_plugin = trial->recipe.options & FF_OPTION_LOOSE_LOCALS;
    counts[FF_TALLY_PLUGIN_SHARED_SLOTS] += is_plugin && shares(original, rewrite, FF_OBJECT_SPILL_SLOT);
    counts[FF_TALLY_LAST_USE_CLEARED] += has_cleared_last_use(original, rewrite);
    counts[FF_TALLY_SHARED_LOCALS] += shares(original, rewrite, FF_OBJECT_LOCAL);
    counts[FF_TALLY_SHARED_SLOTS] += shares(original, rewrite, FF_OBJECT_SPILL_SLOT);
    if (original->properties.stage == FF_STAGE_LOCALS) {
        counts[FF_TALLY_HOSTED_AT_OFFSET] += has_local_at_offset(rewrite);
        counts[FF_TALLY_PLUGIN_HOSTED] += is_plugin && has_local_at_offset(rewrite);
        if (trial->recipe.options & FF_OPTION_ONLY_IF_BETTER)
            counts[differs(original, rewrite) ? FF_TALLY_PLUGIN_BEAT_LLVM : FF_TALLY_PLUGIN_LEFT_TO_LLVM]++;
        counts[FF_TALLY_SCALAR_BASE] += has_new(rewrite, "S_ADD_I32");
        counts[FF_TALLY_VECTOR_BASE] += has_new(rewrite, "V_ADD_");
        return;
    }
    counts[FF_TALLY_SPILL_OFFSET] += has_spill_offset(rewrite);
    counts[FF_TALLY_LOWERED] += lane_vgprs > 0;
    counts[FF_TALLY_SEVERAL_LANE_VGPRS] += lane_vgprs > 1;
    counts[FF_TALLY_SAVED_SGPRS] += FF_COUNT(rewrite->spill_vgprs) > FF_COUNT(original->spill_vgprs);
}

static char *judge_rewrite(const trial_t *trial, const ff_function_t *rewrite) {
    g_autoptr(GError) error = NULL;
    if (!ff_function_validate(rewrite, &error))
        return report(trial, NULL, "the passes' result is invalid", error->message);
    tally_rewrite(trial, rewrite);
    g_autofree char *difference = difference_of(trial, rewrite, true);
    g_auto(ff_verdict_t) verdict = ff_check(trial->original, rewrite);
    bool is_proved = verdict.kind == FF_VERDICT_SOUND;
    if (difference)
        return report(trial, rewrite,
                      is_proved ? "the passes are wrong, and the checker missed it" : "the passes are wrong",
                      difference);
    if (is_proved)
        return NULL;
    const ff_place_t *places = verdict.places;
    g_autofree char *why = g_strdup_printf(
        "%s (%s %d, %s %d)", verdict.reason, places[0].is_after ? "rewrite" : "original",
        (int)places[0].instruction, places[1].is_after ? "rewrite" : "original", (int)places[1].instruction);
    return report(trial, rewrite, "the checker rejects a result that runs well", why);
}

static char *judge_mutant(trial_t *trial, const ff_function_t *rewrite, ff_mutation_t mutation) {
    g_autoptr(ff_function_t) mutant = ff_mutate(trial->original, rewrite, mutation, &trial->random);
    g_autoptr(GError) error = NULL;
    if (!mutant)
        return NULL;
    if (!ff_function_validate(mutant, &error))
        return report(trial, NULL, "a mutant is invalid", error->message);
    trial->tally->mutants[mutation].made++;
    /* The checker says nothing of debug values. */
    g_autofree char *difference = difference_of(trial, mutant, false);
    if (!difference)
        return NULL;
    trial->tally->mutants[mutation].wrong++;
    g_auto(ff_verdict_t) verdict = ff_check(trial->original, mutant);
    if (verdict.kind != FF_VERDICT_SOUND)
        return NULL;
    trial->tally->mutants[mutation].accepted++;
    g_autofree char *what = g_strdup_printf("the checker accepts \"%s\"", ff_mutation_name(mutation));
    return report(trial, mutant, what, difference);
}

static ff_recipe_t choose_recipe(ff_random_t *random, ff_stage_t stage) {
    static const uint32_t options[] = {FF_OPTION_NO_SHARING, FF_OPTION_LIVES_FROM_MARKERS,
                                       FF_OPTION_PROTECT_STRAYS};
    if (stage != FF_STAGE_COPIES && ff_chance(random, 40)) {
        ff_recipe_t recipe = ff_recipe_of_plugin();
        if (ff_chance(random, 50))
            recipe.options &= ~(uint32_t)FF_OPTION_ONLY_IF_BETTER;
        return recipe;
    }
    ff_recipe_t recipe = ff_recipe_default();
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        recipe.options |= ff_chance(random, 15) ? options[i] : 0;
    if (ff_chance(random, 25))
        recipe.passes &= ~(1U << ff_below(random, FF_PASS_COUNT));
    if (ff_chance(random, 25)) /* stack colouring acts only where that pass has not */
        recipe.passes &= ~(1U << FF_PASS_LOCAL_STACK_ALLOCATION);
    return recipe;
}

static char *run_trial(trial_t *trial, bool with_mutants) {
    char *failure = run_original(trial);
    if (failure)
        return failure;
    g_autoptr(ff_function_t) rewrite = ff_function_copy(trial->original);
    g_autoptr(ff_result_t) result = ff_result_new();
    ff_run_passes(rewrite, trial->recipe, result);
    if (result->failure.text)
        return report(trial, NULL, "the passes refuse the function", result->failure.text);
    failure = judge_rewrite(trial, rewrite);
    for (ff_mutation_t mutation = 0; with_mutants && !failure && mutation < FF_MUTATION_COUNT; mutation++)
        failure = judge_mutant(trial, rewrite, mutation);
    return failure;
}

char *ff_trial(uint64_t seed, bool with_mutants, ff_tally_t *tally) {
    g_autoptr(ff_function_t) original = ff_generate(seed);
    trial_t trial = {.seed = seed, .random = {ff_mix(seed, 2)}, .original = original, .tally = tally};
    trial.recipe = choose_recipe(&trial.random, original->properties.stage);
    tally->functions[FF_TALLY_FUNCTIONS]++;
    char *failure = run_trial(&trial, with_mutants);
    for (uint32_t input = 0; input < INPUTS; input++)
        ff_run_clear(&trial.runs[input]);
    return failure;
}
