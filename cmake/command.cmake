# The `carafe` command, in the home's bin/. Unlike the VM it uses exceptions, as CLI11 and <filesystem> do.
target_compile_options(command PRIVATE -fexceptions)
target_link_libraries(command PRIVATE ${MINIZIP_LIBRARY} ${ZLIB_LIBRARY})
target_compile_definitions(command PRIVATE CARAFE_VERSION="${PROJECT_VERSION}")
# Optimising CLI11 takes longer than all of its runs ever will.
set_source_files_properties(src/command/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(carafe ${PROJECT_BINARY_DIR}/no_code.cpp)
target_link_libraries(carafe PRIVATE command)
set_target_properties(carafe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CARAFE_HOME}/bin)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(carafe PRIVATE -frtlib-add-rpath)
else()
  # A home then needs nothing of the machine that its JDK does not need.
  target_link_options(carafe PRIVATE -static-libstdc++ -static-libgcc)
endif()
add_dependencies(home carafe)
include(cmake/recording_page.cmake)
