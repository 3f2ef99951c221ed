# What an installation holds besides the programs, and the Debian package.
set(packaging ${CMAKE_CURRENT_SOURCE_DIR}/packaging)

find_package(Python3 3.9 COMPONENTS Interpreter)
if(Python3_FOUND)
  set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
  add_custom_command(OUTPUT ${share}/man/man1/conzz-fuzz.1
    COMMAND Python3::Interpreter ${packaging}/manuals.py $<TARGET_FILE_DIR:conzz-fuzz>
      --share ${share} --version ${PROJECT_VERSION}
    DEPENDS conzz-fuzz conzz-validate ${packaging}/manuals.py
    COMMENT "Making manual pages and shell completion"
    VERBATIM)
  add_custom_target(conzz_manuals ALL DEPENDS ${share}/man/man1/conzz-fuzz.1)
  install(DIRECTORY ${share} DESTINATION .)
endif()
install(FILES ${packaging}/conzz-cc.1 DESTINATION share/man/man1)
install(FILES ${packaging}/conzz-cc.1 DESTINATION share/man/man1 RENAME conzz-c++.1)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/conzz RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/conzz OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/conzz)

# The build tree is a package too, for -DCMAKE_PREFIX_PATH=build.
include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/conzz)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package_dir}/conzz-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
foreach(file ${packaging}/conzz-config.cmake ${PROJECT_SOURCE_DIR}/checker/ci/ConzzTest.cmake)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${package_dir}/ COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package_dir} DESTINATION lib/cmake)

# Any clang that a plugin was built for will do.
list(TRANSFORM CONZZ_PLUGIN_VERSIONS PREPEND clang- OUTPUT_VARIABLE clangs)
list(JOIN clangs " | " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The conzz authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "concurrency fuzzer for C and C++ programs")
set(CPACK_PACKAGE_DESCRIPTION "conzz searches the thread schedules of an unmodified program, and \
reports\nthe races, deadlocks and crashes that it can prove and replay.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS afl++)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, slurm-client")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
