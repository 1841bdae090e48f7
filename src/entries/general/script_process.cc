#include "entries/general/script_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <optional>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"

namespace samovar {
namespace {

/// Where a script with no file of its own finds its text. Having no name, it cannot leave passwords behind.
constexpr int kScriptDescriptor = 99;

/// A pipe whose lines go to the log.
class LoggedStream {
 public:
  LoggedStream(const Log& log, LogLevel level, std::string_view label) : log_(log), level_(level), label_(label) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw system_failure("cannot start the script");
  }
  LoggedStream(const LoggedStream&) = delete;
  ~LoggedStream() {
    close_end(0);
    close_end(1);
  }

  int reading_end() const { return ends_[0]; }
  int writing_end() const { return ends_[1]; }
  void close_writing_end() { close_end(1); }

  void read_some() {
    constexpr std::size_t kLongestLine = 1 << 20;
    std::array<char, 16 << 10> bytes;
    const ssize_t count = read(ends_[0], bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) return;
    if (count > 0) pending_.append(bytes.data(), count);
    if (count <= 0) close_end(0);
    if ((count <= 0 && !pending_.empty()) || pending_.size() > kLongestLine) pending_ += '\n';
    std::size_t start = 0;
    for (std::size_t end = 0; (end = pending_.find('\n', start)) != std::string::npos; start = end + 1) {
      log_(level_, "({}) {}", label_, std::string_view(pending_).substr(start, end - start));
    }
    pending_.erase(0, start);
  }

 private:
  void close_end(std::size_t end) {
    if (ends_[end] >= 0) close(std::exchange(ends_[end], -1));
  }

  const Log& log_;
  LogLevel level_;
  std::string_view label_;
  std::array<int, 2> ends_{-1, -1};
  std::string pending_;
};

struct SpawnSettings {
  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

/// As the kernel reads a #! line: a program, and at most one argument.
std::vector<std::string> interpreter_of(std::string_view script) {
  if (!script.starts_with("#!")) return {"/bin/sh"};
  const std::string_view line = ascii::trimmed(script.substr(2, script.find('\n') - 2));
  const std::size_t gap = line.find_first_of(" \t");
  if (gap == std::string_view::npos) return {std::string(line)};
  return {std::string(line.substr(0, gap)), std::string(ascii::trimmed(line.substr(gap)))};
}

std::vector<std::string> environment_with(const Variables::Map& added) {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) environment.emplace_back(text);
  }
  for (const auto& [name, value] : added) {
    if (!name.contains('=')) environment.push_back(name + "=" + value);
  }
  return environment;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// Like Kettle, it also waits for what the script left running on its output.
int wait_for(pid_t process, std::array<LoggedStream*, 2> streams, const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kGrace(5);
  std::optional<Clock::time_point> kill_time;
  int status = 0;
  for (int pause = 0;; pause = std::min(2 * pause + 1, 100)) {
    if (stop.stop_requested() && !kill_time) {
      kill(-process, SIGTERM);
      kill_time = Clock::now() + kGrace;
    }
    const bool overdue = kill_time && Clock::now() > *kill_time;
    if (overdue) kill(-process, SIGKILL);
    const bool silent = streams[0]->reading_end() < 0 && streams[1]->reading_end() < 0;
    if ((silent || overdue) && waitpid(process, &status, WNOHANG) != 0) break;

    std::array polled{pollfd{streams[0]->reading_end(), POLLIN, 0}, pollfd{streams[1]->reading_end(), POLLIN, 0}};
    if (poll(polled.data(), polled.size(), pause) <= 0) continue;
    pause = 0;
    for (std::size_t i = 0; i < polled.size(); ++i) {
      if (polled[i].revents != 0) streams[i]->read_some();
    }
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

int ScriptProcess::run(const Log& log, const std::stop_token& stop) const {
  LoggedStream output(log, LogLevel::Basic, "stdout"), errors(log, LogLevel::Error, "stderr");
  SpawnSettings settings;
  posix_spawnattr_setflags(&settings.attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_addopen(&settings.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&settings.actions, output.writing_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&settings.actions, errors.writing_end(), STDERR_FILENO);
  if (!working_folder.empty()) posix_spawn_file_actions_addchdir_np(&settings.actions, working_folder.c_str());

  std::vector<std::string> words;
  File copy;
  if (script.starts_with("\177ELF")) {
    words.push_back(file);
  } else {
    const std::string_view body = script.starts_with("\xEF\xBB\xBF") ? std::string_view(script).substr(3) : script;
    const std::string text = ascii::replaced(ascii::replaced(body, "\r\n", "\n"), "\r", "\n");
    words = interpreter_of(text);
    if (file.empty() || text != script || !exists(file)) {
      copy = File::temporary();
      copy.write(text);
      posix_spawn_file_actions_adddup2(&settings.actions, copy.descriptor(), kScriptDescriptor);
    }
    words.push_back(copy ? fmt::format("/dev/fd/{}", kScriptDescriptor) : file.string());
  }
  words.insert(words.end(), arguments.begin(), arguments.end());

  std::vector<std::string> environment = environment_with(added_environment);
  pid_t process = 0;
  const int problem = posix_spawn(&process, words.front().c_str(), &settings.actions, &settings.attributes,
                                  pointers_to(words).data(), pointers_to(environment).data());
  if (problem != 0) throw Error("cannot start {}: {}", words.front(), std::generic_category().message(problem));
  output.close_writing_end();
  errors.close_writing_end();
  return wait_for(process, {&output, &errors}, stop);
}

}  // namespace samovar
