file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(conzz_search STATIC ${sources})
target_link_libraries(conzz_search PUBLIC conzz_checker conzz_common PRIVATE conzz_source m)
