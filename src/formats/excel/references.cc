#include "formats/excel/references.h"

#include <algorithm>
#include <functional>

#include "base/ascii.h"
#include "value/text.h"

namespace samovar::excel {
namespace {

bool is_word_byte(char c) {
  const char letter = ascii::lower(c);
  return (letter >= 'a' && letter <= 'z') || ascii::is_digit(c) || static_cast<unsigned char>(c) >= 0x80 ||
         std::string_view("$_.\\").contains(c);
}

bool take_symbol(std::string_view& text, char symbol) {
  if (!text.starts_with(symbol)) return false;
  text.remove_prefix(1);
  return true;
}

/// Consumes a table's column, or another workbook's number with the reference after it.
void skip_brackets(std::string_view& text) {
  int depth = 0;
  do {
    if (text.front() == '[') ++depth;
    if (text.front() == ']') --depth;
    text.remove_prefix(text.front() == '\'' && text.size() > 1 ? 2 : 1);
  } while (depth > 0 && !text.empty());
  take_reference(text);
}

std::string rewritten(std::string_view formula, const std::function<void(std::string_view sheet, Corner&)>& change) {
  std::string out;
  for (std::string_view rest = formula; !rest.empty();) {
    const std::string_view start = rest;
    const auto consumed = [&] { return start.substr(0, start.size() - rest.size()); };
    if (auto reference = take_reference(rest)) {
      const std::string_view spelled = consumed();
      out += spelled.substr(0, spelled.rfind('!') + 1);
      change(reference->sheet, reference->first);
      out += reference->first.to_string();
      if (!reference->last) continue;
      change(reference->sheet, *reference->last);
      out += ":" + reference->last->to_string();
      continue;
    }
    if (rest.front() == '"' || rest.front() == '\'') {
      take_quoted(rest);
    } else if (rest.front() == '[') {
      skip_brackets(rest);
    } else if (take_word(rest).empty()) {
      rest.remove_prefix(1);
    }
    out += consumed();
  }
  return out;
}

}  // namespace

std::optional<Corner> Corner::parse(std::string_view word) {
  const bool fixed_first = word.starts_with('$');
  if (const auto cell = Address::parse(word)) {
    return Corner{cell->row, cell->column, word.find('$', 1) != std::string_view::npos, fixed_first};
  }
  if (word.empty()) return std::nullopt;
  if (ascii::is_digit(word.back())) {
    const auto cell =
        ascii::is_digit(word[fixed_first ? 1 : 0]) ? Address::parse("A" + std::string(word)) : std::nullopt;
    return cell.transform([&](Address found) { return Corner{.row = found.row, .fixed_row = fixed_first}; });
  }
  return Address::parse(std::string(word) + "1").transform([&](Address found) {
    return Corner{.column = found.column, .fixed_column = fixed_first};
  });
}

std::string Corner::to_string() const {
  std::string text;
  if (column) text += (fixed_column ? "$" : "") + column_letters(*column);
  if (row) text += (fixed_row ? "$" : "") + std::to_string(*row + 1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_byte));
  text.remove_prefix(word.size());
  return word;
}

std::string take_quoted(std::string_view& text) {
  const char quote = text.front();
  std::string content;
  for (text.remove_prefix(1); !text.empty(); text.remove_prefix(1)) {
    if (take_symbol(text, quote) && !text.starts_with(quote)) break;
    content += text.front();
  }
  return content;
}

std::optional<Reference> take_reference(std::string_view& text) {
  std::string_view rest = text;
  Reference reference;
  reference.sheet = rest.starts_with('\'') ? take_quoted(rest) : std::string(take_word(rest));
  if (!take_symbol(rest, '!')) {
    reference.sheet.clear();
    rest = text;
  }
  const auto first = Corner::parse(take_word(rest));
  if (!first || rest.starts_with('(') || rest.starts_with('[')) return std::nullopt;
  reference.first = *first;
  if (std::string_view after = rest; take_symbol(after, ':')) {
    const auto last = Corner::parse(take_word(after));
    if (last && !after.starts_with('(') && !after.starts_with('!') && !last->row == !first->row &&
        !last->column == !first->column) {
      reference.last = last;
      rest = after;
    }
  }
  if (!reference.last && !(first->row && first->column)) return std::nullopt;
  text = rest;
  return reference;
}

std::uint32_t RowInsertion::moved(std::uint32_t row, std::uint32_t limit) const {
  return row < at ? row : std::min(row + count, limit - 1);
}

std::string RowInsertion::applied_to(std::string_view formula, bool own_sheet) const {
  return rewritten(formula, [&](std::string_view named, Corner& corner) {
    if (corner.row && (named.empty() ? own_sheet : text::equal_ignoring_case(named, sheet))) {
      corner.row = moved(*corner.row);
    }
  });
}

std::string copied_formula(std::string_view formula, Address from, Address to) {
  return rewritten(formula, [&](std::string_view, Corner& corner) {
    if (corner.row && !corner.fixed_row) corner.row = (*corner.row + to.row - from.row) % kMaxRows;
    if (corner.column && !corner.fixed_column) corner.column = (*corner.column + to.column - from.column) % kMaxColumns;
  });
}

}  // namespace samovar::excel
