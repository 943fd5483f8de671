# libFuzzer programs for what Carafe parses. Each has its own copy of the sources under test, with sanitizers and checks,
# and takes the rest from the layer as it was built.
function(carafe_fuzzer name layer)
  list(TRANSFORM ARGN PREPEND src/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL tests/fuzzers/${name}.cpp ${sources})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_${name} PRIVATE -O1 -Wno-pass-failed ${sanitizers}
                         -UCARAFE_CHECKS -DCARAFE_CHECKS=1 -D_GLIBCXX_ASSERTIONS)
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} ${layer})
endfunction()

carafe_fuzzer(class_file classfile classfile/*.cpp base/arena.cpp)
carafe_fuzzer(cache_file warm warm/store/pack.cpp warm/store/mapped_pack.cpp warm/store/merge.cpp warm/store/report.cpp)
carafe_fuzzer(options libjvm libjvm/*option*.cpp runtime/flag_parsing.cpp)
carafe_fuzzer(attach_request base tooling/attach/request.cpp tooling/commands/arguments.cpp)
