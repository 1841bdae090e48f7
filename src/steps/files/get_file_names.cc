#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "engine/step.h"
#include "formats/path.h"
#include "steps/files/file_list.h"
#include "value/convert.h"
#include "value/default_mask.h"

namespace samovar {
namespace {

using Takes = FilePattern::Takes;

/// A file that this run has staged is not on disk yet, and is its own.
bool allows(const std::filesystem::path& path, int mode) { return access(path.c_str(), mode) == 0 || errno == ENOENT; }

class GetFileNames : public Step {
  void declare(Declaration& o) override {
    list_.declare(o);
    o.choice("filter/filterfiletype", takes_,
             {{"only_files", Takes::Files}, {"only_folders", Takes::Folders}, {"all_files", Takes::Both}}, "Get",
             "What to take from a folder.");
    o("doNotFailIfNoFile", allows_none_, "Do not fail if no file",
      "Finding nothing at all is no error, even if files are required.");
    o("filefield", from_field_, "File name is defined in a field",
      "Search once for each incoming row, and keep its fields.");
    o("filename_Field", name_field_, "File name field", "Names a file or folder.");
    o("wildcard_Field", wildcard_field_, "Wildcard field", "Holds a regular expression for the names to take.");
    o("exclude_wildcard_Field", exclusion_field_, "Exclude wildcard field", "Holds one for the names to leave out.");
    o("dynamic_include_subfolders", subfolders_, "Include subfolders", "For folders that a field names.");
    o("rownum", adds_number_, "Include row number", "Add a field that counts rows from 1.");
    o("rownum_field", number_field_, "Row number field", "That field.").variables();
    o("isaddresult", adds_to_result_, "Add file names to result", "Hand the files to the job.");
    o("limit", limit_, "Limit", "As in Kettle, a limit over 1 gives one row fewer; 0 for none.");
  }

  Schema fields(const InputFields& in) override { return (from_field_ ? in.main() : Schema()).plus(added()); }

  std::vector<Field> added() const {
    std::vector<Field> fields;
    for (const char* name : {"filename", "short_filename", "path", "type"})
      fields.push_back(new_field(name, Type::String, 500));
    for (const char* name : {"exists", "ishidden", "isreadable", "iswriteable"})
      fields.push_back(new_field(name, Type::Boolean));
    fields.push_back(new_field("lastmodifiedtime", Type::Date));
    fields.push_back(new_field("size", Type::Integer));
    for (const char* name : {"extension", "uri", "rooturi"}) fields.push_back(new_field(name, Type::String));
    if (adds_number_) fields.push_back(new_field(number_field_, Type::Integer, 10, 0));
    for (Field& field : fields) field.origin = context().name();
    return fields;
  }

  void start() override {
    if (from_field_) return;
    listed_ = list_.find(context().files(), takes_);
    if (!allows_none_ || !listed_.files.empty()) listed_.require_all();
  }

  Task<> run(Hops& hops) override {
    if (!from_field_) co_return co_await send(listed_, Batch({}, {}, 1), hops);
    while (const auto batch = co_await hops.input().next()) {
      for (std::size_t row = 0; row < batch->rows(); ++row) {
        const Batch source = batch->slice(row, 1);
        FoundFiles found;
        found.add(context().files(), pattern_in(source));
        co_await send(found, source, hops);
        if (is_full()) co_return;
      }
    }
  }

  FilePattern pattern_in(const Batch& row) const {
    const auto text = [&](const std::string& field) {
      const std::size_t index = row.schema().index_of(field);
      return context().variables().substitute(Printer(row.schema()[index]).print(row.column(index).at(0)));
    };
    return {.name = text(name_field_),
            .wildcard = wildcard_field_.empty() ? "" : text(wildcard_field_),
            .exclusion = exclusion_field_.empty() ? "" : text(exclusion_field_),
            .subfolders = subfolders_,
            .takes = takes_};
  }

  bool is_full() const { return limit_ > 0 && rows_ >= std::max<std::int64_t>(limit_ - 1, 1); }

  Task<> send(const FoundFiles& found, Batch source, Hops& hops) {
    const Schema out = source.schema().plus(added());
    BatchBuilder facts{Schema(added())};
    for (auto file = found.files.begin(); file != found.files.end() && !is_full();) {
      for (; file != found.files.end() && !is_full() && !facts.full(); ++file) facts.add_row(describe(*file));
      const Batch described = facts.finish();
      co_await hops.send(source.take(Rows(described.rows(), 0)).plus(out, described.columns()));
    }
  }

  std::vector<Value> describe(const FolderEntry& file) {
    const auto& [path, status] = file;
    if (adds_to_result_) context().add_result_file(path);
    std::vector values{Value::text(path),
                       Value::text(path.filename()),
                       Value::text(path.parent_path()),
                       Value::text(status.is_folder() ? "folder" : "file"),
                       Value::boolean(true),
                       Value::boolean(path.filename().native().starts_with('.')),
                       Value::boolean(allows(path, R_OK)),
                       Value::boolean(allows(path, W_OK)),
                       Value::date(status.modified),
                       status.is_folder() ? Value() : Value::integer(static_cast<std::int64_t>(status.size)),
                       Value::text(extension_of(path)),
                       Value::text(file_url(path)),
                       Value::text("file:///")};
    ++rows_;
    if (adds_number_) values.push_back(Value::integer(rows_));
    return values;
  }

  FileList list_;
  Takes takes_ = Takes::Files;
  bool allows_none_ = false, from_field_ = false, subfolders_ = false, adds_number_ = false, adds_to_result_ = false;
  std::string name_field_, wildcard_field_, exclusion_field_, number_field_;
  std::int64_t limit_ = 0;

  FoundFiles listed_;
  std::int64_t rows_ = 0;
};

const RegisterStep<GetFileNames> kType({
    .id = "GetFileNames",
    .name = "Get file names",
    .category = "Input",
    .help = "Gives a row for each file or folder that matches, with its path, size and time.",
});

}  // namespace
}  // namespace samovar
