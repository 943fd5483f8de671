# carafe-llvm, beside libjvm.so. It links LLVM statically, so that a home needs none installed.
find_program(LLVM_CONFIG llvm-config-22)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles irreader passes x86codegen
    OUTPUT_VARIABLE llvm_archives RESULT_VARIABLE lacks_archives ERROR_QUIET)
endif()
find_library(ZLIB_LIBRARY libz.a)
find_library(ZSTD_LIBRARY libzstd.a)
if(NOT LLVM_CONFIG OR lacks_archives OR NOT ZLIB_LIBRARY OR NOT ZSTD_LIBRARY)
  message(WARNING "Building without carafe-llvm, so tier 4 is the highest. It needs llvm-22-dev, zlib1g-dev and libzstd-dev.")
  set_target_properties(llvm PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
target_link_libraries(llvm PUBLIC ${llvm_archives} ${ZLIB_LIBRARY} ${ZSTD_LIBRARY})
target_include_directories(llvm SYSTEM PRIVATE ${llvm_headers})

add_executable(carafe-llvm ${PROJECT_BINARY_DIR}/no_code.cpp)
target_link_libraries(carafe-llvm PRIVATE llvm)
set_target_properties(carafe-llvm PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CARAFE_HOME}/lib/server)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(carafe-llvm PRIVATE -frtlib-add-rpath)
else()
  # At a fixed address, its tables need no relocation at each start.
  target_link_options(carafe-llvm PRIVATE -static-libstdc++ -static-libgcc -no-pie -s)
endif()
add_dependencies(home carafe-llvm)
