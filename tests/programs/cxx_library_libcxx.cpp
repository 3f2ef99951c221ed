// The same correct uses, with LLVM's C++ library.
// EXPECT: clean
// NEEDS: cxx
// FLAGS: -stdlib=libc++
#include "cxx_library.cpp"
