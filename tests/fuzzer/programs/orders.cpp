// Small programs for an exhaustive search, by name. Those that take a second argument are correct
// with it, and have a bug in few executions without.
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace {

bool is_fixed;
std::mutex lock;
std::condition_variable changed;
std::atomic<int> flag, other_flag;
int plain;

template <typename Work> void together(int count, Work work) {
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; i++)
        threads.emplace_back(work, i);
    for (std::thread &thread : threads)
        thread.join();
}

void increments(int count) {
    together(count, [](int) { flag.fetch_add(1, std::memory_order_relaxed); });
    assert(flag == count);
}

// One signal may reach the waiter that it was not meant for.
void wrong_waiter() {
    together(3, [](int number) {
        std::unique_lock<std::mutex> held(lock);
        changed.wait(held, [number] { return plain == 2 - number; });
        plain++;
        is_fixed ? changed.notify_all() : changed.notify_one();
    });
}

void timeout() {
    together(2, [](int number) {
        std::unique_lock<std::mutex> held(lock);
        if (number == 0) {
            plain = 1;
            changed.notify_one();
            return;
        }
        while (!changed.wait_for(held, std::chrono::milliseconds(1), [] { return plain; }))
            assert(is_fixed);
    });
}

void semaphore() {
    static sem_t places;
    sem_init(&places, 0, is_fixed ? 1 : 2);
    together(3, [](int) {
        sem_wait(&places);
        assert(flag++ == 0);
        flag--;
        sem_post(&places);
    });
}

[[gnu::noinline]] int read_locked() {
    std::lock_guard<std::mutex> held(lock);
    return plain;
}

void polling() {
    together(2, [](int number) {
        if (number == 0) {
            while (!read_locked())
                usleep(100);
            assert(flag);
            return;
        }
        flag = is_fixed;
        std::unique_lock<std::mutex> held(lock);
        plain = 1;
        held.unlock();
        flag = 1;
    });
}

void endless_spin() {
    together(2, [](int number) {
        if (number == 0)
            flag = 1, other_flag = 1, other_flag = is_fixed;
        else if (flag)
            while (!other_flag) {
            }
    });
}

void hidden_race() {
    together(2, [](int number) {
        if (number == 0)
            flag = 1, flag = 2, plain = 1, flag = 3;
        else if (flag == (is_fixed ? 3 : 2))
            plain = 2;
    });
}

// With more threads than places, it matters who meets whom.
void barrier() {
    static pthread_barrier_t gate;
    pthread_barrier_init(&gate, nullptr, 2);
    together(4, [](int number) {
        flag += number == 0 ? 1 : 0;
        other_flag += number == 3 ? 1 : 0;
        pthread_barrier_wait(&gate);
        assert(is_fixed || number != 1 || flag || !other_flag);
    });
}

void static_local() {
    together(2, [](int number) {
        static int first = (flag.store(1, std::memory_order_relaxed), number);
        assert(flag.load(std::memory_order_relaxed) == 1 && (is_fixed || first == 0));
    });
}

} // namespace

int main(int argc, char **argv) {
    is_fixed = argc > 2;
    const struct {
        const char *name;
        void (*run)();
    } programs[] = {
        {"four", [] { increments(4); }},
        {"six", [] { increments(6); }},
        {"wrong_waiter", wrong_waiter},
        {"timeout", timeout},
        {"semaphore", semaphore},
        {"polling", polling},
        {"endless_spin", endless_spin},
        {"hidden_race", hidden_race},
        {"barrier", barrier},
        {"static_local", static_local},
        {"assembly", [] { together(2, [](int) { asm volatile("lock incl %0"
                                                             : "+m"(plain)); }); }},
        {"timer", [] { alarm(10), increments(2); }},
    };
    for (const auto &program : programs)
        if (std::strcmp(program.name, argv[1]) == 0)
            program.run();
}
