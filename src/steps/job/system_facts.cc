#include "steps/job/system_facts.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <thread>

#include "base/ascii.h"
#include "base/file.h"
#include "base/memory.h"
#include "engine/result_rows.h"
#include "engine/transformation_run.h"
#include "model/xml.h"
#include "value/calendar.h"
#include "value/convert.h"

namespace samovar {
namespace {

using Facts = std::vector<SystemFact>;

Value text_or_null(std::string text) { return text.empty() ? Value() : Value::text(std::move(text)); }

Value date_from(std::string_view text) {
  return Parser({.type = Type::Date, .mask = "yyyy/MM/dd HH:mm:ss.SSS", .lenient_date = true}).parse(text);
}

/// The day number on which the period starts that lies `ahead` periods from the one that holds `today`.
using PeriodStart = std::function<std::int64_t(std::int64_t today, int ahead)>;

PeriodStart months(int length) {
  return [length](std::int64_t today, int ahead) {
    const CivilDate date = civil_date(today);
    return day_number(CivilDate{date.year, ((date.month - 1) / length + ahead) * length + 1, 1});
  };
}

/// Weeks of that locale, or with none of the default one.
PeriodStart weeks(std::string_view locale) {
  return [locale](std::int64_t today, int ahead) {
    return today - floor_mod(day_of_week(today) - week_rule(locale).first_day, 7) + 7 * ahead;
  };
}

void add_period(Facts& facts, std::array<std::string_view, 3> names, const PeriodStart& start,
                std::string_view suffix = {}) {
  const auto edge = [&](int ahead, std::int64_t offset) {
    return [=](StepContext&) {
      const TimeZone zone = TimeZone::local();
      return Value::date(
          zone.to_instant(start(day_number(zone.to_local(now_millis())), ahead) * kMillisPerDay + offset));
    };
  };
  for (int ahead = -1; const std::string_view name : names) {
    facts.push_back({fmt::format("{} start{}", name, suffix), Type::Date, edge(ahead, 0)});
    facts.push_back({fmt::format("{} end{}", name, suffix), Type::Date, edge(++ahead, -1)});
    // The working week ends on Friday in every locale.
    if (suffix == " us")
      facts.push_back({fmt::format("{} open end", name), Type::Date, edge(ahead, -kMillisPerDay - 1)});
  }
}

void add_periods(Facts& facts) {
  add_period(facts, {"yesterday", "today", "tomorrow"}, [](std::int64_t today, int ahead) { return today + ahead; });
  add_period(facts, {"last week", "this week", "next week"}, weeks({}));
  add_period(facts, {"last week", "this week", "next week"}, weeks("en_US"), " us");
  add_period(facts, {"last month", "this month", "next month"}, months(1));
  add_period(facts, {"prev quarter", "this quarter", "next quarter"}, months(3));
  add_period(facts, {"prev year", "this year", "next year"}, months(12));
}

Value root_job_date(const Scope& run, std::int64_t Scope::* date) {
  const Scope* job = run.parent;
  while (job->kind == Scope::Kind::Transformation) job = job->parent;
  if (job->kind != Scope::Kind::Job) return {};
  while (job->parent->kind == Scope::Kind::Job) job = job->parent;
  return Value::date(job->*date);
}

void add_run(Facts& facts) {
  const auto add = [&](std::string code, Type type, std::function<Value(const TransformationRun&)> find) {
    facts.push_back({std::move(code), type, [find = std::move(find)](StepContext& step) { return find(step.run()); }});
  };
  using Run = const TransformationRun&;
  add("system date (variable)", Type::Date, [](Run) { return Value::date(now_millis()); });
  add("system date (fixed)", Type::Date, [](Run run) {
    return Value::date(std::chrono::floor<std::chrono::milliseconds>(run.start_time()).time_since_epoch().count());
  });
  add("start date range", Type::Date, [](Run run) { return Value::date(run.scope.range_start); });
  add("end date range", Type::Date, [](Run run) { return Value::date(run.scope.range_end); });
  add("job start date range", Type::Date, [](Run run) { return root_job_date(run.scope, &Scope::range_start); });
  add("job end date range", Type::Date, [](Run run) { return root_job_date(run.scope, &Scope::range_end); });
  add("batch ID", Type::Integer, [](Run run) { return Value::integer(std::max<std::int64_t>(run.scope.batch_id, 0)); });
  add("job batch ID", Type::Integer,
      [](Run run) { return Value::integer(std::max<std::int64_t>(run.scope.passed_batch_id, 0)); });
  add("transformation name", Type::String, [](Run run) { return text_or_null(run.transformation().name); });
  add("transformation file name", Type::String, [](Run run) { return text_or_null(run.transformation().file); });
  add("User modified", Type::String,
      [](Run run) { return text_or_null(xml::text(run.transformation().element, "info/modified_user")); });
  add("Date modified", Type::Date,
      [](Run run) { return date_from(xml::text(run.transformation().element, "info/modified_date")); });
  for (const char* code : {"kettle version", "kettle build version"}) {
    add(code, Type::String, [](Run run) { return Value::text(run.scope.variables.get("Internal.Kettle.Version")); });
  }
  add("kettle build date", Type::Date, [](Run) { return Value(); });
  for (std::size_t i = 0; i < 10; ++i) {
    add(fmt::format("command line argument {}", i + 1), Type::String,
        [i](Run run) { return i < run.scope.arguments.size() ? text_or_null(run.scope.arguments[i]) : Value(); });
  }
  add("previous result entry nr", Type::Integer, [](Run run) { return Value::integer(run.scope.entry_number); });
  add("previous result result", Type::Boolean,
      [](Run run) { return Value::boolean(run.scope.parent->kind == Scope::Kind::Job && run.previous.success); });
  add("previous result is stopped", Type::Boolean, [](Run run) { return Value::boolean(run.previous.stopped); });
  add("previous result log text", Type::String, [](Run run) { return text_or_null(run.previous.log_text); });
  facts.push_back({"copy of step", Type::Integer, [](StepContext& step) { return Value::integer(step.copy()); }});
}

void add_previous_counts(Facts& facts) {
  const auto add = [&](std::string_view code, auto count) {
    facts.push_back({fmt::format("previous result {}", code), Type::Integer, [count](StepContext& step) {
                       return Value::integer(static_cast<std::int64_t>(std::invoke(count, step.run().previous)));
                     }});
  };
  add("exist status", &Result::exit_status);
  add("nr errors", &Result::errors);
  add("nr rows", count_rows);
  add("nr files", [](const Result& result) { return result.files.size(); });
  add("nr files retrieved", [](const Result&) { return 0; });  // Only entries that download count them.
  for (const auto& [name, count] : {std::pair{"input", &Lines::input},
                                    {"output", &Lines::output},
                                    {"read", &Lines::read},
                                    {"written", &Lines::written},
                                    {"updated", &Lines::updated},
                                    {"deleted", &Lines::deleted},
                                    {"rejected", &Lines::rejected},
                                    {"rejeted", &Lines::rejected}}) {
    add(fmt::format("nr lines {}", name), [count](const Result& result) { return result.lines.*count; });
  }
}

Value host_name(StepContext& step) {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return Value::text(step.variables().get("KETTLE_SYSTEM_HOSTNAME", name.data()));
}

Value ip_address(StepContext&) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw system_failure("cannot list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> interfaces(first, freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET || (each->ifa_flags & IFF_LOOPBACK) != 0)
      continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr, text.data(), text.size());
    return Value::text(text.data());
  }
  return Value::text("127.0.0.1");
}

/// Column 0 is the size of the process's address space, and 1 what is resident.
std::int64_t process_bytes(std::size_t column) {
  return ascii::integer(ascii::split(read_file("/proc/self/statm"), ' ').at(column)).value_or(0) * getpagesize();
}

void add_machine(Facts& facts) {
  facts.push_back({"Hostname", Type::String, host_name});
  facts.push_back({"Hostname real", Type::String, host_name});
  facts.push_back({"IP address", Type::String, ip_address});
  const auto add = [&](std::string code, std::function<std::int64_t()> count) {
    facts.push_back(
        {std::move(code), Type::Integer, [count = std::move(count)](StepContext&) { return Value::integer(count()); }});
  };
  add("Current PID", getpid);
  add("available processors", std::thread::hardware_concurrency);
  add("jvm cpu time", [] { return std::clock() / (CLOCKS_PER_SEC / 1000); });
  add("jvm max memory", memory_limit);
  add("jvm total memory", [] { return process_bytes(1); });
  for (const char* code : {"jvm free memory", "jvm available memory"}) {
    add(code, [] { return std::max<std::int64_t>(static_cast<std::int64_t>(memory_limit()) - process_bytes(1), 0); });
  }
  add("committed virtual memory size", [] { return process_bytes(0); });
  using Machine = struct sysinfo;
  for (const auto& [code, units] : {std::pair{"total physical memory size", &Machine::totalram},
                                    {"free physical memory size", &Machine::freeram},
                                    {"total swap space size", &Machine::totalswap},
                                    {"free swap space size", &Machine::freeswap}}) {
    add(code, [units] {
      Machine machine{};
      sysinfo(&machine);
      return machine.*units * machine.mem_unit;
    });
  }
}

}  // namespace

const std::vector<SystemFact>& system_facts() {
  static const Facts facts = [] {
    Facts all;
    add_run(all);
    add_periods(all);
    add_previous_counts(all);
    add_machine(all);
    return all;
  }();
  return facts;
}

}  // namespace samovar
