# Defines irrewrite::compiled, for hosts that include <irrewrite/compiled.h>. It is built in the host's own project, so it
# has the host's LLVM and flags, and only if something links it.
if(TARGET nlohmann_json::nlohmann_json AND NOT TARGET irrewrite::compiled)
  # Our plugin takes LLVM from the program that loads it, so the object file has a target of its own, without LLVM.
  add_library(irrewrite-code OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/compiled.cpp)
  target_include_directories(irrewrite-code PUBLIC $<TARGET_PROPERTY:irrewrite::irrewrite,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(irrewrite-code PUBLIC cxx_std_17)
  target_link_libraries(irrewrite-code PUBLIC irrewrite::llvm-headers PRIVATE nlohmann_json::nlohmann_json)
  set_target_properties(irrewrite-code PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(irrewrite-code PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-rtti>)
  endif()

  add_library(irrewrite-compiled STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:irrewrite-code>)
  add_library(irrewrite::compiled ALIAS irrewrite-compiled)
  target_link_libraries(irrewrite-compiled PUBLIC irrewrite::irrewrite)
endif()
