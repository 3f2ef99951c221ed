// I/O behaves the same behind AddressSanitizer's own interceptors.
// EXPECT: clean
// NEEDS: libc
// FLAGS: -fsanitize=address
#include "pipes_and_sockets.c"
