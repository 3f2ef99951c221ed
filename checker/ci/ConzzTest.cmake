# conzz_add_test(NAME <name> COMMAND <target or program> [<argument>...]
#                [TIME <duration>] [RUNS <count>] [SEED <number>] [SUPPRESSIONS <file>]
#                [BASELINE <summary.json>] [WORKING_DIRECTORY <folder>] [OPTIONS <option>...])
#
# Adds a test, labelled `conzz`, that fuzzes the command and fails on a finding. The project must be
# built with conzz-cc and conzz-c++. The output folder is conzz-out/<name> in the current binary
# folder; it is resumed, so a bug that was found once fails the test until it is fixed.
function(conzz_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg
    "" "NAME;TIME;RUNS;SEED;SUPPRESSIONS;BASELINE;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT arg_NAME OR NOT arg_COMMAND OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "conzz_add_test needs NAME <name> COMMAND <program> [<argument>...]")
  endif()

  if(TARGET conzz::fuzz)
    set(fuzzer conzz::fuzz)
  else()
    get_filename_component(beside_c "${CMAKE_C_COMPILER}" DIRECTORY)
    get_filename_component(beside_cxx "${CMAKE_CXX_COMPILER}" DIRECTORY)
    find_program(CONZZ_FUZZ conzz-fuzz HINTS "${beside_c}" "${beside_cxx}" REQUIRED)
    set(fuzzer "${CONZZ_FUZZ}")
  endif()

  list(POP_FRONT arg_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  foreach(keyword SUPPRESSIONS BASELINE)
    if(DEFINED arg_${keyword})
      get_filename_component(arg_${keyword} "${arg_${keyword}}" ABSOLUTE)
    endif()
  endforeach()
  foreach(keyword TIME RUNS SEED SUPPRESSIONS BASELINE)
    if(DEFINED arg_${keyword})
      string(TOLOWER "--${keyword}" option)
      list(APPEND arg_OPTIONS "${option}" "${arg_${keyword}}")
    endif()
  endforeach()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/conzz-out")
  add_test(NAME "${arg_NAME}"
    COMMAND "${fuzzer}" -o "${CMAKE_CURRENT_BINARY_DIR}/conzz-out/${arg_NAME}" ${arg_OPTIONS}
      -- "${program}" ${arg_COMMAND}
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS conzz)
endfunction()
