// The natives of java.util.zip.Inflater. A short raw stream that is given whole, as an entry of a jar is, goes through
// libdeflate, which is several times faster than zlib but cannot pause. All else goes to the JDK's own natives, and so
// does a stream that libdeflate refuses: the errors are zlib's.
//
//   fresh --> draining --> finished
//        \--> delegated
//
// While the result is handed out, the input counts as consumed in proportion, and its last byte only with the last of
// the output. So needsInput() is false until the stream is finished.
#include <libdeflate.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "jni/entry.h"
#include "runtime/native_linking.h"

namespace carafe {
namespace {

// ZipFile reads an entry in one piece only up to this size.
constexpr size_t most_output = 64 * kib;

struct Workspace {
  struct Free {
    void operator()(libdeflate_decompressor* decompressor) const { libdeflate_free_decompressor(decompressor); }
  };

  std::unique_ptr<libdeflate_decompressor, Free> decompressor{libdeflate_alloc_decompressor()};
  uint8_t output[most_output];
};

// One is kept for the next stream.
std::atomic<Workspace*> spare_workspace;

struct GiveBack {
  void operator()(Workspace* workspace) const { delete spare_workspace.exchange(workspace); }
};

// What an inflate native returns.
int64_t pack(size_t consumed, size_t produced, bool is_finished) {
  return static_cast<int64_t>(consumed | (produced << 31) | (size_t{is_finished} << 62));
}

class Stream {
 public:
  explicit Stream(bool is_raw) : is_raw_(is_raw) { reset(); }

  static Stream& at(jlong address) { return *reinterpret_cast<Stream*>(address); }

  bool is_delegated() const { return state_ == State::delegated; }

  void delegate_if_fresh() {
    if (state_ == State::fresh) state_ = State::delegated;
  }

  void reset() {
    state_ = is_raw_ ? State::fresh : State::delegated;
    workspace_.reset();
  }

  // Does nothing if it leaves the stream delegated.
  int64_t inflate(Bytes input, std::span<uint8_t> output) {
    if (state_ == State::fresh && input.empty()) return 0;
    if (state_ == State::fresh) state_ = decompress(input) ? State::draining : State::delegated;
    return state_ == State::draining ? drain(input.size(), output) : pack(0, 0, state_ == State::finished);
  }

  // The JDK's stream, which is made at its first use.
  jlong zlib = 0;

 private:
  enum class State : uint8_t { fresh, draining, finished, delegated };

  // libdeflate takes a few symbols that do not exist, and zlib has the fixed codes' tables ready.
  static bool starts_with_strict_codes(Bytes input) {
    constexpr int dynamic_codes = 2;
    constexpr int most_extra_codes = 29;
    return input.size() > 2 && ((input[0] >> 1) & 3) == dynamic_codes && input[0] >> 3 <= most_extra_codes &&
           (input[1] & 31) <= most_extra_codes;
  }

  bool decompress(Bytes input) {
    if (!starts_with_strict_codes(input)) return false;
    Workspace* spare = spare_workspace.exchange(nullptr);
    std::unique_ptr<Workspace, GiveBack> workspace(spare ? spare : new (std::nothrow) Workspace);
    size_t size = 0;
    if (!workspace || !workspace->decompressor ||
        libdeflate_deflate_decompress_ex(workspace->decompressor.get(), input.data(), input.size(), workspace->output,
                                         most_output, &unconsumed_, &size) != LIBDEFLATE_SUCCESS) {
      return false;
    }
    pending_ = {workspace->output, size};
    workspace_ = std::move(workspace);
    return true;
  }

  int64_t drain(size_t available, std::span<uint8_t> output) {
    size_t produced = std::min(pending_.size(), output.size());
    size_t share = produced == pending_.size() ? unconsumed_ : unconsumed_ * produced / pending_.size();
    size_t consumed = std::min(share, available);
    std::copy_n(pending_.begin(), produced, output.begin());
    pending_ = pending_.subspan(produced);
    unconsumed_ -= consumed;
    if (pending_.empty() && unconsumed_ == 0) {
      state_ = State::finished;
      workspace_.reset();
    }
    return pack(consumed, produced, state_ == State::finished);
  }

  bool is_raw_;
  State state_ = State::fresh;
  std::unique_ptr<Workspace, GiveBack> workspace_;
  Bytes pending_;
  size_t unconsumed_ = 0;
};

template <typename Function>
Function* jdk_native(const char* name) {
  return reinterpret_cast<Function*>(jdk_library_symbol("zip", name));
}

// The JDK's function for the native in which this stands.
#define ORIGINAL(name)                                                                                  \
  [] {                                                                                                  \
    static auto* const function =                                                                       \
        jdk_native<decltype(Java_java_util_zip_Inflater_##name)>("Java_java_util_zip_Inflater_" #name); \
    return function;                                                                                    \
  }()

jlong open_zlib(JNIEnv* env, bool is_raw) {
  static auto* const function = jdk_native<jlong(JNIEnv*, jclass, jboolean)>("Java_java_util_zip_Inflater_init");
  return function(env, nullptr, is_raw ? JNI_TRUE : JNI_FALSE);
}

// Calls one of the JDK's natives on zlib's stream, unless there is no memory for that.
template <typename R, typename Self, typename... Args>
R delegate(R (*original)(JNIEnv*, Self, jlong, Args...), JNIEnv* env, Self self, Stream& stream, Args... arguments) {
  if (stream.zlib == 0) stream.zlib = open_zlib(env, true);
  return stream.zlib != 0 ? original(env, self, stream.zlib, arguments...) : R();
}

// Part of an array or, without one, native memory.
struct Region {
  jbyteArray array;
  jlong start;
  jint length;

  std::span<uint8_t> bytes() const {
    auto* base = array ? resolve_handle<ByteArray>(array)->elements().data() : nullptr;
    return {reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(base) + start), static_cast<size_t>(length)};
  }
};

template <typename... Args>
jlong inflate(jlong (*original)(JNIEnv*, jobject, jlong, Args...), JNIEnv* env, jobject self, jlong address,
              Region input, Region output, Args... arguments) {
  Stream& stream = Stream::at(address);
  if (!stream.is_delegated()) {
    RunningRegion running{Thread::of(env)};
    int64_t outcome = stream.inflate(input.bytes(), output.bytes());
    if (!stream.is_delegated()) return outcome;
  }
  return delegate(original, env, self, stream, arguments...);
}

}  // namespace

CARAFE_EXPORT jlong Java_java_util_zip_Inflater_init(JNIEnv* env, jclass, jboolean is_raw) {
  auto stream = std::make_unique<Stream>(is_raw);
  if (!is_raw && (stream->zlib = open_zlib(env, false)) == 0) return 0;
  return reinterpret_cast<jlong>(stream.release());
}

CARAFE_EXPORT void Java_java_util_zip_Inflater_reset(JNIEnv* env, jclass type, jlong address) {
  Stream& stream = Stream::at(address);
  stream.reset();
  if (stream.zlib != 0) ORIGINAL(reset)(env, type, stream.zlib);
}

CARAFE_EXPORT void Java_java_util_zip_Inflater_end(JNIEnv* env, jclass type, jlong address) {
  std::unique_ptr<Stream> stream(&Stream::at(address));
  if (stream->zlib != 0) ORIGINAL(end)(env, type, stream->zlib);
}

CARAFE_EXPORT jint Java_java_util_zip_Inflater_getAdler(JNIEnv* env, jclass type, jlong address) {
  return delegate(ORIGINAL(getAdler), env, type, Stream::at(address));
}

CARAFE_EXPORT void Java_java_util_zip_Inflater_setDictionary(JNIEnv* env, jclass type, jlong address, jbyteArray array,
                                                             jint start, jint length) {
  Stream::at(address).delegate_if_fresh();
  delegate(ORIGINAL(setDictionary), env, type, Stream::at(address), array, start, length);
}

CARAFE_EXPORT void Java_java_util_zip_Inflater_setDictionaryBuffer(JNIEnv* env, jclass type, jlong address, jlong start,
                                                                   jint length) {
  Stream::at(address).delegate_if_fresh();
  delegate(ORIGINAL(setDictionaryBuffer), env, type, Stream::at(address), start, length);
}

CARAFE_EXPORT jlong Java_java_util_zip_Inflater_inflateBytesBytes(JNIEnv* env, jobject self, jlong address,
                                                                  jbyteArray in, jint in_start, jint in_length,
                                                                  jbyteArray out, jint out_start, jint out_length) {
  return inflate(ORIGINAL(inflateBytesBytes), env, self, address, {in, in_start, in_length},
                 {out, out_start, out_length}, in, in_start, in_length, out, out_start, out_length);
}

CARAFE_EXPORT jlong Java_java_util_zip_Inflater_inflateBytesBuffer(JNIEnv* env, jobject self, jlong address,
                                                                   jbyteArray in, jint in_start, jint in_length,
                                                                   jlong out, jint out_length) {
  return inflate(ORIGINAL(inflateBytesBuffer), env, self, address, {in, in_start, in_length},
                 {nullptr, out, out_length}, in, in_start, in_length, out, out_length);
}

CARAFE_EXPORT jlong Java_java_util_zip_Inflater_inflateBufferBytes(JNIEnv* env, jobject self, jlong address, jlong in,
                                                                   jint in_length, jbyteArray out, jint out_start,
                                                                   jint out_length) {
  return inflate(ORIGINAL(inflateBufferBytes), env, self, address, {nullptr, in, in_length},
                 {out, out_start, out_length}, in, in_length, out, out_start, out_length);
}

CARAFE_EXPORT jlong Java_java_util_zip_Inflater_inflateBufferBuffer(JNIEnv* env, jobject self, jlong address, jlong in,
                                                                    jint in_length, jlong out, jint out_length) {
  return inflate(ORIGINAL(inflateBufferBuffer), env, self, address, {nullptr, in, in_length},
                 {nullptr, out, out_length}, in, in_length, out, out_length);
}

}  // namespace carafe
