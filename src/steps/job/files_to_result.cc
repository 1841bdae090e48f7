#include "engine/step.h"
#include "engine/transformation_run.h"
#include "formats/path.h"
#include "value/calendar.h"
#include "value/convert.h"

namespace samovar {
namespace {

class FilesToResult : public Step {
  void declare(Declaration& o) override {
    o("filename_field", field_, "Filename field", "The field that names each file.").names(Role::Field);
    o.choice<std::string_view>("file_type", kind_,
                               {{"GENERAL", "GENERAL"},
                                {"LOG", "LOG"},
                                {"ERRORLINE", "ERRORLINE"},
                                {"ERROR", "ERROR"},
                                {"WARNING", "WARNING"}},
                               "Type of file", "What entries that pick files by type take it for.");
  }

  Task<> run(Hops& hops) override {
    ResultFiles added;
    while (auto batch = co_await hops.input().next()) {
      const std::size_t index = batch->schema().index_of(field_);
      const Column names = Printer(batch->schema()[index]).print(batch->column(index));
      for (std::size_t row = 0; row < names.size(); ++row) {
        if (names.text(row).empty())
          throw Error("the file name is empty").in_field(field_).at_row(batch->position(row));
        added.add({.name = local_path(names.text(row)),
                   .kind = std::string(kind_),
                   .origin = context().name(),
                   .parent_origin = context().run().transformation().name,
                   .millis = now_millis()});
      }
      hops.put(std::move(*batch));
    }
    context().run().change_result([&](Result& result) { result.files.add(added); });
  }

  std::string field_;
  std::string_view kind_ = "GENERAL";
};

const RegisterStep<FilesToResult> kType({
    .id = "FilesToResult",
    .name = "Set files in result",
    .category = "Job",
    .help = "Adds the file that each row names to the job's result.",
});

}  // namespace
}  // namespace samovar
