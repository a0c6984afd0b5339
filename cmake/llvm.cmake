# Finds LLVM, unless the host already has, and defines:
#   irrewrite::llvm-headers   its headers and definitions
#   irrewrite::llvm           those, and the libraries that irrewrite calls
if(NOT LLVM_INCLUDE_DIRS)
  # LLVM's package runs checks that need C.
  enable_language(C)
  if(NOT irrewrite_llvm_hints)
    # Debian keeps each version in a folder of its own. Take the newest that is supported.
    foreach(major RANGE 16 22)
      list(PREPEND irrewrite_llvm_hints /usr/lib/llvm-${major})
    endforeach()
  endif()
  find_package(LLVM REQUIRED CONFIG HINTS ${irrewrite_llvm_hints})
endif()

set(IRREWRITE_LLVM_LIBRARIES LLVMAnalysis LLVMAsmParser LLVMCore LLVMSupport LLVMTargetParser LLVMTransformUtils)

if(NOT TARGET irrewrite::llvm)
  add_library(irrewrite::llvm-headers INTERFACE IMPORTED)
  separate_arguments(irrewrite_llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
  target_include_directories(irrewrite::llvm-headers INTERFACE ${LLVM_INCLUDE_DIRS})
  target_compile_options(irrewrite::llvm-headers INTERFACE ${irrewrite_llvm_definitions})

  add_library(irrewrite::llvm INTERFACE IMPORTED)
  target_link_libraries(irrewrite::llvm INTERFACE irrewrite::llvm-headers)
  if(LLVM_LINK_LLVM_DYLIB)
    target_link_libraries(irrewrite::llvm INTERFACE LLVM)
  else()
    target_link_libraries(irrewrite::llvm INTERFACE ${IRREWRITE_LLVM_LIBRARIES})
  endif()
endif()
