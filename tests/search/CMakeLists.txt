pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(search_test test_search.c model.c)
add_executable(search_test_tables test_tables.c)
add_executable(search_test_rechecks test_rechecks.c)
add_executable(search_test_limits test_limits.c)
add_executable(search_test_policies test_policies.c)
target_compile_definitions(search_test_policies PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
foreach(test search_test search_test_tables search_test_rechecks search_test_limits
    search_test_policies)
  target_link_libraries(${test} PRIVATE conzz_search conzz_source PkgConfig::CMOCKA)
  set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
add_test(NAME search.unit COMMAND search_test)
add_test(NAME search.tables COMMAND search_test_tables)
add_test(NAME search.rechecks COMMAND search_test_rechecks)
add_test(NAME search.limits COMMAND search_test_limits)

add_test(NAME search.build_hand_out
  COMMAND conzz-cc -O1 -pthread ${CMAKE_CURRENT_SOURCE_DIR}/programs/hand_out.c -o hand_out)
set_tests_properties(search.build_hand_out PROPERTIES FIXTURES_SETUP search_programs)
add_test(NAME search.policies COMMAND search_test_policies)
set_tests_properties(search.policies PROPERTIES FIXTURES_REQUIRED search_programs)
