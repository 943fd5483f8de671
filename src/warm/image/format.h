// The image's file. It is mapped at one fixed address, so that metadata points to other metadata as it lies:
//
//   | Header | metadata that a run writes | other metadata | class files | relocations | objects | parsed classes |
//
// The objects are mapped again at the bottom of the heap, where their references hold. Only a pointer to an Anchor
// needs a relocation, and whatever has one lies in the written part.
#pragma once

#include <array>

#include "base/digest.h"
#include "runtime/modules.h"
#include "runtime/strings_table.h"

namespace carafe::image {

// Far from where Linux puts programs, their heaps and other mappings.
inline constexpr uintptr_t base_address = 0x3000'0000'0000;
inline constexpr size_t max_size = 256 * mib;

inline bool is_in_image(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) - base_address < max_size; }

// What has another address in each run.
enum class Anchor : uint8_t { vm_library, lifetime, bootstrap_loader, platform_loader, application_loader };
inline constexpr size_t anchor_count = static_cast<size_t>(Anchor::application_loader) + 1;

// Where libjvm.so is loaded.
Bytes vm_library();

// A place in the file.
struct Section {
  uint32_t offset;
  uint32_t size;
};

struct Header {
  uint64_t checksum;         // Of the rest, up to shared_start().
  uint64_t shared_checksum;  // Of what lies between that and the parsed classes.
  Digest identity;           // See fit.h.
  uint32_t written_size;
  uint32_t contents_offset;
  Section class_files;  // With their indexes. Nothing ever writes to them.
  // The offsets of the words that hold a distance from each anchor, four bytes each.
  std::array<Section, anchor_count> relocations;
  Section objects;
  Section parsed_classes;

  // From here on, no page that the kernel maps along with another is a written one.
  size_t shared_start() const;
};

// A static field that the class library fills from an archive if the VM has one.
struct ArchivedField {
  Class* holder;
  uint32_t offset;
  Ref<Object>* value;
  std::span<Class*> classes;  // Those of its objects that the image does not hold initialised.
};

struct Contents {
  Digest counter_settings;    // See fit.h.
  std::span<Class*> classes;  // By index, from one on.
  std::span<Ref<Object>> roots;
  std::span<InternedString> strings;
  std::span<ArchivedField> archived_fields;
  // The bootstrap loader's, the platform loader's and the application loader's.
  std::array<ModuleTable*, 3> module_tables;
  std::array<Ref<Object>*, 3> loaders;
};

// A home has two, since a launch with a jar on its class path loads a third more classes than one without.
std::string image_path();
// Says why no image can be made, and ends the process.
[[noreturn]] void fail_making(std::string_view reason);
// Of all but the first eight bytes, which are the place for it.
uint64_t checksum_of(Bytes bytes);
uint64_t shared_checksum_of(const uint8_t* file, const Header& header);

}  // namespace carafe::image
