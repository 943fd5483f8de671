# libjvm.so links everything statically, since each shared library adds to every program's start-up. {fmt}, xxHash and
# tsl::robin_map are used as headers; Debian's static Abseil cannot be linked into a shared library.
find_path(FMT_HEADERS fmt/core.h REQUIRED)
find_path(ROBIN_MAP_HEADERS tsl/robin_map.h REQUIRED)
find_library(FFI_LIBRARY libffi_pic.a REQUIRED)
find_library(NETTLE_LIBRARY libnettle.a REQUIRED)
find_library(DEFLATE_LIBRARY libdeflate.a REQUIRED)
find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)
find_path(CLI11_HEADERS CLI/CLI.hpp REQUIRED)
find_package(GTest REQUIRED)

add_library(jni_headers INTERFACE)
target_include_directories(jni_headers SYSTEM INTERFACE ${CARAFE_JDK}/include ${CARAFE_JDK}/include/linux)
