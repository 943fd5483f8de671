// The files of one `carafe record`: the folder in which VMs leave their data, and the page that is made of it.
#pragma once

#include "command/commands.h"
#include "warm/store/file.h"

namespace carafe::command {

// Private, and locked for as long as this lives; see tooling/recording/recorder.h.
class RecordingFolder {
 public:
  explicit RecordingFolder(const fs::path& parent);
  RecordingFolder(const RecordingFolder&) = delete;
  ~RecordingFolder();

  const fs::path& path() const { return path_; }
  // Each is a JSON object.
  std::vector<std::string> read_recordings() const;

 private:
  const fs::path path_;
  const store::File lock_;
};

// Takes its name at once, so that no recording is made in vain. The file is removed again unless it has been written.
class RecordingPage {
 public:
  explicit RecordingPage(const std::string& path);
  RecordingPage(const RecordingPage&) = delete;
  ~RecordingPage();

  void write(const std::vector<std::string>& recordings);

 private:
  const std::string path_;
  const store::File file_;
  bool is_written_ = false;
};

// The build makes it from page/, with the libraries. The recordings take the place of `page_data_mark`.
extern const std::string_view page_template;
inline constexpr std::string_view page_data_mark = "[/*recordings*/]";

}  // namespace carafe::command
