# Used by the scripts here, and not installed.
add_executable(conzz-measure measure.c)
target_link_libraries(conzz-measure PRIVATE conzz_common conzz_source)

add_executable(conzz-flood flood.c)
target_link_libraries(conzz-flood PRIVATE conzz_search conzz_source)
