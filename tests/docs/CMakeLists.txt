find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME docs.limits
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_limits.py)
set_tests_properties(docs.limits PROPERTIES
  ENVIRONMENT "CONZZ_BUILD_DIR=${PROJECT_BINARY_DIR};CTEST=${CMAKE_CTEST_COMMAND}")

add_test(NAME docs.layers
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
