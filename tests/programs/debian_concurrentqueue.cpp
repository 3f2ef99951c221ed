// Debian's concurrentqueue 1.0.3 has a known bug: destroying the queue races with the exit of a
// thread that has produced into it. Joining that thread first avoids it.
// EXPECT: race|use-after-free|crash
// NEEDS: cxx
// FLAGS: -DMOODYCAMEL_CPP11_THREAD_LOCAL_SUPPORTED
#include <concurrentqueue/concurrentqueue.h>
#include <future>
#include <thread>

int main() {
    auto *queue = new moodycamel::ConcurrentQueue<int>;
    std::promise<void> produced;
    std::thread producer([&] {
        queue->enqueue(1);
        produced.set_value();
    });
    for (int item = 0; !queue->try_dequeue(item);)
        std::this_thread::yield();
    produced.get_future().wait();
#ifdef FIXED
    producer.join();
    delete queue;
#else
    delete queue;
    producer.join();
#endif
}
