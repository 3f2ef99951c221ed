// Harnesses for test_operations.py. A macro picks one, and FIXED mends it.
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <conzz.h>
#include <deque>
#include <mutex>
#include <thread>

#ifdef FIXED
constexpr bool is_fixed = true;
#else
constexpr bool is_fixed = false;
#endif

static std::mutex lock;

#if defined(BLOCKING)
// A put of two items wakes one taker.
static std::condition_variable filled;
static long items;

CONZZ_OPERATION(put_two) {
    const std::lock_guard<std::mutex> guard(lock);
    items += 2;
    is_fixed ? filled.notify_all() : filled.notify_one();
    return 0;
}
CONZZ_OPERATION(take) {
    std::unique_lock<std::mutex> guard(lock);
    filled.wait(guard, [] { return items > 0; });
    return items--;
}

#elif defined(ROLES)
// A ring that is right for one producer and one consumer, and for no more.
static long slots[4];
static std::atomic<unsigned> head, tail;
static thread_local bool is_set_up;
static int *heap;

CONZZ_SET_UP { heap = new int; }
CONZZ_TEAR_DOWN { delete heap; }
CONZZ_THREAD_SET_UP { is_set_up = true; }
CONZZ_THREAD_TEAR_DOWN { assert(is_set_up); }

CONZZ_OPERATION_ON(is_fixed ? 1 : 0, push) {
    assert(is_set_up && heap && (!is_fixed || conzz_thread() <= 1));
    const unsigned end = tail;
    if (end - head == 4)
        return 0;
    slots[end % 4] = conzz_choose(1, 9);
    tail = end + 1;
    return 1;
}
CONZZ_OPERATION_ON(2, pop) {
    const unsigned first = head;
    if (first == tail)
        return 0;
    const long item = slots[first % 4];
    head = first + 1;
    return item;
}

#elif defined(UNCHECKED)
// Results that no sequential order gives, and that are no bug.
static long count;
static std::atomic<long> inside;

CONZZ_OPERATION(try_add) {
    const std::unique_lock<std::mutex> guard(lock, std::try_to_lock);
    return guard ? ++count : is_fixed ? CONZZ_NO_EFFECT : -1;
}
CONZZ_OPERATION(company) {
    const long others = inside++;
    inside--;
    return is_fixed ? CONZZ_ANY : others;
}

#elif defined(VARYING)
// The result depends on a thread of the library's own.
CONZZ_OPERATION(who_was_first) {
    std::atomic<long> first{0};
    auto arrive = [&](long who) {
        long nobody = 0;
        first.compare_exchange_strong(nobody, who);
    };
    std::thread helper(arrive, 1);
    arrive(2);
    helper.join();
    return first;
}

#elif defined(SLOW_TO_RETURN)
// Correct, but the order in which its calls return says little.
static std::atomic<long> sum, noise;

CONZZ_OPERATION(add) {
    const long before = sum.fetch_add(conzz_choose(1, 999));
    for (int i = 0; i < 8; i++)
        noise++;
    return before;
}

#elif defined(DEEP)
// Only a table of 40 items moves, and a count misses them while it does.
static std::deque<long> table;

CONZZ_OPERATION(add) {
    std::unique_lock<std::mutex> guard(lock);
    table.push_back(1);
    long sum = 0;
    for (const long item : table)
        sum += item * (long)table.size();
    if (table.size() == 40) {
        std::deque<long> moved = std::move(table);
        if (!is_fixed) {
            guard.unlock();
            guard.lock();
        }
        table.insert(table.end(), moved.begin(), moved.end());
    }
    return sum > 0;
}
CONZZ_OPERATION(is_empty) {
    const std::lock_guard<std::mutex> guard(lock);
    return table.empty();
}

#elif defined(MAGIC)
// One argument in 2^40 takes no lock.
static long total;

CONZZ_OPERATION(add) {
    std::unique_lock<std::mutex> guard(lock, std::defer_lock);
    if (conzz_choose(0, 1L << 40) != 0x5ca1ab1e77 || is_fixed)
        guard.lock();
    return ++total > 0;
}
#endif
