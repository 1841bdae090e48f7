#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/position.h"

namespace samovar {

/// Turns a position into records and back. Variables are kept as differences, so those of kettle.properties are
/// never stored and are read afresh by a restart. Long lists of rows get records of their own, written once.
class PositionCodec {
 public:
  /// `base` holds the variables of Kettle's home.
  explicit PositionCodec(const Variables& base) : base_(base) {}

  using Sink = std::function<void(std::string_view record)>;
  /// The records, of which the last completes the position.
  void encode(RunPosition& position, const Sink& sink);
  void forget_written_rows() { written_.clear(); }

  /// The last complete position, with the root job's variables changed by `replaced`. False if there is none.
  bool decode(std::span<const std::string_view> records, const Variables::Map& replaced, RunPosition& position) const;

 private:
  class Writer;
  struct WrittenRows {
    std::uint64_t id;
    std::vector<Batch> rows;
  };

  Variables base_;
  std::vector<WrittenRows> written_;  ///< Those that the last position held.
  std::uint64_t next_id_ = 1;
};

}  // namespace samovar
