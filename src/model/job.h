#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/document.h"

namespace samovar {

/// An enabled hop out of an entry.
struct JobHop {
  enum class When : std::uint8_t { Always, Success, Failure };
  std::size_t to;
  When when;
};

/// An entry as it is drawn. Copies share a name and the first one's options, and have hops of their own.
struct EntryDefinition {
  std::string name, type;
  int copy = 0;
  bool parallel = false;     ///< The entries that follow it start at the same time.
  std::vector<JobHop> hops;  ///< In file order.
  pugi::xml_node element;
};

/// A .kjb file.
struct Job : Document {
  std::vector<EntryDefinition> entries;
  std::optional<std::size_t> start;
  bool repeats = false;  ///< The Start entry runs the job again each time that it ends.
  bool passes_batch_id = false;

  static std::shared_ptr<const Job> load(const std::filesystem::path& file);
  /// From a <job> element of `owner`.
  static std::shared_ptr<const Job> read(std::shared_ptr<const pugi::xml_document> owner, pugi::xml_node root,
                                         std::filesystem::path file);

  /// Entry names match in any case.
  std::optional<std::size_t> find_entry(std::string_view entry, int copy = 0) const;
  /// The entries that some path from Start leads to, Start first.
  std::vector<std::size_t> reachable_entries() const;
};

}  // namespace samovar
