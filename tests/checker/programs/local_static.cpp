// Two threads count their calls in a static variable of a function with a long signature.
#include <map>
#include <string>
#include <thread>

int look_up(const std::map<std::string, int> &table) {
    static int calls;
    return ++calls + static_cast<int>(table.size());
}

int main() {
    std::map<std::string, int> table;
    std::thread other([&] { look_up(table); });
    int result = look_up(table);
    other.join();
    return result == 0;
}
