#pragma once

#include <span>
#include <string>

#include "engine/hops.h"
#include "model/option.h"

namespace samovar {

/// The option of both Unique rows steps to send duplicates down the error hop.
class DuplicateRows {
 public:
  void declare(Declaration& o);
  bool are_wanted(const Hops& hops) const { return rejects_ && hops.handles_errors(); }
  /// Rejects all of `batch` but the rows in `kept`, if that is wanted.
  void reject(Hops& hops, const Batch& batch, std::span<const Row> kept, std::span<const std::string> fields,
              std::string_view code) const;

 private:
  bool rejects_ = false;
  std::string description_;
};

}  // namespace samovar
