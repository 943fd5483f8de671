set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

add_compile_options(
  -Wall -Wextra -Werror -Wno-invalid-offsetof -Wno-missing-designated-field-initializers
  # No C++ exception may cross a Java frame, and Java's arithmetic neither fuses nor sets errno.
  -fno-exceptions -ffp-contract=off -fno-math-errno
  # The heap is read through several types, and crash reports follow the frame pointers.
  -fno-strict-aliasing -fno-omit-frame-pointer
  # Other threads still run while the process exits.
  -fc++-static-destructors=thread-local
  -ffunction-sections -fdata-sections
  -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.)
add_compile_definitions(CARAFE_CHECKS=$<BOOL:${CARAFE_CHECKS}>)
add_link_options(-fuse-ld=mold -Wl,--gc-sections)
# The warm cache tells builds apart by it.
add_link_options(-Wl,--build-id)
