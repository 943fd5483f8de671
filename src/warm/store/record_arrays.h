// The shape of a record that is a head and then arrays, which are used where they lie.
#pragma once

#include <cstring>
#include <vector>

#include "base/bits.h"
#include "classfile/class_file.h"

namespace carafe {

template <typename Head, size_t Count>
struct alignas(8) RecordHeader {
  Head head;
  uint32_t sizes[align_up(Count, size_t{2})];  // In bytes.
};

template <typename Head>
Head head_of(Bytes record) {
  return load_unaligned<Head>(record.data());
}

// The bytes are 8-aligned, and outlive the arrays.
template <typename Head, typename... Rows>
Head read_arrays(Bytes record, std::span<const Rows>&... arrays) {
  const auto& header = *reinterpret_cast<const RecordHeader<Head, sizeof...(Rows)>*>(record.data());
  const uint8_t* next = record.data() + sizeof header;
  const uint32_t* size = header.sizes;
  auto take = [&]<typename Row>(std::span<const Row>& array) {
    array = {reinterpret_cast<const Row*>(next), *size++ / sizeof(Row)};
    next += align_up(array.size_bytes(), alignof(decltype(header)));
  };
  (take(arrays), ...);
  return header.head;
}

template <typename Head, typename... Rows>
std::vector<uint8_t> write_arrays(const Head& head, std::span<const Rows>... arrays) {
  const RecordHeader<Head, sizeof...(Rows)> header{head, {static_cast<uint32_t>(arrays.size_bytes())...}};
  std::vector<uint8_t> record;
  record.reserve(sizeof header + (align_up(arrays.size_bytes(), alignof(decltype(header))) + ...));
  auto append = [&](const void* start, size_t size) {
    record.insert(record.end(), static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(start) + size);
    record.resize(align_up(record.size(), alignof(decltype(header))));
  };
  append(&header, sizeof header);
  // The copy in the header may have other padding.
  std::memcpy(record.data(), &head, sizeof head);
  (append(arrays.data(), arrays.size_bytes()), ...);
  return record;
}

}  // namespace carafe
