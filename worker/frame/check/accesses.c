/* Memory operands of anchors: they claim nothing new, and nothing that sharing has made false. */
#include "worker/frame/check/pointers.h"

enum {
    DISTINCTNESS = FF_ACCESS_INVARIANT | FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS,
};

/* The alloca of the rewritten IR that stands for a shared storage. */
typedef struct {
    uint32_t root; /* 0 until one is seen */
    uint32_t instruction;
    int64_t position; /* of the objects that it stands for */
} alloca_t;

typedef struct {
    ff_checker_t *checker;
    const ff_pointers_t *pointers; /* NULL if nothing is shared */
    GHashTable *objects;           /* from an ir_root of `before` to its object plus 1 */
    GHashTable *storages;          /* from an ir_root of `after` to its storage plus 1 */
    alloca_t *allocas;             /* of each storage */
} accesses_t;

bool ff_check_access_is_weaker(const ff_access_t *before, const ff_access_t *after,
                               uint32_t known_alignment) {
    return after->size == before->size && after->address_space == before->address_space &&
           (after->flags | (before->flags & (DISTINCTNESS | FF_ACCESS_LAST_USE))) == before->flags &&
           ff_access_alignment(after) <= MAX(ff_access_alignment(before), known_alignment);
}

static bool has_alloca(const ff_access_t *access) {
    return access->pointer_kind == FF_POINTER_VALUE && access->ir_root != 0 && access->ir_root != FF_NONE;
}

static uint32_t lookup(GHashTable *table, uint32_t root) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, ff_check_key(root))) - 1;
}

/* An access whose address comes from one object, and whose pointer from one alloca, ties the two. */
static void find_objects_of_allocas(accesses_t *accesses) {
    const ff_function_t *before = accesses->checker->before.function;
    FF_EACH (pair, accesses->checker->accesses) {
        ff_range_t range = before->instructions[pair->before].accesses;
        if (range.count != 1 || !has_alloca(&before->accesses[range.first]))
            continue;
        uint32_t root = before->accesses[range.first].ir_root;
        uint32_t object = ff_pointers_address(accesses->pointers, pair->before).object;
        uint32_t known = lookup(accesses->objects, root);
        if (object < FF_SEVERAL_OBJECTS && object != known)
            g_hash_table_insert(accesses->objects, ff_check_key(root),
                                ff_check_key((known == FF_NONE ? object : FF_SEVERAL_OBJECTS) + 1));
    }
}

/* A shared object that the access may reach, or FF_NONE. */
static uint32_t shared_target(const accesses_t *accesses, uint32_t instruction, const ff_access_t *access,
                              bool *is_certain) {
    bool is_private =
        access->address_space == FF_ADDRESS_SPACE_PRIVATE || access->address_space == FF_ADDRESS_SPACE_FLAT;
    if (!accesses->pointers || (!is_private && access->pointer_kind != FF_POINTER_OBJECT))
        return FF_NONE;
    uint32_t object = access->pointer_kind == FF_POINTER_OBJECT ? access->pointer : FF_NONE;
    if (has_alloca(access))
        object = lookup(accesses->objects, access->ir_root);
    *is_certain = object < FF_SEVERAL_OBJECTS;
    if (*is_certain)
        return accesses->checker->homes[object].is_shared ? object : FF_NONE;
    if (access->pointer_kind == FF_POINTER_STACK || access->pointer_kind == FF_POINTER_PSEUDO)
        return FF_NONE;
    ff_provenance_t address = ff_pointers_address(accesses->pointers, instruction);
    bool is_no_alloca = access->pointer_kind == FF_POINTER_VALUE && access->ir_root == FF_NONE;
    return is_no_alloca && address.object == FF_NONE ? FF_NONE : address.shared;
}

/* IR pointers may stay if the IR itself was rewritten, so that all of them lead to one alloca. */
static bool check_kept_pointer(accesses_t *accesses, ff_pair_t pair, const ff_access_t *new, uint32_t object,
                               bool is_certain) {
    ff_checker_t *checker = accesses->checker;
    const ff_object_t *name = &checker->before.function->objects[object];
    const ff_home_t *home = &checker->homes[object];
    if (!is_certain || !has_alloca(new)) {
        return ff_check_cannot_tell(checker, FF_AFTER(pair.after), FF_AFTER(home->witness.after),
                                    "a memory operand keeps an IR pointer of unknown origin, and may reach "
                                    "%s%u, which now shares memory",
                                    FF_OBJECT_NAME(name));
    }
    alloca_t *alloca = &accesses->allocas[home->storage];
    if (!alloca->root)
        *alloca = (alloca_t){new->ir_root, pair.after, home->position};
    uint32_t storage = lookup(accesses->storages, new->ir_root);
    g_hash_table_insert(accesses->storages, ff_check_key(new->ir_root), ff_check_key(home->storage + 1));
    if (alloca->root != new->ir_root || alloca->position != home->position ||
        (storage != FF_NONE && storage != home->storage))
        return ff_check_unsound(checker, FF_AFTER(pair.after), FF_AFTER(alloca->instruction),
                                "the allocas that memory operands name do not match how %s%u shares memory",
                                FF_OBJECT_NAME(name));
    return true;
}

static bool pointer_follows(const ff_checker_t *checker, const ff_access_t *old, const ff_access_t *new,
                            bool is_shared) {
    if (new->pointer_kind == FF_POINTER_NONE)
        return true;
    if (new->pointer_kind != old->pointer_kind)
        return false;
    if (new->pointer_kind == FF_POINTER_OBJECT)
        return checker->homes[old->pointer].storage == new->pointer &&
               (uint64_t) new->offset - (uint64_t)old->offset ==
                   (uint64_t)ff_check_offset_in_storage(checker, old->pointer);
    return new->offset == old->offset &&
           (new->pointer == old->pointer || (is_shared && new->pointer_kind == FF_POINTER_VALUE));
}

/* What the object that an access names shows of its alignment; 0 if it names none. */
static uint32_t alignment_in_frame(const ff_function_t *function, const ff_access_t *access) {
    if (access->pointer_kind != FF_POINTER_OBJECT)
        return 0;
    return ff_access_alignment(&(ff_access_t){
        .offset = access->offset, .base_alignment = function->objects[access->pointer].alignment});
}

static bool check_access(accesses_t *accesses, ff_pair_t pair, const ff_access_t *old,
                         const ff_access_t *new) {
    ff_checker_t *checker = accesses->checker;
    bool is_certain = false;
    uint32_t object = shared_target(accesses, pair.before, old, &is_certain);
    if (!ff_check_access_is_weaker(old, new, alignment_in_frame(checker->after.function, new)))
        return ff_check_unsound(checker, FF_BOTH(pair), "a memory operand claims something that it did not");
    if (old->pointer_kind == FF_POINTER_VALUE && FF_POINTER_OBJECT == new->pointer_kind)
        return ff_check_cannot_tell(checker, FF_BOTH(pair),
                                    "a memory operand's IR pointer became a frame object");
    if (!pointer_follows(checker, old, new, object != FF_NONE))
        return ff_check_unsound(checker, FF_BOTH(pair),
                                "a memory operand does not point at what is accessed");
    if (object == FF_NONE)
        return true;
    if (new->flags & DISTINCTNESS) {
        return ff_check_unsound(checker, FF_AFTER(pair.after), FF_AFTER(checker->homes[object].witness.after),
                                "a memory operand keeps its alias information, and may reach %s%u, which now "
                                "shares memory",
                                FF_OBJECT_NAME(&checker->before.function->objects[object]));
    }
    return new->pointer_kind != FF_POINTER_VALUE ||
           check_kept_pointer(accesses, pair, new, object, is_certain);
}

static bool check_instruction(accesses_t *accesses, ff_pair_t pair) {
    const ff_function_t *before = accesses->checker->before.function;
    const ff_function_t *after = accesses->checker->after.function;
    ff_range_t old = before->instructions[pair.before].accesses;
    ff_range_t new = after->instructions[pair.after].accesses;
    if (old.count != new.count)
        return ff_check_cannot_tell(accesses->checker, FF_BOTH(pair),
                                    "the number of memory operands changed");
    for (uint32_t i = 0; i < old.count; i++)
        if (!check_access(accesses, pair, &before->accesses[old.first + i], &after->accesses[new.first + i]))
            return false;
    return true;
}

bool ff_check_accesses(ff_checker_t *checker) {
    const ff_pointers_t *pointers = checker->pointers;
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) storages = g_hash_table_new(NULL, NULL);
    g_autofree alloca_t *allocas = g_new0(alloca_t, FF_COUNT(checker->after.function->objects) + 1);
    accesses_t accesses = {checker, pointers, objects, storages, allocas};
    if (pointers)
        find_objects_of_allocas(&accesses);
    FF_EACH (pair, checker->accesses)
        if (!check_instruction(&accesses, *pair))
            return false;
    return true;
}
