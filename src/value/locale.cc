#include "value/locale.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <span>

#include <unicode/dcfmtsym.h>
#include <unicode/dtfmtsym.h>

#include "base/ascii.h"
#include "base/error.h"
#include "value/settings.h"

namespace samovar {
namespace {

struct Language {
  std::string_view code, months, short_months, days, short_days, eras;
};

constexpr std::array kLanguages{
    Language{"en", "January,February,March,April,May,June,July,August,September,October,November,December",
             "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec",
             "Sunday,Monday,Tuesday,Wednesday,Thursday,Friday,Saturday", "Sun,Mon,Tue,Wed,Thu,Fri,Sat", "BC,AD"},
    Language{"de", "Januar,Februar,März,April,Mai,Juni,Juli,August,September,Oktober,November,Dezember",
             "Jan,Feb,Mär,Apr,Mai,Jun,Jul,Aug,Sep,Okt,Nov,Dez",
             "Sonntag,Montag,Dienstag,Mittwoch,Donnerstag,Freitag,Samstag", "So,Mo,Di,Mi,Do,Fr,Sa", "v. Chr.,n. Chr."},
    Language{"es", "enero,febrero,marzo,abril,mayo,junio,julio,agosto,septiembre,octubre,noviembre,diciembre",
             "ene,feb,mar,abr,may,jun,jul,ago,sep,oct,nov,dic", "domingo,lunes,martes,miércoles,jueves,viernes,sábado",
             "dom,lun,mar,mié,jue,vie,sáb", "antes de Cristo,anno Dómini"},
    Language{"fr", "janvier,février,mars,avril,mai,juin,juillet,août,septembre,octobre,novembre,décembre",
             "janv.,févr.,mars,avr.,mai,juin,juil.,août,sept.,oct.,nov.,déc.",
             "dimanche,lundi,mardi,mercredi,jeudi,vendredi,samedi", "dim.,lun.,mar.,mer.,jeu.,ven.,sam.",
             "BC,ap. J.-C."},
    Language{"it", "gennaio,febbraio,marzo,aprile,maggio,giugno,luglio,agosto,settembre,ottobre,novembre,dicembre",
             "gen,feb,mar,apr,mag,giu,lug,ago,set,ott,nov,dic",
             "domenica,lunedì,martedì,mercoledì,giovedì,venerdì,sabato", "dom,lun,mar,mer,gio,ven,sab",
             "BC,dopo Cristo"},
    Language{"nl", "januari,februari,maart,april,mei,juni,juli,augustus,september,oktober,november,december",
             "jan,feb,mrt,apr,mei,jun,jul,aug,sep,okt,nov,dec",
             "zondag,maandag,dinsdag,woensdag,donderdag,vrijdag,zaterdag", "zo,ma,di,wo,do,vr,za", "v. Chr.,n. Chr."},
    Language{"pt", "Janeiro,Fevereiro,Março,Abril,Maio,Junho,Julho,Agosto,Setembro,Outubro,Novembro,Dezembro",
             "jan,fev,mar,abr,mai,jun,jul,ago,set,out,nov,dez",
             "Domingo,Segunda-feira,Terça-feira,Quarta-feira,Quinta-feira,Sexta-feira,Sábado",
             "Dom,Seg,Ter,Qua,Qui,Sex,Sáb", "a.C.,d.C."},
};

std::string utf8(const icu::UnicodeString& text) {
  std::string result;
  return text.toUTF8String(result);
}

DateNames names_in(const Language& language) {
  const auto list = [](std::string_view names) {
    const auto parts = ascii::split(names, ',');
    return DateNames::List(parts.begin(), parts.end());
  };
  DateNames names{.months = list(language.months),
                  .short_months = list(language.short_months),
                  .lone_months = list(language.months),
                  .short_lone_months = list(language.short_months),
                  .days = list(language.days),
                  .short_days = list(language.short_days),
                  .eras = list(language.eras),
                  .half_days = {"AM", "PM"}};
  if (language.code == "it") {
    for (std::string& month : names.lone_months) month[0] = ascii::upper(month[0]);
  }
  return names;
}

DateNames load_names(const std::string& locale) {
  const std::string code = ascii::lower(locale.substr(0, locale.find('_')));
  if (const auto* known = std::ranges::find(kLanguages, code, &Language::code); known != kLanguages.end())
    return names_in(*known);
  using Symbols = icu::DateFormatSymbols;
  UErrorCode status = U_ZERO_ERROR;
  const Symbols symbols(icu::Locale(locale.c_str()), "gregorian", status);
  // Java answers in English for a language that it does not know.
  if (U_FAILURE(status) != 0 || status == U_USING_DEFAULT_WARNING) return names_in(kLanguages[0]);
  std::int32_t count = 0;
  const auto list = [&count](const icu::UnicodeString* names, std::size_t first = 0) {
    DateNames::List result;
    for (const auto& name : std::span(names, count).subspan(first)) result.push_back(utf8(name));
    return result;
  };
  return {.months = list(symbols.getMonths(count)),
          .short_months = list(symbols.getShortMonths(count)),
          .lone_months = list(symbols.getMonths(count, Symbols::STANDALONE, Symbols::WIDE)),
          .short_lone_months = list(symbols.getMonths(count, Symbols::STANDALONE, Symbols::ABBREVIATED)),
          .days = list(symbols.getWeekdays(count), 1),
          .short_days = list(symbols.getShortWeekdays(count), 1),
          .eras = list(symbols.getEras(count)),
          .half_days = list(symbols.getAmPmStrings(count))};
}

}  // namespace

NumberSymbols number_symbols(std::string_view locale) {
  if (locale.empty()) locale = value_settings().locale;
  if (locale == "en_US") return {".", ",", "$", "USD"};
  using Symbols = icu::DecimalFormatSymbols;
  UErrorCode status = U_ZERO_ERROR;
  const Symbols symbols(icu::Locale(fmt::format("{}@numbers=latn", locale).c_str()), status);
  const std::string grouping = utf8(symbols.getSymbol(Symbols::kGroupingSeparatorSymbol));
  // Java 8 predates the narrow space and the curly apostrophe.
  return {utf8(symbols.getSymbol(Symbols::kDecimalSeparatorSymbol)),
          ascii::replaced(ascii::replaced(grouping, "\u202F", "\u00A0"), "’", "'"),
          utf8(symbols.getSymbol(Symbols::kCurrencySymbol)), utf8(symbols.getSymbol(Symbols::kIntlCurrencySymbol))};
}

const DateNames& date_names(std::string_view locale) {
  const std::string name(locale.empty() ? value_settings().locale : locale);
  static std::mutex mutex;
  static std::map<std::string, DateNames> loaded;
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(name)) loaded.emplace(name, load_names(name));
  return loaded.at(name);
}

}  // namespace samovar
