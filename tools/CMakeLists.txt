# The plugin takes LLVM from its host, and the CLI may link it statically, so neither uses irrewrite::llvm.
set(options -fno-exceptions -fvisibility-inlines-hidden $<$<PLATFORM_ID:Linux>:-fno-plt>)
target_compile_options(irrewrite-code PRIVATE ${options})

add_library(irrewrite-sets OBJECT common/sets.cpp)
target_link_libraries(irrewrite-sets PUBLIC irrewrite-code Boost::headers PRIVATE nlohmann_json::nlohmann_json)
target_sources(irrewrite-sets INTERFACE $<TARGET_OBJECTS:irrewrite-code>)
target_compile_options(irrewrite-sets PUBLIC ${options})
set_target_properties(irrewrite-sets PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(irrewrite-plugin MODULE plugin/plugin.cpp)
target_link_libraries(irrewrite-plugin PRIVATE irrewrite-sets)
set_target_properties(irrewrite-plugin PROPERTIES PREFIX "")
# A host may hold another version of our headers, so the plugin exports nothing but its entry point.
if(APPLE)
  target_link_options(irrewrite-plugin PRIVATE LINKER:-exported_symbol,_llvmGetPassPluginInfo)
else()
  target_link_options(irrewrite-plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin/exports.map)
endif()

add_executable(irrewrite-cli cli/main.cpp)
set_target_properties(irrewrite-cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(irrewrite-cli PROPERTIES OUTPUT_NAME irrewrite)
target_link_libraries(irrewrite-cli PRIVATE irrewrite-sets)

# Loading the shared library takes longer than rewriting a kernel. Before LLVM 22, a triple's data layout comes from
# its back end, and the shared library is the cheaper way to have them all.
set(libraries ${IRREWRITE_LLVM_LIBRARIES} LLVMBitReader LLVMBitWriter LLVMIRReader)
if(LLVM_VERSION_MAJOR LESS 22 AND LLVM_LINK_LLVM_DYLIB)
  set(libraries LLVM)
elseif(LLVM_VERSION_MAJOR LESS 22)
  llvm_map_components_to_libnames(targets AllTargetsCodeGens AllTargetsDescs AllTargetsInfos)
  list(APPEND libraries ${targets})
endif()
target_link_libraries(irrewrite-cli PRIVATE ${libraries})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(irrewrite-cli PRIVATE LINKER:--gc-sections,--as-needed)
endif()

if(TARGET irrewrite::z3)
  add_executable(irrewrite-check check/main.cpp)
  target_link_libraries(irrewrite-check PRIVATE irrewrite-sets irrewrite::z3 ${libraries})
  # Its time is the solver's, and this halves the time to compile it.
  target_compile_options(irrewrite-check PRIVATE -O1)
  add_dependencies(irrewrite-cli irrewrite-check)
endif()

if(IRREWRITE_BUILD_TESTS)
  add_executable(irrewrite-timer EXCLUDE_FROM_ALL ../benchmark/timer.cpp)
  target_link_libraries(irrewrite-timer PRIVATE irrewrite-sets ${libraries})
endif()
