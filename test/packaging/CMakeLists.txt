# A host project. With GIT set it fetches irrewrite from there; otherwise it finds the installed package.
cmake_minimum_required(VERSION 3.21)
project(host CXX)

if(GIT)
  include(FetchContent)
  FetchContent_Declare(irrewrite GIT_REPOSITORY ${GIT} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(irrewrite)
  get_directory_property(options COMPILE_OPTIONS)
  if(TARGET irrewrite-cli OR TARGET irrewrite-tests OR options OR CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD)
    message(FATAL_ERROR "As a subproject, irrewrite must build nothing and leave the host's flags alone.")
  endif()
else()
  find_package(irrewrite 0.1 REQUIRED)
endif()

# The same program header-only, and on the compiled rules.
add_executable(host host.cpp)
target_link_libraries(host PRIVATE irrewrite::config)
add_executable(compiled-host host.cpp)
target_link_libraries(compiled-host PRIVATE irrewrite::compiled)
target_compile_definitions(compiled-host PRIVATE USES_COMPILED)
