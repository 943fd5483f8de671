#include "tooling/heap_dump/hprof_stream.h"

#include <libdeflate.h>

#include <cerrno>

#include "base/format.h"
#include "base/os.h"
#include "base/output.h"

namespace carafe::hprof {
namespace {

constexpr size_t record_header_size = 9;

}  // namespace

Stream::Stream(int file, int gzip_level)
    : file_(file), buffer_(block_size), top_(buffer_.data()), end_(top_ + block_size) {
  if (gzip_level != 0) {
    compressor_ = libdeflate_alloc_compressor(gzip_level);
    if (!compressor_) error_ = ENOMEM;
    compressed_.resize(libdeflate_gzip_compress_bound(compressor_, block_size));
  }
  constexpr char version[] = "JAVA PROFILE 1.0.2";
  std::memcpy(more(sizeof version).place, version, sizeof version);
  more(12).u4(id_size).id(os::epoch_millis());
}

Stream::~Stream() { libdeflate_free_compressor(compressor_); }

Cursor Stream::record(Record tag, size_t size) {
  end_segment();
  return more(record_header_size + size).u1(tag).u4(0).u4(size);
}

void Stream::start_segment(size_t entry_size) {
  make_room(0);
  more(record_header_size).u1(Record::segment).u4(0).u4(entry_size);
  if (entry_size <= room()) segment_ = top_;
}

void Stream::end_segment() {
  if (segment_) Cursor{segment_ - sizeof(uint32_t)}.u4(top_ - segment_);
  segment_ = nullptr;
}

void Stream::make_room(size_t size) {
  end_segment();
  const std::string_view filled(buffer_.data(), top_);
  for (size_t start = 0; start < filled.size() && error_ == 0; start += block_size) {
    const std::string_view block = filled.substr(start, block_size);
    compressor_ ? write_compressed(block) : write_out(block);
  }
  if (size > buffer_.size()) buffer_.resize(size);
  top_ = buffer_.data();
  end_ = top_ + buffer_.size();
}

// Each block is a gzip member. A comment in the first gives their size, which lets heap analysers seek in the file.
void Stream::write_compressed(std::string_view block) {
  constexpr size_t flags_place = 3, header_size = 10;
  constexpr char has_comment = 0x10;
  const size_t size =
      libdeflate_gzip_compress(compressor_, block.data(), block.size(), compressed_.data(), compressed_.size());
  std::string_view member(compressed_.data(), size);
  if (written_size_ == 0) {
    compressed_[flags_place] |= has_comment;
    write_out(format("{}HPROF BLOCKSIZE={}{}", member.substr(0, header_size), block_size, '\0'));
    member.remove_prefix(header_size);
  }
  write_out(member);
}

void Stream::write_out(std::string_view bytes) {
  if (error_ == 0 && !write_all(file_, bytes)) error_ = errno;
  written_size_ += bytes.size();
}

void Stream::finish() {
  record(Record::end_of_segments, 0);
  make_room(0);
}

}  // namespace carafe::hprof
