// EXPECT: clean
// NEEDS: cxx
// ABOUT: Plain data is ordered only by a latch, two binary semaphores (one acquirer each) and an
// atomic wait.
#include <atomic>
#include <cassert>
#include <latch>
#include <semaphore>
#include <thread>

static std::latch configured(2);
static std::binary_semaphore slot_free(1), slot_full(0);
static std::atomic<int> done{0};
static int scale, offset, slot, sum;

static void produce() {
    scale = 3;
    configured.arrive_and_wait();
    for (int i = 1; i <= 3; i++) {
        slot_free.acquire();
        slot = i + offset;
        slot_full.release();
    }
}

static void consume() {
    offset = 10;
    configured.arrive_and_wait();
    for (int i = 1; i <= 3; i++) {
        slot_full.acquire();
        sum += slot * scale;
        slot_free.release();
    }
    done.store(1);
    done.notify_one();
}

int main() {
    std::jthread producer(produce), consumer(consume);
    done.wait(0);
    assert(sum == 108);
    return 0;
}
