/* Objects that are not private slots: each has one home, which is as good as the one it had. */
#include "worker/check/checker.h"

enum {
    IMMOVABLE = FF_OBJECT_FIXED | FF_OBJECT_LOCAL_OFFSET | FF_OBJECT_PINNED,
};

static bool is_immovable(const ff_object_t *object) {
    return !(object->flags & FF_OBJECT_REMOVED) &&
           ((object->flags & IMMOVABLE) || object->type == FF_OBJECT_VARIABLE_SIZED);
}

bool ff_check_note_home(ff_checker_t *checker, uint32_t object, uint32_t storage, ff_pair_t pair) {
    ff_home_t *home = &checker->homes[object];
    if (home->storage == FF_NONE)
        *home = (ff_home_t){.storage = storage, .witness = pair};
    return home->storage == storage ||
           ff_check_unsound(checker, FF_AFTER(home->witness.after), FF_AFTER(pair.after),
                            "references to %s%u now reach two different objects",
                            FF_OBJECT_NAME(&checker->before.function->objects[object]));
}

/* An object that only memory operands name still has to be somewhere. */
static void note_homes_from_accesses(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    FF_EACH (pair, checker->accesses) {
        ff_range_t old = before->instructions[pair->before].accesses;
        ff_range_t new = after->instructions[pair->after].accesses;
        for (uint32_t i = 0; i < MIN(old.count, new.count); i++) {
            const ff_access_t *a = &before->accesses[old.first + i];
            const ff_access_t *b = &after->accesses[new.first + i];
            if (a->pointer_kind == FF_POINTER_OBJECT && b->pointer_kind == FF_POINTER_OBJECT &&
                checker->homes[a->pointer].storage == FF_NONE)
                ff_check_note_home(checker, a->pointer, b->pointer, *pair);
        }
    }
}

static uint32_t next_immovable(const ff_function_t *function, uint32_t from) {
    while (from < FF_COUNT(function->objects) && !is_immovable(&function->objects[from]))
        from++;
    return from;
}

/* These matter even if no instruction names them, so they are matched in the order of their lists. */
static bool note_immovable_homes(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    uint32_t old = next_immovable(before, 0);
    uint32_t new = next_immovable(after, 0);
    while (old < FF_COUNT(before->objects) && new < FF_COUNT(after->objects)) {
        if (!ff_check_note_home(checker, old, new, (ff_pair_t){FF_NONE, FF_NONE}))
            return false;
        old = next_immovable(before, old + 1);
        new = next_immovable(after, new + 1);
    }
    return (old == FF_COUNT(before->objects) && new == FF_COUNT(after->objects)) ||
           ff_check_cannot_tell(checker, FF_NOWHERE, FF_NOWHERE,
                                "an object that is fixed, pinned or of variable size was added or removed");
}

static const char *fault_of_home(const ff_object_t *object, const ff_object_t *storage, int64_t offset) {
    if (storage->flags & FF_OBJECT_REMOVED)
        return "is not in the frame";
    if (storage->stack_id != object->stack_id)
        return "has another stack ID";
    if (storage->type != object->type || storage->flags != object->flags)
        return "is another kind of object";
    if (storage->size < offset + object->size)
        return "is too small";
    if (storage->alignment < object->alignment || (object->alignment && offset % object->alignment))
        return "is less aligned";
    if (is_immovable(object) && (storage->offset != object->offset || storage->size != object->size))
        return "has another offset or size";
    return NULL;
}

static bool note_sharing(ff_checker_t *checker, uint32_t first, uint32_t second) {
    const ff_object_t *objects = checker->before.function->objects;
    ff_home_t *a = &checker->homes[first];
    ff_home_t *b = &checker->homes[second];
    a->is_shared = b->is_shared = checker->shares_objects = true;
    if (is_immovable(&objects[first]))
        return ff_check_unsound(checker, FF_AFTER(a->witness.after), FF_AFTER(b->witness.after),
                                "%s%u may not move, but shares memory with %s%u",
                                FF_OBJECT_NAME(&objects[first]), FF_OBJECT_NAME(&objects[second]));
    if (checker->keeps_markers)
        return ff_check_cannot_tell(checker, FF_AFTER(a->witness.after), FF_AFTER(b->witness.after),
                                    "%s%u and %s%u share memory, but lifetime markers remain",
                                    FF_OBJECT_NAME(&objects[first]), FF_OBJECT_NAME(&objects[second]));
    return true;
}

bool ff_check_objects(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (!FF_COUNT(before->objects) && !FF_COUNT(after->objects))
        return true;
    note_homes_from_accesses(checker);
    if (!note_immovable_homes(checker))
        return false;
    g_autofree uint32_t *tenants = g_new(uint32_t, FF_COUNT(after->objects) + 1);
    memset(tenants, 0xff, FF_COUNT(after->objects) * sizeof *tenants);
    for (uint32_t i = 0; i < FF_COUNT(before->objects); i++) {
        const ff_home_t *home = &checker->homes[i];
        if (home->storage == FF_NONE)
            continue;
        const ff_object_t *storage = &after->objects[home->storage];
        const char *fault = fault_of_home(&before->objects[i], storage, home->offset);
        if (fault)
            return ff_check_unsound(checker, FF_BOTH(home->witness), "%s%u became %s%u, which %s",
                                    FF_OBJECT_NAME(&before->objects[i]), FF_OBJECT_NAME(storage), fault);
        if (tenants[home->storage] != FF_NONE && !note_sharing(checker, tenants[home->storage], i))
            return false;
        tenants[home->storage] = i;
    }
    return true;
}
