// A runtime with nothing but the fork server.
#include "runtime/fork_server.h"

struct channel *bare_runtime_channel;

__attribute__((constructor)) static void attach(void) {
    bare_runtime_channel = fork_server_attach();
}
