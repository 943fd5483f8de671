#include "warm/store/stable_mapping.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace carafe::store {
namespace {

// It is ignored by default, so no harm comes of a program that resets its handler.
constexpr int lease_signal = SIGURG;

struct Mapping {
  void* start;
  size_t size;
  Mapping* next;
};

std::atomic<Mapping*> leased;

// Replacing the mapping closes the file, which ends the lease. The signal does not say which file it is about.
void copy_all(int, siginfo_t* signal, void*) {
  if (signal->si_code != POLL_MSG) return;
  int interrupted_error = errno;
  for (Mapping* mapping = leased.exchange(nullptr); mapping; mapping = mapping->next) {
    void* copy = mmap(nullptr, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) break;
    std::memcpy(copy, mapping->start, mapping->size);
    mremap(copy, mapping->size, mapping->size, MREMAP_MAYMOVE | MREMAP_FIXED, mapping->start);
  }
  errno = interrupted_error;
}

// A program that embeds the VM may have its own use for the signal.
bool claim_signal() {
  struct sigaction action{};
  if (sigaction(lease_signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  action.sa_sigaction = copy_all;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  return sigaction(lease_signal, &action, nullptr) == 0;
}

// Another host can take such a file away from under a mapping.
bool is_remote(const File& file) {
  constexpr int64_t remote_types[] = {NFS_SUPER_MAGIC,  CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                      CEPH_SUPER_MAGIC, V9FS_MAGIC,       FUSE_SUPER_MAGIC};
  struct statfs system{};
  return fstatfs(file.descriptor(), &system) == 0 && std::ranges::count(remote_types, system.f_type) != 0;
}

const uint8_t* copy_of(const File& file, size_t size) {
  void* copy = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return nullptr;
  if (file.read_at(0, copy, size)) return static_cast<const uint8_t*>(copy);
  munmap(copy, size);
  return nullptr;
}

}  // namespace

const uint8_t* map_stably(const File& file, size_t size) {
  if (is_remote(file)) return copy_of(file, size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) return nullptr;
  static const bool has_signal = claim_signal();
  if (has_signal && fcntl(file.descriptor(), F_SETSIG, lease_signal) == 0) {
    auto* mapping = new Mapping{.start = start, .size = size, .next = leased};
    while (!leased.compare_exchange_weak(mapping->next, mapping)) {
    }
    fcntl(file.descriptor(), F_SETLEASE, F_RDLCK);
  }
  return static_cast<const uint8_t*>(start);
}

}  // namespace carafe::store
