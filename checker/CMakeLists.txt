pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)

file(GLOB sources CONFIGURE_DEPENDS
  *.c candidates/*.c describe/*.c finding/*.c prove/*.c report/*.c store/*.c)
add_library(conzz_checker STATIC ${sources})
# libstdc++ is there for its demangler alone.
target_link_libraries(conzz_checker
  PUBLIC conzz_common
  PRIVATE conzz_source PkgConfig::LIBDW stdc++)

file(GLOB page CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/html.c PROPERTIES
  OBJECT_DEPENDS "${page}"
  COMPILE_DEFINITIONS PAGE_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/report/page")

add_executable(conzz-validate validate/main.c validate/options.c validate/validate.c)
target_link_libraries(conzz-validate PRIVATE conzz_checker conzz_source)

configure_file(validate/replay.gdb ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/replay.gdb COPYONLY)

install(TARGETS conzz-validate DESTINATION bin)
install(FILES validate/replay.gdb DESTINATION ${CONZZ_PRIVATE_DIR})
