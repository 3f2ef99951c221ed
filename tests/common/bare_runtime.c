// A runtime with nothing but the fork server.
#include "runtime/fork_server.h"

bool in_place_is_active;

long in_place_system_call(void) { __builtin_trap(); }

struct channel *bare_runtime_channel;

__attribute__((constructor)) static void attach(void) {
    enum fork_request purpose;
    bare_runtime_channel = fork_server_attach(&purpose);
}
