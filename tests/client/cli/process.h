// The built `ingot` program, run as a user would.
#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <utility>

#include "tests/client/temp_folder.h"

namespace ingot::cli {

struct Ended {
  int status;  // -1 if a signal ended it.
  std::string out;
  std::string err;
};

// Runs `ingot WORDS` through the shell in `folder`, with a pipe as its standard input. Its output
// goes to NAME.out and NAME.err. Dropping it kills it.
class Process {
 public:
  Process(const TempFolder& folder, std::string name, const std::string& words)
      : folder_(folder), name_(std::move(name)) {
    const std::string command = "cd '" + folder.Path("") + "' && exec '" INGOT_PROGRAM "' >" +
                                name_ + ".out 2>" + name_ + ".err " + words;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) std::abort();
    pid_ = fork();
    if (pid_ < 0) std::abort();
    if (pid_ == 0) {
      dup2(ends[0], STDIN_FILENO);
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      _exit(127);
    }
    close(ends[0]);
    input_ = ends[1];
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (pid_ != 0) Stop(SIGKILL);
    CloseInput();
  }

  void Type(const std::string& text) const {
    if (!text.empty() && write(input_, text.data(), text.size()) < 0) std::abort();
  }

  void CloseInput() {
    if (input_ >= 0) close(std::exchange(input_, -1));
  }

  Ended Wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder_.Read(name_ + ".out"),
            folder_.Read(name_ + ".err")};
  }

  Ended Stop(int signal) {
    kill(pid_, signal);
    return Wait();
  }

 private:
  const TempFolder& folder_;
  const std::string name_;
  pid_t pid_;
  int input_;
};

// The file's text once it holds a whole line, or nothing if that never comes.
inline std::string AwaitLine(const TempFolder& folder, const std::string& name) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (std::string text = folder.Read(name); text.ends_with('\n')) return text;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return "";
}

}  // namespace ingot::cli
