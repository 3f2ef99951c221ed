pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# The tests run from a tree of their own, whose runtime is the fork server alone: the puppet then
# plays the scheduler's part, and can misbehave as no real runtime would. Its path has a space.
set(tree "${CMAKE_CURRENT_BINARY_DIR}/bare tree")

add_library(common_bare_runtime SHARED bare_runtime.c
  ${PROJECT_SOURCE_DIR}/runtime/entry/fork_server.c ${PROJECT_SOURCE_DIR}/runtime/base/shortcut.c)
target_link_libraries(common_bare_runtime PRIVATE conzz_source)
target_link_options(common_bare_runtime PRIVATE -Wl,-z,initfirst)
set_target_properties(common_bare_runtime PROPERTIES
  OUTPUT_NAME conzz-runtime LIBRARY_OUTPUT_DIRECTORY "${tree}/${CONZZ_PRIVATE_DIR}")
add_custom_command(OUTPUT "${tree}/${CONZZ_PRIVATE_DIR}/conzz-keeper"
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:conzz_keeper>
          "${tree}/${CONZZ_PRIVATE_DIR}/conzz-keeper"
  DEPENDS conzz_keeper VERBATIM)
add_custom_target(common_tree DEPENDS "${tree}/${CONZZ_PRIVATE_DIR}/conzz-keeper")

foreach(name puppet meddler)
  add_executable(common_${name} ${name}.c)
  target_link_libraries(common_${name} PRIVATE conzz_source ${CMAKE_DL_LIBS})
  set_target_properties(common_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${tree}/bin")
  add_dependencies(common_tree common_${name})
endforeach()
add_dependencies(common_tree common_bare_runtime)

add_library(common_test_support STATIC support.c)
target_link_libraries(common_test_support PUBLIC conzz_common conzz_source PkgConfig::CMOCKA)
target_compile_definitions(common_test_support PUBLIC
  TEST_COMPILER="${CMAKE_C_COMPILER}" TEST_CMAKE="${CMAKE_COMMAND}"
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(common_test_support common_tree)

add_custom_target(common_tests)
foreach(name helpers formats suite executor containment server files protection)
  add_executable(common_test_${name} test_${name}.c)
  target_link_libraries(common_test_${name} PRIVATE common_test_support)
  set_target_properties(common_test_${name} PROPERTIES
    OUTPUT_NAME test_${name} RUNTIME_OUTPUT_DIRECTORY "${tree}/bin")
  add_dependencies(common_tests common_test_${name})
  add_test(NAME common.${name} COMMAND common_test_${name})
  set_tests_properties(common.${name} PROPERTIES TIMEOUT 120)
endforeach()
add_test(NAME common.protection.unguarded COMMAND common_test_protection unguarded)
