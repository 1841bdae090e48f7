#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/position.h"

namespace samovar {

/// Turns a position into records and back. Variables are kept as differences, so those of kettle.properties are
/// never stored and are read afresh by a restart. Lists of rows or files get records of their own, written once.
class PositionCodec {
 public:
  /// `base` holds the variables of Kettle's home.
  explicit PositionCodec(const Variables& base) : base_(base) {}

  using Sink = std::function<void(std::string_view record)>;
  /// The records, of which the last completes the position.
  void encode(RunPosition& position, const Sink& sink);
  void forget_written_lists() { written_.clear(); }

  /// The last complete position, with the root job's variables changed by `replaced`. False if there is none.
  bool decode(std::span<const std::string_view> records, const Variables::Map& replaced, RunPosition& position) const;

 private:
  class Writer;
  /// A list of one kind or the other.
  struct Written {
    std::uint64_t id;
    std::vector<Batch> rows;
    ResultFiles files;
  };

  Variables base_;
  std::vector<Written> written_;  ///< Those that the last position held.
  std::uint64_t next_id_ = 1;
};

}  // namespace samovar
