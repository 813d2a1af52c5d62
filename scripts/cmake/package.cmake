# `cmake --install` and `cpack -G DEB`: the program, its man page, shell completions and the manual.

include(GNUInstallDirs)

set(templates ${CMAKE_CURRENT_LIST_DIR}/templates)
file(GLOB template_files ${templates}/*.in)
add_executable(manual ${PROJECT_SOURCE_DIR}/emulator/tools/manual.c)
target_link_libraries(manual PRIVATE emulator)
add_custom_command(OUTPUT ${generated}/drypool.1.gz
                   BYPRODUCTS ${generated}/drypool.1 ${generated}/drypool.bash ${generated}/drypool.zsh
                              ${generated}/drypool.fish
                   COMMAND manual ${templates} ${generated}
                   COMMAND gzip -9nfk ${generated}/drypool.1
                   DEPENDS manual ${template_files}
                   COMMENT "Writing the man page and the shell completions")
add_custom_target(manual_pages ALL DEPENDS ${generated}/drypool.1.gz)

install(TARGETS drypool)
install(FILES ${generated}/drypool.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/drypool.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME drypool)
install(FILES ${generated}/drypool.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# Under /usr, which belongs to packages, Debian's zsh looks in another folder than under /usr/local.
install(CODE "set(folder site-functions)
              if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\")
                set(folder vendor-completions)
              endif()
              file(INSTALL \"${generated}/drypool.zsh\" RENAME _drypool
                   DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")

install(FILES README.md NOTICE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The drypool authors <drypool@example.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Unmodified clients, such as Terraform, az, aws and gcloud, create GPU and TPU
pools against it without an account. It injects stockouts and faults on
demand, and grades provisioning clients.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The clients' CA bundle starts from the system's roots.
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
include(CPack)
