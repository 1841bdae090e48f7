#include <algorithm>
#include <exception>
#include <map>
#include <memory>
#include <optional>

#include "base/ascii.h"
#include "engine/step.h"
#include "formats/path.h"
#include "formats/text/text_writer.h"
#include "steps/text/row_format.h"

namespace samovar {
namespace {

class TextFileOutput : public Step {
  void declare(Declaration& o) override {
    o("file/name", name_, "File name", "Without the extension.").names(Role::Path).injected_as("FILENAME");
    o("file/extention", extension_, "Extension", "Follows the name and a dot.").variables().injected_as("EXTENSION");
    o("fileNameInField", names_from_field_, "Accept file name from field", "Each row names its file.")
        .injected_as("FILENAME_IN_FIELD");
    o("fileNameField", name_field_, "File name field", "Holds the name, without the extension.")
        .injected_as("FILENAME_FIELD");
    o("create_parent_folder", creates_folder_, "Create parent folder", "Create the file's folder if it is missing.")
        .injected_as("CREATE_PARENT_FOLDER");
    o("file/do_not_open_new_file_init", opens_late_, "Do not create file at start",
      "Create no file unless a row comes.")
        .injected_as("DO_NOT_CREATE_FILE_AT_STARTUP");
    o("file/append", appends_, "Append", "Add to the file. It gets a header only if its first row creates it.")
        .injected_as("APPEND");
    o("file/split", adds_copy_, "Include step number", "Add _ and the number of the step's copy to the name.")
        .injected_as("INC_STEPNR_IN_FILENAME");
    o("file/haspartno", adds_partition_, "Include partition number",
      "Add _null to the name, as Kettle does outside a partition.")
        .injected_as("INC_PARTNR_IN_FILENAME");
    o("file/add_date", adds_date_, "Include date", "Add _yyyyMMdd to the name.").injected_as("INC_DATE_IN_FILENAME");
    o("file/add_time", adds_time_, "Include time", "Add _HHmmss to the name.").injected_as("INC_TIME_IN_FILENAME");
    o("file/SpecifyFormat", has_time_mask_, "Specify date time format", "Add the time under a mask instead.")
        .injected_as("SPECIFY_DATE_FORMAT");
    o("file/date_time_format", time_mask_, "Date time format", "That mask.").injected_as("DATE_FORMAT");
    o("file/add_to_result_filenames", adds_to_result_, "Add file names to result", "Hand the files to the job.")
        .injected_as("ADD_TO_RESULT");
    o("format", line_ends_, "Format", "The line end: DOS, UNIX, CR or None.").injected_as("FORMAT");
    o.choice("compression", compression_, kCompressions, "Compression",
             "GZip adds .gz to the name; Zip makes NAME.zip.")
        .injected_as("COMPRESSION");
    o("file/zipped", zipped_, "Zipped", "Kettle 2's way to ask for Zip.");
    o("encoding", encoding_, "Encoding", "Empty for UTF-8 or -Dfile.encoding.").variables().injected_as("ENCODING");
    options_.declare(o);
    o.ignore("file/create_parent_folder", "Kettle 4 saved it here, where no version reads it.");
    o.refuse("file/is_command", "N", "Run this as a command",
             "Write to a file, and run the command in a Shell job entry.");
    o.refuse("file/servlet_output", "N", "Pass output to servlet", "Write to a file or to /dev/stdout.");
  }

  FieldUse needs(const FieldUse& following) const override { return options_.needs(following).add(name_field_); }
  Effect effect() const override { return Effect::Undoable; }

  void start() override {
    if (zipped_ && compression_ == Compression::None) compression_ = Compression::Zip;
    // One time for the whole run: Kettle reads the clock again for each file.
    if (has_time_mask_ && !time_mask_.empty()) {
      suffix_ = time_now(time_mask_);
    } else if (adds_date_ || adds_time_) {
      suffix_ = time_now(fmt::format("{}{}", adds_date_ ? "_yyyyMMdd" : "", adds_time_ ? "_HHmmss" : ""));
    }
    if (adds_copy_) suffix_ += fmt::format("_{}", context().copy());
    if (adds_partition_) suffix_ += "_null";
    try {
      if (!opens_late_ && !names_from_field_) open(name_);
    } catch (const Error&) {
      failure_ = std::current_exception();  // In Kettle this fails the run, with exit code 1, and not its start.
    }
  }

  Task<> run(Hops& hops) override {
    if (failure_) std::rethrow_exception(failure_);
    while (auto batch = co_await hops.input().next()) {
      if (!format_) bind(batch->schema());
      hops.parallel([this, batch = *batch] { return format_->lines(batch); },
                    [this, &hops, batch = *batch](const Column& lines) {
                      names_from_field_ ? write_by_name(batch, lines) : write_in_turn(lines);
                      hops.put(batch);
                    });
    }
    if (format_ && options_.footer) write(format_->header(), 1);
    if (!ascii::trimmed(options_.ending).empty()) {
      if (file_ == nullptr && !names_from_field_) open(name_);
      if (file_ != nullptr) write(options_.ending, 1);
    }
    close_files();
  }

  void bind(const Schema& in) {
    const auto is = [&](std::string_view code) { return ascii::equal_ignoring_case(line_ends_, code); };
    format_.emplace(options_, in, is("DOS") ? "\r\n" : is("CR") ? "\r" : is("None") ? "" : "\n");
    if (names_from_field_) name_index_ = in.index_of(name_field_);
    // Kettle finds that a file which it opened at the start exists, and so appends no header.
    if (file_ != nullptr && options_.header && !appends_) write(format_->header(), 1);
  }

  void write_in_turn(const Column& lines) {
    if (file_ == nullptr) open(name_);
    const auto every = static_cast<std::uint64_t>(std::max<std::int64_t>(options_.split_every, 0));
    const auto place = [&] { return (lines_ + (options_.footer ? 1 : 0)) % every; };
    for (std::size_t row = 0; row < lines.size();) {
      if (every > 0 && lines_ > 0 && place() == 0) {
        if (options_.footer) write(format_->header(), 1);
        close_files();
        ++part_;
        open(name_);
      }
      const std::size_t rest = lines.size() - row;
      const std::size_t count = every > 0 ? std::min<std::size_t>(every - place(), rest) : rest;
      write(lines.slice(row, count).all_bytes(), count);
      row += count;
    }
  }

  void write_by_name(const Batch& batch, const Column& lines) {
    const Column names = Printer(batch.schema()[name_index_]).print(batch.column(name_index_));
    for (std::size_t row = 0; row < lines.size(); ++row) {
      const std::string_view name = names.text(row);
      if (name.empty()) throw Error("the file name is empty").at_row(batch.position(row)).in_field(name_field_);
      if (const auto known = by_name_.find(name); known != by_name_.end()) {
        file_ = known->second;
      } else {
        open(context().variables().substitute(name));
        by_name_.emplace(name, file_);
      }
      write(lines.text(row), 1);
    }
  }

  void write(std::string_view text, std::size_t lines) {
    file_->write(text);
    lines_ += lines;
    context().counters().output += lines;
  }

  void open(const std::string& name) {
    if (name.empty()) throw Error("no file name is set");
    const std::string stem = name + suffix_ + (options_.split_every > 0 ? fmt::format("_{}", part_) : "");
    const std::string plain = extension_.empty() ? stem : stem + "." + extension_;
    const auto path = local_path(compression_ == Compression::Zip    ? stem + ".zip"
                                 : compression_ == Compression::GZip ? plain + ".gz"
                                                                     : plain);
    if (const auto known = files_.find(path); known != files_.end()) {
      file_ = &known->second;
      return;
    }
    FileStage& stage = context().files();
    const FileStatus before = appends_ ? stage.status(path) : FileStatus();
    if (before.exists() && compression_ == Compression::Zip)
      throw Error("cannot append to the zip file {}", path.string());
    if (creates_folder_) stage.create_folder(path.parent_path());
    auto sink =
        ByteSink::open(appends_ ? stage.append(path) : stage.create(path), compression_, local_path(plain).filename());
    file_ = &files_.try_emplace(path, std::move(sink), encoding_, before.size == 0).first->second;
    if (adds_to_result_) context().add_result_file(path);
    const bool never_heads =
        appends_ && context().variables().is_on("KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER");
    if (format_ && options_.header && !before.exists() && !never_heads) write(format_->header(), 1);
  }

  void close_files() {
    for (auto& [path, file] : files_) {
      file.close();
      if (file.replaced() == 0) continue;
      context().log()(LogLevel::Minimal,
                      "{} has '?' for {} characters that {} lacks; set the encoding to UTF-8 to keep them",
                      path.string(), file.replaced(), file.encoding().name());
      context().tally("characters written as ?", file.replaced());
    }
    files_.clear();
  }

  RowFormatOptions options_{RowFormatOptions::Use::File};
  std::string name_, extension_, name_field_, time_mask_, line_ends_, encoding_;
  Compression compression_ = Compression::None;
  bool names_from_field_ = false, creates_folder_ = true, opens_late_ = false, appends_ = false, zipped_ = false;
  bool adds_copy_ = false, adds_partition_ = false, adds_date_ = false, adds_time_ = false, has_time_mask_ = false;
  bool adds_to_result_ = true;

  std::optional<RowFormat> format_;
  std::exception_ptr failure_;
  std::string suffix_;
  std::size_t name_index_ = 0;
  std::map<std::filesystem::path, TextWriter> files_;
  std::map<std::string, TextWriter*, std::less<>> by_name_;
  TextWriter* file_ = nullptr;  ///< The one last written.
  std::uint64_t lines_ = 0, part_ = 0;
};

const RegisterStep<TextFileOutput> kType({
    .id = "TextFileOutput",
    .name = "Text file output",
    .category = "Output",
    .help = "Writes rows to delimited or fixed-width text files, and passes them on.",
    .former_id = "TextFileOutputLegacy",
});

}  // namespace
}  // namespace samovar
