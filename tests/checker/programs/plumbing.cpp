// Pairs of bugs that go through one class. argv[1] picks a pair.
#include <mutex>
#include <string>
#include <thread>

class Guard {
  public:
    explicit Guard(std::mutex &mutex) : mutex_(mutex) { mutex_.lock(); }
    ~Guard() { mutex_.unlock(); }

  private:
    std::mutex &mutex_;
};

template <class T> class Cell {
  public:
    T get() const { return value_; }
    void set(T value) { value_ = value; }

  private:
    T value_{};
};

std::mutex table, row, queue, job;
Cell<int> depth, limit;

#define NEST(outer, inner)                                                                         \
    Guard first(outer);                                                                            \
    Guard second(inner)

void insert() { NEST(table, row); }
void update() { NEST(row, table); }
void submit() { NEST(queue, job); }
void cancel() { NEST(job, queue); }

volatile int seen;
void descend() { depth.set(1); }
void show_depth() { seen = depth.get(); }
void raise_limit() { limit.set(2); }
void show_limit() { seen = limit.get(); }

static void together(void (*one)(), void (*other)()) {
    std::thread thread(one);
    other();
    thread.join();
}

int main(int, char **argv) {
    bool is_guard = std::string(argv[1]) == "guard";
    together(is_guard ? insert : descend, is_guard ? update : show_depth);
    together(is_guard ? submit : raise_limit, is_guard ? cancel : show_limit);
}
