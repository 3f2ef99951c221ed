# Used by benchmarks/run.py, and not installed.
add_executable(conzz-measure measure.c)
target_link_libraries(conzz-measure PRIVATE conzz_common conzz_source)
