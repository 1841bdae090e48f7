#include "model/option.h"

namespace samovar {

Option& Declaration::add(std::string_view tag, Option::Target target, std::string_view label, std::string_view help) {
  return options_.emplace_back(Option{.tag = tag, .target = std::move(target), .label = label, .help = help});
}

void Declaration::ignore(std::string_view tag, std::string_view why) { add(tag, Option::Ignored{}, {}, why); }

void Declaration::refuse(std::string_view tag, std::string_view harmless, std::string_view label,
                         std::string_view advice) {
  add(tag, Option::Refused{harmless}, label, advice);
}

}  // namespace samovar
