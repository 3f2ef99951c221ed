# Each script runs with the commands on PATH, and passes with status 0.
file(GLOB scripts CONFIGURE_DEPENDS *.sh)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME verdict.${name} COMMAND ${script})
  set_tests_properties(verdict.${name} PROPERTIES
    ENVIRONMENT "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH}")
endforeach()
