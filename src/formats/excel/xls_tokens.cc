#include "formats/excel/xls_tokens.h"

#include "formats/excel/xls_formula.h"

namespace samovar::excel::biff {
namespace {

/// The bytes that follow a token's first, which are at the start of `rest`.
std::size_t operand_size(Token token, std::string_view rest) {
  constexpr U8 kChoose = 0x04;
  switch (token) {
    case Token::Text: return 2 + get<U8>(rest, 0) * ((get<U8>(rest, 1) & 1) + 1);
    case Token::Attribute: return 3 + ((get<U8>(rest, 0) & kChoose) != 0 ? 2 * (get<U16>(rest, 1) + 1) : 0);
    case Token::Error:
    case Token::Boolean: return 1;
    case Token::Integer:
    case Token::Function:
    case Token::MemFunction: return 2;
    case Token::VariadicFunction: return 3;
    case Token::Exp:
    case Token::Table:
    case Token::Name:
    case Token::Cell:
    case Token::CellError:
    case Token::RelativeCell: return 4;
    case Token::MemArea:
    case Token::MemError:
    case Token::MemNoMem:
    case Token::ExternalName:
    case Token::LinkedCell:
    case Token::LinkedCellError: return 6;
    case Token::Array: return 7;
    case Token::Number:
    case Token::Area:
    case Token::AreaError:
    case Token::RelativeArea: return 8;
    case Token::LinkedArea:
    case Token::LinkedAreaError: return 10;
    default:
      if (token >= Token::Add && token <= Token::MissingArgument) return 0;
      throw Error("the workbook has a formula that Samovar cannot adjust. Save the workbook as .xlsx");
  }
}

/// Where in the record one end of a reference lies.
struct StoredCorner {
  Token token;
  std::size_t token_at, row_at, column_at;
  std::optional<U16> link;
};

template <class Visit>
void for_each_corner(const std::string& data, std::size_t offset, std::size_t size, const Visit& visit) {
  for (std::size_t at = offset; at < offset + size;) {
    const U8 byte = get<U8>(data, at);
    const auto token = static_cast<Token>((byte & kOperandBits) != 0 ? (byte & ~kOperandBits) | 0x20 : byte);
    const bool is_linked = token == Token::LinkedCell || token == Token::LinkedArea;
    const std::size_t corners = token == Token::Cell || token == Token::RelativeCell || token == Token::LinkedCell ? 1
                                : token == Token::Area || token == Token::RelativeArea || token == Token::LinkedArea
                                    ? 2
                                    : 0;
    const std::size_t rows = at + (is_linked ? 3 : 1);
    for (std::size_t corner = 0; corner < corners; ++corner) {
      visit(StoredCorner{token, at, rows + 2 * corner, rows + 2 * (corners + corner),
                         is_linked ? std::optional(get<U16>(data, at + 1)) : std::nullopt});
    }
    at += 1 + operand_size(token, std::string_view(data).substr(at + 1));
  }
}

}  // namespace

void move_rows(std::string& data, std::size_t offset, std::size_t size,
               const std::function<U16(std::optional<U16>, U16)>& moved) {
  for_each_corner(data, offset, size, [&](const StoredCorner& corner) {
    if (corner.token == Token::RelativeCell || corner.token == Token::RelativeArea) return;
    set<U16>(data, corner.row_at, moved(corner.link, get<U16>(data, corner.row_at)));
  });
}

void unshare(std::string& data, std::size_t offset, std::size_t size, Address cell) {
  for_each_corner(data, offset, size, [&](const StoredCorner& corner) {
    if (corner.token == Token::Cell || corner.token == Token::Area) return;
    const U16 column = get<U16>(data, corner.column_at), flags = column & (kRelativeRow | kRelativeColumn);
    if ((column & kRelativeRow) != 0) set<U16>(data, corner.row_at, get<U16>(data, corner.row_at) + cell.row);
    if ((column & kRelativeColumn) != 0) set<U16>(data, corner.column_at, flags | (column + cell.column) % kColumns);
    if (corner.link) return;
    const Token plain = corner.token == Token::RelativeCell ? Token::Cell : Token::Area;
    set<U8>(data, corner.token_at,
            (get<U8>(data, corner.token_at) & kOperandBits) | (std::to_underlying(plain) & ~kOperandBits));
  });
}

}  // namespace samovar::excel::biff
