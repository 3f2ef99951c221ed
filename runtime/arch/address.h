// runtime/arch/address.h: the sizes of pages and of the address space.
#pragma once

#include <stdint.h>

#define PAGE_BYTES ((uintptr_t)4096)
#define HUGE_PAGE_BYTES ((uintptr_t)2 << 20)

enum { ADDRESS_BITS = 47 }; // Of a program's addresses.

// Above AddressSanitizer's shadow, and below its heap and every executable.
#define UNUSED_ADDRESSES ((uintptr_t)0x300000000000)
