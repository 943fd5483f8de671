# libjvm.so and the JDK-shaped home around it.
set(CARAFE_HOME ${PROJECT_BINARY_DIR}/home)

# Nothing inside the VM refers to its entry points, so every layer is linked whole and unused sections are dropped.
get_directory_property(targets BUILDSYSTEM_TARGETS)
set(whole_archives WHOLE_ARCHIVE)
foreach(target IN LISTS targets)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    string(APPEND whole_archives ,${target})
  endif()
endforeach()

# CMake wants a source file for every shared library.
file(CONFIGURE OUTPUT no_code.cpp CONTENT "")
add_library(jvm SHARED ${PROJECT_BINARY_DIR}/no_code.cpp)
target_link_libraries(jvm PRIVATE libjvm)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(jvm PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CARAFE_HOME}/lib/server
  LINK_LIBRARY_OVERRIDE "${whole_archives}"
  LINK_DEPENDS ${exports})
target_link_options(jvm PRIVATE
  "-Wl,--version-script=${exports}" LINKER:-z,defs LINKER:-z,noexecstack
  # Each library, symbol look-up and relocation is paid for at every start.
  LINKER:--as-needed LINKER:-Bsymbolic LINKER:--hash-style=gnu)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(jvm PRIVATE -frtlib-add-rpath)
else()
  target_link_options(jvm PRIVATE -static-libstdc++ -static-libgcc)
endif()

# Runs on every build: a package upgrade keeps the packaged files' old timestamps, so only contents show a change.
add_custom_target(home ALL
  COMMAND ${CMAKE_COMMAND} -DJDK=${CARAFE_JDK} -DHOME=${CARAFE_HOME} -P ${PROJECT_SOURCE_DIR}/cmake/mirror_jdk.cmake
  VERBATIM)
add_dependencies(home jvm)
