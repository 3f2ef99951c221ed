// A ring for one producer and one consumer, and a stack that both push to.
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>
#include <cassert>
#include <thread>

enum { ITEMS = 4 };

int main() {
    boost::lockfree::spsc_queue<int, boost::lockfree::capacity<2>> ring;
    boost::lockfree::stack<int> stack(2 * ITEMS);
    std::thread producer([&] {
        for (int i = 0; i < ITEMS; i++) {
            while (!ring.push(i))
                std::this_thread::yield();
            stack.push(1);
        }
    });
    for (int i = 0, item = 0; i < ITEMS; i++) {
        while (!ring.pop(item))
            std::this_thread::yield();
        assert(item == i);
        stack.push(1);
    }
    producer.join();
    assert(stack.consume_all([](int) {}) == 2 * ITEMS);
}
