# libFuzzer harnesses for the parsers of untrusted bytes, under ASan and UBSan:
#
#   CC=clang CXX=clang++ cmake -S . -B build-fuzz -DCONZZ_FUZZ_PARSERS=ON
#   cmake --build build-fuzz --target fuzz_parsers && ctest --test-dir build-fuzz -R '^fuzz\.'
option(CONZZ_FUZZ_PARSERS "Build libFuzzer harnesses for conzz's own parsers" OFF)
if(NOT CONZZ_FUZZ_PARSERS)
  return()
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "CONZZ_FUZZ_PARSERS needs libFuzzer: configure a new folder with CC=clang")
endif()

file(GLOB sources ${PROJECT_SOURCE_DIR}/common/base/*.c ${PROJECT_SOURCE_DIR}/common/format/*.c
  ${PROJECT_SOURCE_DIR}/common/suite/*.c ${PROJECT_SOURCE_DIR}/checker/store/suppressions.c)
add_library(fuzz_sanitized STATIC ${sources})
target_link_libraries(fuzz_sanitized PUBLIC conzz_source PkgConfig::GLIB PkgConfig::JANSSON)
target_compile_options(fuzz_sanitized PUBLIC
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -UNDEBUG)
target_link_options(fuzz_sanitized PUBLIC -fsanitize=fuzzer,address,undefined)

add_custom_target(fuzz_parsers)
foreach(name ctest plan suite suppressions trace witness)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_sanitized)
  set_target_properties(fuzz_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(fuzz_parsers fuzz_${name})

  file(GLOB seeds seeds/${name}.*)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  file(COPY ${seeds} DESTINATION corpus/${name})
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -seed=1 -max_total_time=20 corpus/${name})
  set_tests_properties(fuzz.${name} PROPERTIES ENVIRONMENT "G_SLICE=always-malloc;G_DEBUG=fatal-criticals")
endforeach()
target_link_libraries(fuzz_suppressions PRIVATE conzz_checker) # For what the parser itself never calls.
