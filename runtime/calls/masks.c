#include "calls/calls.h"

long call_mask_address(const struct call *call) {
    unsigned traits = facts_of(call->number).traits;
    long address = MASK_ARGUMENT(traits) < 0 ? 0 : call->arg[MASK_ARGUMENT(traits)];
    /* If that cannot be read, the address that is returned cannot either. */
    long behind = 0;
    return address && (traits & MASK_IS_BEHIND_POINTER) && FETCH(behind, address) ? behind
                                                                                  : address;
}
