#include "execution/parked_sites.h"

#include <memory>
#include <mutex>

#include "base/hash_map.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/stack_walk.h"
#include "runtime/lifetime.h"

namespace carafe {
namespace {

std::mutex mutex;
HashMap<const uint8_t*, std::unique_ptr<ParkedSite>>* sites = nullptr;

std::unique_ptr<ParkedSite> decode(const Frame& frame) {
  CompiledFrame compiled = compiled_frame_of(frame);
  auto site = std::make_unique<ParkedSite>(
      ParkedSite{.pc = frame.pc, .code = frame.code, .register_roots = compiled.site().register_roots});
  const SiteTable& table = compiled.code().sites();
  table.for_each_stack_root(*table.find(frame.pc - compiled.code().entry()),
                            [&](int32_t slot) { site->stack_roots.push_back(slot); });
  for (const Lifetime* lifetime : compiled.code().lifetimes()) {
    if (!lifetime->is_permanent()) site->unloadable.push_back(&lifetime->some_class());
  }
  return site;
}

}  // namespace

const ParkedSite& parked_site_of(const Frame& frame) {
  if (const ParkedSite* site = recent_parked_site(frame.pc)) return *site;
  std::scoped_lock lock(mutex);
  if (!sites) sites = new std::remove_pointer_t<decltype(sites)>;
  std::unique_ptr<ParkedSite>& site = (*sites)[frame.pc];
  if (!site) site = decode(frame);
  recent_parked_site_slot(frame.pc).store(site.get(), std::memory_order_release);
  return *site;
}

void for_each_parked_pc(FunctionRef<void(const void* pc)> visit) {
  if (!sites) return;
  for (const auto& [pc, site] : *sites) visit(pc);
}

void forget_parked_sites_of_condemned_code() {
  if (!sites) return;
  for (auto each = sites->begin(); each != sites->end();) {
    const bool goes = InstalledCode::at(each->first)->is_condemned();
    if (goes) recent_parked_site_slot(each->first) = nullptr;
    each = goes ? sites->erase(each) : std::next(each);
  }
}

}  // namespace carafe
