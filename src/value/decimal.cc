#include "value/decimal.h"

#include <mpdecimal.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/ascii.h"
#include "base/error.h"
#include "value/java_number.h"
#include "value/powers_of_ten.h"

namespace samovar {
namespace {

/// Bounds the memory that a short text such as 1E999999999 can ask for.
constexpr std::int64_t kMaxScale = 100'000;
constexpr int kEndlessQuotientDigits = 34;
constexpr std::size_t kSmallEncoding = sizeof(std::int32_t) + sizeof(std::int64_t);

std::int32_t checked_scale(std::int64_t scale) {
  if (std::abs(scale) > kMaxScale) throw Error("a BigNumber's exponent is beyond the limit of {}", kMaxScale);
  return static_cast<std::int32_t>(scale);
}

/// value × 10^digits, if that fits.
std::optional<std::int64_t> shifted(std::int64_t value, std::int64_t digits) {
  if (digits >= std::ssize(kPowersOfTen) || __builtin_mul_overflow(value, kPowersOfTen[digits], &value))
    return std::nullopt;
  return value;
}

/// The coefficients of two small values at the larger of their scales.
struct Aligned {
  std::int64_t a, b;
  std::int32_t scale;
};

inline std::optional<Aligned> align(const Decimal& a, const Decimal& b) {
  auto x = a.small_coefficient(), y = b.small_coefficient();
  if (!x || !y) return std::nullopt;
  if (a.scale() < b.scale()) x = shifted(*x, b.scale() - a.scale());
  if (b.scale() < a.scale()) y = shifted(*y, a.scale() - b.scale());
  if (!x || !y) return std::nullopt;
  return Aligned{*x, *y, std::max(a.scale(), b.scale())};
}

std::int64_t divide(std::int64_t value, std::int64_t divisor, Rounding rounding) {
  const std::int64_t quotient = value / divisor, twice_rest = std::abs(value % divisor) * 2;
  const auto away = [&] {
    switch (rounding) {
      case Rounding::Up: return true;
      case Rounding::Down: return false;
      case Rounding::Ceiling: return value > 0;
      case Rounding::Floor: return value < 0;
      case Rounding::HalfUp: return twice_rest >= divisor;
      case Rounding::HalfDown: return twice_rest > divisor;
      case Rounding::HalfEven: return twice_rest + (quotient & 1) > divisor;
    }
    std::unreachable();
  };
  if (twice_rest == 0 || !away()) return quotient;
  return value < 0 ? quotient - 1 : quotient + 1;
}

mpd_context_t context(mpd_ssize_t digits = MPD_MAX_PREC, Rounding rounding = Rounding::HalfEven) {
  constexpr std::array kModes{MPD_ROUND_UP,      MPD_ROUND_DOWN,      MPD_ROUND_CEILING,  MPD_ROUND_FLOOR,
                              MPD_ROUND_HALF_UP, MPD_ROUND_HALF_DOWN, MPD_ROUND_HALF_EVEN};
  mpd_context_t result;
  mpd_maxcontext(&result);
  result.prec = digits;
  result.round = kModes.at(static_cast<std::size_t>(rounding));
  return result;
}

std::string scientific_text(const mpd_t* number) {
  const std::unique_ptr<char, void (*)(void*)> text(mpd_to_sci(number, 1), mpd_free);
  return text.get();
}

}  // namespace

struct Decimal::Big {
  std::unique_ptr<mpd_t, decltype([](mpd_t* number) { mpd_del(number); })> number{mpd_qnew()};
  std::uint32_t status = 0;

  /// The result of an mpdecimal function.
  template <class Function, class... Operands>
  static std::shared_ptr<Big> make(const mpd_context_t& context, Function function, Operands... operands) {
    auto result = std::make_shared<Big>();
    function(result->number.get(), operands..., &context, &result->status);
    if ((result->status & MPD_Malloc_error) != 0) throw std::bad_alloc();
    return result;
  }

  static std::shared_ptr<const Big> of(const Decimal& value) {
    if (value.big_) return value.big_;
    auto result = make(context(), mpd_qset_i64, value.coefficient_);
    result->number->exp = -value.scale_;
    return result;
  }

  /// Keeps the rule that a coefficient which fits is small.
  static Decimal settle(std::shared_ptr<Big> big) {
    mpd_t* number = big->number.get();
    const std::int32_t scale = checked_scale(-number->exp);
    std::uint32_t too_large = 0;
    number->exp = 0;
    const std::int64_t coefficient = mpd_qget_i64(number, &too_large);
    number->exp = -scale;
    Decimal result(too_large != 0 ? 0 : coefficient, scale);
    if (too_large != 0) result.big_ = std::move(big);
    return result;
  }

  template <class Function>
  static Decimal apply(Function function, const Decimal& a, const Decimal& b) {
    return settle(make(context(), function, of(a)->number.get(), of(b)->number.get()));
  }

  std::string digits() const {
    std::string text = scientific_text(number.get());
    text.resize(std::min(text.size(), text.find('E')));
    std::erase_if(text, [](char c) { return !ascii::is_digit(c); });
    return text.substr(text.find_first_not_of('0'));
  }
};

std::optional<Decimal> Decimal::parse(std::string_view text) {
  std::string_view rest = text;
  if (rest.starts_with('-') || rest.starts_with('+')) rest.remove_prefix(1);
  std::uint64_t coefficient = 0;
  std::int64_t digits = 0, scale = 0;
  for (bool fraction = false; !rest.empty(); rest.remove_prefix(1)) {
    if (ascii::is_digit(rest[0])) {
      coefficient = coefficient * 10 + static_cast<std::uint64_t>(rest[0] - '0');
      ++digits;
      scale += fraction ? 1 : 0;
    } else if (rest[0] != '.' || std::exchange(fraction, true)) {
      break;
    }
  }
  if (!rest.empty()) {
    const auto exponent = ascii::integer(rest.substr(1));
    if (ascii::upper(rest[0]) != 'E' || !exponent || rest.find_first_of(" \t\r\n") != std::string_view::npos ||
        __builtin_sub_overflow(scale, *exponent, &scale))
      return std::nullopt;
  }
  if (digits == 0 || scale > kMaxScale || scale < -kMaxScale) return std::nullopt;
  if (digits >= std::ssize(kPowersOfTen))
    return Big::settle(Big::make(context(), mpd_qset_string, std::string(text).c_str()));
  const auto magnitude = static_cast<std::int64_t>(coefficient);
  return Decimal(text[0] == '-' ? -magnitude : magnitude, static_cast<std::int32_t>(scale));
}

Decimal Decimal::from_double(double value) {
  if (!std::isfinite(value)) throw Error("the Number {} cannot be a BigNumber", java_string(value));
  if (value == 0) return Decimal(0, 1);
  const DoubleDigits shortest(value);
  std::int64_t coefficient = 0;
  for (const char digit : shortest.digits()) coefficient = coefficient * 10 + (digit - '0');
  const int scale = static_cast<int>(shortest.digits().size()) - shortest.point();
  // Java prints at least one decimal, in plain and in scientific notation.
  const bool plain = shortest.point() <= 7 && shortest.point() >= -2;
  const int wanted = std::max(scale, plain ? 1 : 2 - shortest.point());
  return Decimal((value < 0 ? -coefficient : coefficient) * kPowersOfTen[wanted - scale], wanted);
}

int Decimal::sign() const {
  if (big_) return mpd_arith_sign(big_->number.get());
  return static_cast<int>(coefficient_ > 0) - static_cast<int>(coefficient_ < 0);
}

double Decimal::to_double() const {
  if (!big_ && coefficient_ <= kMaxExactInteger && coefficient_ >= -kMaxExactInteger && scale_ >= 0 &&
      scale_ < std::ssize(kExactPowersOfTen))
    return static_cast<double>(coefficient_) / kExactPowersOfTen[scale_];
  return parse_java_double(scientific_text(Big::of(*this)->number.get())).value_or(0);
}

std::optional<std::int64_t> Decimal::to_integer() const { return rescaled(0, Rounding::Down).small_coefficient(); }

std::string Decimal::to_plain_string() const {
  std::string text = big_ ? big_->digits() : fmt::to_string(coefficient_).substr(coefficient_ < 0 ? 1 : 0);
  if (scale_ > 0) {
    if (std::ssize(text) <= scale_) text.insert(0, scale_ + 1 - text.size(), '0');
    text.insert(text.size() - scale_, 1, '.');
  } else if (sign() != 0) {
    text.append(-scale_, '0');
  }
  return sign() < 0 ? '-' + text : text;
}

Decimal Decimal::rescaled(std::int32_t scale, Rounding rounding) const {
  if (scale == scale_) return *this;
  const std::int64_t added = std::int64_t{checked_scale(scale)} - scale_;
  if (!big_ && added < 0 && -added < std::ssize(kPowersOfTen))
    return Decimal(divide(coefficient_, kPowersOfTen[-added], rounding), scale);
  if (!big_ && added > 0) {
    if (const auto coefficient = shifted(coefficient_, added)) return Decimal(*coefficient, scale);
  }
  return Big::settle(Big::make(context(MPD_MAX_PREC, rounding), mpd_qrescale, Big::of(*this)->number.get(), -scale));
}

Decimal Decimal::normalised() const {
  if (big_) return Big::settle(Big::make(context(), mpd_qreduce, big_->number.get()));
  if (coefficient_ == 0) return {};
  Decimal result(coefficient_, scale_);
  for (; result.coefficient_ % 10 == 0; --result.scale_) result.coefficient_ /= 10;
  return result;
}

Decimal Decimal::operator-() const { return Decimal(0, scale_) - *this; }

Decimal operator+(const Decimal& a, const Decimal& b) {
  std::int64_t sum = 0;
  if (const auto small = align(a, b); small && !__builtin_add_overflow(small->a, small->b, &sum))
    return Decimal(sum, small->scale);
  return Decimal::Big::apply(mpd_qadd, a, b);
}

Decimal operator-(const Decimal& a, const Decimal& b) {
  std::int64_t difference = 0;
  if (const auto small = align(a, b); small && !__builtin_sub_overflow(small->a, small->b, &difference))
    return Decimal(difference, small->scale);
  return Decimal::Big::apply(mpd_qsub, a, b);
}

Decimal operator*(const Decimal& a, const Decimal& b) {
  std::int64_t product = 0;
  if (!a.big_ && !b.big_ && !__builtin_mul_overflow(a.coefficient_, b.coefficient_, &product))
    return Decimal(product, checked_scale(std::int64_t{a.scale_} + b.scale_));
  return Decimal::Big::apply(mpd_qmul, a, b);
}

Decimal operator/(const Decimal& a, const Decimal& b) {
  using Big = Decimal::Big;
  if (b.sign() == 0) throw Error("division by zero");
  for (int added = 0; !a.big_ && !b.big_ && b.coefficient_ > 0; ++added) {
    const auto dividend = shifted(a.coefficient_, added);
    if (!dividend) break;
    if (*dividend % b.coefficient_ == 0)
      return Decimal(*dividend / b.coefficient_, checked_scale(std::int64_t{a.scale_} - b.scale_ + added));
  }
  const auto x = Big::of(a), y = Big::of(b);
  const auto quotient = [&](mpd_ssize_t digits) {
    return Big::make(context(digits), mpd_qdiv, x->number.get(), y->number.get());
  };
  // A quotient that ends has at most this many digits.
  auto exact = quotient(x->number->digits + (10 * y->number->digits + 2) / 3);
  return Big::settle((exact->status & MPD_Inexact) == 0 ? std::move(exact) : quotient(kEndlessQuotientDigits));
}

Decimal operator%(const Decimal& a, const Decimal& b) {
  if (b.sign() == 0) throw Error("division by zero");
  if (const auto small = align(a, b); small && small->b > 0) return Decimal(small->a % small->b, small->scale);
  return Decimal::Big::apply(mpd_qrem, a, b);
}

std::weak_ordering operator<=>(const Decimal& a, const Decimal& b) {
  if (const auto small = align(a, b)) return small->a <=> small->b;
  std::uint32_t status = 0;
  return mpd_qcmp(Decimal::Big::of(a)->number.get(), Decimal::Big::of(b)->number.get(), &status) <=> 0;
}

// A small value is its coefficient and scale as they lie in memory. A big one is its text, which is always longer.
void Decimal::encode(Buffer& out) const {
  if (big_) return out.append(scientific_text(big_->number.get()));
  char* bytes = out.extend(kSmallEncoding);
  std::memcpy(bytes, &coefficient_, sizeof coefficient_);
  std::memcpy(bytes + sizeof coefficient_, &scale_, sizeof scale_);
}

Decimal Decimal::decode(std::string_view bytes) {
  if (bytes.size() > kSmallEncoding)
    return Big::settle(Big::make(context(), mpd_qset_string, std::string(bytes).c_str()));
  Decimal result;
  if (bytes.empty()) return result;
  std::memcpy(&result.coefficient_, bytes.data(), sizeof result.coefficient_);
  std::memcpy(&result.scale_, bytes.data() + sizeof result.coefficient_, sizeof result.scale_);
  return result;
}

}  // namespace samovar
