#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// Which fields of a stream are looked at. A default one has none.
class FieldUse {
 public:
  static FieldUse all();

  FieldUse& add(std::string_view field);
  FieldUse& add(const FieldUse& other);
  bool includes(std::string_view field) const;

 private:
  bool all_ = false;
  std::vector<std::string> fields_;
};

}  // namespace samovar
