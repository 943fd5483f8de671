#include "command/image.h"

#include "base/child_process.h"

namespace carafe::command {
namespace {

// In an environment of its own, so that the user's options and locale do not shape the image.
void run_java(const fs::path& home, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), home / "bin/java");
  if (std::optional<std::string> error = run_child(arguments, {"LC_ALL=C.UTF-8"})) {
    print_error("carafe: warning: programs will start more slowly, as the JDK image is incomplete: {}\n", *error);
  }
}

}  // namespace

void make_start_up_image(const fs::path& home) {
  run_java(home, {"-XX:+MakeJdkImage", "-cp", home / training_folder, "Start"});
  run_java(home, {"-XX:+MakeJdkImage", "-jar", home / training_folder / "start.jar"});
}

void train(const fs::path& home) {
  // The runs of training then start as later ones will.
  make_start_up_image(home);
  run_java(home, {"-XX:-WarmCache", "-cp", home / training_folder, "Train"});
  // Now with the classes that training has listed.
  make_start_up_image(home);
}

}  // namespace carafe::command
