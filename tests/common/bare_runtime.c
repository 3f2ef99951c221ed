// A runtime with nothing but the fork server.
#include "runtime/entry/fork_server.h"

struct channel *bare_runtime_channel;

__attribute__((constructor)) static void attach(void) {
    enum fork_request purpose;
    bare_runtime_channel = fork_server_attach(&purpose);
}
