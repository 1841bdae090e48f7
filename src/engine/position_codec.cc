#include "engine/position_codec.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace samovar {
namespace {

constexpr char kPositionRecord = 'P', kListRecord = 'L';
/// The id of rows that follow in place.
constexpr std::uint64_t kInPlace = 0;

// Each transfer() serves both directions: `io` either writes its arguments or fills them.

template <class Io, class Items, class Each>
void transfer_all(Io& io, Items& items, const Each& each) {
  std::uint64_t count = items.size();
  io(count);
  items.resize(count);
  for (auto& item : items) each(item);
}

void transfer(auto& io, Field& f) {
  io(f.name, f.type, f.length, f.precision, f.mask, f.decimal_symbol, f.grouping_symbol, f.currency_symbol, f.trim,
     f.encoding, f.date_locale, f.time_zone, f.lenient_date, f.lenient_number, f.padded, f.origin, f.comments);
}

void transfer(auto& io, ResultFile& f) { io(f.name, f.kind, f.origin, f.parent_origin, f.comment, f.millis); }

/// The log text is left out.
void transfer(auto& io, Result& result) {
  io(result.success, result.stopped, result.errors, result.exit_status, result.lines);
  io.files(result.files);
  io.rows(result.rows);
}

void transfer(auto& io, PendingCommit& pending, const Variables& job) {
  io(pending.receipt.marker, pending.turns);
  transfer_all(io, pending.receipt.tickets, [&](std::string& ticket) { io(ticket); });
  transfer(io, pending.result);
  transfer_all(io, pending.variables, [&](Variables& variables) { io.variables(variables, job); });
}

void transfer(auto& io, BranchPosition& branch, const Variables& job) {
  transfer_all(io, branch.agenda, [&](Visit& visit) {
    io(visit.name, visit.copy, visit.number, visit.reports_failure);
    transfer(io, visit.input);
  });
  transfer_all(io, branch.split, [&](BranchPosition& part) { transfer(io, part, job); });
  transfer(io, branch.result);

  bool has_variables = branch.entry_variables.has_value(), has_child = branch.child != nullptr;
  bool is_committing = branch.pending.has_value();
  io(branch.turns, has_variables, has_child, is_committing);
  if (is_committing) transfer(io, branch.pending ? *branch.pending : branch.pending.emplace(), job);
  if (has_variables)
    io.variables(branch.entry_variables ? *branch.entry_variables : branch.entry_variables.emplace(), job);
  if (!has_child) return;
  if (!branch.child) branch.child = std::make_unique<JobPosition>();
  io.variables(branch.child->variables, job);
  transfer(io, branch.child->main, branch.child->variables);
}

void transfer(auto& io, RunPosition& run, const Variables& base, const Variables::Map& replaced) {
  std::vector<std::pair<std::string, std::string>> parameters(run.parameters.begin(), run.parameters.end());
  transfer_all(io, parameters, [&](auto& parameter) { io(parameter.first, parameter.second); });
  run.parameters.insert(parameters.begin(), parameters.end());
  transfer_all(io, run.arguments, [&](std::string& argument) { io(argument); });
  io.variables(run.process_variables, base);
  io.variables(run.job.variables, run.process_variables);
  for (const auto& [name, value] : replaced) run.job.variables.set(name, value);
  transfer(io, run.job.main, run.job.variables);
}

enum class Difference : std::uint8_t { End, Set, Unset };

class Output {
 public:
  void operator()(const auto&... values) { (put(values), ...); }

  void batch(const Batch& batch) {
    std::vector<Field> fields = batch.schema().to_vector();
    transfer_all(*this, fields, [this](Field& field) { transfer(*this, field); });
    put(batch.rows());
    for (const Column& column : batch.columns()) column.encode(bytes);
  }

  void variables(const Variables& variables, const Variables& base) {
    const auto now = variables.all(), before = base.all();
    auto old = now == before ? before->end() : before->begin();
    for (auto held = now == before ? now->end() : now->begin(); held != now->end() || old != before->end();) {
      const int order = held == now->end() ? 1 : old == before->end() ? -1 : held->first.compare(old->first);
      if (order > 0) (*this)(Difference::Unset, old->first);
      if (order < 0 || (order == 0 && held->second != old->second)) (*this)(Difference::Set, held->first, held->second);
      if (order <= 0) ++held;
      if (order >= 0) ++old;
    }
    put(Difference::End);
  }

  Buffer bytes;

 private:
  void put(const std::string& text) {
    put(text.size());
    bytes.append(text);
  }
  void put(const auto& plain) { bytes.append_raw(plain); }
};

/// Records are checked against their hash before they are read.
class Reader {
 public:
  using Lists = std::map<std::uint64_t, std::vector<std::string_view>>;
  Reader(std::string_view bytes, const Lists& lists) : bytes_(bytes), lists_(lists) {}

  void operator()(auto&... values) { (get(values), ...); }
  std::string_view rest() const { return bytes_; }

  void rows(std::vector<Batch>& rows) {
    std::uint64_t id = 0;
    get(id);
    if (id == kInPlace) return transfer_all(*this, rows, [this](Batch& each) { each = batch(); });
    for (const std::string_view record : lists_.at(id)) rows.push_back(Reader(record, lists_).batch());
  }

  void files(ResultFiles& files) {
    std::uint64_t id = 0, count = 0;
    (*this)(id, count);
    if (count == 0) return;
    for (const std::string_view record : lists_.at(id)) {
      for (Reader reader(record, lists_); !reader.rest().empty() && files.size() < count;) {
        ResultFile file;
        transfer(reader, file);
        files.add(std::move(file));
      }
    }
  }

  void variables(Variables& variables, const Variables& base) {
    variables = base;
    for (Difference difference{}; get(difference), difference != Difference::End;) {
      std::string name, value;
      get(name);
      if (difference == Difference::Set) get(value);
      difference == Difference::Set ? variables.set(name, value) : variables.unset(name);
    }
  }

 private:
  Batch batch() {
    std::vector<Field> fields;
    transfer_all(*this, fields, [this](Field& field) { transfer(*this, field); });
    std::size_t rows = 0;
    get(rows);
    std::vector<Column> columns(fields.size());
    for (Column& column : columns) column = Column::decode(bytes_);
    return {Schema(std::move(fields)), std::move(columns), rows};
  }

  std::string_view take(std::size_t size) {
    SAMOVAR_ASSERT(size <= bytes_.size());
    return std::exchange(bytes_, bytes_.substr(size)).substr(0, size);
  }
  void get(std::string& text) {
    std::size_t size = 0;
    get(size);
    text = take(size);
  }
  void get(auto& plain) { std::memcpy(&plain, take(sizeof plain).data(), sizeof plain); }

  std::string_view bytes_;
  const Lists& lists_;
};

/// Whether two batches are one and the same in memory. Columns without bytes cannot show that alone.
bool is_same_batch(const Batch& a, const Batch& b) {
  const auto place = [](const Column& column) {
    return std::pair(column.all_bytes().data(), column.all_bytes().size());
  };
  const auto same_place = [&](const Column& x, const Column& y) {
    return static_cast<const void*>(place(x).first) == place(y).first && place(x).second == place(y).second;
  };
  return a.rows() == b.rows() && a.schema() == b.schema() && std::ranges::equal(a.columns(), b.columns(), same_place) &&
         std::ranges::any_of(a.columns(), [&](const Column& column) { return place(column).second > 0; });
}

}  // namespace

class PositionCodec::Writer : public Output {
 public:
  Writer(PositionCodec& codec, const Sink& sink)
      : codec_(codec), sink_(sink), earlier_(std::exchange(codec.written_, {})) {}

  void files(const ResultFiles& files) {
    if (files.empty()) return (*this)(kInPlace, std::uint64_t{0});
    Written& list = find_or_start([&](const Written& known) { return known.files.shares_list_with(files); });
    if (files.size() > list.files.size()) {
      Output record;
      record(kListRecord, list.id);
      for (ResultFile& file : files.list(list.files.size())) transfer(record, file);
      sink_(record.bytes.view());
      list.files = files;
    }
    (*this)(list.id, files.size());
  }

  void rows(std::vector<Batch>& rows) {
    if (rows.empty() || (rows.size() == 1 && rows.front().rows() == 1)) {
      (*this)(kInPlace);
      return transfer_all(*this, rows, [this](const Batch& each) { batch(each); });
    }
    Written& list =
        find_or_start([&](const Written& known) { return std::ranges::equal(known.rows, rows, is_same_batch); });
    if (list.rows.empty()) {
      for (const Batch& each : rows) {
        Output record;
        record(kListRecord, list.id);
        record.batch(each);
        sink_(record.bytes.view());
      }
      list.rows = rows;
    }
    (*this)(list.id);
  }

 private:
  /// The list that this position or the last has written, or else a new, empty one.
  Written& find_or_start(const auto& matches) {
    std::vector<Written>& current = codec_.written_;
    if (const auto list = std::ranges::find_if(current, matches); list != current.end()) return *list;
    const auto known = std::ranges::find_if(earlier_, matches);
    return current.emplace_back(known != earlier_.end() ? *known : Written{.id = codec_.next_id_++});
  }

  PositionCodec& codec_;
  const Sink& sink_;
  std::vector<Written> earlier_;
};

void PositionCodec::encode(RunPosition& position, const Sink& sink) {
  Writer writer(*this, sink);
  writer(kPositionRecord);
  transfer(writer, position, base_, {});
  sink(writer.bytes.view());
}

bool PositionCodec::decode(std::span<const std::string_view> records, const Variables::Map& replaced,
                           RunPosition& position) const {
  Reader::Lists lists;
  std::optional<std::string_view> last;
  for (const std::string_view record : records) {
    Reader reader(record.substr(1), lists);
    if (record.front() == kPositionRecord) {
      last = reader.rest();
      continue;
    }
    std::uint64_t id = 0;
    reader(id);
    lists[id].push_back(reader.rest());
  }
  if (!last) return false;
  Reader reader(*last, lists);
  transfer(reader, position, base_, replaced);
  return true;
}

}  // namespace samovar
