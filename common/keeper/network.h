// common/keeper/network.h: gives a keeper, and all that it starts, a loopback of its own.
#pragma once

#include <stdbool.h>

// Returns false if the system refuses, and the network stays the machine's.
bool network_isolate(void);
