#pragma once

#include <optional>
#include <string>

#include "steps/sort/allowance.h"
#include "value/key_index.h"
#include "value/spool.h"

namespace samovar {

/// Finds a key that occurs twice, within the memory limit. While keys ascend, or descend, it only stores them.
class RepeatedKeys {
 public:
  /// `rows` holds a sort key in its first column, and whatever the caller wants to know of a repeat in the others.
  /// Gives the first row that repeats a key, unless finding it must wait for finish().
  std::optional<Batch> add(const Batch& rows);
  std::optional<Batch> finish();

 private:
  enum class Method : std::uint8_t { Watch, Hash, Sort };

  bool keeps_order(const Column& keys);
  std::optional<Batch> look_up(const Batch& rows);

  Method method_ = Method::Watch;
  std::optional<std::string> last_key_;
  bool rose_ = false, fell_ = false;
  Spool seen_;
  KeyIndex index_;
  Allowance memory_;
};

}  // namespace samovar
