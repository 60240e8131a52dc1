#include "worker/frame/passes/locals/locals.h"

enum {
    CLAIMS = FF_ACCESS_TBAA | FF_ACCESS_ALIAS_SCOPE | FF_ACCESS_NOALIAS | FF_ACCESS_INVARIANT,
};

static bool may_reach(const ff_access_t *access, ff_bits_t shared, bool address_may_reach) {
    if (access->pointer_kind == FF_POINTER_OBJECT)
        return ff_bits_has(shared, access->pointer);
    return address_may_reach &&
           (access->address_space == FF_ADDRESS_SPACE_PRIVATE ||
            access->address_space == FF_ADDRESS_SPACE_FLAT) &&
           (access->pointer_kind == FF_POINTER_VALUE || access->pointer_kind == FF_POINTER_NONE);
}

void ff_drop_pointer(ff_access_t *access) {
    access->base_alignment = ff_access_alignment(access);
    access->pointer_kind = FF_POINTER_NONE;
    access->pointer = 0;
    access->offset = 0;
}

void ff_weaken_alias_info(ff_job_t *job, const ff_addresses_t *addresses, ff_bits_t shared) {
    ff_function_t *function = job->function;
    bool any_escapes = false;
    FF_EACH_BIT (object, shared)
        any_escapes |= addresses->of[object].escapes;
    for (uint32_t index = 0; index < FF_COUNT(function->instructions); index++) {
        bool address_may_reach = any_escapes && ff_bits_has(addresses->accesses_escaped, index);
        FF_EACH_IN (object, addresses->accessed.values, addresses->accessed.of[index])
            address_may_reach |= ff_bits_has(shared, *object);
        FF_EACH_IN (access, function->accesses, function->instructions[index].accesses) {
            if (!may_reach(access, shared, address_may_reach))
                continue;
            access->flags &= (uint16_t)~CLAIMS;
            if (access->pointer_kind == FF_POINTER_VALUE)
                ff_drop_pointer(access);
        }
    }
}
