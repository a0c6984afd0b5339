# Installation, the CMake package, and CPack's .deb and tarball.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/irrewrite)
install(DIRECTORY include/irrewrite TYPE INCLUDE)
install(DIRECTORY rules schema DESTINATION ${CMAKE_INSTALL_DATADIR}/irrewrite)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
install(TARGETS irrewrite irrewrite-config irrewrite-graph EXPORT irrewrite)
install(EXPORT irrewrite NAMESPACE irrewrite:: FILE irrewrite-targets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/irrewrite-config.cmake.in irrewrite-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(irrewrite-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/llvm.cmake cmake/compiled.cmake cmake/compiled.cpp ${PROJECT_BINARY_DIR}/irrewrite-config.cmake
              ${PROJECT_BINARY_DIR}/irrewrite-config-version.cmake DESTINATION ${package_dir})

if(IRREWRITE_BUILD_TOOLS)
  install(TARGETS irrewrite-cli irrewrite-plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  if(TARGET irrewrite-check)
    install(TARGETS irrewrite-check)
  endif()
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "irrewrite maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What the headers and the plugin need. The programs' libraries are found from the programs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "llvm-${LLVM_VERSION_MAJOR}-dev, nlohmann-json3-dev, libzstd-dev, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libboost-graph-dev)
include(CPack)
