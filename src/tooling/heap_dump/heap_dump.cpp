// What a heap dump says, in the order that readers need: texts, the names of classes, stacks, and then the heap. An
// object's id is its address, and a class's that of its mirror.
//
// A dead object's references may lead nowhere, so none is ever followed.
#include "tooling/heap_dump/heap_dump.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "runtime/backtrace.h"
#include "runtime/continuations.h"
#include "runtime/loader.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/heap_dump/hprof_stream.h"
#include "tooling/jvmti/object_graph.h"
#include "tooling/text.h"

namespace carafe {
namespace {

using hprof::Cursor;
using hprof::id_size;
using hprof::Record;

enum class Entry : uint8_t {
  jni_global = 1,
  jni_local,
  frame_local,
  permanent_class = 5,
  locked_monitor = 7,
  thread,
  class_ = 0x20,
  instance,
  object_array,
  primitive_array,
  other_root = 0xff,
};

// Each object names the stack that allocated it. All name this empty one; a thread's is its own number plus this.
constexpr uint32_t unknown_trace = 1;

// The primitive types have the JVM Specification's numbers.
int code_of(BasicType type) { return type == BasicType::reference ? 2 : static_cast<int>(type); }
size_t dumped_size(BasicType type) { return type == BasicType::reference ? id_size : size_of(type); }

struct Slot {
  uint32_t name;
  uint32_t offset;
  BasicType type;
};

void put_value(Cursor& cursor, Ref<Object> object, const Slot& slot) {
  switch (slot.type) {
    case BasicType::reference: cursor.id(address_of(object->reference_at(slot.offset))); break;
    case BasicType::long_:
    case BasicType::double_: cursor.put(object->at<uint64_t>(slot.offset)); break;
    case BasicType::int_:
    case BasicType::float_: cursor.put(object->at<uint32_t>(slot.offset)); break;
    case BasicType::short_:
    case BasicType::char_: cursor.put(object->at<uint16_t>(slot.offset)); break;
    default: cursor.put(object->at<uint8_t>(slot.offset));
  }
}

template <typename T>
void put_elements(Cursor cursor, const char* first, size_t count) {
  for (T element : std::span(reinterpret_cast<const T*>(first), count)) cursor.put(element);
}

struct Layout {
  uint64_t id = 0;  // Zero if the index has no class.
  uint32_t name = 0;
  uint32_t instance_size = 0;
  size_t own_count = 0;
  std::vector<Slot> fields;  // The class's own, and then its superclass's.
  std::vector<Slot> statics;
};

class Dump {
 public:
  explicit Dump(hprof::Stream& stream) : stream_(stream), layouts_(registered_classes().size() + 1) {}

  void write(heap::Listener::ObjectWalk walk) {
    for (const Class* type : registered_classes()) {
      if (!type->is_unloaded && type->mirror) (type->is_primitive() ? primitives_ : classes_).push_back(type);
    }
    for (const Class* type : classes_) lay_out(*type);
    collect_stacks();
    const uint32_t constants_name = text_id("<resolved_references>");
    for (const Class* type : classes_) {
      const Layout& layout = layouts_[type->index];
      stream_.record(Record::class_name, 24).u4(serial_of(*type)).id(layout.id).u4(unknown_trace).id(layout.name);
    }
    write_stacks();
    for (const Class* type : classes_) write_class(*type, constants_name);
    write_roots();
    for (const Class* type : primitives_) write_instance(type->mirror);
    walk([&](Ref<Object> object) { write_object(object); });
    stream_.finish();
  }

 private:
  struct Frame {
    uint32_t name, descriptor, file, holder;
    int line;
  };
  struct Stack {
    Thread* thread;
    std::vector<Frame> frames;
  };

  static uint32_t serial_of(const Class& type) { return type.index + 1; }

  // The text outlives the dump.
  uint32_t text_id(std::string_view text) {
    auto [found, is_new] = texts_.try_emplace(text, texts_.size() + 1);
    if (is_new) text.copy(stream_.record(Record::text, id_size + text.size()).id(found->second).place, text.size());
    return found->second;
  }

  const Layout& lay_out(const Class& type) {
    Layout& layout = layouts_[type.index];
    if (layout.id != 0) return layout;
    layout.id = address_of(type.mirror);
    layout.name = text_id(type.name);
    for (const Field& field : type.fields) {
      (field.is_static() ? layout.statics : layout.fields).push_back({text_id(field.name()), field.offset, field.type});
    }
    if (&type == StackChunk::java_class.if_loaded()) {
      layout.fields.push_back({text_id("<words>"), StackChunk::words_field.offset(), BasicType::reference});
      layout.fields.push_back({text_id("<references>"), StackChunk::references_field.offset(), BasicType::reference});
    }
    add_fields_of_mirror(type, layout);
    layout.own_count = layout.fields.size();
    if (type.super) {
      const std::vector<Slot>& inherited = lay_out(*type.super).fields;
      layout.fields.insert(layout.fields.end(), inherited.begin(), inherited.end());
    }
    for (const Slot& slot : layout.fields) layout.instance_size += dumped_size(slot.type);
    return layout;
  }

  // The format has no place for the fields of a Class. As static ones in angle brackets, they still show what holds
  // what.
  void add_fields_of_mirror(const Class& type, Layout& layout) {
    if (mirror_fields_.empty()) {
      for (const Field& field : ClassMirror::java_class.get().fields) {
        if (field.is_static() || field.type != BasicType::reference) continue;
        if (field.name() == "classLoader" || field.name() == "protectionDomain" || field.name() == "signers") continue;
        mirror_fields_.push_back(
            {text_id(made_texts_.emplace_back(format("<{}>", field.name()))), field.offset, field.type});
      }
    }
    for (const Slot& slot : mirror_fields_) {
      if (type.mirror->reference_at(slot.offset) && layout.statics.size() < UINT16_MAX - 1)
        layout.statics.push_back(slot);
    }
  }

  void collect_stacks() {
    for (Thread* thread : ThreadList::all()) {
      if (!thread->object()) continue;
      Stack& stack = stacks_.emplace_back(thread);
      thread_serials_[address_of(thread->object().get())] = stacks_.size();
      engine->walk_frames(*thread, [&](const JavaFrame& frame) {
        constexpr int native_line = -3;
        const Method& method = *frame.method;
        stack.frames.push_back({text_id(method.name()), text_id(method.descriptor()),
                                text_id(source_file_of(*method.holder).value_or("Unknown Source")),
                                serial_of(*method.holder),
                                method.is_native() ? native_line : method.line_number(frame.bci)});
        return true;
      });
    }
  }

  void write_stacks() {
    stream_.record(Record::trace, 12).u4(unknown_trace).u4(0).u4(0);
    uint64_t next_id = 1;
    for (uint32_t serial = 1; const Stack& stack : stacks_) {
      const uint64_t first_id = next_id;
      for (const Frame& frame : stack.frames) {
        Cursor cursor = stream_.record(Record::frame, 40);
        cursor.id(next_id++).id(frame.name).id(frame.descriptor).id(frame.file).u4(frame.holder).u4(frame.line);
      }
      Cursor cursor = stream_.record(Record::trace, 12 + (stack.frames.size() * id_size));
      cursor.u4(unknown_trace + serial).u4(serial).u4(stack.frames.size());
      for (uint64_t id = first_id; id < next_id; id++) cursor.id(id);
      serial++;
    }
  }

  // What may be unloaded is no root. Its constants hang from one of its classes, in an array that exists only here.
  uint64_t write_constants(const Class& type) {
    Lifetime& lifetime = *type.lifetime;
    const Class* array_type = JavaLangObject::java_class.get().array_of;
    if (lifetime.is_permanent() || !array_type || &lifetime.some_class() != &type) return 0;
    std::vector<uint64_t> constants;
    RootsTo collect([&](Ref<Object> root) { constants.push_back(address_of(root)); });
    Lifetimes::visit_own_roots(lifetime, collect);
    const auto id = reinterpret_cast<uint64_t>(&lifetime);
    Cursor cursor = stream_.entry(25 + (constants.size() * id_size));
    cursor.u1(Entry::object_array).id(id).u4(unknown_trace).u4(constants.size()).id(address_of(array_type->mirror));
    for (uint64_t constant : constants) cursor.id(constant);
    return id;
  }

  void write_class(const Class& type, uint32_t constants_name) {
    const Layout& layout = layouts_[type.index];
    const uint64_t constants = write_constants(type);
    size_t size = 71 + (layout.own_count * (id_size + 1)) + (constants != 0 ? (2 * id_size) + 1 : 0);
    for (const Slot& slot : layout.statics) size += id_size + 1 + dumped_size(slot.type);
    Cursor cursor = stream_.entry(size);
    cursor.u1(Entry::class_).id(layout.id).u4(unknown_trace).id(type.super ? address_of(type.super->mirror) : 0);
    cursor.id(address_of(type.loader->object().get())).id(address_of(type.mirror->signers()));
    cursor.id(address_of(type.mirror->protection_domain())).id(0).id(0).u4(layout.instance_size).u2(0);
    cursor.u2(layout.statics.size() + (constants != 0 ? 1 : 0));
    for (const Slot& slot : layout.statics) put_value(cursor.id(slot.name).u1(code_of(slot.type)), type.mirror, slot);
    if (constants != 0) cursor.id(constants_name).u1(code_of(BasicType::reference)).id(constants);
    cursor.u2(layout.own_count);
    for (const Slot& slot : std::span(layout.fields).first(layout.own_count))
      cursor.id(slot.name).u1(code_of(slot.type));
  }

  Cursor root(Entry kind, Ref<Object> object, size_t more = 0) {
    return stream_.entry(1 + id_size + more).u1(kind).id(address_of(object));
  }

  void write_root(const jvmti::Edge& edge) {
    const uint32_t serial = edge.thread ? thread_serials_[address_of(edge.thread)] : 0;
    if (edge.kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL) {
      root(Entry::jni_global, edge.target, id_size).id(0);
    } else if (edge.kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && serial != 0) {
      root(Entry::frame_local, edge.target, 8).u4(serial).u4(edge.depth);
    } else if (edge.kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
      serial != 0 ? root(Entry::jni_local, edge.target, 8).u4(serial).u4(-1) : root(Entry::other_root, edge.target);
    }
  }

  void write_roots() {
    for (uint32_t serial = 1; const Stack& stack : stacks_) {
      root(Entry::thread, stack.thread->object().get(), 8).u4(serial).u4(unknown_trace + serial);
      for (uint64_t lock : std::span(stack.thread->locks.entries + 1, stack.thread->locks.top)) {
        if ((lock & LockStack::reentered) == 0) root(Entry::locked_monitor, Ref<Object>::from_bits(lock));
      }
      serial++;
    }
    jvmti::ObjectGraph::for_each_root(ThreadList::all(), [&](const jvmti::Edge& edge) { write_root(edge); });
    RootsTo permanent([&](Ref<Object> object) {
      const Class* type = object->type().kind == ClassKind::mirror ? object.as<ClassMirror>()->mirrored : nullptr;
      root(type && !type->is_primitive() ? Entry::permanent_class : Entry::other_root, object);
    });
    Lifetimes::visit_own_roots(Lifetime::permanent(), permanent);
  }

  void write_object(Ref<Object> object) {
    if (stream_.error() != 0) return;
    switch (object->type().kind) {
      case ClassKind::mirror: break;
      case ClassKind::primitive_array:
      case ClassKind::object_array: return write_array(object.as<Array>());
      default: return write_instance(object);
    }
  }

  void write_instance(Ref<Object> object) {
    const Layout& layout = layouts_[object->class_index()];
    Cursor cursor = stream_.entry(25 + layout.instance_size);
    cursor.u1(Entry::instance).id(address_of(object)).u4(unknown_trace).id(layout.id).u4(layout.instance_size);
    for (const Slot& slot : layout.fields) put_value(cursor, object, slot);
  }

  void write_array(Ref<Array> array) {
    const Class& type = array->type();
    const bool has_objects = type.kind == ClassKind::object_array;
    const size_t header_size = has_objects ? 25 : 18;
    const size_t size = dumped_size(has_objects ? BasicType::reference : type.element_type);
    const int shift = std::countr_zero(size);
    const size_t length = std::min<size_t>(array->length(), (hprof::Stream::largest_entry - header_size) >> shift);
    if (std::cmp_less(length, array->length())) {
      warn(format("The heap dump has room for only {} of the {} elements of a {}", length, array->length(), type.name));
    }
    Cursor cursor = stream_.entry(header_size, length * size);
    cursor.u1(has_objects ? Entry::object_array : Entry::primitive_array)
        .id(address_of(array))
        .u4(unknown_trace)
        .u4(length);
    has_objects ? cursor.id(layouts_[type.index].id) : cursor.u1(type.element_type);
    for (size_t start = 0, count = 0; start < length; start += count) {
      count = std::min(length - start, hprof::Stream::block_size >> shift);
      cursor = stream_.more(count * size);
      if (has_objects) {
        for (size_t i = start; i < start + count; i++) cursor.id(address_of(array.as<ObjectArray>()->get(i)));
        continue;
      }
      const char* first = array->raw_elements() + (start * size);
      switch (size) {
        case 1: std::memcpy(cursor.place, first, count); break;
        case 2: put_elements<uint16_t>(cursor, first, count); break;
        case 4: put_elements<uint32_t>(cursor, first, count); break;
        default: put_elements<uint64_t>(cursor, first, count);
      }
    }
  }

  hprof::Stream& stream_;
  std::vector<const Class*> classes_;
  std::vector<const Class*> primitives_;  // Their mirrors are written as plain instances.
  std::vector<Layout> layouts_;           // By class index.
  std::vector<Slot> mirror_fields_;
  std::vector<Stack> stacks_;
  HashMap<uint64_t, uint32_t> thread_serials_;
  HashMap<std::string_view, uint32_t> texts_;
  std::deque<std::string> made_texts_;
};

// The file comes first, so that no collection is wasted on a dump that has nowhere to go.
HeapDumpOutcome with_new_file(const HeapDumpRequest& request, FunctionRef<void(hprof::Stream&)> fill) {
  constexpr int best_compression = 9;
  if (request.gzip_level < 0 || request.gzip_level > best_compression) {
    return {false, format("Compression level out of range (1-9): {}", request.gzip_level)};
  }
  const int64_t start = os::monotonic_nanos();
  const int file = open(request.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return {false, format("Unable to create {}: {}", request.path, std::strerror(errno))};
  hprof::Stream stream(file, request.gzip_level);
  fill(stream);
  const int closing_error = close(file) == 0 ? 0 : errno;
  if (const int error = stream.error() != 0 ? stream.error() : closing_error; error != 0) {
    // No reader takes a part of a dump, and the program may need the disk.
    unlink(request.path.c_str());
    return {false, format("Dump file is incomplete, and was removed: {}", std::strerror(error))};
  }
  return {true, format("Heap dump file created [{} bytes in {:.3f} secs]", stream.written_size(),
                       static_cast<double>(os::monotonic_nanos() - start) / 1e9)};
}

}  // namespace

HeapDumpOutcome dump_heap(Thread& thread, const HeapDumpRequest& request, Population population) {
  return with_new_file(request, [&](hprof::Stream& stream) {
    inspect_heap(thread, population, [&](heap::Listener::ObjectWalk walk) { Dump(stream).write(walk); });
  });
}

HeapDumpOutcome dump_objects(const HeapDumpRequest& request, heap::Listener::ObjectWalk walk) {
  return with_new_file(request, [&](hprof::Stream& stream) { Dump(stream).write(walk); });
}

}  // namespace carafe
