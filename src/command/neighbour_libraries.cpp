#include "command/neighbour_libraries.h"

#include <fstream>

#include "base/child_process.h"

namespace carafe::command {

std::set<fs::path> neighbour_libraries(const fs::path& jdk, const fs::path& scratch) {
  std::vector<std::string> command{"sh", "-c", R"(ldd "$@" > "$0")", scratch};
  for (const fs::path& file : fs::directory_iterator(jdk / "lib")) {
    if (file.extension() == ".so" && fs::is_regular_file(file)) command.push_back(file);
  }
  if (std::optional<std::string> error = run_child(command, {})) fail("Cannot list what the JDK needs: {}", *error);

  // A line is "NAME => PATH (ADDRESS)". A path that was found from the library's own place starts with the JDK's.
  constexpr std::string_view arrow = " => ";
  const std::string inside = jdk / "";
  std::set<fs::path> libraries;
  std::ifstream listing(scratch);
  for (std::string line; std::getline(listing, line);) {
    const size_t place = line.find(std::string(arrow) + inside);
    if (place == std::string::npos) continue;
    const fs::path library = fs::path(line.substr(0, line.rfind(" (")).substr(place + arrow.size())).lexically_normal();
    if (!library.string().starts_with(inside)) libraries.insert(library);
  }
  fs::remove(scratch);
  return libraries;
}

}  // namespace carafe::command
