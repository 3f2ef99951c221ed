# Tests whose names say how CTest judges them.
cmake_minimum_required(VERSION 3.22)
project(sample NONE)
enable_testing()

function(shell_test name script)
  add_test(NAME ${name} COMMAND sh -c "${script}")
  if(ARGN)
    set_tests_properties(${name} PROPERTIES ${ARGN})
  endif()
endfunction()

shell_test(passes.plainly "exit 0" TIMEOUT 7 RESOURCE_LOCK database)
shell_test(fails.plainly "exit 1")
shell_test(fails.with_77 "exit 77")
shell_test(skips.by_status "exit 3" SKIP_RETURN_CODE 3)
shell_test(skips.by_pattern "echo no gpu && exit 1" SKIP_REGULAR_EXPRESSION "no gpu")
shell_test(passes.by_failing "exit 1" WILL_FAIL ON)
shell_test(fails.by_passing "exit 0" WILL_FAIL ON)
shell_test(passes.by_pattern "echo all ok && exit 1" PASS_REGULAR_EXPRESSION "^all o[k]")
shell_test(passes.across_lines "echo a && echo b >&2" PASS_REGULAR_EXPRESSION "a.b")
shell_test(passes.with_braces "echo 'a{2}d'" PASS_REGULAR_EXPRESSION [[a{2}\d]])
shell_test(fails.without_pattern "echo aa1" PASS_REGULAR_EXPRESSION [[a{2}\d]])
shell_test(fails.by_pattern "echo ERROR" FAIL_REGULAR_EXPRESSION "ERROR|FATAL")
shell_test(disabled "exit 1" DISABLED ON)
add_test(NAME unbuilt COMMAND ${CMAKE_BINARY_DIR}/absent)

file(WRITE ${CMAKE_BINARY_DIR}/folder/marker "")
shell_test(passes.in_folder "test -e marker" WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/folder)

shell_test(passes.with_environment [[test "$A $B ${HOME-none}" = "0:1:2 b none"]])
set_tests_properties(passes.with_environment PROPERTIES
  ENVIRONMENT "A=1;B=b"
  ENVIRONMENT_MODIFICATION
  "A=path_list_append:2;A=path_list_prepend:0;B=set:x;B=reset:;HOME=unset:")

shell_test(passes.after_fixtures "grep -q second data && rm data" FIXTURES_REQUIRED outer)
shell_test(passes.as_outer_fixture "grep -q first data && echo second >> data"
  FIXTURES_SETUP outer FIXTURES_REQUIRED inner)
shell_test(passes.as_inner_fixture "echo first > data" FIXTURES_SETUP inner)
shell_test(clean_up "echo done >> '${CMAKE_BINARY_DIR}-cleaned'" FIXTURES_CLEANUP inner)
