#include <algorithm>
#include <map>
#include <sstream>

#include "engine/locator.h"
#include "formats/file_stage.h"
#include "formats/path.h"
#include "model/injection.h"
#include "model/xml.h"
#include "steps/compose/child.h"
#include "steps/compose/ports.h"
#include "value/convert.h"

namespace samovar {
namespace {

struct Injection {
  std::string target_step, key, source_step, source_field;
  void declare(Declaration& o) {
    o("target_step_name", target_step, "Template step", "The step to fill in");
    o("target_attribute_key", key, "Key", "The option to set, as the step reference gives it");
    o("source_step", source_step, "Source step", "The step whose rows give the values; empty for a constant");
    o("source_field", source_field, "Source field", "The field that gives the values, or the constant");
    o.ignore("target_detail", "The key tells whether the option is in a list");
  }
};

class MetaInject : public Step {
  void declare(Declaration& o) override {
    locator_.declare(o, Locator::kTransformationStep);
    o.list("mappings/mapping", injections_, "Injections", "What to set in the template");
    o("source_step", read_step_, "Template step to read from", "Its rows become this step's");
    o.list(
        "source_output_fields/source_output_field", listed_,
        [](Declaration& item, ListedField& listed) {
          item("source_output_field_name", listed.field.name, "Name", "The field's name").names(Role::NewField);
          item("source_output_field_type", listed.field.type, "Type", "Its type");
          item("source_output_field_length", listed.field.length, "Length", "Its length");
          item("source_output_field_precision", listed.field.precision, "Precision", "Its precision");
        },
        "Output fields", "The layout of those rows");
    o("target_file", target_file_, "Target file", "Where to save the filled-in transformation").names(Role::Path);
    o("no_execution", skips_run_, "Do not run", "Only save it");
    o("stream_source_step", stream_source_, "Streaming source step",
      "A preceding step whose rows go into the template");
    o("stream_target_step", stream_target_, "Streaming target step", "The template's Injector step that gets them");
    o.ignore("create_parent_folder", "The target file's folder is always created");
  }

  Effect effect() const override { return Effect::Undoable; }
  Schema fields(const InputFields&) override { return read_step_.empty() ? Schema() : schema_of(listed_); }
  void start() override { template_ = locator_.transformation(parent_scope(context())); }

  Task<> run(Hops& hops) override {
    Ports ports;
    const bool streams = !stream_source_.empty() && !stream_target_.empty();
    for (const std::string& source : hops.sources()) {
      const bool is_stream = streams && same_name(source, stream_source_);
      while (auto batch = co_await hops.input(source).next()) {
        is_stream ? ports.add(stream_target_).rows.push(*batch) : metadata_[source].push_back(*batch);
      }
    }
    const std::shared_ptr<const Transformation> filled = fill_template();
    if (!target_file_.empty()) save(*filled);
    if (skips_run_) co_return;

    TransformationRun child(filled, context().run().scope);
    child.fails_alone = false;
    child.from_parent = &ports;
    ChildParameters{.inherits = true}.pass({}, context().variables(), child.scope, child.parameters);
    if (streams) {
      if (step_of(*filled, stream_target_).type != "Injector") {
        throw Error("streaming into {} is not supported, because it is no Injector step; put one before it",
                    shown(stream_target_));
      }
      ports.add(stream_target_).fields = [&] { return hops.input(stream_source_).schema(); };
    }
    if (!read_step_.empty()) {
      child.watch(read_step_, [&](const Batch& batch) {
        hops.put(batch);
        return !context().stopping();
      });
    }
    child.run();
    if (child.failure()) throw Error(*child.failure());
  }

  static const StepDefinition& step_of(const Transformation& transformation, std::string_view name) {
    if (const auto index = transformation.find_step(name)) return transformation.steps[*index];
    throw Error("the template {} has no step {}", transformation.title(), shown(name));
  }

  std::shared_ptr<const Transformation> fill_template() const {
    const auto document = std::make_shared<pugi::xml_document>();
    const pugi::xml_node root = document->append_copy(template_->element);
    const auto copy = Transformation::read(document, root, template_->file);
    // Constants go last, since they apply to every item that the rows have added.
    for (const bool constants : {false, true}) {
      for (const Injection& injection : injections_) {
        if (injection.source_step.empty() != constants || !copy->find_step(injection.target_step)) continue;
        const StepDefinition& target = step_of(*copy, injection.target_step);
        const StepType* type = find_step_type(target.type);
        if (type == nullptr) throw Error("the template's step type {} is not supported", shown(target.type));
        const std::unique_ptr<Step> step = type->make();
        Declaration options;
        step->declare(options);
        const bool known = constants ? inject_constant(options, target.element, injection.key, injection.source_field)
                                     : inject_values(options, target.element, injection.key, values_of(injection));
        if (!known)
          throw Error("injecting {} into the step {} is not supported", shown(injection.key), shown(target.name));
      }
    }
    return Transformation::read(document, root, template_->file);
  }

  std::vector<std::string> values_of(const Injection& injection) const {
    std::vector<std::string> values;
    for (const auto& [source, batches] : metadata_) {
      if (!same_name(source, injection.source_step)) continue;
      for (const Batch& batch : batches) {
        const std::size_t index = batch.schema().index_of(injection.source_field);
        const Type type = batch.schema()[index].type;
        const Printer printer(is_numeric(type) ? Field{.type = type, .mask = "0.##########"} : batch.schema()[index]);
        for (std::size_t row = 0; row < batch.rows(); ++row)
          values.push_back(printer.print(batch.column(index).at(row)));
      }
    }
    return values;
  }

  void save(const Transformation& filled) const {
    std::ostringstream text;
    filled.xml->save(text, "  ");
    const std::filesystem::path path = local_path(target_file_);
    context().files().create_folder(path.parent_path());
    context().files().create(path).write(text.view());
  }

  Locator locator_;
  std::vector<Injection> injections_;
  std::vector<ListedField> listed_;
  std::string read_step_, target_file_, stream_source_, stream_target_;
  bool skips_run_ = false;
  std::shared_ptr<const Transformation> template_;
  std::map<std::string, std::vector<Batch>> metadata_;
};

const RegisterStep<MetaInject> kType({
    .id = "MetaInject",
    .name = "ETL metadata injection",
    .category = "Flow",
    .help = "Fills in a template transformation's options from rows, and runs it.",
});

}  // namespace
}  // namespace samovar
