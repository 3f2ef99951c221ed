add_subdirectory(search)

set(private_dir ${PROJECT_BINARY_DIR}/${CONZZ_PRIVATE_DIR})

# The two parts that run inside afl-fuzz's processes.
add_library(conzz_mutator MODULE afl/mutator.c)
add_executable(conzz_afl_bridge afl/bridge.c)
set_target_properties(conzz_mutator PROPERTIES OUTPUT_NAME conzz-mutator C_VISIBILITY_PRESET hidden)
set_target_properties(conzz_afl_bridge PROPERTIES
  OUTPUT_NAME conzz-afl-bridge RUNTIME_OUTPUT_DIRECTORY ${private_dir})

add_library(conzz_harness STATIC harness/main.c)
set_target_properties(conzz_harness PROPERTIES
  OUTPUT_NAME conzz-harness ARCHIVE_OUTPUT_DIRECTORY ${private_dir})

# What a program that includes <conzz.h> links. The header has a folder to itself, for conzz-cc to
# put on the path.
add_library(conzz_operations STATIC
  harness/calls.c harness/operations.c ${PROJECT_SOURCE_DIR}/common/format/scenario.c)
set_target_properties(conzz_operations PROPERTIES
  OUTPUT_NAME conzz-operations ARCHIVE_OUTPUT_DIRECTORY ${private_dir})
configure_file(harness/conzz.h ${private_dir}/include/conzz.h COPYONLY)
add_dependencies(conzz-cc conzz_operations)
add_dependencies(conzz-c++ conzz_operations)

foreach(part conzz_mutator conzz_afl_bridge conzz_harness conzz_operations)
  target_link_libraries(${part} PRIVATE conzz_source)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS
  campaign/*.c cluster/*.c exhaustive/*.c inputs/*.c options/*.c output/*.c supervisor/*.c worker/*.c)
add_library(conzz_fuzzer STATIC afl/fork_server.c afl/instance.c afl/process.c ${sources})
target_link_libraries(conzz_fuzzer
  PUBLIC conzz_search conzz_checker conzz_common PRIVATE conzz_source)

add_executable(conzz-fuzz main.c)
target_link_libraries(conzz-fuzz PRIVATE conzz_fuzzer conzz_source)
add_dependencies(conzz-fuzz conzz_mutator conzz_afl_bridge conzz_keeper conzz_runtime)

install(TARGETS conzz-fuzz DESTINATION bin)
install(TARGETS conzz_mutator conzz_afl_bridge conzz_harness conzz_operations
  DESTINATION ${CONZZ_PRIVATE_DIR})
install(FILES harness/conzz.h DESTINATION ${CONZZ_PRIVATE_DIR}/include)
