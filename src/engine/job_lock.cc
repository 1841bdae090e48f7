#include "engine/job_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "engine/scope.h"
#include "model/repository.h"
#include "value/calendar.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

/// The same by whatever path the job is reached.
std::string identity(const Scope& scope) {
  const Document& job = *scope.document;
  if (!job.file.empty() || scope.repository == nullptr) return fs::weakly_canonical(job.file);
  return fs::weakly_canonical(scope.repository->location()) / fs::path(job.directory).relative_path() /
         (job.name + ".kjb");
}

}  // namespace

JobLock::JobLock(const Scope& scope) {
  const std::string job = identity(scope);
  const fs::path folder = scope.state_folder() / "jobs";
  std::error_code reported_by_open;
  if (fs::create_directories(folder, reported_by_open)) fs::permissions(folder, fs::perms::owner_all);
  path_ =
      folder / fmt::format("{:.40}-{:016x}.lock", fs::path(job).stem().string(), XXH3_64bits(job.data(), job.size()));
  file_ = File(path_, O_RDWR | O_CREAT, 0600);

  if (flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw system_failure(fmt::format("cannot lock {}", path_.string()));
    const std::string holder = read_file(path_);
    other_holder_ = holder.substr(0, holder.find('\n'));
    return;
  }
  const CivilTime now = civil_time(TimeZone::local().to_local(now_millis()));
  file_.write(fmt::format("process {}, since {}/{:02}/{:02} {:02}:{:02}:{:02}\n", getpid(), now.year, now.month,
                          now.day, now.hour, now.minute, now.second));
}

fs::path JobLock::checkpoint_file() const { return fs::path(path_).replace_extension(".checkpoint"); }

}  // namespace samovar
