find_package(Catch2 QUIET)
find_package(Threads REQUIRED)
find_package(Python3 QUIET COMPONENTS Interpreter)
find_program(IRREWRITE_LIT NAMES lit llvm-lit lit.py NAMES_PER_DIR
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit)
if(NOT Catch2_FOUND OR NOT Python3_FOUND OR NOT IRREWRITE_LIT)
  # Not an error here, so that the tools still build.
  add_test(NAME prerequisites COMMAND sh -c "echo 'The tests need Catch2, Python and lit.'; exit 1")
  return()
endif()

add_test(NAME embedded-rule-sets COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/cmake/embed-rule-sets.cmake)

# Each of these files tags its tests with its own name.
set(suites config language memory patterns pieces random_accesses random_arrays random_puns random_rules random_slots random_webs rule_classes ssa_variable
           strategies threads)
if(TARGET irrewrite::z3)
  list(APPEND suites solver_semantics)
endif()
list(TRANSFORM suites REPLACE "(.+)" "unit/\\1.cpp" OUTPUT_VARIABLE sources)
add_executable(irrewrite-tests unit/main.cpp unit/harness.cpp unit/interpreter.cpp ${sources})
target_link_libraries(irrewrite-tests PRIVATE irrewrite::compiled irrewrite::config Catch2::Catch2 Threads::Threads $<TARGET_NAME_IF_EXISTS:irrewrite::z3>)
target_compile_options(irrewrite-tests PRIVATE -O0)
# Each of these includes the built-in rules, which take long to parse, so they are compiled as one.
set_target_properties(irrewrite-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(file harness config language random_accesses random_arrays random_puns random_rules threads)
  set_source_files_properties(unit/${file}.cpp PROPERTIES UNITY_GROUP rules)
endforeach()
# And these the engine.
foreach(file memory patterns pieces rule_classes ssa_variable strategies)
  set_source_files_properties(unit/${file}.cpp PROPERTIES UNITY_GROUP engine)
endforeach()
foreach(suite IN LISTS suites)
  string(REPLACE _ - suite ${suite})
  add_test(NAME ${suite} COMMAND irrewrite-tests "[${suite}]" --warn NoAssertions)
endforeach()

add_test(NAME lit COMMAND Python3::Interpreter ${IRREWRITE_LIT} -sv --no-progress-bar ${CMAKE_CURRENT_SOURCE_DIR}
                          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}
                          -Dllvm_major=${LLVM_VERSION_MAJOR})
