pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
list_files(suites.inc SUITE_FILE "emulator/tests/test_*.c")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.c)
add_executable(drypool-tests ${test_sources})
set_target_properties(drypool-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
target_compile_definitions(drypool-tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(drypool-tests PRIVATE emulator PkgConfig::CHECK)

# Check's macros pass spare arguments to their formats.
target_compile_options(drypool-tests PRIVATE -Wno-format-extra-args)
add_test(NAME check-suites COMMAND drypool-tests)
