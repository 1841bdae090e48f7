#include "formats/excel/xls_functions.h"

#include <algorithm>
#include <array>

namespace samovar::excel::biff {
namespace {

// clang-format off
constexpr auto kFunctions = std::to_array<Function>({
    {"ABS", 24, 1, 1, "V"}, {"ACOS", 99, 1, 1, "V"}, {"ADDRESS", 219, 2, 5, "V"}, {"AND", 36, 1, 30, "R"},
    {"ASIN", 98, 1, 1, "V"}, {"ATAN", 18, 1, 1, "V"}, {"ATAN2", 97, 2, 2, "V"}, {"AVEDEV", 269, 1, 30, "R"},
    {"AVERAGE", 5, 1, 30, "R"}, {"AVERAGEA", 361, 1, 30, "R"}, {"CEILING", 288, 2, 2, "V"}, {"CELL", 125, 1, 2, "VR"},
    {"CHAR", 111, 1, 1, "V"}, {"CHOOSE", 100, 2, 30, "VR", true}, {"CLEAN", 162, 1, 1, "V"}, {"CODE", 121, 1, 1, "V"},
    {"COLUMN", 9, 0, 1, "R"}, {"COLUMNS", 77, 1, 1, "R"}, {"COMBIN", 276, 2, 2, "V"}, {"CONCATENATE", 336, 1, 30, "V"},
    {"CORREL", 307, 2, 2, "A"}, {"COS", 16, 1, 1, "V"}, {"COUNT", 0, 1, 30, "R"}, {"COUNTA", 169, 1, 30, "R"},
    {"COUNTBLANK", 347, 1, 1, "R"}, {"COUNTIF", 346, 2, 2, "RV"}, {"DATE", 65, 3, 3, "V"}, {"DATEDIF", 351, 3, 3, "V"},
    {"DATEVALUE", 140, 1, 1, "V"}, {"DAVERAGE", 42, 3, 3, "R"}, {"DAY", 67, 1, 1, "V"}, {"DAYS360", 220, 2, 3, "V"},
    {"DB", 247, 4, 5, "V"}, {"DCOUNT", 40, 3, 3, "R"}, {"DDB", 144, 4, 5, "V"}, {"DEGREES", 343, 1, 1, "V"},
    {"DGET", 235, 3, 3, "R"}, {"DMAX", 44, 3, 3, "R"}, {"DMIN", 43, 3, 3, "R"}, {"DOLLAR", 13, 1, 2, "V"},
    {"DSUM", 41, 3, 3, "R"}, {"EVEN", 279, 1, 1, "V"}, {"EXACT", 117, 2, 2, "V"}, {"EXP", 21, 1, 1, "V"},
    {"FACT", 184, 1, 1, "V"}, {"FALSE", 35, 0, 0, "V"}, {"FIND", 124, 2, 3, "V"}, {"FIXED", 14, 2, 3, "V"},
    {"FLOOR", 285, 2, 2, "V"}, {"FORECAST", 309, 3, 3, "VA"}, {"FV", 57, 3, 5, "V"}, {"GEOMEAN", 319, 1, 30, "R"},
    {"HLOOKUP", 101, 3, 4, "VRRV"}, {"HOUR", 71, 1, 1, "V"}, {"HYPERLINK", 359, 1, 2, "V"}, {"IF", 1, 2, 3, "VR", true},
    {"INDEX", 29, 2, 4, "RV", true}, {"INDIRECT", 148, 1, 2, "V", true}, {"INT", 25, 1, 1, "V"},
    {"INTERCEPT", 311, 2, 2, "A"}, {"IPMT", 167, 4, 6, "V"}, {"IRR", 62, 1, 2, "RV"}, {"ISBLANK", 129, 1, 1, "V"},
    {"ISERR", 126, 1, 1, "V"}, {"ISERROR", 3, 1, 1, "V"}, {"ISLOGICAL", 198, 1, 1, "V"}, {"ISNA", 2, 1, 1, "V"},
    {"ISNONTEXT", 190, 1, 1, "V"}, {"ISNUMBER", 128, 1, 1, "V"}, {"ISREF", 105, 1, 1, "R"}, {"ISTEXT", 127, 1, 1, "V"},
    {"LARGE", 325, 2, 2, "RV"}, {"LEFT", 115, 1, 2, "V"}, {"LEN", 32, 1, 1, "V"}, {"LN", 22, 1, 1, "V"},
    {"LOG", 109, 1, 2, "V"}, {"LOG10", 23, 1, 1, "V"}, {"LOOKUP", 28, 2, 3, "VR"}, {"LOWER", 112, 1, 1, "V"},
    {"MATCH", 64, 2, 3, "VR"}, {"MAX", 7, 1, 30, "R"}, {"MAXA", 362, 1, 30, "R"}, {"MEDIAN", 227, 1, 30, "R"},
    {"MID", 31, 3, 3, "V"}, {"MIN", 6, 1, 30, "R"}, {"MINA", 363, 1, 30, "R"}, {"MINUTE", 72, 1, 1, "V"},
    {"MOD", 39, 2, 2, "V"}, {"MODE", 330, 1, 30, "A"}, {"MONTH", 68, 1, 1, "V"}, {"N", 131, 1, 1, "R"},
    {"NA", 10, 0, 0, "V"}, {"NOT", 38, 1, 1, "V"}, {"NOW", 74, 0, 0, "V"}, {"NPER", 58, 3, 5, "V"},
    {"NPV", 11, 2, 30, "VR"}, {"ODD", 298, 1, 1, "V"}, {"OFFSET", 78, 3, 5, "RV", true}, {"OR", 37, 1, 30, "R"},
    {"PERCENTILE", 328, 2, 2, "RV"}, {"PERCENTRANK", 329, 2, 3, "RV"}, {"PI", 19, 0, 0, "V"}, {"PMT", 59, 3, 5, "V"},
    {"POWER", 337, 2, 2, "V"}, {"PPMT", 168, 4, 6, "V"}, {"PRODUCT", 183, 1, 30, "R"}, {"PROPER", 114, 1, 1, "V"},
    {"PV", 56, 3, 5, "V"}, {"QUARTILE", 327, 2, 2, "RV"}, {"RADIANS", 342, 1, 1, "V"}, {"RAND", 63, 0, 0, "V"},
    {"RANK", 216, 2, 3, "VRV"}, {"RATE", 60, 3, 6, "V"}, {"REPLACE", 119, 4, 4, "V"}, {"REPT", 30, 2, 2, "V"},
    {"RIGHT", 116, 1, 2, "V"}, {"ROUND", 27, 2, 2, "V"}, {"ROUNDDOWN", 213, 2, 2, "V"}, {"ROUNDUP", 212, 2, 2, "V"},
    {"ROW", 8, 0, 1, "R"}, {"ROWS", 76, 1, 1, "R"}, {"SEARCH", 82, 2, 3, "V"}, {"SECOND", 73, 1, 1, "V"},
    {"SIGN", 26, 1, 1, "V"}, {"SIN", 15, 1, 1, "V"}, {"SLN", 142, 3, 3, "V"}, {"SLOPE", 315, 2, 2, "A"},
    {"SMALL", 326, 2, 2, "RV"}, {"SQRT", 20, 1, 1, "V"}, {"STDEV", 12, 1, 30, "R"}, {"STDEVP", 193, 1, 30, "R"},
    {"SUBSTITUTE", 120, 3, 4, "V"}, {"SUBTOTAL", 344, 2, 30, "VR"}, {"SUM", 4, 1, 30, "R"}, {"SUMIF", 345, 2, 3, "RVR"},
    {"SUMPRODUCT", 228, 1, 30, "A"}, {"SUMSQ", 321, 1, 30, "R"}, {"T", 130, 1, 1, "R"}, {"TAN", 17, 1, 1, "V"},
    {"TEXT", 48, 2, 2, "V"}, {"TIME", 66, 3, 3, "V"}, {"TIMEVALUE", 141, 1, 1, "V"}, {"TODAY", 221, 0, 0, "V"},
    {"TRIM", 118, 1, 1, "V"}, {"TRUE", 34, 0, 0, "V"}, {"TRUNC", 197, 1, 2, "V"}, {"TYPE", 86, 1, 1, "V"},
    {"UPPER", 113, 1, 1, "V"}, {"VALUE", 33, 1, 1, "V"}, {"VAR", 46, 1, 30, "R"}, {"VARP", 194, 1, 30, "R"},
    {"VLOOKUP", 102, 3, 4, "VRRV"}, {"WEEKDAY", 70, 1, 2, "V"}, {"YEAR", 69, 1, 1, "V"},
});
// clang-format on

}  // namespace

const Function* find_function(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &Function::name);
  return found != kFunctions.end() ? found : nullptr;
}

}  // namespace samovar::excel::biff
