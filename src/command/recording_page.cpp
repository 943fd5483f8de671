#include "command/recording_page.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <ctime>

#include "base/recording_folder.h"

namespace carafe::command {
namespace {

fs::path make_private_folder(const fs::path& parent) {
  std::string path = fs::absolute(parent) / "carafe-recording-XXXXXX";
  if (!mkdtemp(path.data())) fail("Cannot make a folder in {}: {}", parent.string(), std::strerror(errno));
  return path;
}

std::string default_name() {
  const std::time_t now = std::time(nullptr);
  char name[64];
  std::strftime(name, sizeof name, "carafe-%Y%m%d-%H%M%S", std::localtime(&now));
  return format("{}-{}.html", name, getpid());
}

}  // namespace

RecordingFolder::RecordingFolder(const fs::path& parent)
    : path_(make_private_folder(parent)), lock_(path_, O_RDONLY | O_DIRECTORY) {
  if (flock(lock_.descriptor(), LOCK_EX) != 0) fail("Cannot lock {}: {}", path_.string(), std::strerror(errno));
}

// A VM may belong to another user, who must not be able to lead this into other folders.
RecordingFolder::~RecordingFolder() {
  for (const std::string& name : store::list_folder(path_)) unlinkat(lock_.descriptor(), name.c_str(), 0);
  rmdir(path_.c_str());
}

std::vector<std::string> RecordingFolder::read_recordings() const {
  std::vector<std::string> recordings;
  for (const std::string& name : store::list_folder(path_)) {
    if (!name.ends_with(recording_suffix)) continue;
    const store::File file(path_ / name, O_RDONLY);
    std::string& data = recordings.emplace_back(file.status().value_or<struct stat>({}).st_size, '\0');
    // A '<' could end the page's script element.
    if (!file.read_at(0, data.data(), data.size()) || !data.starts_with('{') || data.find('<') != std::string::npos) {
      fail("{} is no recording", (path_ / name).string());
    }
  }
  return recordings;
}

RecordingPage::RecordingPage(const std::string& path)
    : path_(path.empty() ? default_name() : path), file_(path_, O_WRONLY | O_CREAT | O_EXCL) {
  if (!file_ && errno == EEXIST) fail("{} exists, and a recording replaces no file", path_);
  if (!file_) fail("Cannot create {}: {}", path_, std::strerror(errno));
}

RecordingPage::~RecordingPage() {
  if (!is_written_) unlink(path_.c_str());
}

void RecordingPage::write(const std::vector<std::string>& recordings) {
  std::string data;
  for (const std::string& recording : recordings) data += (data.empty() ? "[" : ",") + recording;
  std::string page(page_template);
  page.replace(page.find(page_data_mark), page_data_mark.size(), data + ']');
  if (!file_.write_at(0, page.data(), page.size())) fail("Cannot write {}: {}", path_, std::strerror(errno));
  is_written_ = true;
  print_error("carafe: wrote {}\n", path_);
}

}  // namespace carafe::command
