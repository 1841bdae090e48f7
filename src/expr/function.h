#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "expr/expression.h"

/// Lifts a function on plain values to a column kernel. Its signature says how:
///
///   bool, std::int64_t, double, Decimal, Date, Timestamp, Text, Bytes   a value of the like-named type
///   std::optional<T> as a parameter   NULL is passed in; a NULL in any other argument gives NULL
///   std::optional<T> as the result    it may be NULL
///   Buffer& as the last parameter     the result is the text appended there; NULL if the function gives false
///   noexcept                          it fails on no row; otherwise an Error rejects the row
namespace samovar::expr {

using Text = std::string_view;
struct Bytes {
  std::string_view view;
};
struct Date {
  std::int64_t millis;
};

template <class T>
constexpr Type kTypeOf = Type::None;
template <>
inline constexpr Type kTypeOf<bool> = Type::Boolean;
template <>
inline constexpr Type kTypeOf<std::int64_t> = Type::Integer;
template <>
inline constexpr Type kTypeOf<double> = Type::Number;
template <>
inline constexpr Type kTypeOf<Decimal> = Type::BigNumber;
template <>
inline constexpr Type kTypeOf<Date> = Type::Date;
template <>
inline constexpr Type kTypeOf<Timestamp> = Type::Timestamp;
template <>
inline constexpr Type kTypeOf<Text> = Type::String;
template <>
inline constexpr Type kTypeOf<std::string> = Type::String;
template <>
inline constexpr Type kTypeOf<Bytes> = Type::Binary;
template <class T>
constexpr Type kTypeOf<std::optional<T>> = kTypeOf<T>;

/// Reads an argument, which may be a single value that stands for all rows.
template <class T>
class Cells {
 public:
  explicit Cells(const Column& column) : column_(column), mask_(column.size() == 1 ? 0 : ~std::size_t{0}) {
    if constexpr (kFixed) values_ = column.values<T>().data();
  }
  bool is_null(std::size_t row) const { return column_.is_null(row & mask_); }
  T operator[](std::size_t row) const {
    if constexpr (kFixed) {
      return values_[row & mask_];
    } else if constexpr (std::is_same_v<T, Decimal>) {
      return column_.decimal(row & mask_);
    } else {
      return T{column_.text(row & mask_)};
    }
  }

 private:
  static constexpr bool kFixed = width_of(kTypeOf<T>) != 0;
  const Column& column_;
  std::size_t mask_;
  const T* values_ = nullptr;
};

template <class T>
class Cells<std::optional<T>> {
 public:
  explicit Cells(const Column& column) : cells_(column) {}
  static bool is_null(std::size_t) { return false; }
  std::optional<T> operator[](std::size_t row) const {
    return cells_.is_null(row) ? std::nullopt : std::optional(cells_[row]);
  }

 private:
  Cells<T> cells_;
};

namespace lifting {

inline void add(ColumnBuilder& out, bool value) { out.add_boolean(value); }
inline void add(ColumnBuilder& out, std::int64_t value) { out.add_integer(value); }
inline void add(ColumnBuilder& out, double value) { out.add_number(value); }
inline void add(ColumnBuilder& out, const Decimal& value) { out.add_decimal(value); }
inline void add(ColumnBuilder& out, Date value) { out.add_date(value.millis); }
inline void add(ColumnBuilder& out, Timestamp value) { out.add_timestamp(value); }
inline void add(ColumnBuilder& out, Text value) { out.add_text(value); }
inline void add(ColumnBuilder& out, Bytes value) { out.add_text(value.view); }
template <class T>
void add(ColumnBuilder& out, const std::optional<T>& value) {
  value ? add(out, *value) : out.add_null();
}

template <class Signature>
struct Lift;

template <class Result, class... Parameters>
struct Lift<std::function<Result(Parameters...)>> {
  static constexpr bool kWrites = (std::is_same_v<Parameters, Buffer&> || ...);
  static constexpr Type kResult = kWrites ? Type::String : kTypeOf<Result>;
  using Pointer = Result (*)(Parameters...);
  using Indexes = std::make_index_sequence<sizeof...(Parameters) - (kWrites ? 1 : 0)>;
  template <class F>
  static constexpr bool kCanFail = !std::is_nothrow_invocable_v<const F&, Parameters...>;
  template <std::size_t kIndex>
  using Parameter = std::remove_cvref_t<std::tuple_element_t<kIndex, std::tuple<Parameters...>>>;

  template <std::size_t... kIndex>
  static std::vector<Type> types(std::index_sequence<kIndex...>) {
    return {kTypeOf<Parameter<kIndex>>...};
  }

  template <class F, std::size_t... kIndex>
  static Kernel kernel(F function, std::index_sequence<kIndex...>) {
    return [function]([[maybe_unused]] std::span<const Column> arguments, std::size_t rows, Rejects& rejects) {
      ColumnBuilder out(kResult, rows,
                        kResult == Type::String && !arguments.empty() ? arguments[0].all_bytes().size() : 0);
      run(function, rows, rejects, out, Cells<Parameter<kIndex>>(arguments[kIndex])...);
      return out.finish();
    };
  }

  template <class F, class... Arguments>
  static void run(const F& function, std::size_t rows, Rejects& rejects, ColumnBuilder& out, Arguments... cells) {
    for (std::size_t row = 0; row < rows; ++row) {
      if ((cells.is_null(row) || ...)) {
        out.add_null();
        continue;
      }
      Buffer& text = out.text_buffer();
      const std::size_t start = text.size();
      try {
        if constexpr (!kWrites) {
          add(out, function(cells[row]...));
        } else if constexpr (std::is_void_v<Result>) {
          function(cells[row]..., text);
          out.end_text();
        } else {
          function(cells[row]..., text) ? out.end_text() : out.add_null();
        }
      } catch (Error& error) {
        text.truncate(start);
        out.add_null();
        rejects.add(row, std::move(error));
      }
    }
  }
};

template <class F>
using LiftOf = Lift<decltype(std::function(std::declval<F>()))>;

}  // namespace lifting

/// A function that can be applied to expressions.
class Function {
 public:
  /// Functions of one signature share a loop, unless they capture something.
  template <class F, class Lift = lifting::LiftOf<F>>
    requires(!std::is_same_v<F, Function>)
  Function(F function) : Function(Lift(), shareable<typename Lift::Pointer>(function), Lift::template kCanFail<F>) {}

  /// With a loop of its own, for a cheap function on a hot path.
  template <class F, class Lift = lifting::LiftOf<F>>
  static Function inlined(F function) {
    return Function(Lift(), function, Lift::template kCanFail<F>);
  }

  const std::vector<Type>& parameters() const { return parameters_; }
  Type result() const { return result_; }

  /// The arguments must be of the parameters' types.
  Expr operator()(std::vector<Expr> arguments) const;

 private:
  template <class Lift, class F>
  Function(Lift, F function, bool can_fail)
      : kernel_(Lift::kernel(std::move(function), typename Lift::Indexes())),
        parameters_(Lift::types(typename Lift::Indexes())),
        result_(Lift::kResult),
        can_fail_(can_fail) {}

  template <class Pointer, class F>
  static std::conditional_t<std::is_convertible_v<F, Pointer>, Pointer, F> shareable(F function) {
    return function;
  }

  Kernel kernel_;
  std::vector<Type> parameters_;
  Type result_;
  bool can_fail_;
};

inline Expr call(const Function& function, std::vector<Expr> arguments) { return function(std::move(arguments)); }

}  // namespace samovar::expr
