#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "db/source.h"
#include "db/table.h"
#include "value/batch.h"

namespace samovar::db::postgres {

/// Writes rows for COPY so that each column gets what it would from an INSERT with JDBC's parameters.
class CopyFormat {
 public:
  /// Nothing if some field and column need a cast that only the server can make, or refuse.
  static std::optional<CopyFormat> of(const TableColumns& columns, const Schema& fields, const Source& source,
                                      bool untyped_strings);

  bool is_binary() const { return binary_; }
  std::string_view header() const;
  std::string_view trailer() const;
  /// See Loader::encode.
  bool encode(const Batch& rows, Buffer& out) const;

  /// What a value becomes.
  enum class Form : std::uint8_t {
    Printed,  ///< Only the text format has it.
    Bytes,
    Jsonb,
    Bool,
    Int2,
    Int4,
    Int8,
    Float4,
    Float8,
    Numeric,
    Date,
    Timestamp,
    TimestampTz,
  };
  struct Target {
    Form form;
    int scale;
    TimeZone zone;
  };

 private:
  explicit CopyFormat(Source source) : source_(std::move(source)) {}

  Source source_;
  std::vector<Target> targets_;
  bool binary_ = true;
};

}  // namespace samovar::db::postgres
