file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(conzz_common STATIC ${sources})
target_link_libraries(conzz_common PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PRIVATE conzz_source)
