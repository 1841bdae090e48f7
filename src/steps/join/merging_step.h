#pragma once

#include <string>
#include <vector>

#include "engine/step.h"
#include "steps/join/merge_input.h"
#include "steps/sort/sort_reader.h"

namespace samovar {

/// A step that walks through several inputs side by side, in the order of their keys.
class MergingStep : public Step, public SortReader {
 protected:
  struct Source {
    std::string step;
    std::vector<std::string> keys;
    bool needs_fields = true;  ///< Even if it gives no rows.
  };

  /// Declares the items of a list whose elements hold just a field's name.
  static auto field_name(std::string_view injection_key) {
    return [injection_key](Declaration& o, std::string& name) {
      o(".", name, "Field", "Its name.").names(Role::Field).injected_as(injection_key);
    };
  }

  /// The inputs, such that a walk that always takes the least key meets each key once. They are left as they are if
  /// that is already so, and are otherwise sorted. Unless Sort rows steps vouch for them, this reads them to the end.
  Task<std::vector<MergeInput>> open(Hops& hops, std::vector<Source> sources);

 private:
  bool follows_sort(std::string_view step, const std::vector<std::string>& fields, bool may_take_over) final;
  bool comes_sorted(const Source& source, const Schema& schema, const Schema& compared) const;

  std::vector<Source> sorts_;
};

}  // namespace samovar
