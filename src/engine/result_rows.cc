#include "engine/result_rows.h"

#include <algorithm>

#include "value/convert.h"

namespace samovar {
namespace {

std::string text_at(const Batch& row, std::size_t field) {
  return Printer(row.schema()[field]).print(row.column(field).at(0));
}

}  // namespace

std::uint64_t count_rows(const Result& result) {
  std::uint64_t rows = 0;
  for (const Batch& batch : result.rows) rows += batch.rows();
  return rows;
}

void add_to(Result& sum, const Result& part) {
  for (const auto count : {&Lines::read, &Lines::written, &Lines::input, &Lines::output, &Lines::updated,
                           &Lines::deleted, &Lines::rejected}) {
    sum.lines.*count += part.lines.*count;
  }
  sum.errors += part.errors;
  sum.rows.insert(sum.rows.end(), part.rows.begin(), part.rows.end());
  sum.files.add(part.files);
  sum.log_text = part.log_text;
}

ResultRows::ResultRows(std::vector<Batch> batches) : batches_(std::move(batches)) {
  for (const Batch& batch : batches_) ends_.push_back(size() + batch.rows());
}

Batch ResultRows::operator[](std::uint64_t row) const {
  const auto end = std::ranges::upper_bound(ends_, row);
  const Batch& batch = batches_[end - ends_.begin()];
  return batch.slice(batch.rows() - (*end - row), 1);
}

std::string text_of(const Batch& row, std::string_view field) { return text_at(row, row.schema().index_of(field)); }

std::vector<std::string> texts_of(const Batch& row) {
  std::vector<std::string> texts;
  texts.reserve(row.schema().size());
  for (std::size_t i = 0; i < row.schema().size(); ++i) texts.push_back(text_at(row, i));
  return texts;
}

}  // namespace samovar
