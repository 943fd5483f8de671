// The intrinsics that work on whole arrays, as leaves for compiled code. Each takes the arguments of the Java method
// that it stands for, and gives its result or compiler::declined.
#pragma once

#include "object/object.h"

namespace carafe::jit::functions {

using Bytes = Ref<ByteArray>;
using Chars = Ref<CharArray>;

// To a new array of the same class and length.
void copy_elements(Ref<Array> from, Ref<Array> to);

int64_t copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t length);
int64_t mismatch(Ref<Object> a, int64_t a_offset, Ref<Object> b, int64_t b_offset, int32_t length, int32_t shift);
int64_t equal_bytes(Bytes a, Bytes b);
int64_t has_negatives(Bytes bytes, int32_t start, int32_t length);
int64_t compare_latin1(Bytes a, Bytes b);
int64_t compare_utf16(Bytes a, Bytes b);
int64_t index_of_latin1_char(Bytes text, int32_t character, int32_t start, int32_t end);
int64_t index_of_latin1(Bytes text, int32_t text_length, Bytes part, int32_t part_length, int32_t start);
int64_t inflate_to_chars(Bytes from, int32_t from_index, Chars to, int32_t to_index, int32_t length);
int64_t inflate_to_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length);
int64_t compress_chars(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length);
int64_t compress_bytes(Bytes from, int32_t from_index, Bytes to, int32_t to_index, int32_t length);
int64_t get_chars(Bytes from, int32_t start, int32_t end, Chars to, int32_t to_index);
int64_t encode_ascii(Chars from, int32_t from_index, Bytes to, int32_t to_index, int32_t length);
int64_t crc32_of_array(int32_t crc, Bytes bytes, int32_t start, int32_t length);
int64_t crc32c_of_array(int32_t remainder, Bytes bytes, int32_t start, int32_t end);

}  // namespace carafe::jit::functions
