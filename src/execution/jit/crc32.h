// The CRC-32 of zip files, and of java.util.zip.CRC32.
#pragma once

#include <cstdint>
#include <span>

namespace carafe::jit {

// `crc` is that of the bytes so far, and zero for none.
uint32_t update_crc32(uint32_t crc, std::span<const uint8_t> bytes);

}  // namespace carafe::jit
