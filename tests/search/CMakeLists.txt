pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_executable(search_test test_search.c model.c)
target_link_libraries(search_test PRIVATE conzz_search conzz_source PkgConfig::CMOCKA)
set_target_properties(search_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME search.unit COMMAND search_test)
