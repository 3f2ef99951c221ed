// EXPECT: crash
// NEEDS: cxx
// ABOUT: A reply and a cancellation can both pass the settled check, and the second set_value
// throws through its thread and terminates the program.
#include <atomic>
#include <future>
#include <string>
#include <thread>

class Request {
  public:
    std::future<std::string> outcome() { return promise_.get_future(); }
    void reply(int code) { settle("status " + std::to_string(code)); }
    void cancel() { settle("cancelled"); }

  private:
    void settle(std::string text) {
#ifdef FIXED
        if (settled_.exchange(true))
            return;
#else
        if (settled_.load())
            return;
        settled_.store(true);
#endif
        promise_.set_value(std::move(text));
    }
    std::atomic<bool> settled_{false};
    std::promise<std::string> promise_;
};

int main() {
    Request request;
    auto outcome = request.outcome();
    std::jthread network([&] { request.reply(200); });
    std::jthread user([&] { request.cancel(); });
    std::string text = outcome.get();
    return text == "status 200" || text == "cancelled" ? 0 : 1;
}
