#include <optional>

#include "base/ascii.h"
#include "engine/step.h"
#include "steps/text/row_format.h"

namespace samovar {
namespace {

class ConcatFields : public Step {
  void declare(Declaration& o) override {
    o("ConcatFields/targetFieldName", target_, "Target field", "Gets the joined text.")
        .names(Role::NewField)
        .injected_as("TARGET_FIELDNAME");
    o("ConcatFields/targetFieldLength", length_, "Length of target field", "0 for none.").injected_as("TARGET_LENGTH");
    o("ConcatFields/removeSelectedFields", removes_, "Remove selected fields", "Drop the fields that were joined.")
        .injected_as("REMOVE_FIELDS");
    o("encoding", encoding_, "Encoding", "Used if the text is later converted to Binary.").injected_as("ENCODING");
    o("file/append", appends_, "Append", "Turns off the header.");
    options_.declare(o);
    for (const std::string_view tag :
         {"format", "compression", "fileNameInField", "fileNameField", "create_parent_folder", "file/name",
          "file/is_command", "file/servlet_output", "file/do_not_open_new_file_init", "file/extention", "file/split",
          "file/haspartno", "file/add_date", "file/add_time", "file/SpecifyFormat", "file/date_time_format",
          "file/add_to_result_filenames"}) {
      o.ignore(tag, "Kettle saves all of Text file output's options, and writes no file.");
    }
  }

  void check() override {
    if (options_.footer && options_.split_every > 0) {
      throw Error("a footer after every {} rows is not supported; turn off the footer or the split",
                  options_.split_every);
    }
  }

  FieldUse needs(const FieldUse& following) const override { return options_.needs(following); }

  Schema fields(const InputFields& in) override {
    bind(in.main());
    return out_;
  }

  void bind(const Schema& in) {
    if (target_.empty()) throw Error("no target field is set");
    kept_.clear();
    for (std::size_t i = 0; i < in.size() && !(removes_ && options_.items.empty()); ++i) kept_.push_back(i);
    for (const auto& item : options_.items) {
      if (const auto index = in.find(item.field.name); index && removes_) std::erase(kept_, *index);
    }
    kept_fields_ = in.select(kept_);
    out_ = kept_fields_.plus(Field{.name = target_,
                                   .type = Type::String,
                                   .length = length_ > 0 ? length_ : -1,
                                   .precision = 0,
                                   .encoding = encoding_,
                                   .origin = context().name()});
  }

  Task<> run(Hops& hops) override {
    while (auto batch = co_await hops.input().next()) {
      if (!format_) {
        bind(batch->schema());
        format_.emplace(options_, batch->schema(), "");
        if (options_.header && !appends_) hops.put(row_of(format_->header()));
      }
      hops.parallel([this, in = *batch] { return in.select(kept_fields_, kept_).plus(out_, joined(in)); },
                    [&hops](Batch out) { hops.put(std::move(out)); });
    }
    if (format_ && options_.footer) hops.put(row_of(format_->header()));
    if (format_ && !ascii::trimmed(options_.ending).empty()) hops.put(row_of(options_.ending));
  }

  /// Nothing to join gives NULL, except in a fast dump.
  Column joined(const Batch& in) const {
    const Column texts = format_->lines(in);
    Rows rows(texts.size());
    bool any_empty = false;
    for (Row row = 0; row < rows.size(); ++row) {
      rows[row] = texts.text(row).empty() ? kNoRow : row;
      any_empty |= rows[row] == kNoRow;
    }
    return any_empty && !options_.fast ? texts.take(rows) : texts;
  }

  Batch row_of(const std::string& text) const {
    return Batch::nulls(kept_fields_, 1).plus(out_, Column::repeat(Type::String, Value::text(text), 1));
  }

  RowFormatOptions options_{RowFormatOptions::Use::Concatenation};
  std::string target_, encoding_;
  int length_ = 0;
  bool removes_ = false, appends_ = false;

  std::optional<RowFormat> format_;
  std::vector<std::size_t> kept_;
  Schema kept_fields_, out_;
};

const RegisterStep<ConcatFields> kType({
    .id = "ConcatFields",
    .name = "Concat fields",
    .category = "Transform",
    .help = "Joins fields into one String, as Text file output would write them.",
});

}  // namespace
}  // namespace samovar
