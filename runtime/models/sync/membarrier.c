#include "runtime/models/sync/membarrier.h"

#include <linux/membarrier.h>

#include "runtime/base/raw_syscall.h"
#include "runtime/core/queue.h"
#include "runtime/observers/races/sync.h"
#include "runtime/processes/shared_memory.h"

enum {
    BARRIERS = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
               MEMBARRIER_CMD_PRIVATE_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE |
               MEMBARRIER_CMD_PRIVATE_EXPEDITED_RSEQ,
};

long membarrier_call(struct task *self, const long arguments[6]) {
    int command = (int)arguments[0], flags = (int)arguments[1];
    // The kernel takes milliseconds over this one, and parked threads have no need of it.
    bool is_needless =
        command == MEMBARRIER_CMD_GLOBAL && !flags && !queue.loose_count && !shared_memory.count;
    long result = is_needless ? 0 : RAW_SYSCALL(SYS_membarrier, command, flags, arguments[2]);
    if (result == 0 && (command & BARRIERS))
        sync_fence_all(self);
    return result;
}
