// The AVX2 and AVX-512 instructions that the assembler knows, for Assembler::vector().
#pragma once

#include <cstdint>

namespace carafe::x86_64 {

namespace vector_form {
// The opcode is the lowest byte. The map and the prefix follow, numbered as VEX has them.
inline constexpr uint32_t map_shift = 8;
inline constexpr uint32_t prefix_shift = 10;
inline constexpr uint32_t x0f = 1 << map_shift;
inline constexpr uint32_t x66_0f = x0f | (1 << prefix_shift);
inline constexpr uint32_t xf3_0f = x0f | (2 << prefix_shift);
inline constexpr uint32_t xf2_0f = x0f | (3 << prefix_shift);
inline constexpr uint32_t x66_0f38 = (2 << map_shift) | (1 << prefix_shift);
inline constexpr uint32_t xf3_0f38 = (2 << map_shift) | (2 << prefix_shift);
inline constexpr uint32_t x66_0f3a = (3 << map_shift) | (1 << prefix_shift);
inline constexpr uint32_t evex_w = 1 << 12;
inline constexpr uint32_t only_evex = 1 << 13;
inline constexpr uint32_t vex_w = 1 << 14;
inline constexpr uint32_t always_w = vex_w | evex_w;
// For a shift by a number: the opcode's extension, which takes the place of the first operand.
inline constexpr uint32_t extension_shift = 15;
constexpr int map_of(uint32_t form) { return static_cast<int>(form >> map_shift) & 3; }
constexpr int prefix_of(uint32_t form) { return static_cast<int>(form >> prefix_shift) & 3; }
constexpr uint32_t extended(uint32_t extension) { return extension << extension_shift; }
}  // namespace vector_form

// clang-format off
#define CARAFE_VECTOR_INSTRUCTIONS(X)                                                                                  \
  X(vpaddb, x66_0f | 0xfc) X(vpaddw, x66_0f | 0xfd) X(vpaddd, x66_0f | 0xfe) X(vpaddq, x66_0f | 0xd4 | evex_w)         \
  X(vpsubb, x66_0f | 0xf8) X(vpsubw, x66_0f | 0xf9) X(vpsubd, x66_0f | 0xfa) X(vpsubq, x66_0f | 0xfb | evex_w)         \
  X(vpmullw, x66_0f | 0xd5) X(vpmulld, x66_0f38 | 0x40) X(vpmullq, x66_0f38 | 0x40 | evex_w | only_evex)               \
  X(vpminsd, x66_0f38 | 0x39) X(vpminsq, x66_0f38 | 0x39 | evex_w | only_evex)                                         \
  X(vpmaxsd, x66_0f38 | 0x3d) X(vpmaxsq, x66_0f38 | 0x3d | evex_w | only_evex)                                         \
  X(vpand, x66_0f | 0xdb) X(vpor, x66_0f | 0xeb) X(vpxor, x66_0f | 0xef)                                               \
  /* On 64 bytes, these four give a mask register. */                                                                  \
  X(vpcmpeqd, x66_0f | 0x76) X(vpcmpeqq, x66_0f38 | 0x29 | evex_w)                                                     \
  X(vpcmpgtd, x66_0f | 0x66) X(vpcmpgtq, x66_0f38 | 0x37 | evex_w)                                                     \
  X(vaddps, x0f | 0x58) X(vaddpd, x66_0f | 0x58 | evex_w) X(vsubps, x0f | 0x5c) X(vsubpd, x66_0f | 0x5c | evex_w)      \
  X(vmulps, x0f | 0x59) X(vmulpd, x66_0f | 0x59 | evex_w) X(vdivps, x0f | 0x5e) X(vdivpd, x66_0f | 0x5e | evex_w)      \
  X(vminps, x0f | 0x5d) X(vminpd, x66_0f | 0x5d | evex_w)                                                              \
  X(vfmadd231ps, x66_0f38 | 0xb8) X(vfmadd231pd, x66_0f38 | 0xb8 | always_w)                                           \
  X(vpsllvd, x66_0f38 | 0x47) X(vpsllvq, x66_0f38 | 0x47 | always_w)                                                   \
  X(vpsrlvd, x66_0f38 | 0x45) X(vpsrlvq, x66_0f38 | 0x45 | always_w)                                                   \
  X(vpsravd, x66_0f38 | 0x46) X(vpsravq, x66_0f38 | 0x46 | evex_w | only_evex)                                         \
  X(vpackusdw, x66_0f38 | 0x2b) X(vpackuswb, x66_0f | 0x67) X(vpmuludq, x66_0f | 0xf4 | evex_w)                        \
  X(vpminsb, x66_0f38 | 0x38) X(vpminsw, x66_0f | 0xea) X(vpmaxsb, x66_0f38 | 0x3c) X(vpmaxsw, x66_0f | 0xee)          \
  X(vpcmpeqb, x66_0f | 0x74) X(vpcmpeqw, x66_0f | 0x75) X(vpcmpgtb, x66_0f | 0x64) X(vpcmpgtw, x66_0f | 0x65)          \
  X(vpshufb, x66_0f38 | 0x00) X(vpermd, x66_0f38 | 0x36)

// These are not for 64 bytes.
#define CARAFE_AVX2_INSTRUCTIONS(X)                                                                                    \
  /* A byte follows: a choice, or in its upper half a register. */                                                     \
  X(vcmpps, x0f | 0xc2) X(vcmppd, x66_0f | 0xc2) X(vshufps, x0f | 0xc6) X(vpblendvb, x66_0f3a | 0x4c)                  \
  /* The first operand is a general register. */                                                                       \
  X(vpmovmskb, x66_0f | 0xd7) X(vmovmskps, x0f | 0x50) X(vmovmskpd, x66_0f | 0x50)                                     \
  /* The second operand is the mask, and the last is memory. */                                                        \
  X(vpmaskmovd, x66_0f38 | 0x8c) X(vpmaskmovq, x66_0f38 | 0x8c | vex_w)                                                \
  X(store_vpmaskmovd, x66_0f38 | 0x8e) X(store_vpmaskmovq, x66_0f38 | 0x8e | vex_w)                                    \
  /* The count is the first word of the last operand. */                                                               \
  X(counted_vpsllw, x66_0f | 0xf1) X(counted_vpslld, x66_0f | 0xf2) X(counted_vpsllq, x66_0f | 0xf3)                   \
  X(counted_vpsrlw, x66_0f | 0xd1) X(counted_vpsrld, x66_0f | 0xd2) X(counted_vpsrlq, x66_0f | 0xd3)                   \
  X(counted_vpsraw, x66_0f | 0xe1) X(counted_vpsrad, x66_0f | 0xe2)                                                    \
  /* These take a number. */                                                                                           \
  X(vpermq, x66_0f3a | 0x00 | vex_w) X(store_vpextrb, x66_0f3a | 0x14) X(store_vpextrw, x66_0f3a | 0x15)

// These have no second operand.
#define CARAFE_UNARY_VECTOR_INSTRUCTIONS(X)                                                                            \
  X(vmovups, x0f | 0x10) X(vsqrtps, x0f | 0x51) X(vsqrtpd, x66_0f | 0x51 | evex_w)                                     \
  X(vpbroadcastb, x66_0f38 | 0x78) X(vpbroadcastw, x66_0f38 | 0x79)                                                    \
  X(vpbroadcastd, x66_0f38 | 0x58) X(vpbroadcastq, x66_0f38 | 0x59 | evex_w)                                           \
  X(vpmovsxbd, x66_0f38 | 0x21) X(vpmovsxwd, x66_0f38 | 0x23) X(vpmovsxdq, x66_0f38 | 0x25)                            \
  X(vpmovsxbw, x66_0f38 | 0x20) X(vpmovsxbq, x66_0f38 | 0x22) X(vpmovsxwq, x66_0f38 | 0x24)                            \
  X(vpmovzxbw, x66_0f38 | 0x30) X(vpmovzxbd, x66_0f38 | 0x31) X(vpmovzxbq, x66_0f38 | 0x32)                            \
  X(vpmovzxwq, x66_0f38 | 0x34) X(vpmovzxdq, x66_0f38 | 0x35)                                                          \
  X(vcvttps2dq, xf3_0f | 0x5b) X(vcvttpd2dq, x66_0f | 0xe6 | evex_w)                                                   \
  X(vpmovzxwd, x66_0f38 | 0x33) X(vcvtdq2ps, x0f | 0x5b) X(vcvtdq2pd, xf3_0f | 0xe6) X(vcvtps2pd, x0f | 0x5a)          \
  X(vcvtpd2ps, x66_0f | 0x5a | evex_w) X(vcvtqq2pd, xf3_0f | 0xe6 | evex_w | only_evex)                                \
  X(vpopcntd, x66_0f38 | 0x55 | only_evex) X(vpopcntq, x66_0f38 | 0x55 | evex_w | only_evex)                           \
  X(vpmovm2d, xf3_0f38 | 0x38 | only_evex) X(vpmovm2q, xf3_0f38 | 0x38 | evex_w | only_evex)

// These take a number as well.
#define CARAFE_VECTOR_SHIFTS(X)                                                                                        \
  X(vpsllw, x66_0f | 0x71 | extended(6)) X(vpslld, x66_0f | 0x72 | extended(6))                                        \
  X(vpsllq, x66_0f | 0x73 | extended(6) | evex_w) X(vpsrld, x66_0f | 0x72 | extended(2))                               \
  X(vpsrlq, x66_0f | 0x73 | extended(2) | evex_w) X(vpsrad, x66_0f | 0x72 | extended(4))                               \
  X(vpsrlw, x66_0f | 0x71 | extended(2)) X(vpsraw, x66_0f | 0x71 | extended(4))                                        \
  X(vpsrldq, x66_0f | 0x73 | extended(3))                                                                              \
  X(vpsraq, x66_0f | 0x72 | extended(4) | evex_w | only_evex) X(vpshufd, x66_0f | 0x70)

// These write their last operand, which may be memory, from their first.
#define CARAFE_VECTOR_STORES(X)                                                                                        \
  X(store_vmovups, x0f | 0x11) X(store_vmovq, x66_0f | 0xd6) X(store_vmovd, x66_0f | 0x7e)                             \
  X(store_vpmovdb, xf3_0f38 | 0x31 | only_evex) X(store_vpmovdw, xf3_0f38 | 0x33 | only_evex)                          \
  X(store_vpmovqd, xf3_0f38 | 0x35 | only_evex)                                                                        \
  X(store_vextracti128, x66_0f3a | 0x39) X(store_vextracti64x4, x66_0f3a | 0x3b | evex_w | only_evex)
// clang-format on

namespace vector_form {
enum class Vector : uint32_t {
  none,
#define X(name, form) name = (form),
  CARAFE_VECTOR_INSTRUCTIONS(X) CARAFE_UNARY_VECTOR_INSTRUCTIONS(X) CARAFE_VECTOR_SHIFTS(X) CARAFE_VECTOR_STORES(X)
      CARAFE_AVX2_INSTRUCTIONS(X)
#undef X
};
}  // namespace vector_form
using vector_form::Vector;

constexpr bool needs_avx512(Vector instruction) {
  return (static_cast<uint32_t>(instruction) & vector_form::only_evex) != 0;
}

}  // namespace carafe::x86_64
