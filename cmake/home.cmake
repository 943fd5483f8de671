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

# The home carries the programs that make and train its JDK image, so that it can be installed over another JDK. Their
# sources are what the compiler is trained on.
file(GLOB training_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/training/*.java)
set(training ${CARAFE_HOME}/lib/server/training)
add_custom_command(OUTPUT ${training}/Start.class DEPENDS ${training_sources}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${training}
  COMMAND ${CARAFE_JDK}/bin/javac -J-XX:TieredStopAtLevel=1 --release 17 -d ${training} ${training_sources}
  COMMAND ${CARAFE_JDK}/bin/jar --create --file ${training}/start.jar --main-class Start -C ${training} Start.class
  COMMAND ${CMAKE_COMMAND} -E copy ${training_sources} ${training}
  VERBATIM)

# Runs on every build: a package upgrade keeps the packaged files' old timestamps, so only contents show a change.
add_custom_target(home ALL
  COMMAND $<TARGET_FILE:carafe> install --no-training --jdk ${CARAFE_JDK} ${CARAFE_HOME}
  DEPENDS ${training}/Start.class
  VERBATIM)
add_dependencies(home jvm)
# Installing only warns if it cannot make the image. For the build that is a fault, unless a sanitizer is in the way.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  set(images ${CARAFE_HOME}/lib/server/folder.image ${CARAFE_HOME}/lib/server/jar.image)
  foreach(image IN LISTS images)
    add_custom_command(TARGET home POST_BUILD COMMAND test ${image} -nt $<TARGET_FILE:jvm> VERBATIM)
  endforeach()
endif()

# Training takes seconds, so `home` goes without, and so does a build that is slowed by checks.
if(NOT CARAFE_CHECKS)
  set(trained_code ${CARAFE_HOME}/lib/server/carafe.pack)
  add_custom_command(OUTPUT ${trained_code} DEPENDS jvm ${training}/Start.class
    COMMAND $<TARGET_FILE:carafe> install --jdk ${CARAFE_JDK} ${CARAFE_HOME}
    COMMENT "Training the JDK image"
    VERBATIM)
endif()
add_custom_target(trained_home ALL DEPENDS ${trained_code})
add_dependencies(trained_home home)
