#include "db/source.h"

#include <cstdlib>
#include <filesystem>
#include <utility>
#include <vector>

#include <fmt/ranges.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/file.h"
#include "db/dialect.h"
#include "model/kettle_home.h"
#include "model/properties.h"

namespace samovar::db {
namespace {

using Options = std::vector<std::pair<std::string, std::string>>;

std::string attribute(const Connection& connection, std::string_view code, std::string_view fallback = {}) {
  const auto found = connection.attributes.find(code);
  return found == connection.attributes.end() ? std::string(fallback) : found->second;
}

std::string percent_decoded(std::string_view text) {
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned byte = 0;
    const char* digits = text.data() + i + 1;
    const bool escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    out += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return out;
}

/// Moves what follows a question mark to `options`. Kettle pastes the database's name into a URL, so it may have some.
void take_query(std::string& address, Options& options) {
  const std::size_t mark = address.find('?');
  if (mark == std::string::npos) return;
  for (const std::string_view pair : ascii::split(std::string_view(address).substr(mark + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (pair.empty()) continue;
    options.emplace_back(pair.substr(0, equals),
                         equals == std::string_view::npos ? "true" : percent_decoded(pair.substr(equals + 1)));
  }
  address.resize(mark);
}

void read_url(std::string_view url, Source& source, Options& options) {
  const std::vector<std::string_view> parts = ascii::split(url, ':');
  if (parts.size() < 3 || parts[0] != "jdbc") {
    throw Error("Connection {} has no URL of the form jdbc:KIND:ADDRESS.", shown(source.name));
  }
  source.dialect = &dialect_named(parts[1], source.name);
  std::string address(url.substr(parts[0].size() + parts[1].size() + 2));
  take_query(address, options);
  source.host = source.port = "";
  source.database = address;
  if (source.dialect->facts().default_port.empty() || !address.starts_with("//")) return;

  const std::size_t slash = std::min(address.find('/', 2), address.size());
  source.database = slash < address.size() ? percent_decoded(address.substr(slash + 1)) : "";
  source.host = address.substr(2, slash - 2);
  if (source.host.contains(',')) {
    throw Error("Connection {} lists several hosts. Samovar connects to one: name the primary.", shown(source.name));
  }
  if (const std::size_t colon = source.host.rfind(':'); colon != std::string::npos && !source.host.ends_with(']')) {
    source.port = source.host.substr(colon + 1);
    source.host.resize(colon);
  }
}

std::filesystem::path jndi_file() {
  const KettleHome home = KettleHome::load();
  std::string root = home.variables.get("KETTLE_JNDI_ROOT", home.variables.get("org.osjava.sj.root"));
  if (const char* set = std::getenv("KETTLE_JNDI_ROOT"); root.empty() && set != nullptr) root = set;
  if (!root.empty()) return std::filesystem::path(root) / "jdbc.properties";
  const std::filesystem::path usual = "simple-jndi/jdbc.properties";
  return std::filesystem::exists(usual) ? usual : home.folder / usual;
}

void read_jndi(const std::string& name, Source& source, Options& options) {
  static const std::filesystem::path kFile = jndi_file();
  std::string url;
  source.user = source.password = "";
  if (std::filesystem::exists(kFile)) {
    for (const auto& [key, value] : parse_properties(read_file(kFile))) {
      if (key == name + "/url") url = ascii::trimmed(value);
      if (key == name + "/user") source.user = ascii::trimmed(value);
      if (key == name + "/password") source.password = reveal_password(value);
    }
  }
  if (url.empty()) {
    throw Error(
        "Connection {} uses JNDI, but {} does not set {}/url. Set KETTLE_JNDI_ROOT to the folder that holds "
        "jdbc.properties.",
        shown(source.name), kFile.string(), name);
  }
  read_url(url, source, options);
}

/// Spoon keeps the options of every type that a connection has had; only those of its present type count.
void read_extra_options(const Connection& connection, Options& options) {
  for (const auto& [code, value] : connection.attributes) {
    if (value.empty() || value == "><EMPTY><") continue;
    for (const std::string_view type : {std::string_view(connection.type), std::string_view("MYSQL")}) {
      const std::string prefix = fmt::format("EXTRA_OPTION_{}.", type);
      if (code.starts_with(prefix)) options.emplace_back(code.substr(prefix.size()), value);
      if (connection.type != "MARIADB") break;
    }
  }
}

void read_attributes(const Connection& connection, Source& source) {
  const auto flag = [&](std::string_view code, std::string_view fallback = "N") {
    return ascii::is_yes(attribute(connection, code, fallback));
  };
  source.connect_sql = ascii::trimmed(attribute(connection, "SQL_CONNECT"));
  source.preferred_schema = attribute(connection, "PREFERRED_SCHEMA_NAME");
  source.quotes_all_names = flag("QUOTE_ALL_FIELDS");
  source.lowers_names = flag("FORCE_IDENTIFIERS_TO_LOWERCASE");
  source.uppers_names = flag("FORCE_IDENTIFIERS_TO_UPPERCASE");
  source.keeps_reserved_case = flag("PRESERVE_RESERVED_WORD_CASE", "Y");
  source.truncates = connection.type != "MYSQL";
  source.has_booleans = flag("SUPPORTS_BOOLEAN_DATA_TYPE");
  source.has_timestamps = flag("SUPPORTS_TIMESTAMP_DATA_TYPE");
  if (flag("IS_CLUSTERED")) {
    throw Error("Connection {} is clustered, which Samovar does not support. Define a connection for each shard.",
                shown(connection.name));
  }
}

}  // namespace

std::shared_ptr<const Source> Source::of(const Connection& resolved) {
  Source source{.name = resolved.name,
                .host = std::string(ascii::trimmed(resolved.server)),
                .port = std::string(ascii::trimmed(resolved.port)),
                .database = resolved.database,
                .user = resolved.username,
                .password = resolved.password,
                .zone = TimeZone::local()};
  read_attributes(resolved, source);

  Options options;
  if (ascii::equal_ignoring_case(resolved.access, "JNDI")) {
    read_jndi(resolved.database, source, options);
  } else if (!resolved.access.empty() && !ascii::equal_ignoring_case(resolved.access, "Native")) {
    throw Error("Connection {} uses {} access. Samovar supports Native and JNDI.", shown(source.name), resolved.access);
  } else if (resolved.type == "GENERIC") {
    read_url(ascii::trimmed(attribute(resolved, "CUSTOM_URL")), source, options);
    read_extra_options(resolved, options);
  } else {
    source.dialect = &dialect_named(resolved.type, source.name);
    take_query(source.database, options);
    read_extra_options(resolved, options);
  }

  for (const std::string* part : {&source.host, &source.port, &source.database, &source.user}) {
    const bool used = part == &source.database || !source.dialect->facts().default_port.empty();
    if (used && part->contains("${")) {
      throw Error("Connection {} uses a variable that is not set: {}.", shown(source.name), shown(*part));
    }
  }
  if (source.host.starts_with('[') && source.host.ends_with(']'))
    source.host = source.host.substr(1, source.host.size() - 2);
  if (source.host.empty()) source.host = "localhost";
  if (source.port.empty() || source.port == "-1") source.port = source.dialect->facts().default_port;

  for (const auto& [key, value] : options) {
    if (key == "user") {
      source.user = value;
    } else if (key == "password") {
      source.password = value;
    } else if (!source.dialect->take_option(source, ascii::lower(key), value)) {
      throw Error(
          "Connection {} sets the option {} in a way that Samovar does not support. Remove it, or see "
          "docs/databases.md for what to use instead.",
          shown(source.name), key);
    }
  }
  source.dialect->complete(source);
  return std::make_shared<const Source>(std::move(source));
}

std::string Source::session_key() const {
  return fmt::format("{:?} {:?} {:?} {:?} {}", site, user, password, connect_sql, options);
}

std::string Source::option(std::string_view key, std::string_view fallback) const {
  const auto found = options.find(key);
  return found == options.end() ? std::string(fallback) : found->second;
}

bool Source::is_on_this_machine() const { return host == "localhost" || host == "127.0.0.1" || host == "::1"; }

}  // namespace samovar::db
