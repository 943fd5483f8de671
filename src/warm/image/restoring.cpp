// Starting from the image. Nothing of the VM changes until the file has passed every check.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/flags.h"
#include "base/os.h"
#include "runtime/class_creation.h"
#include "runtime/engine.h"
#include "runtime/field_layout.h"
#include "runtime/garbage_collection.h"
#include "runtime/mapped_class_files.h"
#include "warm/image/archived_objects.h"
#include "warm/image/fit.h"
#include "warm/image/image.h"
#include "warm/image/module_options.h"
#include "warm/image/parsed_classes.h"
#include "warm/store/store.h"

namespace carafe::image {
namespace {

constinit store::Counter used{"JDK image", "used"};
constinit store::Counter used_in_part{"JDK image", "used in part, because of an option"};
constinit store::Counter not_used{"JDK image", "not used"};

uint8_t* base() { return reinterpret_cast<uint8_t*>(base_address); }
const Header& header() { return *reinterpret_cast<Header*>(base_address); }

constexpr std::string_view damaged = "it is damaged";

// The two parts take about as long, so another thread checks the one while this copies the other.
bool copy_and_check() {
  static Header found;
  found = header();
  auto check_shared_part = [](void*) -> void* {
    return found.shared_checksum == shared_checksum_of(base(), found) ? &found : nullptr;
  };
  pthread_t helper{};
  bool has_helper = pthread_create(&helper, nullptr, check_shared_part, nullptr) == 0;
  void* is_shared_part_intact = has_helper ? nullptr : check_shared_part(nullptr);
  // A page costs half as much this way as by a fault of its own.
  madvise(base(), found.written_size, MADV_POPULATE_WRITE);
  bool is_intact = found.checksum == checksum_of({base(), found.shared_start()});
  if (has_helper) pthread_join(helper, &is_shared_part_intact);
  return is_intact && is_shared_part_intact;
}

// Each of the next four returns why the image cannot be used, or nothing.
std::string_view check_header(size_t size) {
  if (header().identity != image_identity()) return "it is of another build, another JDK or other layout flags";
  Section last = header().parsed_classes;
  return header().written_size <= last.offset && header().written_size >= sizeof(Header) &&
                 size_t{last.offset} + last.size == size
             ? ""
             : damaged;
}

std::string_view prepare_start_up(int file) {
  if (!copy_and_check()) return damaged;
  Section objects = header().objects;
  if (!adopt_heap_image(objects.size)) return "the heap is too small or too large";
  CHECK(mmap(heap_base + null_guard_size, objects.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file,
             objects.offset) != MAP_FAILED);
  return "";
}

std::string_view map(int file, bool starts_up) {
  auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
  if (size < sizeof(Header) || size > max_size) return damaged;
  void* start = mmap(base(), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED_NOREPLACE, file, 0);
  // A read would map the next pages too, and replacing those by copies interrupts the other thread.
  if (start == base()) madvise(start, os::page_size, MADV_POPULATE_WRITE);
  std::string_view fault = start == base() ? check_header(size) : "its address is taken";
  if (fault.empty() && starts_up) fault = prepare_start_up(file);
  if (!fault.empty() && start != MAP_FAILED) os::release(start, size);
  return fault;
}

std::string_view map_file(bool starts_up) {
  if (!flags.use_warm_cache) return "-XX:-WarmCache";
  if (flags.verify_local) return "-XX:+BytecodeVerificationLocal";
  int file = open(image_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return "the home has none";
  std::string_view fault = map(file, starts_up);
  close(file);
  return fault;
}

void relocate(Anchor anchor, const void* address) {
  Section section = header().relocations[static_cast<size_t>(anchor)];
  for (uint32_t offset : std::span(reinterpret_cast<uint32_t*>(base() + section.offset), section.size / 4)) {
    store_unaligned(base() + offset, load_unaligned<uintptr_t>(base() + offset) + reinterpret_cast<uintptr_t>(address));
  }
}

void adopt_class(Class& type, bool keeps_states) {
  uint32_t index = type.index;
  CHECK(register_class(type) && type.index == index);
  type.lifetime->add_class(type);
  if (!type.has_class_file()) return;
  type.loader->record(type);
  for (Method& method : type.methods) {
    if (!keeps_states) method.state = nullptr;
    engine->link(method);
  }
}

void adopt_classes(const Contents& contents) {
  bool keeps_states = contents.counter_settings == counter_settings();
  for (Class* type : contents.classes) {
    if (type) {
      adopt_class(*type, keeps_states);
    } else {
      // The index of one of the launched program's own classes.
      CHECK(register_class(*new Class{.kind = ClassKind::primitive, .is_unloaded = true}));
    }
  }
  lay_out_injected_fields();
  adopt_built_in_classes();
}

void adopt_boot_layer(const Contents& contents) {
  Loader& platform = Loader::of(contents.loaders[1]->as<LoaderObject>());
  Loader& application = Loader::of(contents.loaders[2]->as<LoaderObject>());
  relocate(Anchor::platform_loader, &platform);
  relocate(Anchor::application_loader, &application);
  adopt_modules(Loader::bootstrap(), *contents.module_tables[0]);
  adopt_modules(platform, *contents.module_tables[1]);
  adopt_modules(application, *contents.module_tables[2]);
  offer_archived_fields(contents.archived_fields);
  note_archived_boot_layer();
}

// As if the classes had been loaded before java.base was defined.
void leave_boot_layer(const Contents& contents) {
  for (Class* type : contents.classes) {
    if (!type) continue;
    type->package = &package_for(Loader::bootstrap(), type->package->name);
    type->mirror->set_module(nullptr);
  }
}

// Returns the option that withholds the archived objects, or nothing.
std::string_view adopt() {
  relocate(Anchor::vm_library, vm_library().data());
  relocate(Anchor::lifetime, &Lifetime::permanent());
  relocate(Anchor::bootstrap_loader, &Loader::bootstrap());
  const auto& contents = *reinterpret_cast<Contents*>(base() + header().contents_offset);
  adopt_classes(contents);
  add_mapped_class_files({base() + header().class_files.offset, header().class_files.size});
  for (Ref<Object>& root : contents.roots) Lifetime::permanent().adopt_root(root);
  adopt_interned_strings(contents.strings);
  std::string_view option = find_option_against_objects();
  if (option.empty()) option = find_unfit_module_option(contents);
  option.empty() ? adopt_boot_layer(contents) : leave_boot_layer(contents);
  return option;
}

void report(store::Counter& counter, std::string_view outcome, std::string_view reason) {
  counter.add(reason);
  if (flags.print_jdk_image) print_error("The JDK image is {}{}\n", outcome, reason);
}

}  // namespace

bool restore() {
  std::string_view option = find_option_against_classes();
  bool starts_up = option.empty();
  if (std::string_view fault = map_file(starts_up); !fault.empty()) {
    report(not_used, "not used: ", fault);
    return false;
  }
  offer_parsed_classes(header().parsed_classes);
  if (starts_up) option = adopt();
  if (option.empty()) {
    report(used, "used", "");
  } else {
    report(used_in_part, starts_up ? "used without its objects: " : "used only for parsing: ", option);
  }
  return starts_up;
}

}  // namespace carafe::image
