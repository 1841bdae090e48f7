#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/document.h"

namespace samovar {

/// Where a step's rejected rows go. All but `target` may hold variables.
struct ErrorHandling {
  std::string target;
  std::string count_field, description_field, fields_field, code_field;
  std::string max_errors, max_percent, min_rows_for_percent;
};

struct StepDefinition {
  std::string name, type;
  std::string copies;
  std::string partitioning;  ///< The method; empty for none.
  bool distributes = true;
  bool drawn = false;
  bool on_a_hop = false;  ///< Even a disabled one.
  std::optional<ErrorHandling> errors;
  pugi::xml_node element;
};

/// An enabled hop, between indexes of steps.
struct HopDefinition {
  std::size_t from, to;
  bool operator==(const HopDefinition&) const = default;
};

/// A .ktr file.
struct Transformation : Document {
  std::vector<StepDefinition> steps;
  std::vector<HopDefinition> hops;

  static std::shared_ptr<const Transformation> load(const std::filesystem::path& file);
  /// From a <transformation> element of `owner`.
  static std::shared_ptr<const Transformation> read(std::shared_ptr<const pugi::xml_document> owner,
                                                    pugi::xml_node root, std::filesystem::path file);

  /// Step names match in any case.
  std::optional<std::size_t> find_step(std::string_view step) const;
};

}  // namespace samovar
