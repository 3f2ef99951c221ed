// Virtual tables, exceptions, coroutines and code from the standard headers.
#include <coroutine>
#include <cstdio>
#include <new>
#include <vector>

#define KEEP __attribute__((noinline))

volatile int sink;

KEEP void observe(void *object) { __asm__ volatile("" : : "r"(object) : "memory"); }

struct Base {
    KEEP virtual ~Base() { observe(this); }
    virtual int size() { return 1; }
};

struct Derived : Base {
    KEEP ~Derived() override { observe(this); }
    int size() override { return 2; }
};

alignas(Derived) char storage[sizeof(Derived)];

KEEP int size_of(Base *object) {
    return object->size(); // HOOKS: read storage 0-8, inside
}

struct Guard {
    ~Guard() { sink = 1; } // HOOKS: write sink 0-4
};

KEEP int element(std::vector<int> &numbers, size_t index) {
    Guard guard;
    return numbers.at(index);
}

struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};

KEEP Task pause_once() {
    co_await std::suspend_always{};
    sink = 2; // HOOKS: write sink 0-4
}

int main() {
    Base *object = new (storage) Derived;
    int size = size_of(object);
    object->~Base();
    std::vector<int> numbers(3);
    try {
        element(numbers, 3);
    } catch (...) {
        pause_once().handle.resume();
    }
    return size != 2 || sink != 2;
}
