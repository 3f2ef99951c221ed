find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME release.stored
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_release.py)
set_tests_properties(release.stored PROPERTIES
  ENVIRONMENT "CONZZ_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};HAS_SHORTCUTS=$<BOOL:${CONZZ_SHORTCUTS}>")
