/* Objects that are not private slots: each has one home, which is as good as the one it had. */
#include "worker/frame/check/pointers.h"

enum {
    IMMOVABLE = FF_OBJECT_FIXED | FF_OBJECT_LOCAL_OFFSET | FF_OBJECT_PINNED,
};

static bool is_immovable(const ff_object_t *object) {
    return !(object->flags & FF_OBJECT_REMOVED) &&
           ((object->flags & IMMOVABLE) || object->type == FF_OBJECT_VARIABLE_SIZED);
}

static bool is_unmoved(const ff_object_t *old, const ff_object_t *new) {
    bool same_place = old->flags == new->flags && old->offset == new->offset;
    if (old->type == FF_OBJECT_VARIABLE_SIZED)
        same_place = !((old->flags ^ new->flags) & ~FF_OBJECT_LOCAL_OFFSET);
    return same_place && old->type == new->type && old->size == new->size;
}

static bool has_two_homes(ff_checker_t *checker, uint32_t object, ff_pair_t pair, const char *what) {
    return ff_check_unsound(checker, FF_AFTER(checker->homes[object].witness.after), FF_AFTER(pair.after),
                            "references to %s%u now reach two different %s",
                            FF_OBJECT_NAME(&checker->before.function->objects[object]), what);
}

bool ff_check_note_position(ff_checker_t *checker, uint32_t object, int64_t position, ff_pair_t pair) {
    ff_home_t *home = &checker->homes[object];
    if (!home->position)
        *home = (ff_home_t){.position = position, .storage = FF_NONE, .witness = pair};
    return home->position == position || has_two_homes(checker, object, pair, "places");
}

bool ff_check_note_home(ff_checker_t *checker, uint32_t object, uint32_t storage, int64_t offset,
                        ff_pair_t pair) {
    ff_home_t *home = &checker->homes[object];
    if (home->storage != FF_NONE && home->storage != storage)
        return has_two_homes(checker, object, pair, "objects");
    if (!ff_check_note_position(checker, object, ff_check_position(checker->after.function, storage) + offset,
                                pair))
        return false;
    home->storage = storage;
    return true;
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
            int64_t shift = (int64_t)((uint64_t)b->offset - (uint64_t)a->offset);
            if (a->pointer_kind == FF_POINTER_OBJECT && b->pointer_kind == FF_POINTER_OBJECT &&
                !checker->homes[a->pointer].position && shift == (int32_t)shift)
                ff_check_note_home(checker, a->pointer, b->pointer, shift, *pair);
        }
    }
}

static bool immovables_differ(ff_checker_t *checker) {
    return ff_check_cannot_tell(
        checker, FF_NOWHERE, FF_NOWHERE,
        "an object that is fixed, pinned or of variable size was added, moved or removed");
}

/* These matter even if no instruction names them. Those are matched in the order of their lists. */
static bool note_immovable_homes(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    ff_storage_t *storages = checker->storages;
    for (uint32_t old = 0; old < FF_COUNT(before->objects); old++)
        if (is_immovable(&before->objects[old]) && checker->homes[old].storage != FF_NONE)
            storages[checker->homes[old].storage].is_kept = true;
    uint32_t next = 0;
    for (uint32_t old = 0; old < FF_COUNT(before->objects); old++) {
        if (!is_immovable(&before->objects[old]) || checker->homes[old].storage != FF_NONE)
            continue;
        while (next < FF_COUNT(after->objects) &&
               (storages[next].is_kept || !is_unmoved(&before->objects[old], &after->objects[next])))
            next++;
        if (next == FF_COUNT(after->objects))
            return immovables_differ(checker);
        storages[next].is_kept = true;
        if (!ff_check_note_home(checker, old, next, 0, (ff_pair_t){FF_NONE, FF_NONE}))
            return false;
    }
    for (uint32_t i = 0; i < FF_COUNT(after->objects); i++)
        if (is_immovable(&after->objects[i]) && !storages[i].is_kept &&
            !ff_check_is_placed(&after->objects[i]))
            return immovables_differ(checker);
    return true;
}

/* Base registers show only a position. Empty and kept objects may begin at one byte with others. */
static bool find_storage(ff_checker_t *checker, const ff_object_t *object, ff_home_t *home) {
    const ff_extent_t *extents = checker->extents;
    ff_extent_t wanted = {home->position, home->position + object->size, object->alignment, 0};
    uint32_t first = ff_check_find_extent(extents, wanted);
    for (uint32_t i = first; i < FF_COUNT(extents) && extents[i].start == wanted.start; i++) {
        home->storage = extents[i].object;
        if (extents[i].alignment >= object->alignment)
            break;
    }
    while (first > 0 && extents[first - 1].start == extents[first - 1].end)
        first--;
    if (home->storage == FF_NONE && first > 0 && extents[first - 1].end >= wanted.end)
        home->storage = extents[first - 1].object;
    return home->storage != FF_NONE ||
           ff_check_unsound(checker, FF_BOTH(home->witness),
                            "an access puts %s%u where no object holds all of it", FF_OBJECT_NAME(object));
}

/* A fixed object has its offset from the frame's base, whatever alignment it declares. */
static bool is_aligned_by_place(const ff_checker_t *checker, const ff_object_t *object,
                                const ff_object_t *storage, int64_t offset) {
    bool is_entry = checker->before.function->properties.flags & FF_FUNCTION_ENTRY;
    return (storage->flags & FF_OBJECT_FIXED) && offset > 0 &&
           (is_entry || object->alignment <= FF_CHECK_STACK_ALIGNMENT) &&
           (storage->offset + offset) % MAX(object->alignment, 1) == 0;
}

static const char *fault_of_home(const ff_checker_t *checker, const ff_object_t *object,
                                 const ff_object_t *storage, int64_t offset, bool is_kept) {
    if (storage->flags & FF_OBJECT_REMOVED)
        return "is not in the frame";
    if (storage->stack_id != object->stack_id)
        return "has another stack ID";
    if (storage->type != object->type)
        return "is another kind of object";
    if (offset < 0 || storage->size - offset < object->size)
        return "is too small";
    bool is_aligned = is_aligned_by_place(checker, object, storage, offset);
    if (!is_aligned && storage->alignment < object->alignment)
        return "is less aligned";
    if (!is_aligned && offset % MAX(object->alignment, 1))
        return "holds it at a misaligned offset";
    if (is_immovable(object))
        return !offset && is_unmoved(object, storage) ? NULL : "has another offset, size or flags";
    if (is_kept)
        return "may not move, and is in use throughout";
    return ff_check_is_placed(storage) || storage->flags == object->flags ? NULL
                                                                          : "is another kind of object";
}

static bool check_home(ff_checker_t *checker, uint32_t index) {
    const ff_object_t *object = &checker->before.function->objects[index];
    ff_home_t *home = &checker->homes[index];
    if (home->storage == FF_NONE && !find_storage(checker, object, home))
        return false;
    const ff_object_t *target = &checker->after.function->objects[home->storage];
    ff_storage_t *storage = &checker->storages[home->storage];
    const char *fault =
        fault_of_home(checker, object, target, ff_check_offset_in_storage(checker, index), storage->is_kept);
    if (!fault && storage->is_kept && storage->objects)
        fault = "another object has become too";
    storage->objects++;
    return !fault || ff_check_unsound(checker, FF_BOTH(home->witness), "%s%u became %s%u, which %s",
                                      FF_OBJECT_NAME(object), FF_OBJECT_NAME(target), fault);
}

static bool note_sharing(ff_checker_t *checker) {
    bool shares = false;
    const ff_function_t *before = checker->before.function;
    for (uint32_t i = 0; i < FF_COUNT(before->objects); i++) {
        ff_home_t *home = &checker->homes[i];
        if (home->storage == FF_NONE)
            continue;
        home->is_shared = checker->storages[home->storage].objects > 1;
        shares |= home->is_shared;
        if (home->is_shared && (before->properties.flags & FF_FUNCTION_RETURNS_TWICE)) {
            return ff_check_unsound(
                checker, FF_BOTH(home->witness),
                "%s%u shares memory, but a call returns twice, on a path that the CFG does not show",
                FF_OBJECT_NAME(&before->objects[i]));
        }
        if (home->is_shared && checker->keeps_markers)
            return ff_check_cannot_tell(checker, FF_BOTH(home->witness),
                                        "%s%u shares memory, but lifetime markers remain",
                                        FF_OBJECT_NAME(&before->objects[i]));
    }
    checker->pointers = shares ? ff_pointers_new(checker) : NULL;
    return true;
}

bool ff_check_objects(ff_checker_t *checker) {
    const ff_function_t *before = checker->before.function;
    const ff_function_t *after = checker->after.function;
    if (!FF_COUNT(before->objects) && !FF_COUNT(after->objects))
        return true;
    checker->storages = g_new0(ff_storage_t, FF_COUNT(after->objects) + 1);
    checker->extents = ff_check_extents(after);
    note_homes_from_accesses(checker);
    if (!note_immovable_homes(checker))
        return false;
    for (uint32_t i = 0; i < FF_COUNT(before->objects); i++)
        if (checker->homes[i].position && !check_home(checker, i))
            return false;
    return ff_check_layout(checker) && note_sharing(checker);
}
