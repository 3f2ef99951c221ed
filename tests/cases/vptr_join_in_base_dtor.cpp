// EXPECT: race
// NEEDS: cxx
// ABOUT: The worker is joined only in the base destructor, so resetting the vptr races with a
// virtual call if the worker is still running.
#include <memory>
#include <mutex>
#include <thread>

class Poller {
  public:
    virtual ~Poller() { finish(); } // RACE
    void start() {
        worker_ = std::thread([this] { run(); });
    }
    void finish() {
        if (worker_.joinable())
            worker_.join();
    }
    int total() {
        std::lock_guard guard(lock_);
        return total_;
    }

  private:
    virtual int sample() { return 0; }
    void run() {
        for (int i = 0; i < 3; i++) {
            int value = sample(); // RACE
            std::lock_guard guard(lock_);
            total_ += value;
        }
    }
    std::thread worker_;
    std::mutex lock_;
    int total_ = 0;
};

class FanPoller : public Poller {
    int sample() override { return 7; }
};

int main() {
    std::unique_ptr<Poller> poller = std::make_unique<FanPoller>();
    poller->start();
    int seen = 0;
    std::thread owner([&] {
        for (volatile int row = 0; row < 400000; row = row + 1) {
        } // private work
        seen = poller->total();
#ifdef FIXED
        poller->finish();
#endif
        poller.reset();
    });
    owner.join();
    return seen % 7 == 0 ? 0 : 1;
}
