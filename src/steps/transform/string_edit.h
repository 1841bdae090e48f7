#pragma once

#include <string>
#include <vector>

#include "engine/field_use.h"
#include "expr/projection.h"
#include "model/option.h"

namespace samovar {

/// The String field that one line of a string step reads, and where its result goes.
struct StringEdit {
  std::string source, target;

  void declare_fields(Declaration& o);
  /// The source's place among the incoming fields. One that is missing or not a String is an Error.
  std::size_t source_index(const expr::Projection& fields) const;
  /// The source as it came in, whatever earlier lines have made of it.
  expr::Expr original(const expr::Projection& fields) const;
  /// Adds `value` as a copy of `added` under the target's name, or with no target replaces the source.
  void store(expr::Projection& fields, const expr::Expr& value, Field added) const;
};

template <class Edit>
FieldUse with_sources(FieldUse use, const std::vector<Edit>& edits) {
  for (const StringEdit& edit : edits) use.add(edit.source);
  return use;
}

}  // namespace samovar
