#include "expr/library/markup.h"

#include <expat.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <optional>
#include <span>

#include "expr/library/strings.h"
#include "value/text.h"

namespace samovar::expr {
namespace {

struct Entity {
  char32_t character;
  std::string_view name;
};

// Both in the order of the characters.
constexpr auto kXmlEntities = std::to_array<Entity>({{34, "quot"}, {38, "amp"}, {39, "apos"}, {60, "lt"}, {62, "gt"}});
// clang-format off
constexpr auto kHtmlEntities = std::to_array<Entity>({
    {34, "quot"}, {38, "amp"}, {60, "lt"}, {62, "gt"}, {160, "nbsp"}, {161, "iexcl"}, {162, "cent"}, {163, "pound"},
    {164, "curren"}, {165, "yen"}, {166, "brvbar"}, {167, "sect"}, {168, "uml"}, {169, "copy"}, {170, "ordf"},
    {171, "laquo"}, {172, "not"}, {173, "shy"}, {174, "reg"}, {175, "macr"}, {176, "deg"}, {177, "plusmn"},
    {178, "sup2"}, {179, "sup3"}, {180, "acute"}, {181, "micro"}, {182, "para"}, {183, "middot"}, {184, "cedil"},
    {185, "sup1"}, {186, "ordm"}, {187, "raquo"}, {188, "frac14"}, {189, "frac12"}, {190, "frac34"}, {191, "iquest"},
    {192, "Agrave"}, {193, "Aacute"}, {194, "Acirc"}, {195, "Atilde"}, {196, "Auml"}, {197, "Aring"}, {198, "AElig"},
    {199, "Ccedil"}, {200, "Egrave"}, {201, "Eacute"}, {202, "Ecirc"}, {203, "Euml"}, {204, "Igrave"}, {205, "Iacute"},
    {206, "Icirc"}, {207, "Iuml"}, {208, "ETH"}, {209, "Ntilde"}, {210, "Ograve"}, {211, "Oacute"}, {212, "Ocirc"},
    {213, "Otilde"}, {214, "Ouml"}, {215, "times"}, {216, "Oslash"}, {217, "Ugrave"}, {218, "Uacute"}, {219, "Ucirc"},
    {220, "Uuml"}, {221, "Yacute"}, {222, "THORN"}, {223, "szlig"}, {224, "agrave"}, {225, "aacute"}, {226, "acirc"},
    {227, "atilde"}, {228, "auml"}, {229, "aring"}, {230, "aelig"}, {231, "ccedil"}, {232, "egrave"}, {233, "eacute"},
    {234, "ecirc"}, {235, "euml"}, {236, "igrave"}, {237, "iacute"}, {238, "icirc"}, {239, "iuml"}, {240, "eth"},
    {241, "ntilde"}, {242, "ograve"}, {243, "oacute"}, {244, "ocirc"}, {245, "otilde"}, {246, "ouml"}, {247, "divide"},
    {248, "oslash"}, {249, "ugrave"}, {250, "uacute"}, {251, "ucirc"}, {252, "uuml"}, {253, "yacute"}, {254, "thorn"},
    {255, "yuml"}, {338, "OElig"}, {339, "oelig"}, {352, "Scaron"}, {353, "scaron"}, {376, "Yuml"}, {402, "fnof"},
    {710, "circ"}, {732, "tilde"}, {913, "Alpha"}, {914, "Beta"}, {915, "Gamma"}, {916, "Delta"}, {917, "Epsilon"},
    {918, "Zeta"}, {919, "Eta"}, {920, "Theta"}, {921, "Iota"}, {922, "Kappa"}, {923, "Lambda"}, {924, "Mu"},
    {925, "Nu"}, {926, "Xi"}, {927, "Omicron"}, {928, "Pi"}, {929, "Rho"}, {931, "Sigma"}, {932, "Tau"},
    {933, "Upsilon"}, {934, "Phi"}, {935, "Chi"}, {936, "Psi"}, {937, "Omega"}, {945, "alpha"}, {946, "beta"},
    {947, "gamma"}, {948, "delta"}, {949, "epsilon"}, {950, "zeta"}, {951, "eta"}, {952, "theta"}, {953, "iota"},
    {954, "kappa"}, {955, "lambda"}, {956, "mu"}, {957, "nu"}, {958, "xi"}, {959, "omicron"}, {960, "pi"}, {961, "rho"},
    {962, "sigmaf"}, {963, "sigma"}, {964, "tau"}, {965, "upsilon"}, {966, "phi"}, {967, "chi"}, {968, "psi"},
    {969, "omega"}, {977, "thetasym"}, {978, "upsih"}, {982, "piv"}, {8194, "ensp"}, {8195, "emsp"}, {8201, "thinsp"},
    {8204, "zwnj"}, {8205, "zwj"}, {8206, "lrm"}, {8207, "rlm"}, {8211, "ndash"}, {8212, "mdash"}, {8216, "lsquo"},
    {8217, "rsquo"}, {8218, "sbquo"}, {8220, "ldquo"}, {8221, "rdquo"}, {8222, "bdquo"}, {8224, "dagger"},
    {8225, "Dagger"}, {8226, "bull"}, {8230, "hellip"}, {8240, "permil"}, {8242, "prime"}, {8243, "Prime"},
    {8249, "lsaquo"}, {8250, "rsaquo"}, {8254, "oline"}, {8260, "frasl"}, {8364, "euro"}, {8465, "image"},
    {8472, "weierp"}, {8476, "real"}, {8482, "trade"}, {8501, "alefsym"}, {8592, "larr"}, {8593, "uarr"},
    {8594, "rarr"}, {8595, "darr"}, {8596, "harr"}, {8629, "crarr"}, {8656, "lArr"}, {8657, "uArr"}, {8658, "rArr"},
    {8659, "dArr"}, {8660, "hArr"}, {8704, "forall"}, {8706, "part"}, {8707, "exist"}, {8709, "empty"}, {8711, "nabla"},
    {8712, "isin"}, {8713, "notin"}, {8715, "ni"}, {8719, "prod"}, {8721, "sum"}, {8722, "minus"}, {8727, "lowast"},
    {8730, "radic"}, {8733, "prop"}, {8734, "infin"}, {8736, "ang"}, {8743, "and"}, {8744, "or"}, {8745, "cap"},
    {8746, "cup"}, {8747, "int"}, {8756, "there4"}, {8764, "sim"}, {8773, "cong"}, {8776, "asymp"}, {8800, "ne"},
    {8801, "equiv"}, {8804, "le"}, {8805, "ge"}, {8834, "sub"}, {8835, "sup"}, {8836, "nsub"}, {8838, "sube"},
    {8839, "supe"}, {8853, "oplus"}, {8855, "otimes"}, {8869, "perp"}, {8901, "sdot"}, {8968, "lceil"}, {8969, "rceil"},
    {8970, "lfloor"}, {8971, "rfloor"}, {9001, "lang"}, {9002, "rang"}, {9674, "loz"}, {9824, "spades"},
    {9827, "clubs"}, {9829, "hearts"}, {9830, "diams"},
});
// clang-format on

void escape(std::string_view text, std::span<const Entity> entities, Buffer& out) {
  while (!text.empty()) {
    const char32_t character = text::take_character(text);
    const auto entity = std::ranges::lower_bound(entities, character, {}, &Entity::character);
    if (entity != entities.end() && entity->character == character) {
      out.append(fmt::format("&{};", entity->name));
    } else if (character > 0x7F) {
      out.append(fmt::format("&#{};", static_cast<std::uint32_t>(character)));
    } else {
      out.push_back(static_cast<char>(character));
    }
  }
}

/// Consumes a reference at the start of `text`, if there is one.
std::optional<char32_t> take_reference(std::string_view& text, std::span<const Entity> entities) {
  constexpr std::size_t kLongest = 32;
  const std::size_t end = text.starts_with('&') ? text.substr(0, kLongest).find(';') : std::string_view::npos;
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view name = text.substr(1, end - 1);
  std::uint32_t code = 0;
  if (name.starts_with('#')) {
    const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
    name.remove_prefix(is_hex ? 2 : 1);
    const auto [stop, error] = std::from_chars(name.begin(), name.end(), code, is_hex ? 16 : 10);
    if (error != std::errc() || stop != name.end() || code > 0x10FFFF) return std::nullopt;
  } else {
    const auto entity = std::ranges::find(entities, name, &Entity::name);
    if (entity == entities.end()) return std::nullopt;
    code = entity->character;
  }
  text.remove_prefix(end + 1);
  return code;
}

void unescape(std::string_view text, std::span<const Entity> entities, Buffer& out) {
  // Kettle writes a character beyond U+FFFF as two references, which must be joined again.
  std::u16string halves;
  while (!text.empty()) {
    const auto character = take_reference(text, entities);
    if (character && *character >= 0xD800 && *character <= 0xDFFF) {
      halves += static_cast<char16_t>(*character);
      continue;
    }
    if (!halves.empty()) out.append(text::from_utf16(std::exchange(halves, {})));
    text::append_character(character ? *character : text::take_character(text), out);
  }
  if (!halves.empty()) out.append(text::from_utf16(halves));
}

}  // namespace

void escape_xml(std::string_view text, Buffer& out) noexcept { escape(text, kXmlEntities, out); }
void escape_html(std::string_view text, Buffer& out) noexcept { escape(text, kHtmlEntities, out); }
void unescape_xml(std::string_view text, Buffer& out) noexcept { unescape(text, kXmlEntities, out); }
void unescape_html(std::string_view text, Buffer& out) noexcept { unescape(text, kHtmlEntities, out); }
void escape_sql(std::string_view text, Buffer& out) noexcept { replace_text(text, "'", "''", out); }

void wrap_in_cdata(std::string_view text, Buffer& out) noexcept {
  out.append("<![CDATA[");
  replace_text(text, "]]>", "]]]]><![CDATA[>", out);
  out.append("]]>");
}

void encode_url(std::string_view text, std::string_view space, Buffer& out) noexcept {
  for (const char c : text) {
    if (((c & 0x80) == 0 && text::is_letter_or_digit(c)) || std::string_view("-_.*").contains(c)) {
      out.push_back(c);
    } else {
      out.append(c == ' ' ? space : fmt::format("%{:02X}", static_cast<unsigned char>(c)));
    }
  }
}

bool is_well_formed_xml(std::string_view bytes) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  return XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), XML_TRUE) == XML_STATUS_OK;
}

}  // namespace samovar::expr
