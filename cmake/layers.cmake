# One set of precompiled headers serves every layer.
file(CONFIGURE OUTPUT precompiled.cc CONTENT "")
add_library(precompiled OBJECT ${CMAKE_BINARY_DIR}/precompiled.cc)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <coroutine> <cstring> <deque>
  <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span> <string> <thread>
  <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# With CMAKE_UNITY_BUILD, the sources of one folder are compiled together, a dozen at a time. That parses the headers
# and instantiates their templates once for all of them, so file-local names must differ within a folder. The one
# exception is kType, by which every step and entry registers itself.
function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD_UNIQUE_ID kType UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    math(EXPR group "(0${count_${folder}}) / 12")
    math(EXPR count_${folder} "0${count_${folder}} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${group})
  endforeach()
endfunction()

# layer(NAME USES layer... LIBRARIES library...) builds the current folder. A layer sees the headers of itself and
# the layers that it uses and no others, so a wrong-way include does not compile.
function(layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} OBJECT ${sources})
  group_by_folder(${name} ${sources})
  set(headers ${CMAKE_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC ${arg_USES} ${arg_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM precompiled)
  set_property(GLOBAL APPEND PROPERTY LAYERS ${name})
endfunction()
