# find_package(conzz) gives the commands as the imported targets conzz::cc, conzz::c++, conzz::fuzz
# and conzz::validate, and the function conzz_add_test().
get_filename_component(_conzz_bin "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)
foreach(_conzz_command cc c++ fuzz validate)
  if(NOT TARGET conzz::${_conzz_command})
    add_executable(conzz::${_conzz_command} IMPORTED)
    set_target_properties(conzz::${_conzz_command} PROPERTIES
      IMPORTED_LOCATION "${_conzz_bin}/conzz-${_conzz_command}")
  endif()
endforeach()
unset(_conzz_bin)
include("${CMAKE_CURRENT_LIST_DIR}/ConzzTest.cmake")
