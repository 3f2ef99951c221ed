// Call-heavy C++: four threads parse formulas into trees of virtual nodes and evaluate them, with
// the standard library's strings, maps, sorting and shared pointers.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int thread_count = 4, formula_count = 400, evaluation_count = 40, max_depth = 6;

using Variables = std::map<std::string, unsigned>;
using Operator = std::function<unsigned(unsigned, unsigned)>;

struct Node {
    virtual ~Node() = default;
    virtual unsigned evaluate(const Variables &variables) const = 0;
};

struct Number : Node {
    explicit Number(unsigned value) : value(value) {}
    unsigned evaluate(const Variables &) const override { return value; }
    unsigned value;
};

struct Variable : Node {
    explicit Variable(std::string name) : name(std::move(name)) {}
    unsigned evaluate(const Variables &variables) const override { return variables.at(name); }
    std::string name;
};

struct Operation : Node {
    unsigned evaluate(const Variables &variables) const override {
        return apply(left->evaluate(variables), right->evaluate(variables));
    }
    Operator apply;
    std::unique_ptr<Node> left, right;
};

const std::map<char, Operator> operators = {{'+', std::plus<>()},
                                            {'-', std::minus<>()},
                                            {'*', std::multiplies<>()},
                                            {'^', std::bit_xor<>()}};

std::string invent(std::minstd_rand &random, int depth) {
    if (depth == max_depth)
        return std::string(1, "abcd123456789"[random() % 13]);
    std::string text = "(" + invent(random, depth + 1);
    text += "+-*^"[random() % 4];
    return text + invent(random, depth + 1) + ")";
}

std::unique_ptr<Node> parse(const char *&text) {
    char first = *text++;
    if (first >= 'a')
        return std::make_unique<Variable>(std::string(1, first));
    if (first != '(')
        return std::make_unique<Number>(first - '0');
    auto operation = std::make_unique<Operation>();
    operation->left = parse(text);
    operation->apply = operators.at(*text++);
    operation->right = parse(text);
    text++;
    return operation;
}

std::mutex results_lock;
std::vector<std::shared_ptr<std::vector<unsigned>>> results;

void work(unsigned seed) {
    std::minstd_rand random(seed);
    for (int formula = 0; formula < formula_count; formula++) {
        std::string text = invent(random, 0);
        const char *cursor = text.c_str();
        std::unique_ptr<Node> tree = parse(cursor);
        auto values = std::make_shared<std::vector<unsigned>>();
        Variables variables;
        for (int round = 0; round < evaluation_count; round++) {
            for (const char *name : {"a", "b", "c", "d"})
                variables[name] = static_cast<unsigned>(random());
            values->push_back(tree->evaluate(variables));
        }
        std::sort(values->begin(), values->end());
        std::lock_guard<std::mutex> hold(results_lock);
        results.push_back(values);
    }
}

} // namespace

int main() {
    std::vector<std::thread> threads;
    for (unsigned seed = 1; seed <= thread_count; seed++)
        threads.emplace_back(work, seed);
    for (std::thread &thread : threads)
        thread.join();
    unsigned sum = 0;
    for (const auto &values : results)
        sum += (*values)[evaluation_count / 2];
    std::printf("%u\n", sum);
}
