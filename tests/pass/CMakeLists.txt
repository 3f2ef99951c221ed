find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(pass_recorder SHARED
  recorder.c
  ${PROJECT_SOURCE_DIR}/pass/stub/annotations.c
  ${PROJECT_SOURCE_DIR}/pass/stub/extents.c)
target_link_libraries(pass_recorder PRIVATE conzz_source)
set_target_properties(pass_recorder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(pass_near_hooks near_hooks.c)
target_link_libraries(pass_near_hooks PRIVATE conzz_near conzz_source)
set_target_properties(pass_near_hooks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME pass.near_hooks COMMAND pass_near_hooks)

list(JOIN CONZZ_PLUGIN_VERSIONS " " versions)
foreach(name hooks keys project wrapper)
  add_test(NAME pass.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_property(TEST pass.${name} PROPERTY ENVIRONMENT
    "CONZZ_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    "RECORDER=$<TARGET_FILE:pass_recorder>"
    "LLVM_VERSIONS=${versions}")
endforeach()
