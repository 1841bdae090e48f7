#include "base/ascii.h"
#include "engine/step.h"
#include "engine/transformation_run.h"
#include "formats/path.h"

namespace samovar {
namespace {

Schema file_fields() {
  std::vector<Field> fields;
  for (const char* name : {"type", "filename", "path", "parentorigin", "origin", "comment"}) {
    fields.push_back({.name = name, .type = Type::String});
  }
  fields.push_back({.name = "timestamp", .type = Type::Date});
  return Schema(std::move(fields));
}

std::string description_of(const std::string& kind) {
  return kind == "ERRORLINE" ? "Error line" : kind.substr(0, 1) + ascii::lower(kind.substr(1));
}

Value cell_of(std::string text) { return text.empty() ? Value() : Value::text(std::move(text)); }

class FilesFromResult : public Step {
  Schema fields(const InputFields& in) override { return in.main().plus(file_fields().fields()); }

  Task<> run(Hops& hops) override {
    BatchBuilder rows(file_fields());
    for (const ResultFile& file : context().run().previous.files.list()) {
      add(file, rows);
      if (rows.full()) co_await hops.send(rows.finish());
    }
    hops.put(rows.finish());
  }

  static void add(const ResultFile& file, BatchBuilder& rows) {
    const std::filesystem::path path = local_path(file.name);
    rows.add_row(std::array{Value::text(description_of(file.kind)), Value::text(path.filename()),
                            Value::text(file_url(path)), cell_of(file.parent_origin), cell_of(file.origin),
                            cell_of(file.comment), Value::date(file.millis)});
  }
};

const RegisterStep<FilesFromResult> kType({
    .id = "FilesFromResult",
    .name = "Get files from result",
    .category = "Job",
    .help = "Gives a row for each file in the job's result.",
});

}  // namespace
}  // namespace samovar
