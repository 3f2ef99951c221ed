// The items are atomic, so that only a stale value can show a missing fence.
#include <atomic>
#include <cassert>
#include <readerwriterqueue/readerwriterqueue.h>
#include <thread>

enum { ITEMS = 5 };

int main() {
    std::atomic<int> values[ITEMS] = {};
    moodycamel::BlockingReaderWriterQueue<int> replies(2);
    moodycamel::ReaderWriterQueue<int> queue(2);
    std::thread producer([&] {
        for (int i = 0; i < ITEMS; i++) {
            values[i].store(i + 1, std::memory_order_relaxed);
            queue.enqueue(i);
        }
        int reply = 0;
        replies.wait_dequeue(reply);
        assert(reply == ITEMS);
    });
    for (int i = 0, item = 0; i < ITEMS; i++) {
        while (!queue.try_dequeue(item))
            std::this_thread::yield();
        assert(item == i && values[i].load(std::memory_order_relaxed) == i + 1);
    }
    replies.enqueue(ITEMS);
    producer.join();
}
