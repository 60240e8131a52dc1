# What `cmake --install` installs, and the Debian package that `cpack -G DEB` makes of it.
include(GNUInstallDirs)

foreach(page framefold.1 framefold-cc.1)
    add_custom_command(
        OUTPUT ${page}.gz
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-manual $<TARGET_FILE:framefold>
            ${CMAKE_CURRENT_SOURCE_DIR}/${page}.in ${page}.gz
        DEPENDS framefold write-manual ${page}.in)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
add_custom_target(manual DEPENDS framefold.1.gz framefold-cc.1.gz)

set(programs framefold framefold-cc framefold_library)
if(TARGET framefold-llvm)
    list(APPEND programs framefold-llvm framefold-llvm-core)
endif()
# All that is installed, without the tests and the benchmarks.
add_custom_target(product ALL)
add_dependencies(product ${programs} manual)

file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(framefold.pc.in framefold.pc @ONLY)
file(GLOB schemas ${PROJECT_SOURCE_DIR}/proto/*.proto)

install(TARGETS ${programs}
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
    PUBLIC_HEADER DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/framefold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
foreach(program framefold framefold-cc)
    install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
install(FILES ${schemas} DESTINATION ${CMAKE_INSTALL_DATADIR}/framefold/proto)
install(DIRECTORY slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/framefold)
install(DIRECTORY systemd/ DESTINATION lib/systemd/system)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The framefold maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds, gates and shrinks the scratch memory of AMD GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION "Reports on built kernels, a compiler launcher that caches and tunes kernel by kernel,
a plugin for clang and llc 22, a broker and workers, and a C client library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-22, lld-22, bash-completion")
# With Makefiles, cpack would otherwise build the tests first.
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON PARENT_SCOPE)
include(CPack)
