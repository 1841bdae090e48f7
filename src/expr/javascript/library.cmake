# Embeds library/*.js, the parts of the JavaScript library that are written in JavaScript.
file(GLOB modules CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/library/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
set(entries "")
foreach(module IN LISTS modules)
  cmake_path(GET module STEM name)
  file(READ ${module} text)
  string(APPEND entries "ModuleSource{\"${name}\", R\"module(${text})module\"},\n")
endforeach()
set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(WRITE ${folder}/modules.new "${entries}")
file(COPY_FILE ${folder}/modules.new ${folder}/javascript_modules.inc ONLY_IF_DIFFERENT)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/modules.cc PROPERTIES INCLUDE_DIRECTORIES ${folder})

# See local_time.cc.
target_link_options(expr INTERFACE LINKER:--wrap=localtime_r)
