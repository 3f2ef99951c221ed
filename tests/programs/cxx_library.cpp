// Correct uses of the C++20 library's threads and synchronisation.
// EXPECT: clean
// NEEDS: cxx
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

using namespace std::chrono_literals;

namespace {

template <typename Work> void in_two_threads(Work work) {
    std::thread other(work);
    work();
    other.join();
}

// The first construction throws, so the other thread must try again.
struct Fussy {
    static inline std::atomic<int> attempts;
    int value = 7;
    Fussy() {
        if (attempts++ == 0)
            throw std::runtime_error("first");
    }
};

struct Farewell {
    static inline std::atomic<int> count;
    ~Farewell() { count++; }
};

void initialisation() {
    std::once_flag once;
    int called = 0;
    in_two_threads([&] {
        try {
            static Fussy shared;
            assert(shared.value == 7);
        } catch (const std::runtime_error &) {
        }
        std::call_once(once, [&] { called++; });
        assert(called == 1);
        thread_local Farewell farewell;
    });
    assert(Fussy::attempts == 2 && Farewell::count == 1);
}

void futures() {
    auto text = std::make_shared<int>(1);
    std::promise<int> never;
    auto doubled = std::async(std::launch::async, [text] { return *text * 2; });
    auto thrown = std::async(std::launch::async, []() -> int { throw std::logic_error("x"); });
    text.reset();
    assert(never.get_future().wait_for(1h) == std::future_status::timeout);
    assert(doubled.get() == 2);
    try {
        thrown.get();
        assert(false);
    } catch (const std::logic_error &) {
    }
}

void waits() {
    std::atomic<int> flag = 0;
    std::latch latch(1);
    std::binary_semaphore semaphore(0);
    int first = 0, second = 0, third = 0;
    std::thread other([&] {
        first = 1;
        flag = 1;
        flag.notify_one();
        second = 2;
        latch.count_down();
        third = 3;
        semaphore.release();
    });
    flag.wait(0);
    assert(first == 1);
    latch.wait();
    assert(second == 2);
    semaphore.acquire();
    assert(third == 3);
    other.join();
}

void locks() {
    std::shared_timed_mutex mutex;
    std::condition_variable_any changed;
    int count = 0;
    in_two_threads([&] {
        {
            std::unique_lock writing(mutex);
            count++;
        }
        changed.notify_all();
        std::shared_lock reading(mutex);
        assert(changed.wait_for(reading, 1h, [&] { return count == 2; }));
    });
}

} // namespace

int main() {
    assert(std::thread::hardware_concurrency() > 1);
    initialisation();
    futures();
    waits();
    locks();
}
