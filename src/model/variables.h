#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace samovar {

/// Kettle variables. A copy is independent of its source, and any thread may read or set them.
class Variables {
 public:
  using Map = std::map<std::string, std::string, std::less<>>;

  Variables() = default;
  Variables(const Variables& other) : values_(other.all()) {}
  Variables& operator=(const Variables& other);

  std::optional<std::string> find(std::string_view name) const;
  /// The value with its own references resolved, or `fallback` if it is unset or empty.
  std::string get(std::string_view name, std::string_view fallback = {}) const;
  /// Whether the value is Y, YES or TRUE.
  bool is_on(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  std::shared_ptr<const Map> all() const;

  /// Resolves ${NAME}, %%NAME%% and $[hex,hex]. A reference to an unset name stays as it is.
  std::string substitute(std::string_view text) const;

 private:
  Map& own_values();

  mutable std::mutex mutex_;
  std::shared_ptr<const Map> values_ = std::make_shared<Map>();  ///< Copied on the first write while shared.
};

}  // namespace samovar
