# What both sides of the executor use: conzz's commands, and the keeper that they start.
file(GLOB sources CONFIGURE_DEPENDS base/*.c format/*.c)
add_library(conzz_basics STATIC ${sources})
target_link_libraries(conzz_basics PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PRIVATE conzz_source)

file(GLOB sources CONFIGURE_DEPENDS keeper/*.c)
add_executable(conzz_keeper ${sources})
target_link_libraries(conzz_keeper PRIVATE conzz_basics conzz_source)
set_target_properties(conzz_keeper PROPERTIES
  OUTPUT_NAME conzz-keeper RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS conzz_keeper DESTINATION ${CONZZ_PRIVATE_DIR})

pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
file(GLOB sources CONFIGURE_DEPENDS execution/*.c suite/*.c)
add_library(conzz_common STATIC ${sources})
target_link_libraries(conzz_common PUBLIC conzz_basics PRIVATE conzz_source PkgConfig::LIBELF)
add_dependencies(conzz_common conzz_keeper)
