# The stub library. The runtime has the same SONAME, and takes its place when it is preloaded.
set(stub_dir ${CONZZ_PRIVATE_DIR}/stub)
add_library(conzz_stub_objects OBJECT stub/annotations.c stub/extents.c stub/hooks.c stub/roll_call.c)
target_link_libraries(conzz_stub_objects PRIVATE conzz_source)
# A static program takes these only if it calls them, since it may have no libc.
add_library(conzz_sanitizer STATIC stub/sanitizer_atomics.c stub/sanitizer_services.c)
target_link_libraries(conzz_sanitizer PRIVATE conzz_source)
set_target_properties(conzz_sanitizer PROPERTIES
  OUTPUT_NAME conzz-sanitizer ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stub_dir})
add_library(conzz_stub SHARED $<TARGET_OBJECTS:conzz_stub_objects> $<TARGET_OBJECTS:conzz_sanitizer>)
add_library(conzz_stub_static STATIC $<TARGET_OBJECTS:conzz_stub_objects>)
set_target_properties(conzz_stub conzz_stub_static PROPERTIES
  OUTPUT_NAME conzz
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stub_dir}
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stub_dir})
set_target_properties(conzz_stub PROPERTIES SUFFIX .so.1)

# The hooks' fast paths, of which each binary gets its own copy.
add_library(conzz_near STATIC stub/near_hooks.c)
target_link_libraries(conzz_near PRIVATE conzz_source)
target_compile_options(conzz_near PRIVATE -O2 -fno-plt -falign-functions=64)
set_target_properties(conzz_near PROPERTIES
  OUTPUT_NAME conzz-near ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stub_dir})

add_library(conzz_leak STATIC stub/leak_sanitizer.c)
target_link_libraries(conzz_leak PRIVATE conzz_source)
set_target_properties(conzz_leak PROPERTIES
  OUTPUT_NAME conzz-leak ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${stub_dir})

set(stubs conzz_stub conzz_stub_static conzz_sanitizer conzz_near conzz_leak)
install(TARGETS ${stubs} DESTINATION ${stub_dir})
configure_file(wrapper/cache_key.h ${PROJECT_BINARY_DIR}/${stub_dir}/cache_key.h COPYONLY)
install(FILES wrapper/cache_key.h DESTINATION ${stub_dir})

# One plugin for each LLVM whose headers are installed. It takes LLVM's symbols from the clang
# that loads it, so it links no library of LLVM's.
set(CONZZ_LLVM_VERSIONS "22;21;20;19;18;17;16;15;14"
  CACHE STRING "Major versions of LLVM to look for, newest first")
set(plugin_sources
  allocator.c comparisons.c kernel.c library.c openmp.c operands.c
  accesses.c assembly.c atomics.c body.c calls.c coverage.c emit.c ir.c libc.c loops.c merging.c
  module.c repeats.c sharing.c sites.c source_file.c tables.c llvm_shim.cpp
  cycles.c effects.c helper.c origins.c outline.c traits.c)
list(TRANSFORM plugin_sources PREPEND plugin/)
# The shim only forwards calls, and optimising LLVM's headers would double the time of a build.
set_source_files_properties(plugin/llvm_shim.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0")

set(found_versions)
set(plugins)
foreach(version IN LISTS CONZZ_LLVM_VERSIONS)
  find_program(CONZZ_LLVM_CONFIG_${version} NAMES llvm-config-${version} llvm-config
    HINTS /usr/lib/llvm-${version}/bin /usr/lib/llvm${version}/bin /usr/lib64/llvm${version}/bin)
  if(NOT CONZZ_LLVM_CONFIG_${version})
    continue()
  endif()
  execute_process(COMMAND ${CONZZ_LLVM_CONFIG_${version}} --version --includedir
    OUTPUT_VARIABLE answers OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REGEX MATCH "^${version}\\.[^\n]*\n(.*)" is_wanted "${answers}")
  set(headers "${CMAKE_MATCH_1}")
  if(NOT is_wanted OR NOT EXISTS "${headers}/llvm/Passes/PassBuilder.h")
    unset(CONZZ_LLVM_CONFIG_${version} CACHE)
    continue()
  endif()

  set(plugin conzz-pass-${version})
  add_library(${plugin} MODULE ${plugin_sources})
  target_include_directories(${plugin} SYSTEM PRIVATE ${headers})
  target_compile_definitions(${plugin} PRIVATE NDEBUG)
  target_compile_options(${plugin} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions>")
  target_link_libraries(${plugin} PRIVATE conzz_source PkgConfig::GLIB)
  set_target_properties(${plugin} PROPERTIES
    PREFIX "" CXX_STANDARD 17 C_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  install(TARGETS ${plugin} DESTINATION ${CONZZ_PRIVATE_DIR})
  list(APPEND found_versions ${version})
  list(APPEND plugins ${plugin})
endforeach()
if(NOT found_versions)
  message(FATAL_ERROR "Found the headers of no LLVM among versions ${CONZZ_LLVM_VERSIONS}.\n"
    "Install llvm-N-dev and clang-N for one of them, or put its llvm-config on PATH.")
endif()
message(STATUS "Building plugins for LLVM ${found_versions}")
set(CONZZ_PLUGIN_VERSIONS ${found_versions} PARENT_SCOPE)

# Building either wrapper builds all that it needs.
list(JOIN found_versions "," version_list)
foreach(wrapper conzz-cc conzz-c++)
  add_executable(${wrapper} wrapper/command.c wrapper/main.c wrapper/toolchain.c)
  target_compile_definitions(${wrapper} PRIVATE
    CONZZ_IS_CXX=$<STREQUAL:${wrapper},conzz-c++>
    CONZZ_LLVM_VERSIONS=${version_list}
    CONZZ_PRIVATE_DIR="${CONZZ_PRIVATE_DIR}")
  target_link_libraries(${wrapper} PRIVATE conzz_source PkgConfig::GLIB)
  add_dependencies(${wrapper} ${stubs} ${plugins})
  install(TARGETS ${wrapper} DESTINATION bin)
endforeach()
