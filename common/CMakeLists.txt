# What both sides of the executor use: conzz's commands, and the keeper that they start.
add_library(conzz_basics OBJECT
  base/error.c base/files.c base/json_fields.c base/text.c
  format/target.c format/target_codec.c format/target_environment.c
  execution/build_files.c execution/keeper_link.c execution/process_tree.c execution/program.c
  execution/verdict.c)
target_link_libraries(conzz_basics PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PRIVATE conzz_source)

add_executable(conzz_keeper
  keeper/children.c keeper/file_calls.c keeper/guard.c keeper/launch.c keeper/lookup.c keeper/main.c
  keeper/overlay.c keeper/protection.c keeper/real_tree.c keeper/sandbox.c keeper/scratch_copy.c
  keeper/stand_in.c)
target_link_libraries(conzz_keeper PRIVATE conzz_basics conzz_source)
set_target_properties(conzz_keeper PROPERTIES
  OUTPUT_NAME conzz-keeper RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS conzz_keeper DESTINATION ${CONZZ_PRIVATE_DIR})

add_library(conzz_common STATIC $<TARGET_OBJECTS:conzz_basics>
  base/duration.c base/paths.c
  format/bug_kind.c format/limit.c format/plan_codec.c format/trace_reader.c format/witness.c
  execution/channel_io.c execution/claims.c execution/executor.c execution/rebuild_watch.c
  execution/serving.c execution/session.c execution/shortcuts.c execution/supervise.c
  execution/memory_watch.c
  suite/command_list.c suite/ctest.c)
target_link_libraries(conzz_common PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PRIVATE conzz_source)
add_dependencies(conzz_common conzz_keeper)
