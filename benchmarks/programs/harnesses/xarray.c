// Linux's XArray, on the shim in its tools/testing/radix-tree (docs/kernel-code.md).
#include "test.h"
#include <conzz.h>

static DEFINE_XARRAY_FLAGS(array, XA_FLAGS_ALLOC);

static unsigned long any_index(void) { return (unsigned long)conzz_choose(0, 99); }
static void *any_entry(void) { return xa_mk_value((unsigned long)conzz_choose(1, 9)); }
static long number(void *entry) { return entry ? (long)xa_to_value(entry) : 0; }

CONZZ_SET_UP { radix_tree_init(); }
CONZZ_THREAD_SET_UP { rcu_register_thread(); }
CONZZ_THREAD_TEAR_DOWN { rcu_unregister_thread(); }
CONZZ_TEAR_DOWN {
    xa_destroy(&array);
    rcu_barrier();
}

CONZZ_OPERATION(store) {
    unsigned long index = any_index();
    return number(xa_store(&array, index, any_entry(), GFP_KERNEL));
}
CONZZ_OPERATION(alloc) {
    u32 index = 0;
    return xa_alloc(&array, &index, any_entry(), xa_limit_31b, GFP_KERNEL) ? -1L : index;
}
CONZZ_OPERATION(erase) { return number(xa_erase(&array, any_index())); }
CONZZ_OPERATION(load) { return number(xa_load(&array, any_index())); }
CONZZ_OPERATION(mark) { return xa_set_mark(&array, any_index(), XA_MARK_1), 0; }
CONZZ_OPERATION(is_marked) { return xa_get_mark(&array, any_index(), XA_MARK_1); }
CONZZ_OPERATION(find) { // A walk promises no snapshot.
    unsigned long index = any_index();
    return xa_find(&array, &index, ULONG_MAX, XA_PRESENT), CONZZ_ANY;
}

// The shim has a weak main() of its own.
int main(int argc, char **argv) { return conzz_main(argc, argv); }
