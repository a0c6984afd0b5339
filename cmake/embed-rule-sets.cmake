# Writes rules/*.json into shipped_sets.inc, which is committed so that the headers work without a build.
#   cmake -P cmake/embed-rule-sets.cmake              updates it
#   cmake -DCHECK=ON -P cmake/embed-rule-sets.cmake   fails if it is out of date
get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(target "${root}/include/irrewrite/config/shipped_sets.inc")
set(text "// Generated from rules/*.json by cmake/embed-rule-sets.cmake.\n")
file(GLOB sets "${root}/rules/*.json")
foreach(set IN LISTS sets)
  get_filename_component(name "${set}" NAME_WE)
  file(READ "${set}" json)
  string(APPEND text "{\"${name}\", R\"json(${json})json\"},\n")
endforeach()

set(current "")
if(EXISTS "${target}")
  file(READ "${target}" current)
endif()
if(NOT current STREQUAL text)
  if(CHECK)
    message(FATAL_ERROR "${target} is out of date: run cmake -P cmake/embed-rule-sets.cmake")
  endif()
  file(WRITE "${target}" "${text}")
endif()
