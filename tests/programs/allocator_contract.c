// EXPECT: clean
// NEEDS: core
// FLAGS: -no-pie -fno-builtin
// ABOUT: Blocks are aligned, zeroed and kept as asked, also once the quarantine recycles them.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *churn(void *arg) {
    for (size_t size = 1; size < 300000; size += size / 2 + 1) {
        char *zeroed = calloc(size, 1);
        assert((uintptr_t)zeroed % 16 == 0 && malloc_usable_size(zeroed) >= size);
        assert(!zeroed[0] && !zeroed[size / 2] && !zeroed[size - 1]);
        memset(zeroed, 'x', size);
        char *grown = realloc(zeroed, size + size / 8 + 1);
        assert(grown[0] == 'x' && grown[size - 1] == 'x');
        free(grown);

        void *aligned;
        size_t alignment = (size_t)32 << size % 8;
        assert(posix_memalign(&aligned, alignment, size) == 0);
        assert((uintptr_t)aligned % alignment == 0);
        memset(aligned, 'y', size);
        free(aligned);
    }
    return arg;
}

int main(void) {
    void *block = malloc(1);
    assert((uintptr_t)block >> 32 == 0); // Without PIE, as with libc's own heap.
    assert(!calloc(SIZE_MAX / 2, 4) && errno == ENOMEM);
    assert(!realloc(block, SIZE_MAX / 2) && !realloc(block, 0));
    assert(posix_memalign(&block, 24, 8) == EINVAL);
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
    churn(NULL);
    pthread_join(thread, NULL);
    churn(NULL);
    return 0;
}
