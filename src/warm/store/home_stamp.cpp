#include "warm/store/home_stamp.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/child_process.h"
#include "base/format.h"
#include "warm/store/file.h"
#include "warm/store/keys.h"

namespace carafe::store {
namespace {

std::string stamp_path(const std::string& home) { return home + "/lib/server/jdk.identity"; }

}  // namespace

void stamp_home(const std::string& home) {
  Digest identity = jdk_identity(home);
  File stamp(stamp_path(home), O_WRONLY | O_CREAT);
  if (stamp.write_at(0, &identity, sizeof identity)) fchmod(stamp.descriptor(), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
}

std::string renew_home_if_stale(const std::string& home) {
  File stamp(stamp_path(home), O_RDONLY);
  Digest stamped{};
  if (!stamp.read_at(0, &stamped, sizeof stamped) || stamped == jdk_identity(home)) return {};
  // Files that root made would keep the home's owner from renewing it later.
  bool is_own = stamp.status().value_or<struct stat>({}).st_uid == geteuid() && access(home.c_str(), W_OK) == 0;
  if (!is_own || flock(stamp.descriptor(), LOCK_EX | LOCK_NB) != 0) return {};
  std::optional<std::string> error = run_child({home + "/bin/carafe", "install", "--no-training", home}, {});
  if (error) return format("The JDK under {} has changed, and renewing the home failed: {}", home, *error);
  return format("The JDK under {0} has changed, so the home was renewed. To train it again, run: carafe install {0}",
                home);
}

}  // namespace carafe::store
