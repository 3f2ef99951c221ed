// EXPECT: clean
// NEEDS: cxx
// ABOUT: An exception unwinds through lock guards and crosses threads in a future; whichever thread
// lets go last frees it, ordered by the library's own reference count.
#include <cassert>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

struct ParseError : std::runtime_error {
    int line;
    explicit ParseError(int at) : std::runtime_error("unbalanced bracket"), line(at) {}
};
static std::recursive_mutex lock;
static int depth;

struct Nesting {
    std::lock_guard<std::recursive_mutex> guard{lock};
    Nesting() { depth++; }
    ~Nesting() { depth--; }
};

__attribute__((noinline)) static int parse(int levels, bool broken) {
    Nesting nesting;
    if (levels > 0)
        return 1 + parse(levels - 1, broken);
    if (broken)
        throw ParseError(depth);
    return 0;
}

int main() {
    std::promise<int> promise;
    std::future<int> bad = promise.get_future();
    std::thread worker([result = std::move(promise)]() mutable {
        try {
            result.set_value(parse(3, true));
        } catch (...) {
            result.set_exception(std::current_exception());
        }
    });
    std::future<int> good = std::async(std::launch::async, parse, 2, false);
    int line = 0;
    try {
        bad.get();
    } catch (const ParseError &error) {
        line = error.what()[0] == 'u' ? error.line : -1;
    }
    int levels = good.get();
    worker.join();
    assert(line == 4 && levels == 2 && depth == 0);
    return 0;
}
