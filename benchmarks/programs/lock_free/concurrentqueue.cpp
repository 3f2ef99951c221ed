// Two producers, one with a token, and two consumers.
#include <cassert>
#include <concurrentqueue/concurrentqueue.h>
#include <thread>

int main() {
    moodycamel::ConcurrentQueue<int> queue;
    moodycamel::ProducerToken token(queue);
    auto take = [&queue](int count) {
        int sum = 0;
        for (int item; count > 0;) {
            if (queue.try_dequeue(item)) {
                sum += item;
                count--;
            } else {
                std::this_thread::yield();
            }
        }
        return sum;
    };
    int other_sum = 0;
    std::thread with_token([&] { queue.enqueue(token, 1) && queue.enqueue(token, 2); });
    std::thread without([&] { queue.enqueue(4) && queue.enqueue(8); });
    std::thread consumer([&] { other_sum = take(2); });
    int sum = take(2);
    with_token.join();
    without.join();
    consumer.join();
    assert(sum + other_sum == 15);
}
