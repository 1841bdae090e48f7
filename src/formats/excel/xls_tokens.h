#pragma once

#include <cstdint>

namespace samovar::excel::biff {

/// The kinds of a formula's tokens, which [MS-XLS] calls Ptg. Those from Array on are as written for a reference.
enum class Token : std::uint8_t {
  Exp = 0x01,
  Table,
  Add,
  Subtract,
  Multiply,
  Divide,
  Power,
  Concat,
  Less,
  LessOrEqual,
  Equal,
  GreaterOrEqual,
  Greater,
  NotEqual,
  Plus = 0x12,
  Minus,
  Percent,
  Parentheses,
  MissingArgument,
  Text,
  Attribute = 0x19,
  Error = 0x1C,
  Boolean,
  Integer,
  Number,
  Array,
  Function,
  VariadicFunction,
  Name,
  Cell,
  Area,
  MemArea,
  MemError,
  MemNoMem,
  MemFunction,
  CellError,
  AreaError,
  RelativeCell,
  RelativeArea,
  ExternalName = 0x39,
  LinkedCell,
  LinkedArea,
  LinkedCellError,
  LinkedAreaError,
};

/// The bits of such a token that say how its operand is taken.
enum class Operand : std::uint8_t { Reference = 0x20, Value = 0x40, Array = 0x60 };
constexpr std::uint8_t kOperandBits = 0x60;

/// The flags in a reference's column.
constexpr std::uint16_t kRelativeColumn = 0x4000, kRelativeRow = 0x8000;

}  // namespace samovar::excel::biff
