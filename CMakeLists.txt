cmake_minimum_required(VERSION 3.21)

file(STRINGS include/irrewrite/support/version.h version REGEX "define IRREWRITE_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(irrewrite VERSION ${version} LANGUAGES CXX DESCRIPTION "A rewrite-rule engine for LLVM IR")

option(IRREWRITE_BUILD_TOOLS "Build the CLI and the pass plugin" ${PROJECT_IS_TOP_LEVEL})
option(IRREWRITE_BUILD_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/llvm.cmake)

add_library(irrewrite INTERFACE)
add_library(irrewrite::irrewrite ALIAS irrewrite)
target_compile_features(irrewrite INTERFACE cxx_std_17)
target_include_directories(irrewrite INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(irrewrite INTERFACE irrewrite::llvm)

find_package(nlohmann_json 3.9 QUIET)
add_library(irrewrite-config INTERFACE)
add_library(irrewrite::config ALIAS irrewrite-config)
target_link_libraries(irrewrite-config INTERFACE irrewrite nlohmann_json::nlohmann_json)
set_target_properties(irrewrite-config PROPERTIES EXPORT_NAME config)

find_package(Boost QUIET CONFIG)
add_library(irrewrite-graph INTERFACE)
add_library(irrewrite::graph ALIAS irrewrite-graph)
target_link_libraries(irrewrite-graph INTERFACE irrewrite Boost::headers)
set_target_properties(irrewrite-graph PROPERTIES EXPORT_NAME graph)

if(IRREWRITE_BUILD_TOOLS OR IRREWRITE_BUILD_TESTS)
  find_package(nlohmann_json 3.9 REQUIRED)
  find_package(Boost REQUIRED CONFIG)
  include(cmake/z3.cmake)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_compile_options(-Wall -Wextra -fno-rtti)
endif()

include(cmake/compiled.cmake)

if(IRREWRITE_BUILD_TOOLS OR IRREWRITE_BUILD_TESTS)
  add_subdirectory(tools)
endif()

if(IRREWRITE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(test)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
