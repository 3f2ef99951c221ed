// A correct use of Debian's asio: two threads serve a strand, a timer and a loopback connection.
// EXPECT: clean
// NEEDS: cxx
#include <asio.hpp>
#include <cassert>
#include <thread>

using asio::ip::tcp;

int main() {
    asio::io_context context;
    auto strand = asio::make_strand(context);
    int completed = 0;
    auto count = asio::bind_executor(strand, [&](std::error_code error, auto...) {
        assert(!error);
        completed++;
    });

    asio::steady_timer timer(context, std::chrono::minutes(10));
    timer.async_wait(count);

    tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
    tcp::socket server(context), client(context);
    char received[4] = {};
    acceptor.async_accept(
        server, [&](std::error_code) { asio::async_read(server, asio::buffer(received), count); });
    client.async_connect(acceptor.local_endpoint(), [&](std::error_code) {
        asio::async_write(client, asio::buffer("ping", 4), count);
    });

    std::thread helper([&] { context.run(); });
    context.run();
    helper.join();
    assert(completed == 3 && received[3] == 'g');
}
