// Making the image out of a VM that has launched a small program and run it to its end.
//
// The VM is wound back to before its first bytecode: the program's classes go, and every class that is not pure is
// uninitialised again. What is left is what loading, linking and resolving have built, and the archived objects.
#include <unistd.h>
#include <cstdio>

#include "base/flags.h"
#include "base/os.h"
#include "execution/interpreter/quickening.h"
#include "runtime/backtrace.h"
#include "runtime/class_creation.h"
#include "runtime/resolution.h"
#include "runtime/resolved_constants.h"
#include "runtime/vm.h"
#include "warm/image/archived_objects.h"
#include "warm/image/fit.h"
#include "warm/image/image.h"
#include "warm/image/metadata_copier.h"
#include "warm/image/module_options.h"
#include "warm/image/object_graph.h"
#include "warm/image/parsed_classes.h"
#include "warm/image/pure_classes.h"
#include "warm/image/recorded_memory.h"
#include "warm/store/file.h"
#include "warm/store/padding.h"

namespace carafe::image {
namespace {

// Running VMs keep the old file.
void replace_file(const std::string& path, Bytes bytes) {
  std::string draft = format("{}.{}", path, getpid());
  if (!store::write_for_mapping(draft, bytes) || std::rename(draft.c_str(), path.c_str()) != 0) {
    std::string reason = format("{}: {}", path, std::strerror(errno));
    std::remove(draft.c_str());
    fail_making(reason);
  }
}

template <typename T>
Bytes bytes_of(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof value};
}

// Takes the program's own classes out of the hierarchy, and returns the others.
std::vector<Class*> drop_program_classes() {
  std::vector<Class*> kept;
  std::vector<Class*> dropped;
  for (Class* type : registered_classes()) {
    if (type->is_hidden) fail_making(format("the launch has made the hidden class {}", type->external_name()));
    type->is_unloaded = !type->loader->is_bootstrap();
    (type->is_unloaded ? dropped : kept).push_back(type);
  }
  remove_from_hierarchy(dropped);
  return kept;
}

void uninitialize(Class& type) {
  type.state = std::min(type.state, ClassState::linked);
  for (const Field& field : type.fields) {
    if (field.is_static()) clear_static(field);
  }
}

// All else that a mirror refers to is a cache.
void clear_caches(Ref<ClassMirror> mirror) {
  Ref<ModuleObject> module = mirror->module();
  Ref<ClassMirror> component = mirror->component_type();
  for (ReferenceRun run : mirror->type().instance_references) {
    std::fill_n(&mirror->at<NarrowReference>(run.offset), run.count, 0);
  }
  mirror->set_module(module);
  mirror->set_component_type(component);
}

// A run that takes the module graph from the image calls little of this.
bool builds_module_graph(const Class& type) {
  return type.name.starts_with("jdk/internal/module/") || type.name.starts_with("java/lang/module/");
}

void clear_padding_of_calls(Thread& thread, Method& method) {
  for (Instruction instruction : Instructions(method.code().instructions())) {
    if (!instruction.is_invoke() || !was_asked_for(*method.holder, instruction.constant_index())) continue;
    const LinkedCall* call = resolve_call_quietly(thread, method, instruction.bci());
    if (call) clear_padding(*const_cast<LinkedCall*>(call));
  }
}

// The old quick code takes for granted that classes are initialised.
void renew_methods(Thread& thread, Class& type, bool is_pure) {
  Bytes library = vm_library();
  if (builds_module_graph(type)) start_resolving(type);
  for (Method& method : type.methods) {
    method.interpreted_entry = method.compiled_entry = nullptr;
    if (method.native_code < library.data() || method.native_code >= &library.back()) method.native_code = nullptr;
    bool has_run = std::exchange(method.state, nullptr) != nullptr;
    if (!has_run || !method.has_code() || builds_module_graph(type)) continue;
    clear_padding_of_calls(thread, method);
    if (!is_pure || !method.is_class_initializer()) quicken_ahead(thread, state_of(method));
  }
}

// In lib/modules the classes of start-up lie far apart, and paging them in costs more than checking a copy.
class BytesCopies {
 public:
  explicit BytesCopies(std::span<Class* const> classes) {
    for (Class* type : classes) {
      if (type->has_class_file()) copies_.push_back({type->file.bytes, type->loader->copy(type->file.bytes)});
    }
    std::ranges::sort(copies_, {}, [](const Copy& each) { return each.original.data(); });
  }

  void describe_in(MetadataCopier& metadata) const {
    for (const Copy& each : copies_)
      metadata.describe(each.copy.data(), MetadataCopier::plain | MetadataCopier::class_file);
  }

  const void* redirect(const void* pointer) const {
    const auto* byte = static_cast<const uint8_t*>(pointer);
    auto after = std::ranges::upper_bound(copies_, byte, {}, [](const Copy& each) { return each.original.data(); });
    if (after == copies_.begin() || byte > &after[-1].original.back()) return pointer;
    return &after[-1].copy[byte - after[-1].original.data()];
  }

 private:
  struct Copy {
    Bytes original;
    Bytes copy;
  };

  std::vector<Copy> copies_;
};

class Maker {
 public:
  explicit Maker(Thread& thread)
      : thread_(thread),
        loaders_{&Loader::bootstrap(), &Loader::of(vm.system_loader->parent()), &Loader::of(vm.system_loader.get())} {}

  void wind_back() {
    if (!prepare_archived_objects(thread_).ok()) {
      print_throwable(thread_.take_exception());
      fail_making("the class library could not prepare its objects");
    }
    classes_ = drop_program_classes();
    HashSet<Class*> pure = restore_pure_classes(thread_, classes_, archived_enums());
    contents_.archived_fields = Loader::bootstrap().copy(collect_archived_fields(classes_, pure));
    for (Class* type : classes_) {
      if (type->has_class_file() && !pure.contains(type)) uninitialize(*type);
    }
    for (Class* type : classes_) renew_methods(thread_, *type, pure.contains(type));
    // Quickening may have made array classes.
    classes_.clear();
    for (Class* type : registered_classes()) {
      if (!type->is_unloaded) classes_.push_back(type);
    }
    for (Class* type : classes_) clear_caches(type->mirror);
    forget_bootstrap_unnamed_module();
  }

  std::vector<uint8_t> make_file() {
    fill_contents();
    BytesCopies class_bytes(classes_);
    MetadataCopier metadata({vm_library(), bytes_of(Lifetime::permanent()), bytes_of(*loaders_[0]),
                             bytes_of(*loaders_[1]), bytes_of(*loaders_[2])});
    class_bytes.describe_in(metadata);
    trace_metadata(metadata, class_bytes);
    ObjectGraph objects = trace_objects();
    keep_interned_strings(objects);

    Header header{.identity = image_identity()};
    metadata.lay_out(header);
    header.contents_offset = metadata.address_of(&contents_) - base_address;
    std::vector<uint8_t> object_bytes = copy_objects(objects, metadata);
    for (Ref<Object>& root : contents_.roots) root = objects.place_of(root);
    for (Class* type : classes_) type->mirror = objects.place_of(type->mirror).as<ClassMirror>();

    std::vector<uint8_t> file;
    metadata.write(header, file);
    file.resize(align_up(file.size(), os::page_size));
    header.objects = {.offset = static_cast<uint32_t>(file.size()), .size = static_cast<uint32_t>(object_bytes.size())};
    file.insert(file.end(), object_bytes.begin(), object_bytes.end());
    // The heap gets whole pages, and counts on zeros after the last object.
    file.resize(align_up(file.size(), os::page_size));
    header.parsed_classes = append_parsed_classes(file, loaders_);
    header.shared_checksum = shared_checksum_of(file.data(), header);
    store_unaligned(file.data(), header);
    store_unaligned(file.data(), checksum_of(std::span(file).first(header.shared_start())));
    return file;
  }

 private:
  // The lists of roots and strings get room for all that the VM has, and are cut to those that the image needs.
  void fill_contents() {
    Loader& memory = Loader::bootstrap();
    contents_.counter_settings = counter_settings();
    contents_.classes = memory.make_array<Class*>(registered_classes().size());
    for (Class* type : classes_) contents_.classes[type->index - 1] = type;
    for (size_t i = 0; i < loaders_.size(); i++) {
      contents_.module_tables[i] = loaders_[i]->modules;
      if (i > 0) contents_.loaders[i] = &Lifetime::permanent().add_root(loaders_[i]->object().get());
    }
    RootsTo list_slot([&](Ref<Object>& slot) { slots_.emplace(&slot, nullptr); });
    Lifetimes::visit_all_roots(list_slot);
    for (Class* type : classes_) slots_.erase(&type->mirror);
    for (Loader* loader : loaders_) slots_.erase(loader->object().slot());
    contents_.roots = memory.make_array<Ref<Object>>(slots_.size());
    contents_.strings = memory.copy(interned_strings());
  }

  void trace_metadata(MetadataCopier& metadata, const BytesCopies& class_bytes) {
    using enum MetadataCopier::Trait;
    metadata.describe(contents_.roots.data(), plain);
    metadata.describe(contents_.strings.data(), plain);
    for (ArchivedField& field : contents_.archived_fields) clear_padding(field);
    for (Class* type : classes_) {
      clear_padding(*type);
      metadata.describe(type, written);
      metadata.describe(type->methods.data(), written);
      for (Method& method : type->methods) metadata.describe(method.state, written | packed);
      const ClassFile& file = type->file;
      // In a file of about 32 KB, this offset and the one before it spell an address among the kernel's mappings.
      metadata.describe_number(&file.attributes);
      for (const void* index :
           std::initializer_list<const void*>{file.bytes.data(), file.constant_offsets.data(), file.fields.data(),
                                              file.methods.data(), file.bootstrap_offsets.data()}) {
        metadata.describe(index, plain | class_file);
      }
    }
    // The roots that metadata names move into one list, and the others stay behind.
    size_t count = 0;
    metadata.add(&contents_, [&](const void* pointer) -> const void* {
      auto slot = slots_.find(pointer);
      if (slot == slots_.end()) return class_bytes.redirect(pointer);
      if (!slot->second) slot.value() = &(contents_.roots[count++] = *static_cast<const Ref<Object>*>(pointer));
      return slot->second;
    });
    contents_.roots = contents_.roots.first(count);
  }

  ObjectGraph trace_objects() {
    ObjectGraph objects(Mirrors::followed);
    // Every run writes to mirrors, so they share few pages.
    for (Class* type : classes_) objects.add(type->mirror);
    for (Ref<Object> root : contents_.roots) objects.add(root);
    objects.close();
    return objects;
  }

  void keep_interned_strings(const ObjectGraph& objects) {
    size_t count = 0;
    for (InternedString& entry : contents_.strings) {
      InternedString old = std::exchange(entry, {});
      auto string = Ref<Object>::from_bits(old.string);
      if (!objects.contains(string)) continue;
      contents_.strings[count++] = {old.hash, objects.place_of(string).bits()};
    }
    contents_.strings = contents_.strings.first(count);
  }

  static std::vector<uint8_t> copy_objects(const ObjectGraph& objects, const MetadataCopier& metadata) {
    return objects.copy([&](Ref<Object> object, Object& copy) {
      auto move_pointer = [&](size_t offset) {
        if (auto& word = copy.at<uintptr_t>(offset)) word = metadata.address_of(reinterpret_cast<const void*>(word));
      };
      if (object->type().kind == ClassKind::mirror) move_pointer(offsetof(MirrorHeader, mirrored));
      if (ModuleObject::java_class.has_instance(object)) move_pointer(ModuleObject::module_field.offset());
      if (LoaderObject::java_class.has_instance(object)) copy.at<uintptr_t>(LoaderObject::loader_field.offset()) = 0;
    });
  }

  Thread& thread_;
  std::array<Loader*, 3> loaders_;
  std::vector<Class*> classes_;
  Contents& contents_ = *new Contents{};
  HashMap<const void*, Ref<Object>*> slots_;  // The VM's roots, and the image's own that stand for them.
};

}  // namespace

void start_making() {
  for (std::string_view option :
       {find_option_against_classes(), find_option_against_objects(), find_property(module_option_prefix)}) {
    if (!option.empty()) fail_making(format("it is not made under {}", option));
  }
  if (!record_allocations()) fail_making("this build has a sanitizer");
  // Nothing may be compiled, cached or collected.
  flags.use_compiler = false;
  flags.use_warm_cache = false;
  flags.young_size = 64 * mib;
  flags.max_heap_size = 256 * mib;
}

void finish_making(Thread& thread) {
  Maker maker(thread);
  maker.wind_back();
  replace_file(image_path(), maker.make_file());
}

}  // namespace carafe::image
