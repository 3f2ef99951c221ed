if(NOT BUILD_TESTING)
  return()
endif()

# Each folder tests the part of the same name; `cases` and `programs` go from end to end.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
