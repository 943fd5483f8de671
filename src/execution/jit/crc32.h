// The checksums of java.util.zip.CRC32 and CRC32C.
#pragma once

#include <cstdint>
#include <span>

namespace carafe::jit {

// `crc` is that of the bytes so far, and zero for none.
uint32_t update_crc32(uint32_t crc, std::span<const uint8_t> bytes);

// Castagnoli's polynomial, by the processor's own instruction. The remainder is not inverted here.
bool can_divide_crc32c();
uint32_t divide_crc32c(uint32_t remainder, std::span<const uint8_t> bytes);

}  // namespace carafe::jit
