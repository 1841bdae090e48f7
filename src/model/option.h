#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "value/field.h"

namespace pugi {
class xml_node;
}

namespace samovar {

class Declaration;

/// One option of a step or job entry: where it is in the XML, the member that holds it, and how it is presented.
/// The member's initial value is the default, and stays when the tag is absent. An empty tag gives an empty text,
/// false, or the default of a number or choice. Use std::optional where an absent tag means something else.
struct Option {
  /// What a text names. The engine wires hops by it, and forms pick their editors.
  enum class Role : std::uint8_t {
    Plain,
    Field,       ///< A field of the incoming rows.
    NewField,    ///< A field that the step adds.
    InputStep,   ///< A preceding step that is read on its own, through Hops::input(name).
    LookupStep,  ///< The same, and every copy of this step gets all its rows.
    TargetStep,  ///< A following step, reached through Hops::put(name, batch).
    Connection,
    Table,
    Path,  ///< Variables are substituted, as for Table and Password.
    Password,
    Sql,
    Script,
  };

  struct Choice {
    std::vector<std::string_view> codes;
    std::function<void(std::size_t)> select;
    std::optional<std::size_t> initial;
  };
  struct List {
    /// Adds an item and declares its options.
    std::function<void(Declaration&)> append;
  };
  /// An element that a flat declaration cannot describe, such as a condition tree.
  using Reader = std::function<void(const pugi::xml_node&)>;
  struct Ignored {};
  struct Refused {
    std::string_view harmless;
  };
  using Target =
      std::variant<std::string*, bool*, int*, std::int64_t*, double*, Type*, Trim*, std::optional<std::string>*,
                   std::optional<bool>*, std::optional<double>*, Choice, List, Reader, Ignored, Refused>;

  /// Kettle substitutes variables in this text. Numbers always have them substituted.
  Option& variables() {
    substituted = true;
    return *this;
  }
  Option& names(Role what) {
    role = what;
    return *this;
  }
  /// The tag that older Kettles wrote, read when the present one is absent.
  Option& formerly(std::string_view old_tag) {
    former_tag = old_tag;
    return *this;
  }
  /// The key by which metadata injection sets it.
  Option& injected_as(std::string_view key) {
    injection_key = key;
    return *this;
  }

  /// A path of elements below the step or list item. "." is that element itself, and "@name" an attribute.
  std::string_view tag;
  Target target;
  std::string_view label, help;
  std::string_view former_tag, injection_key;
  Role role = Role::Plain;
  bool substituted = false;
};

using Role = Option::Role;

/// Collects the options of a step, entry or list item. It drives reading, metadata injection and the reference.
/// Declare every tag that Kettle reads: as an option, as ignored or as refused. All texts must be literals.
class Declaration {
 public:
  template <class T>
  Option& operator()(std::string_view tag, T& member, std::string_view label, std::string_view help) {
    return add(tag, &member, label, help);
  }

  /// One of `codes`, in any case. Any other text is an error that lists them.
  template <class T>
  Option& choice(std::string_view tag, T& member, std::initializer_list<std::pair<std::string_view, T>> codes,
                 std::string_view label, std::string_view help) {
    return choice(tag, member, std::span(codes.begin(), codes.size()), label, help);
  }
  template <class T>
  Option& choice(std::string_view tag, T& member,
                 std::type_identity_t<std::span<const std::pair<std::string_view, T>>> codes, std::string_view label,
                 std::string_view help) {
    Option::Choice choice;
    std::vector<T> values;
    for (const auto& [code, value] : codes) {
      if (value == member && !choice.initial) choice.initial = values.size();
      choice.codes.push_back(code);
      values.push_back(value);
    }
    choice.select = [&member, values = std::move(values)](std::size_t index) { member = values[index]; };
    return add(tag, std::move(choice), label, help);
  }

  /// The repeated element at `path`, such as "fields/field". An Item has a member `void declare(Declaration&)`.
  template <class Item>
  Option& list(std::string_view path, std::vector<Item>& items, std::string_view label, std::string_view help) {
    return list(path, items, [](Declaration& o, Item& item) { item.declare(o); }, label, help);
  }
  /// The same, with the item's options declared by `declare(o, item)`: for plain texts, and for items that several
  /// steps spell differently.
  template <class Item, class Declare>
  Option& list(std::string_view path, std::vector<Item>& items, Declare declare, std::string_view label,
               std::string_view help) {
    return add(path, Option::List{[&items, declare](Declaration& o) { declare(o, items.emplace_back()); }}, label,
               help);
  }

  /// `reader` is called with the element, if it is present.
  Option& element(std::string_view tag, Option::Reader reader, std::string_view label, std::string_view help) {
    return add(tag, std::move(reader), label, help);
  }

  /// A tag that cannot change the result, and why not.
  void ignore(std::string_view tag, std::string_view why);
  /// An option that Samovar lacks. Any value but an empty one or `harmless` stops the run before it starts, with
  /// `advice` on what to use instead.
  void refuse(std::string_view tag, std::string_view harmless, std::string_view label, std::string_view advice);

  const std::deque<Option>& options() const { return options_; }

 private:
  Option& add(std::string_view tag, Option::Target target, std::string_view label, std::string_view help);

  std::deque<Option> options_;
};

}  // namespace samovar
