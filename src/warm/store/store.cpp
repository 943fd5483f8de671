#include "warm/store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/flags.h"
#include "runtime/vm.h"
#include "warm/store/mapped_pack.h"
#include "warm/store/relatives.h"
#include "warm/store/saver.h"

namespace carafe::store {
namespace {

constexpr size_t max_relatives = 3;
// A relative should be found early, and a library that is loaded later still in good time.
constexpr uint32_t first_landmarks = 24;
constexpr uint32_t classes_per_landmark = 16;
constexpr Digest relatives_key{1, 1};

constinit Counter opened{"Files", "read"};
constinit Counter untrusted{"Files", "not read: another user can write them"};
constinit Counter damaged{"Files", "not read: they are cut short or damaged"};
constinit Counter foreign{"Files", "not read: they are from another build of Carafe or another JDK"};
constinit Counter borrowed{"Files", "other programs, with classes in common, whose records were used too"};
constinit Counter first_run{"Files", "first run of this program with this build of Carafe and this JDK"};

std::string absolute(const std::string& path) {
  char folder[PATH_MAX];
  return path.empty() || path.starts_with('/') || !getcwd(folder, sizeof folder) ? path : format("{}/{}", folder, path);
}

std::string_view property(std::string_view key) {
  const std::string* value = vm.property(key);
  return value ? *value : std::string_view();
}

class Store {
 public:
  Store() : maker_(combine(build_identity(), jdk_identity(vm.java_home))) {
    ProgramName name = name_program(property("sun.java.command"), property("java.class.path"));
    id_ = ProgramId{combine(maker_, name.digest).low >> (64 - program_id_bits)};
    if (const std::string* rehearsed = vm.property(rehearsal_property)) {
      id_ = ProgramId{std::strtoull(rehearsed->c_str(), nullptr, 10)};
      open_caches("");
      // The folder may be another build's, and is then left alone.
      writable_.clear();
      if (!add_program(id_)) saver_ = nullptr;
    } else {
      open_caches(std::move(name.label));
      if (!add_program(id_)) first_run.add();
    }
    // It is as trusted as the library beside it.
    image_ = open_pack(File::following_links(vm.java_home + "/lib/server/carafe.pack"), /*checks_owner=*/false).pack;
    add_known_relatives();
  }

  ProgramId id() const { return id_; }
  Saver* saver() const { return saver_; }

  std::optional<Bytes> find(Kind kind, Digest key) {
    for (MappedPack* pack : *packs_.load(std::memory_order_acquire)) {
      if (std::optional<Bytes> bytes = pack->find(kind, key)) {
        if (saver_) saver_->note_use(kind, key);
        return bytes;
      }
    }
    return image_ ? image_->find(kind, key) : std::nullopt;
  }

  bool look_for_relative(Digest content) {
    if (unknown_classes_++ >= first_landmarks && content.low % classes_per_landmark != 0) return false;
    Digest landmark = combine(maker_, content);
    std::scoped_lock lock(mutex_);
    for (const CacheFolder& cache : caches_) {
      std::optional<ProgramId> relative = find_relative(cache, landmark);
      if (!relative || !add_relative(*relative)) continue;
      add_known_relatives();
      if (saver_) saver_->put(Kind::program, relatives_key, bytes_of<ProgramId>(relatives_));
      return true;
    }
    if (saver_) saver_->note_landmark(landmark);
    return false;
  }

 private:
  struct Opened {
    MappedPack* pack;
    bool is_useless;
  };

  void open_caches(std::string label) {
    CacheFolder own(flags.warm_cache_directory.empty() ? default_cache_path() : absolute(flags.warm_cache_directory));
    FolderAccess access = own.path().empty() ? FolderAccess::untrusted : own.access();
    if (access == FolderAccess::writable || access == FolderAccess::read_only) caches_.push_back(own);
    if (access == FolderAccess::writable || access == FolderAccess::absent) {
      saver_ = new Saver(own, id_, std::move(label), maker_, flags.warm_cache_size);
    }
    if (access == FolderAccess::writable) writable_ = own.path();
    for (const std::string& path : flags.shipped_warm_caches) {
      CacheFolder shipped(absolute(path));
      if (shipped.access() == FolderAccess::untrusted) {
        untrusted.add(path);
      } else {
        caches_.push_back(std::move(shipped));
      }
    }
  }

  Opened open_pack(const File& file, bool checks_owner) const {
    std::optional<struct stat> status = file.status();
    if (!status) return {};
    std::optional<PackHeader> header = read_pack_header(file, *status);
    if (checks_owner && !is_trusted(*status)) {
      untrusted.add();
    } else if (!header) {
      damaged.add();
    } else if (header->maker != maker_) {
      foreign.add();
    } else {
      opened.add();
      return {.pack = MappedPack::map(file, *header)};
    }
    return {.is_useless = true};
  }

  // Puts its packs after all others. Returns whether there were any.
  bool add_program(ProgramId id) {
    // Other threads may be reading the old list, which is left to them.
    auto* packs = new std::vector(*packs_.load());
    for (const CacheFolder& cache : caches_) {
      ProgramFolder folder = cache.program(id);
      bool is_writable = cache.path() == writable_;
      std::vector<std::string> paths = folder.packs();
      if (!paths.empty() && !folder.is_trusted()) {
        untrusted.add(folder.path());
        continue;
      }
      std::for_each(paths.rbegin(), paths.rend(), [&](const std::string& path) {
        auto [pack, is_useless] = open_pack(File(path, O_RDONLY), /*checks_owner=*/true);
        if (pack) packs->push_back(pack);
        if (is_useless && is_writable) unlink(path.c_str());
      });
      if (id != id_ && is_writable) folder.mark_used();
    }
    return packs_.exchange(packs)->size() < packs->size();
  }

  bool add_relative(ProgramId id) {
    bool is_known = id == id_ || std::find(relatives_.begin(), relatives_.end(), id) != relatives_.end();
    if (is_known || relatives_.size() == max_relatives || !add_program(id)) return false;
    relatives_.push_back(id);
    borrowed.add();
    return true;
  }

  // Those that earlier runs found, and theirs.
  void add_known_relatives() {
    for (; packs_searched_ < packs_.load()->size(); packs_searched_++) {
      Bytes record = (*packs_.load())[packs_searched_]->find(Kind::program, relatives_key).value_or(Bytes());
      if (saver_ && !record.empty()) saver_->note_use(Kind::program, relatives_key);
      for (ProgramId id : items_of<ProgramId>(record)) add_relative(id);
    }
  }

  const Digest maker_;
  ProgramId id_;
  std::vector<CacheFolder> caches_;
  std::string writable_;
  Saver* saver_ = nullptr;
  MappedPack* image_;
  std::atomic<const std::vector<MappedPack*>*> packs_ = new std::vector<MappedPack*>;
  std::atomic<uint32_t> unknown_classes_ = 0;

  std::mutex mutex_;  // Guards the rest, and changes of `packs_`.
  std::vector<ProgramId> relatives_;
  size_t packs_searched_ = 0;
};

Store* the_store;

}  // namespace

void open() {
  if (!flags.use_warm_cache) return;
  the_store = new Store;
  if (is_saving()) when_vm_has_stopped([] { the_store->saver()->finish(); });
}

ProgramId program_id() { return the_store->id(); }

bool is_on() { return the_store != nullptr; }

bool is_saving() { return the_store && the_store->saver() && the_store->saver()->is_working(); }

std::optional<Bytes> find(Kind kind, Digest key) { return the_store ? the_store->find(kind, key) : std::nullopt; }

void put(Kind kind, Digest key, Bytes bytes) {
  if (is_saving()) the_store->saver()->put(kind, key, bytes);
}

bool look_for_relative(Digest content) { return the_store && the_store->look_for_relative(content); }

void before_each_save(void (*hook)(bool is_last)) {
  if (is_saving()) the_store->saver()->add_hook(hook);
}

}  // namespace carafe::store
