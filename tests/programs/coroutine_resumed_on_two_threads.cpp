// EXPECT: race
// FLAGS: -std=c++20
// A coroutine moves to another thread, and goes on using what its first thread still reads.
#include <coroutine>
#include <thread>

namespace {

struct Detached {
    struct promise_type {
        Detached get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

struct MoveTo {
    std::thread &thread;
    bool await_ready() { return false; }
    // Inlined, an old clang keeps its locals in the frame that the new thread may have freed.
    [[gnu::noinline]] void await_suspend(std::coroutine_handle<> coroutine) {
        std::thread &target = thread;
        target = std::thread([coroutine] { coroutine.resume(); });
    }
    void await_resume() {}
};

int progress;

Detached work(std::thread &other) {
    progress = 1;
    co_await MoveTo{other};
    progress = 2; // RACE
}

} // namespace

int main() {
    std::thread other;
    work(other);
#ifdef FIXED
    other.join();
#endif
    int seen = progress; // RACE
    if (other.joinable())
        other.join();
    return seen == 0;
}
